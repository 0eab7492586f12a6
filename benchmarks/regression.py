"""The fits of a spec's analyses beside statsmodels' own entry points, on made-up patients."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from statsmodels.api import GLM, PHReg, add_constant, families
from threadpoolctl import threadpool_limits

from benchmarks.harness import Figure, best_time, speedup
from sdgrank.evaluation.evaluator import prepare
from sdgrank.metrics.encoding.table import Table
from sdgrank.metrics.utility.regression.design import Design, design_of
from sdgrank.metrics.utility.regression.fit import fit
from sdgrank.spec.model import Analysis, Model

PREDICTORS = [f"x{it}" for it in range(6)]
TERMS = tuple((it,) for it in PREDICTORS)


def patients(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, len(PREDICTORS))).round(3), columns=PREDICTORS)
    lives = random.exponential(2000 / np.exp(table.sum(axis=1) / 4))
    followed = random.uniform(0, 3650, rows)
    return table.assign(days=np.ceil(np.minimum(lives, followed)), died=(lives < followed) * 1)


def cox(table: pd.DataFrame) -> np.ndarray:
    return PHReg(table["days"], table[PREDICTORS], table["died"], ties="efron").fit().params


def logistic(table: pd.DataFrame) -> np.ndarray:
    return GLM(table["died"], add_constant(table[PREDICTORS]), families.Binomial()).fit().params[1:]


def ours(table: Table, design: Design) -> np.ndarray:
    return fit(table.select(table.names), design).estimates  # A copy has no cached fit.


def measure() -> Iterator[Figure]:
    for work, rows, analysis, name, peer, target in [
        ("Cox", 20_000, Analysis("", Model.COX, "days", TERMS, "died"), "PHReg", cox, 10),
        ("Logistic", 1_000_000, Analysis("", Model.LOGISTIC, "died", TERMS), "GLM", logistic, 2),
    ]:
        table = patients(rows)
        real = prepare(table).real_data.real
        own = partial(ours, real, design_of(real, analysis))
        with threadpool_limits(1):
            np.testing.assert_allclose(own(), peer(table), rtol=1e-5)
            took = best_time(own), best_time(partial(peer, table), repeats=1)
        subject = f"{work} model, {rows:,} rows and {len(PREDICTORS)} predictors"
        yield speedup(subject, took[0], f"statsmodels’ `{name}`", took[1], target)
