"""When a lead is too close to call, and when a generator beats a reference row."""

import random
from dataclasses import replace
from decimal import Decimal

import pytest
from scipy import stats

from sdgrank.ranking.evaluations import Interval
from sdgrank.ranking.rank import rank
from tests.building import spec_from, table_from

SPEC = """version: 2
method: {points: scale}
metrics: {x: {indicator: i, better: higher, best: 100, worst: 0}}
purposes: {p: {indicators: {i: 1}, desired: [x], require: {%s}}}
"""
PLAIN, BEATS = spec_from(SPEC % "x: {min: 0}"), spec_from(SPEC % "x: {beats: noise}")


def over_runs(**runs):
    rows = {(name, "", str(run)): [it] for name in runs for run, it in enumerate(runs[name])}
    return rank(PLAIN, table_from(["x"], rows)).purposes["p"]


def within(margin, spec=PLAIN, **values):
    table = table_from(["x"], {(name, "", "", name == "noise"): [values[name]] for name in values})
    around = [Interval(it - Decimal(margin), it + Decimal(margin)) for it in table.values["x"]]
    return rank(spec, replace(table, intervals={"x": around}))


def test_over_runs_the_call_is_that_of_scipys_paired_t_test():
    draw, calls = random.Random(0), []
    for _ in range(150):
        size = draw.choice([5, 6, 8, 12, 20])
        a, b = ([round(draw.gauss(centre, 3), 2) for _ in range(size)] for centre in (53, 50))
        p = stats.ttest_rel(a, b).pvalue
        # The product's table of t is rounded up.
        if not 0.045 < p < 0.05:
            calls.append(over_runs(a=a, b=b).close_call is not None)
            assert calls[-1] == (p > 0.05)
    assert 30 < sum(calls) < 120


@pytest.mark.parametrize(("runs", "is_close"), [(4, False), (5, True)])
def test_fewer_than_five_runs_support_no_claim_about_chance(runs, is_close):
    outcome = over_runs(a=[90, 10, 60, 50, 50][:runs], b=[50] * runs)
    assert (outcome.close_call is not None) == is_close


@pytest.mark.parametrize(("first", "too_close"), [(54, "b"), (55, None)])
def test_margins_of_two_generators_add_as_squares(first, too_close):
    # √(3² + 3²) is 4.24.
    result = within(3, a=first, b=50, c=10)
    assert result.to_canonical()["purposes"]["p"].get("too_close") == too_close


def test_a_reference_row_is_beaten_only_beyond_both_intervals():
    outcome = within(3, BEATS, clear=17, near=15, behind=9, noise=10).purposes["p"]
    assert outcome.winners == ("clear",)
    ahead = {it.generator: it.breaches[0].is_ahead for it in outcome.excluded}
    assert ahead == {"behind": False, "near": True}
