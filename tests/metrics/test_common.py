"""What must hold for every metric in the registry."""

import functools
import inspect
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sdgrank.evaluation.evaluator import prepare
from sdgrank.metrics.metric import Family, Need
from sdgrank.metrics.registry import METRICS
from sdgrank.metrics.requests import computed_metrics
from sdgrank.tables.microdata.roles import Roles
from tests.metrics.patients import ROLES, columns_shuffled_apart, patients, values

# The linked metrics need people with several rows, and have their own tests of these properties.
ALL = [metric.id for metric in computed_metrics() if metric.family is not Family.LINKED]
REAL, HOLDOUT, FRESH = patients(1200, 0), patients(600, 1), patients(1200, 2)
# A little wrong everywhere, so that no metric sits at an end of its range.
SYNTHETIC = pd.concat([FRESH[:700], columns_shuffled_apart(FRESH)[:300], REAL[:200]]).assign(
    age=lambda table: table.age + (table.index % 5 == 0) * 50
)
WORDS = ["sex", "ward", "outcome"]


def family(*families):
    return [
        metric.id for metric in METRICS.values() if metric.family in families and metric.id in ALL
    ]


def numbers(real, synthetic, holdout, metrics=ALL):
    """With a numeric target for the metrics that need one."""
    regression = [name for name in metrics if Need.NUMERIC_TARGET in METRICS[name].needs]
    found = values(metrics, real, synthetic, holdout)
    found |= values(regression, real, synthetic, holdout, replace(ROLES, target="weight"))
    assert {name: it.reason for name, it in found.items() if it.number is None} == {}
    return {name: it.number for name, it in found.items()}


@functools.cache
def usual():
    return numbers(REAL, SYNTHETIC, HOLDOUT)


def fault(metric, number):
    """Lower is better."""
    metric = METRICS[metric]
    return {"lower": number, "higher": -number}.get(metric.better, abs(number - (metric.to or 0)))


@pytest.mark.parametrize("metric", [METRICS[name] for name in ALL], ids=ALL)
def test_a_function_takes_the_options_that_its_entry_declares(metric):
    _, *keywords = inspect.signature(metric.load()).parameters
    assert set(keywords) == {option.name for option in metric.options}
    assert (metric.better == "closer") == (metric.to is not None)
    assert metric.range[0] <= usual()[metric.id] <= metric.range[1]


def test_row_order_changes_nothing():
    tables = (table.sample(frac=1, random_state=3) for table in (REAL, SYNTHETIC, HOLDOUT))
    assert numbers(*tables) == pytest.approx(usual(), abs=1e-6)


def test_column_order_changes_nothing():
    real, synthetic = REAL[REAL.columns[::-1]], SYNTHETIC[sorted(SYNTHETIC.columns)]
    assert numbers(real, synthetic, HOLDOUT) == pytest.approx(usual(), abs=1e-6)


def renamed(table):
    return table.assign(**{name: "x" + table[name].str[::-1] for name in WORDS})


def in_other_units(table):
    return table.assign(
        weight=table.weight * 2.20462, age=table.age * 12, charge=table.charge / 1e6
    )


@pytest.mark.parametrize("change", [renamed, in_other_units])
def test_labels_and_units_change_nothing_beyond_noise(change):
    changed = numbers(*map(change, (REAL, SYNTHETIC, HOLDOUT)))
    # A rule quotes a label, and groups are cut at numbers that are round in the table's units.
    moved = "rule_violations" if change is renamed else "worst_group"
    for name, number in usual().items():
        if name == moved:
            continue
        # Rounding can tip a tie in a fitted model.
        noise = 0.01 if METRICS[name].fitted else 1e-6
        assert changed[name] == pytest.approx(number, abs=noise), name


def test_the_order_of_the_metrics_changes_nothing():
    assert numbers(REAL, SYNTHETIC, HOLDOUT, ALL[::-1]) == usual()


def test_shuffling_columns_apart_shows_in_pairs_and_population_only():
    metrics = family(Family.UNIVARIATE, Family.BIVARIATE, Family.MULTIVARIATE, Family.UTILITY)
    copy, fresh, shuffled = (
        numbers(REAL, table, HOLDOUT, metrics)
        for table in (REAL, FRESH, columns_shuffled_apart(REAL))
    )
    for name in family(Family.UNIVARIATE):
        assert shuffled[name] == copy[name] == (METRICS[name].better == "higher"), name
    # A model of main effects cannot see relations. Trees that learn nothing from the synthetic
    # table do as badly on either, and which model is then best is a coin's toss.
    blind = {"pmse_logit", "cross_classification_sr", "best_model_match"}
    blind |= {"effective_size", "reversed_effects", "exaggeration"}  # They look for other faults.
    assert shuffled["pmse_logit"] == pytest.approx(0, abs=1e-9)
    for name in set(metrics) - set(family(Family.UNIVARIATE)) - blind:
        assert fault(name, shuffled[name]) > fault(name, fresh[name]) + 0.02, name


