"""`auc` and `boosted_r2`."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.metrics import roc_auc_score

from sdgrank.tables.microdata.roles import Roles
from tests.metrics.patients import columns_shuffled_apart, value
from tests.metrics.utility.declared import cohort

NUMBERS = ["age", "noise", "pressure", "visits", "months"]
REAL, FRESH, HOLDOUT = (cohort(2000, seed) for seed in range(3))
SHALLOW = {"max_leaf_nodes": 4, "max_iter": 40, "learning_rate": 0.25}


def measured(metric, target, synthetic=FRESH, columns=NUMBERS):
    tables = (it[list({*columns, target})] for it in (REAL, synthetic, HOLDOUT))
    return value(metric, *tables, Roles(target))


@pytest.mark.slow
@pytest.mark.parametrize("target", ["relapse", "stage"])
def test_the_auc_is_near_that_of_scikit_learns_trees(target):
    trees = HistGradientBoostingClassifier(**SHALLOW).fit(FRESH[NUMBERS], FRESH[target])
    scores = trees.predict_proba(HOLDOUT[NUMBERS])
    scores = scores[:, 1] if target == "relapse" else scores
    expected = roc_auc_score(HOLDOUT[target], scores, multi_class="ovr")
    assert measured("auc", target).number == pytest.approx(expected, abs=0.02)


@pytest.mark.slow
def test_the_r2_is_near_that_of_scikit_learns_trees():
    others = [it for it in NUMBERS if it != "pressure"]
    trees = HistGradientBoostingRegressor(**SHALLOW).fit(FRESH[others], FRESH.pressure)
    found = measured("boosted_r2", "pressure")
    assert found.number == pytest.approx(trees.score(HOLDOUT[others], HOLDOUT.pressure), abs=0.01)
    assert 0.03 < found.interval[1] - found.interval[0] < 0.15


def test_a_table_with_nothing_to_learn_gets_no_points_by_luck():
    tables = [columns_shuffled_apart(FRESH, seed) for seed in range(8)]
    assert sum(measured("auc", "relapse", it).number == 0.5 for it in tables) >= 6
    assert measured("boosted_r2", "pressure", tables[0]).number < 0.1


def test_a_reversed_relationship_is_below_a_half():
    assert measured("auc", "relapse", FRESH.assign(relapse=1 - FRESH.relapse)).number < 0.4


def test_a_pattern_that_no_single_column_shows_still_counts():
    def table(repeats):
        first, second = np.tile(np.indices((6, 6)).reshape(2, -1), repeats)
        noise = np.random.default_rng(repeats).normal(size=len(first))
        return pd.DataFrame({"a": first, "b": second, "c": noise, "y": (first < 3) ^ (second < 3)})

    assert value("auc", table(80), table(81), table(20), Roles("y")).number > 0.9
