"""Faults that were reported against similar tools. Each test names the report."""

import numpy as np
import pandas as pd
import pytest

import sdgrank
from sdgrank.core.errors import InputError
from sdgrank.metrics.metric import Family
from sdgrank.metrics.requests import computed_metrics
from sdgrank.tables.microdata.roles import Roles
from tests.metrics.patients import ROLES, columns_shuffled_apart, patients, value, values

REAL, HOLDOUT, FRESH = patients(200, 0), patients(100, 1), patients(200, 2)
ALL = [metric.id for metric in computed_metrics() if metric.family is not Family.LINKED]


@pytest.mark.parametrize(
    ("metric", "cells"), [("tvd", list("xyy")), ("hellinger", list("xyy")), ("ks", [1.5, 2, 2])]
)
def test_sdmetrics_271_a_blank_synthetic_column_scores_worst_and_counts(metric, cells):
    found = value(metric, {"a": cells, "b": cells}, {"a": [None] * 3, "b": cells})
    assert found.details["columns"] == pytest.approx({"a": 1, "b": 0})
    assert found.number == pytest.approx(0.5)


def test_sdmetrics_403_nothing_to_compare_is_undefined():
    blank = {"a": [None] * 3}
    assert value("tvd", blank, blank).reason == "its columns are blank in both tables"
    beside = value("tvd", {**blank, "b": list("xxy")}, {**blank, "b": list("xyy")})
    assert (beside.number, beside.details["blank_in_both"]) == (pytest.approx(1 / 3), ["a"])
    with pytest.raises(InputError, match="has no rows"):
        value("tvd", REAL, REAL[:0])


def test_sdmetrics_588_missing_cells_lower_fidelity():
    real, synthetic = {"a": [1.5, 2.5] * 5}, {"a": [1.5, 2.5] + [None] * 8}
    assert value("missing_gap", real, synthetic).number == pytest.approx(0.8)
    assert value("hellinger", real, synthetic).number > 0.7


def test_sdmetrics_739_a_constant_column_is_equal_or_not():
    assert value("dcr", {"a": [7, 7]}, {"a": [7]}).number == 0
    assert value("dcr", {"a": [7, 7]}, {"a": [8]}).number == 1


def test_sdmetrics_692_no_usable_row_is_not_a_score_of_zero():
    real, synthetic = (
        {"k": list("pq") * 10, "s": list("ab") * 10},
        {"k": ["z"] * 20, "s": list("ab") * 10},
    )
    roles = Roles(quasi_identifiers=("k",), sensitive=("s",))
    found = value("attribute_disclosure", real, synthetic, roles=roles)
    assert found.number is None
    assert "20" in found.reason


def test_synthcity_293_every_requested_metric_appears():
    gappy = FRESH.mask(np.random.default_rng(0).random(FRESH.shape) < 0.3)
    found = values([*ALL, "seconds"], REAL, gappy, HOLDOUT)
    assert list(found) == [*ALL, "seconds"]
    assert {name for name, it in found.items() if it.number is None} == {
        "boosted_r2",
        "r2",
        "seconds",
    }
    assert found["r2"].reason == "needs a numeric target"


@pytest.mark.parametrize("where", ["synthetic", "holdout"])
def test_sdmetrics_333_an_unseen_category_gives_a_score(where):
    tables = {"synthetic": FRESH.copy(), "holdout": HOLDOUT.copy()}
    tables[where].loc[:2, "ward"] = "new"
    found = value("accuracy", REAL, tables["synthetic"], tables["holdout"], ROLES)
    assert 0.7 < found.number < 1


def test_sdmetrics_119_a_key_column_tells_nothing():
    real, synthetic = REAL[:100], FRESH[:100]
    keyed = real.assign(n=range(1000, 1100)), synthetic.assign(n=range(100))
    assert values(ALL, *keyed, HOLDOUT) == values(ALL, real, synthetic, HOLDOUT)


def test_sdmetrics_939_the_callers_tables_stay_as_they_were():
    tables = [table.astype({"admitted": str}) for table in (REAL, FRESH, HOLDOUT)]
    before = [table.copy(deep=True) for table in tables]
    sdgrank.evaluate(tables[0], {"g": tables[1]}, tables[2], target="outcome")
    for table, copy in zip(tables, before, strict=True):
        pd.testing.assert_frame_equal(table, copy)


def test_synthcity_344_nothing_stale_is_reused():
    synthetic = REAL.copy()
    assert sdgrank.evaluate(REAL, {"g": synthetic}, metrics="ks")["g"]["ks"].number == 0
    synthetic.loc[0, "age"] = 500
    assert sdgrank.evaluate(REAL, {"g": synthetic}, metrics="ks")["g"]["ks"].number > 0


def test_sdmetrics_790_the_same_seed_gives_the_same_numbers_for_any_jobs():
    def document(**settings):
        tables = {"a": FRESH, "b": columns_shuffled_apart(FRESH)}
        return sdgrank.evaluate(REAL, tables, HOLDOUT, "outcome", **settings).to_dict()

    first = document(seed=7, jobs=1)
    assert first == document(seed=7, jobs=4)
    assert first["seed"] == 7
    other = document(seed=8, metrics="pmse")["generators"]["a"]["values"]["pmse"]
    assert other != first["generators"]["a"]["values"]["pmse"]


def test_sdmetrics_161_training_on_real_rows_stands_beside_the_score():
    random = np.random.default_rng(0)
    tables = (
        table.assign(outcome=random.random(len(table)) < 0.5) for table in (REAL, FRESH, HOLDOUT)
    )
    found = value("accuracy", *tables, ROLES)
    assert (found.number, found.details["real"]) == pytest.approx((0.5, 0.5), abs=0.12)
    assert list(found.details["models"]) == ["logistic", "linear_svm", "forest", "tree"]


@pytest.mark.parametrize("metric", ["pcd", "mutual_information", "contingency"])
def test_sdmetrics_815_the_lost_relation_is_named(metric):
    real = pd.DataFrame(
        np.random.default_rng(0).normal(size=(1000, 10)), columns=list("abcdefghij")
    )
    real["g"] = real.c + real.g / 10
    found = value(metric, real, columns_shuffled_apart(real))
    worst, second, *_ = found.details["worst_pairs"]
    assert worst["columns"] == ["c", "g"]
    assert worst["value"] > 2 * second["value"]


def test_syntheval_25_more_columns_than_rows():
    random = np.random.default_rng(0)
    tables = (pd.DataFrame(random.normal(size=(3, 10))) for _ in range(3))
    found = values(ALL, *tables, Roles(target="0"))
    assert found["pcd"].number > 0
    assert found["pmse"].reason == "needs at least 10 rows in each table"


@pytest.mark.parametrize("given", [{"seed": None}, {"seed": -1}, {"seed": 1.5}, {"jobs": -1}])
def test_a_seed_or_jobs_that_is_no_whole_number_is_refused(given):
    table = pd.DataFrame({"x": [1.5, 2.5]})
    with pytest.raises(sdgrank.SdgrankError, match="must be a whole number"):
        sdgrank.evaluate(table, table, **given)


def test_a_numpy_seed_is_the_same_seed():
    real, synthetic = (pd.DataFrame({"x": np.arange(60) * step}) for step in (0.5, 0.7))
    ours, theirs = (
        sdgrank.evaluate(real, synthetic, metrics="ks, pmse", seed=seed).to_dict()
        for seed in (3, np.int64(3))
    )
    assert ours == theirs
