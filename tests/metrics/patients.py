"""A made-up table with every kind of column, and shorthands for measuring it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sdgrank.evaluation.evaluate import evaluate
from sdgrank.evaluation.evaluator import prepare
from sdgrank.metrics.requests import request, requests
from sdgrank.spec.model import Analysis, Model, Spec
from sdgrank.tables.microdata.roles import Roles

ROLES = Roles(
    target="outcome",
    quasi_identifiers=("age", "sex", "ward"),
    sensitive=("smoker",),
    protected=("sex",),
)
SPEC = Spec(
    {},
    {},
    version=2,
    analyses={
        "care": Analysis("care", Model.LOGISTIC, "outcome", (("age",), ("weight",), ("sex",))),
        "stay": Analysis("stay", Model.COX, "age", (("weight",), ("sex",)), event="smoker"),
    },
    rules={"acute": "ward <> 'acute' OR outcome = 'care'"},
)
QUICK_MODELS = {"models": ["logistic", "tree"]}


def patients(rows, seed):
    random = np.random.default_rng(seed)
    frailty = random.normal(size=rows)

    def near(noise):
        return frailty + noise * random.normal(size=rows)

    def cut(values, edges, labels):
        return np.array(labels, object)[np.searchsorted(edges, values)]

    table = pd.DataFrame(
        {
            "age": np.round(55 + 12 * near(0.5)),
            "weight": np.round(75 - 8 * near(0.7), 2),
            "charge": np.where(near(0.5) > 0.8, np.round(random.lognormal(6, 1, rows)), 0),
            "admitted": pd.Timestamp("2024-06-01") + pd.to_timedelta(np.round(60 * near(1)), "D"),
            "sex": cut(near(1.5), [0.3], ["female", "male"]),
            "ward": cut(near(0.3), [-1.5, -0.8, 0.4], ["day", "east", "west", "acute"]),
            "smoker": near(0.8) > 0.5,
            "outcome": cut(near(0.4), [0.3], ["home", "care"]),
        }
    )
    table.loc[random.random(rows) < 0.1, "weight"] = np.nan
    table.loc[random.random(rows) < 0.03, "ward"] = None
    return table


def columns_shuffled_apart(table, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {name: table[name].values[random.permutation(len(table))] for name in table}
    )


def value(metric, real, synthetic, holdout=None, roles=None, seed=0, **options):
    """Of one metric. Tables may be dicts of lists."""
    real, synthetic, holdout = (
        pd.DataFrame(table) if isinstance(table, dict) else table
        for table in (real, synthetic, holdout)
    )
    evaluator = prepare(real, holdout, roles, seed)
    return measured(evaluator, synthetic, [request(metric, metric, options)])[metric]


def measured(evaluator, synthetic, wanted):
    """One table's values by name, without the reference rows."""
    if not wanted:
        return {}
    [row] = evaluate(
        evaluator, {"synthetic": synthetic}, wanted, references=(), intervals=False, jobs=1
    ).rows
    if row.error:
        raise row.error
    return row.values


def values(metrics, real, synthetic, holdout=None, roles=ROLES):
    """Of many metrics, with two quick models for those that fit some."""
    wanted = [
        request(each.name, each.name, QUICK_MODELS if "models" in each.options else {})
        for each in requests(metrics)
    ]
    evaluator = prepare(real, holdout, roles)
    # Unchecked, so that a table which does not suit the spec gives reasons and not an error.
    real_data = replace(evaluator.real_data, spec=SPEC)
    return measured(replace(evaluator, real_data=real_data), synthetic, wanted)