def test_shifting_a_numeric_column_worsens_the_column_metrics():
    metrics = set(family(Family.UNIVARIATE)) - {"tvd", "missing_gap"}
    faults = [
        {name: fault(name, it) for name, it in numbers(REAL, table, None, list(metrics)).items()}
        for table in (REAL, REAL.assign(age=REAL.age + 30), REAL.assign(age=REAL.age + 60))
    ]
    for name in metrics:
        assert faults[0][name] < faults[1][name] < faults[2][name], name


def test_a_copy_with_new_ids_is_the_worst_case_on_privacy():
    metrics = family(Family.PRIVACY)
    real = REAL.assign(patient_id=np.arange(len(REAL)))
    copy = REAL.sample(frac=1, random_state=0).assign(patient_id=np.arange(len(REAL)) + 5000)
    worst, fresh = (numbers(real, table, HOLDOUT, metrics) for table in (copy, FRESH))
    assert worst == pytest.approx(numbers(REAL, REAL, HOLDOUT, metrics))
    for name in set(metrics) - {"leaked_identifiers"}:
        assert fault(name, worst[name]) > fault(name, fresh[name]), name


SMALL, SMALL_HOLDOUT, OTHER = REAL[:60], HOLDOUT[:40], FRESH[:60]


def everywhere(**columns):
    return tuple(table.assign(**columns) for table in (SMALL, OTHER, SMALL_HOLDOUT))


DEGENERATE = {
    "one real row": (SMALL[:1], OTHER, SMALL_HOLDOUT),
    "one synthetic row": (SMALL, OTHER[:1], SMALL_HOLDOUT),
    "one held-out row": (SMALL, OTHER, SMALL_HOLDOUT[:1]),
    "three rows each": (SMALL[:3], OTHER[:3], SMALL_HOLDOUT[:3]),
    "one row repeated": (SMALL, OTHER.iloc[[0] * 60], SMALL_HOLDOUT),
    "one row repeated everywhere": tuple(SMALL.iloc[[0] * rows] for rows in (60, 50, 40)),
    "constant columns": everywhere(age=0.1, ward="east"),
    "constant in the real table": (SMALL.assign(age=7, ward="east"), OTHER, SMALL_HOLDOUT),
    "blank everywhere": everywhere(weight=np.nan, ward=None),
    "blank in the real table": (SMALL.assign(weight=np.nan, ward=None), OTHER, SMALL_HOLDOUT),
    "blank synthetic columns": (SMALL, OTHER.assign(weight=np.nan, ward=None), SMALL_HOLDOUT),
    "all synthetic cells blank": (SMALL, OTHER.assign(**dict.fromkeys(OTHER)), SMALL_HOLDOUT),
    "blank holdout columns": (SMALL, OTHER, SMALL_HOLDOUT.assign(weight=np.nan, outcome=None)),
    "unseen categories": (
        SMALL,
        OTHER.assign(ward="z", outcome="z"),
        SMALL_HOLDOUT.assign(sex="y"),
    ),
    "one real class": everywhere(outcome="home"),
    "one synthetic class": (SMALL, OTHER.assign(outcome="home"), SMALL_HOLDOUT),
    "huge synthetic numbers": (SMALL, OTHER.assign(weight=OTHER.weight * 1e90), SMALL_HOLDOUT),
    "tiny real numbers": (SMALL.assign(weight=SMALL.weight * 1e-200), OTHER, SMALL_HOLDOUT),
    "the holdout is the training table": (SMALL, OTHER, SMALL[::-1]),
}


def assert_values_or_reasons(found):
    for name, it in found.items():
        low, high = METRICS[name].range
        assert it.reason if it.number is None else low <= it.number <= high, (name, it)
        assert it.reason != "the result is not a finite number", name
        json.dumps(it.details, allow_nan=False)


@pytest.mark.parametrize("target", ["outcome", "weight"])
@pytest.mark.parametrize("case", DEGENERATE)
def test_degenerate_tables_give_a_value_or_a_reason(case, target):
    roles = replace(ROLES, target=target, types={"weight": "numeric"})
    metrics = ALL if target == "outcome" else family(Family.UTILITY)
    assert_values_or_reasons(values(metrics, *DEGENERATE[case], roles))


@pytest.mark.parametrize("columns", [["weight"], ["ward"], ["age", "charge"], ["sex", "ward"]])
def test_narrow_tables_give_a_value_or_a_reason(columns):
    tables = (table[columns] for table in (SMALL, OTHER, SMALL_HOLDOUT))
    assert_values_or_reasons(values(ALL, *tables, Roles(target=columns[0])))


def test_a_holdout_of_training_rows_is_refused_by_the_metrics_that_need_one():
    for holdout, reason in [(REAL[::-1], "is the training table"), (REAL[:300], "100% of the")]:
        for name, it in values(ALL, REAL, OTHER, holdout).items():
            if Need.HOLDOUT in METRICS[name].needs and not name.endswith("r2"):
                assert reason in it.reason, name


def test_a_true_holdout_may_share_many_rows_with_the_training_table():
    evaluator = prepare(REAL[["age", *WORDS]], HOLDOUT[["age", *WORDS]])
    assert evaluator.real_data.holdout_fault is None
