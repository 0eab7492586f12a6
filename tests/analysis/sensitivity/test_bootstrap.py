import numpy as np
import pytest

from sdgrank.analysis.sensitivity.bootstrap import bootstrap, draws
from sdgrank.analysis.sensitivity.contest import contests
from sdgrank.analysis.sensitivity.resampled import resampling
from sdgrank.analysis.undefined import Undefined
from sdgrank.ranking.evaluations import Evaluations, Label
from sdgrank.ranking.rank import rank
from sdgrank.spec.model import Runs
from tests.analysis.cases import random_result, simple_result


def runs(**values):
    return {
        (name, "", str(run)): [value]
        for name, own in values.items()
        for run, value in enumerate(own)
    }


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("seed", range(60))
def test_a_resample_gets_the_points_that_ranking_its_rows_gives(seed, scale):
    result = random_result(seed, datasets=1, runs=3, scale=scale)
    spec, table, outcome = result.spec, result.evaluations, result.purposes["P"]
    [contest] = contests(result, outcome.generators)
    drawn = draws(contest, np.random.default_rng(seed))
    resampled = resampling(result, contest, drawn)
    for resample in range(4):
        picks = [
            (name, at)
            for name, own in zip(outcome.generators, contest.rows, strict=True)
            for at in np.repeat(list(own.values()), drawn[tuple(own)][resample])
        ]
        labels = [Label(name, "", str(index % 3)) for index, (name, _) in enumerate(picks)]
        values = {
            metric: [
                None
                if spec.method.runs is Runs.MEAN and table.mean(name, metric) is None
                else cells[at]
                for name, at in picks
            ]
            for metric, cells in table.values.items()
        }
        again = rank(spec, Evaluations(labels, values)).purposes["P"]
        for name, expected in again.points.items():
            points = resampled.points(spec.metrics[name], undesired=name in again.purpose.undesired)
            assert points[resample] == pytest.approx(expected.floats())


def test_shares_worked_by_hand():
    # a's mean of five draws passes 3 if it draws its 10 twice or more: 1 − 0.8⁵ − 0.8⁴ = 0.263.
    values = runs(a=[0, 0, 0, 0, 10], b=[3] * 5, c=range(-6, 0))
    found = bootstrap(simple_result({"x": 1}, values), 0)["P"]
    assert found["a"].win_share == pytest.approx(0.263, abs=0.04)
    assert (found["a"].score, found["a"].rank) == ((2, 3), (1, 2))
    assert (found["c"].score, found["c"].rank, found["c"].win_share) == ((1, 1), (3, 3), 0)


def test_runs_of_one_name_are_drawn_together():
    found = bootstrap(simple_result({"x": 1}, runs(a=range(1, 50, 10), b=range(0, 50, 10))), 0)["P"]
    assert found["a"].win_share == 1


def test_a_crashed_run_is_never_resampled_away():
    values = runs(a=[9, 9, 9, 9, None], b=range(5))
    result = simple_result({"x": 1}, values, "method: {missing: worst}")
    assert bootstrap(result, 0)["P"]["a"].win_share == 0


def test_values_far_apart_in_size_keep_their_order():
    values = runs(a=[1e-40, 2e-40] * 3, b=[1e-90, 0] * 3, c=[-0.5, -0.25] * 3)
    result = simple_result({"x": 1}, values)
    assert [it.rank for it in bootstrap(result, 0)["P"].values()] == [(1, 1), (2, 2), (3, 3)]


def test_one_run_each_leaves_nothing_to_resample():
    found = bootstrap(simple_result({"x": 1}, {"a": [1], "b": [2]}), 0)["P"]
    assert found == Undefined("the table has one run of each generator")


@pytest.mark.parametrize("count", [1, 2, 4])
def test_nothing_is_claimed_from_fewer_than_five_runs(count):
    found = bootstrap(simple_result({"x": 1}, runs(a=range(9), b=range(count))), 0)["P"]
    assert found == Undefined("resampling needs 5 or more runs of each generator")


def test_too_many_runs_are_not_resampled(monkeypatch):
    monkeypatch.setattr("sdgrank.analysis.sensitivity.bootstrap.MAX_RUNS", 2)
    found = bootstrap(simple_result({"x": 1}, runs(a=range(5), b=range(1, 6))), 0)["P"]
    assert "past the limit of 2" in found.reason
