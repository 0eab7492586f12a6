"""Reference rows and intervals, against tables that really are fresh or independent."""

import numpy as np
import pytest

import sdgrank
from tests.building import spec_from
from tests.metrics.patients import columns_shuffled_apart, patients

FRESH, INDEPENDENT = "fresh real rows", "independent columns"
SPEC = spec_from(f"""
version: 2
method: {{points: scale}}
metrics:
  hellinger: {{indicator: fidelity, better: lower, best: {FRESH}, worst: 1}}
  pcd: {{indicator: fidelity, better: lower, best: {FRESH}, worst: {INDEPENDENT}}}
purposes:
  any: {{indicators: {{fidelity: 1}}, desired: [hellinger, pcd]}}
""")
REAL = patients(900, 0)
OTHERS = {f"other {seed}": patients(900, seed) for seed in range(1, 21)}


@pytest.fixture(scope="module")
def result():
    metrics = ["hellinger", "pcd", "dependence"]
    tables = {**OTHERS, "shuffled": columns_shuffled_apart(REAL)}
    return sdgrank.evaluate(REAL, tables, patients(60, 99), metrics=metrics, spec=SPEC)


def numbers(result, metric):
    return np.array([result[name][metric].number for name in OTHERS])


@pytest.mark.parametrize("metric", ["hellinger", "pcd"])
def test_the_fresh_row_allows_for_a_small_holdout(result, metric):
    assert result[FRESH][metric].number == pytest.approx(numbers(result, metric).mean(), rel=0.15)


def test_independent_columns_score_as_shuffled_ones_do(result):
    assert result[INDEPENDENT]["pcd"].number == pytest.approx(
        result["shuffled"]["pcd"].number, rel=0.1
    )
    assert result[INDEPENDENT]["dependence"].number == pytest.approx(0, abs=0.05)
    assert numbers(result, "dependence").mean() == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("metric", ["hellinger", "pcd", "dependence"])
def test_an_interval_is_about_as_wide_as_other_tables_are_apart(result, metric):
    widths = [np.ptp(result[name][metric].interval) for name in OTHERS]
    assert 0.6 < np.median(widths) / (4 * numbers(result, metric).std()) < 2


def test_a_value_stands_between_no_skill_and_fresh_rows(result):
    [request] = [it for it in result.evaluation.requests if it.name == "pcd"]
    scale = result.evaluation.scales["pcd"]
    assert scale.standing(request.metric, result["other 1"]["pcd"].number) > 0.9
    assert scale.standing(request.metric, result["shuffled"]["pcd"].number) < 0.1


def test_anchors_that_chance_cannot_tell_apart_give_no_scale():
    unrelated = columns_shuffled_apart(REAL)
    result = sdgrank.evaluate(unrelated, OTHERS["other 1"], metrics=["pcd"])
    assert result.evaluation.scales == {}
