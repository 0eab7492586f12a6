from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from sdgrank.analysis.sensitivity.robustness import sensitivity
from sdgrank.ranking.rank import rank
from tests.analysis.cases import random_result, simple_result, spec_of, table_of

THREE = {"a": [3, 1], "b": [2, 3], "c": [1, 2]}


def firmness(result, samples=10_000, seed=0):
    return sensitivity(result, samples, seed).purposes["P"]


def test_shares_match_the_beta_distribution():
    # a beats b where x weighs over 2/3, and c where it weighs over 1/3.
    found = firmness(simple_result({"x": 0.7, "y": 0.3}, THREE), samples=200_000)
    weight = stats.beta(35, 15)
    expected = [weight.sf(2 / 3), weight.cdf(2 / 3) - weight.cdf(1 / 3), weight.cdf(1 / 3)]
    assert found.place_share["a"] == pytest.approx(expected, abs=0.004)
    assert found.win_share_any == pytest.approx({"a": 1 / 3, "b": 2 / 3, "c": 0}, abs=0.004)


@pytest.mark.parametrize("seed", range(25))
def test_shares_match_a_plain_simulation(seed):
    result = random_result(seed)
    outcome, found = result.purposes["P"], firmness(result)
    purpose, random, samples = outcome.purpose, np.random.default_rng(99), 20_000

    def draw(weights, shape):
        if not weights:
            return {}
        drawn = random.dirichlet([shape(it) for it in weights.values()], samples)
        return dict(zip(weights, drawn.T, strict=True))

    for shares, shape in (
        (found.win_share, lambda weight: 50 * float(weight)),
        (found.win_share_any, lambda _: 1),
    ):
        indicators, scores = draw(purpose.indicators, shape), 0
        for sign, group in ((1, purpose.desired), (-1, purpose.undesired)):
            for name, weight in draw(group, shape).items():
                effective = sign * weight * indicators[result.spec.metrics[name].indicator]
                scores = scores + np.outer(effective, outcome.points[name].floats())
        wins = scores >= scores.max(axis=1, keepdims=True) - 1e-11
        expected = (wins / wins.sum(axis=1, keepdims=True)).mean(axis=0)
        assert [shares[name] for name in outcome.generators] == pytest.approx(expected, abs=0.025)
    grid = np.array(list(found.place_share.values()))
    assert grid.sum(axis=0) == pytest.approx(1)
    assert grid.sum(axis=1) == pytest.approx(1)


def test_tied_winners_split_a_win():
    found = firmness(simple_result({"x": 0.5, "y": 0.5}, {"a": [2, 2], "b": [2, 2], "c": [1, 1]}))
    assert found.win_share == found.win_share_any == {"a": 0.5, "b": 0.5, "c": 0}
    assert found.place_share["b"] == [0.5, 0.5, 0]


def test_points_that_cancel_between_desired_and_undesired_are_a_tie():
    spec = spec_of("""
        version: 1
        metrics: {x: &m {indicator: all, better: higher}, y: *m, z: *m}
        purposes: {P: {indicators: {all: 1}, desired: [x, y], undesired: [z]}}
    """)
    found = firmness(rank(spec, table_of("xyz", {"a": [2, 2, 2], "b": [1, 1, 1]})))
    assert found.win_share == found.win_share_any == {"a": 0.5, "b": 0.5}


@pytest.mark.parametrize("rows", [{"a": [1, 2], "b": [1, 1]}, {"b": [1, 2], "a": [1, 1]}])
def test_a_dominated_generator_never_wins_however_small_the_weight(rows):
    small = Fraction(1, 10**30)
    found = firmness(simple_result({"x": 1 - small, "y": small}, rows))
    assert found.win_share == dict(zip(rows, (1, 0), strict=True))


def test_the_figures_follow_from_the_seed_and_the_meaning_alone():
    one = simple_result({"x": 0.7, "y": 0.3}, THREE)
    respelt = simple_result({"y": "30%", "x": "7/10"}, {it: THREE[it][::-1] for it in "cba"})
    assert firmness(one).place_share == firmness(respelt).place_share
    assert firmness(one).place_share != firmness(one, seed=1).place_share


def test_a_purpose_gets_the_same_figures_alone_as_among_others(run, paper):
    among = run("sensitivity", "--format", "json").json()["purposes"]["C"]
    assert among == run("sensitivity", "--purpose", "C", "--format", "json").json()["purposes"]["C"]


@pytest.mark.parametrize("option", [("--samples", 0), ("--samples", 10**7), ("--seed", -1)])
def test_impossible_settings_are_refused(run, paper, option):
    assert "must be" in run("sensitivity", *option, status=2).said
