"""Runs in a peer's environment: `peers.py PEER FOLDER` prints each table's scores as JSON.

The folder holds real.csv, holdout.csv and synthetic/*.csv. A higher score means more risk.
"""

import json
import logging
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd


def categorical(table):
    return [name for name in table if table[name].dtype.kind not in "if"]


def sdmetrics(real, synthetic, holdout):
    from sdmetrics.single_table import DCROverfittingProtection

    kinds = {name: "categorical" if name in categorical(real) else "numerical" for name in real}
    columns = {name: {"sdtype": kind} for name, kind in kinds.items()}
    metadata = {"tables": {"table": {"columns": columns}}}
    found = DCROverfittingProtection.compute_breakdown(real, synthetic, holdout, metadata, "table")
    return {"overfitting score": found["synthetic_data_percentages"]["closer_to_training"]}


def syntheval(real, synthetic, holdout):
    """It takes no missing values, so they are filled in."""
    from syntheval.metrics.privacy.metric_epsilon_identifiability import EpsilonIdentifiability
    from syntheval.metrics.privacy.metric_hitting_rate import HittingRate

    words = categorical(real)
    numbers = [name for name in real if name not in words]
    filler = dict.fromkeys(words, "missing") | real[numbers].median().to_dict()
    tables = [table.fillna(filler) for table in (real, synthetic, holdout)]
    settings = {"cat_cols": words, "num_cols": numbers, "nn_dist": "gower"}
    return {
        "hitting rate": HittingRate(*tables, **settings).evaluate()["hit rate"],
        "identifiability": EpsilonIdentifiability(*tables, **settings).evaluate()["priv_loss"],
    }


def anonymeter(real, synthetic, holdout):
    """Its risks are cut off at 0, so the differences of its success rates stand for them."""
    from anonymeter.evaluators import LinkabilityEvaluator, SinglingOutEvaluator

    np.random.seed(0)
    halves = list(real.columns[::2]), list(real.columns[1::2])
    attacks = {
        "singling out": SinglingOutEvaluator(real, synthetic, control=holdout, seed=0).evaluate(),
        "linkability": LinkabilityEvaluator(
            real, synthetic, halves, len(real), 1, holdout
        ).evaluate(n_jobs=1),
    }
    results = {name: attack.results() for name, attack in attacks.items()}
    return {name: it.attack_rate.value - it.control_rate.value for name, it in results.items()}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    score, folder = globals()[sys.argv[1]], Path(sys.argv[2])
    real, holdout = (pd.read_csv(folder / f"{name}.csv") for name in ("real", "holdout"))
    numbers = dict.fromkeys(real.columns.difference(categorical(real)), float)
    real, holdout = real.astype(numbers), holdout.astype(numbers)
    files = sorted((folder / "synthetic").iterdir())
    scores = {it.stem: score(real, pd.read_csv(it, dtype=numbers), holdout) for it in files}
    print(json.dumps(scores))
