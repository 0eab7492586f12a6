"""Survey weights: a row of weight 3 counts as three rows."""

from dataclasses import replace

import numpy as np
import pytest

from sdgrank.evaluation.evaluator import prepare
from sdgrank.evaluation.measure import measure
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.metric import Family
from sdgrank.metrics.registry import METRICS
from sdgrank.metrics.requests import request
from sdgrank.tables.microdata.roles import Roles
from tests.metrics.patients import patients, value
from tests.metrics.utility.declared import cohort

EVALUATOR = prepare(patients(800, 0))
TABLES = EVALUATOR.real_data.real, EVALUATOR.compare(patients(700, 1)).synthetic
COUNTS = [
    np.random.default_rng(0).integers(0, 3, len(it)) * (1 + 2 * (it.values[0] > 60))
    for it in TABLES
]
FROM_COUNTS = [
    it.id for it in METRICS.values() if it.family in (Family.UNIVARIATE, Family.BIVARIATE)
]


def number(metric, real, synthetic):
    comparison = Comparison(replace(EVALUATOR.real_data, real=real), synthetic)
    return measure(comparison, request(metric, metric)).number


@pytest.mark.parametrize("metric", [*FROM_COUNTS, "three_way"])
def test_weights_give_what_repeated_rows_give(metric):
    pairs = list(zip(TABLES, COUNTS, strict=True))
    weighted = [replace(table, weights=counts * 12.5) for table, counts in pairs]
    repeated = [table.take(np.repeat(np.arange(len(table)), counts)) for table, counts in pairs]
    assert METRICS[metric].weighted
    if metric == "dependence":
        # It allows for the real table's chance, which repeated rows would understate.
        weighted[0] = repeated[0] = TABLES[0]
    assert number(metric, *weighted) == pytest.approx(number(metric, *repeated))


def test_a_metric_that_says_it_ignores_weights_does():
    weighted = [
        replace(it, weights=counts + 1.0) for it, counts in zip(TABLES, COUNTS, strict=True)
    ]
    for metric in ("pmse_logit", "detection"):
        assert not METRICS[metric].weighted
        assert number(metric, *weighted) == number(metric, *TABLES)


def test_a_sample_and_its_population_differ_only_without_the_weights():
    population = cohort(30_000, 0)[["sex", "relapse"]].assign(w=1.0)
    sample = population[(population.relapse == 1) | (population.index % 8 == 0)]
    sample = sample.assign(w=np.where(sample.relapse, 1, 8))
    assert value("worst_group", sample, population, roles=Roles(weight="w")).number == 0
    assert value("worst_group", sample, population, roles=Roles(ignore=("w",))).number > 0.3
