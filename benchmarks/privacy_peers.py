"""Runs in a peer's environment: `privacy_peers.py JOB FOLDER SETTINGS` prints time and result.

The folder holds real.csv, synthetic.csv and holdout.csv. Reading, imports and a peer's own
compiling are not timed.
"""

import json
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd


def categorical(table):
    return [name for name in table if table[name].dtype.kind not in "if"]


def sdmetrics_dcr(real, synthetic, holdout, queries):
    from sdmetrics.single_table.privacy.dcr_utils import calculate_dcr

    kinds = {name: "categorical" if name in categorical(real) else "numerical" for name in real}
    metadata = {"columns": {name: {"sdtype": kind} for name, kind in kinds.items()}}
    return lambda: calculate_dcr(synthetic[:queries], real, metadata).tolist()


def syntheval_dcr(real, synthetic, holdout):
    """Its `dcr` is our `dcr` over the same median among the real rows."""
    from syntheval.metrics.privacy import metric_distance_closest_record as module

    categories = categorical(real)
    numbers = [name for name in real if name not in categories]
    medians, search = [], module._knn_distance

    def noted_search(*arguments):
        distances = search(*arguments)
        medians.append(float(np.median(distances)))
        return distances

    def work():
        module.MedianDistanceToClosestRecord(
            real, synthetic, cat_cols=categories, num_cols=numbers, nn_dist="gower"
        ).evaluate()
        return medians

    module._knn_distance = noted_search
    return work


def synthyverse_dcr(real, synthetic, holdout):
    """Its search takes numbers scaled to the real range and categories as codes, untimed here."""
    from synthyverse.evaluation.distances import FastGowerNN

    categories = categorical(real)
    both = pd.concat([real, synthetic], ignore_index=True)
    for name in both:
        if name in categories:
            both[name] = pd.factorize(both[name], use_na_sentinel=False)[0]
        else:
            both[name] = (both[name] - real[name].min()) / (real[name].max() - real[name].min())

    def work(queries=None):
        search = FastGowerNN(categorical_cols=categories, normalize=True).fit(both[: len(real)])
        return float(np.median(search.kneighbors(both[len(real) :][:queries])[0]))

    work(queries=10)
    return work


def _risk(evaluator):
    risk = evaluator.risk()
    return {"risk": risk.value, "interval": risk.ci}


def singling_out(real, synthetic, holdout, attacks):
    from anonymeter.evaluators import SinglingOutEvaluator

    return lambda: _risk(
        SinglingOutEvaluator(real, synthetic, attacks, control=holdout, seed=0).evaluate()
    )


def linkability(real, synthetic, holdout, attacks, halves, neighbours=1):
    from anonymeter.evaluators import LinkabilityEvaluator

    def work(attacks=attacks):
        np.random.seed(0)
        evaluator = LinkabilityEvaluator(real, synthetic, halves, attacks, neighbours, holdout)
        return _risk(evaluator.evaluate(n_jobs=1))

    work(attacks=1)
    return work


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    job, folder, settings = sys.argv[1], Path(sys.argv[2]), json.loads(sys.argv[3])
    tables = (pd.read_csv(folder / f"{name}.csv") for name in ("real", "synthetic", "holdout"))
    work = globals()[job](*tables, **settings)
    start = time.perf_counter()
    result = work()
    print(json.dumps({"seconds": time.perf_counter() - start, "result": result}))
