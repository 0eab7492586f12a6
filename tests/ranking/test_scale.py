"""`method: {points: scale}`, against a plain restatement of its definition."""

from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sdgrank.core.errors import ProblemsError
from sdgrank.ranking.evaluations import Interval
from sdgrank.ranking.rank import rank
from sdgrank.ranking.scale import out_of_100
from tests.building import spec_from, table_from
from tests.ranking.test_properties import METRICS, changed, tables

SPEC = """version: 2
metrics:
  up: {indicator: a, better: higher, precision: 2, best: real, worst: -2.5}
  down: {indicator: b, better: lower, best: -1, worst: 7/3}
  near: {indicator: a, better: closer, to: 1/3, best: 0.1, worst: 3}
  against: {indicator: b, better: higher, best: 2, worst: -2}
purposes:
  p:
    indicators: {a: 0.3, b: 0.7}
    desired: {up: 1/2, down: 1/3, near: 1/6}
    undesired: [against]
method: {points: scale, missing: worst, runs: %s}
"""
SPECS = {runs: spec_from(SPEC % runs) for runs in ("mean", "pooled")}
WEIGHTS = [Fraction(3, 20), Fraction(7, 30), Fraction(1, 20), Fraction(-7, 10)]
REAL = {"d0": 2, "d1": 4}
POOLING = st.sampled_from(list(SPECS))


def scores(rows, pooling):
    references = {("real", name, "", True): [best, 0, 0, 0] for name, best in REAL.items()}
    outcome = rank(SPECS[pooling], table_from(METRICS, rows | references)).purposes["p"]
    return {it.generator: it.score for it in outcome.ranking}


def defined_points(column, values, dataset):
    if None in values:
        return 100 if column == 3 else 0
    value = mean(abs(it - Fraction(1, 3)) if column == 2 else Fraction(it) for it in values)
    value = 2 * round(value / 2) if column == 0 else value
    ends = [(REAL[dataset], "-2.5"), (-1, "7/3"), ("0.1", 3), (2, -2)][column]
    best, worst = map(Fraction, ends)
    return min(max(100 * (value - worst) / (best - worst), 0), 100)


@given(tables(), POOLING)
def test_scores_follow_the_definition_exactly(rows, pooling):
    expected, datasets = {}, {key[1] for key in rows}
    for generator, dataset in {key[:2] for key in rows}:
        runs = [cells for key, cells in rows.items() if key[:2] == (generator, dataset)]
        groups = [[it] for it in runs] if pooling == "pooled" else [runs]
        total = sum(
            weight * defined_points(column, [it[column] for it in group], dataset)
            for column, weight in enumerate(WEIGHTS)
            for group in groups
        )
        expected[generator] = expected.get(generator, 0) + total / len(groups) / len(datasets)
    assert scores(rows, pooling) == expected


@given(tables(), POOLING)
def test_adding_or_removing_a_generator_changes_no_other_score(rows, pooling):
    together = scores(rows, pooling)
    for gone in together if len(together) > 1 else ():
        rest = {key: cells for key, cells in rows.items() if key[0] != gone}
        assert scores(rest, pooling) == {it: together[it] for it in together if it != gone}


@given(tables(), POOLING, st.data())
def test_blanking_a_value_never_raises_a_score(rows, pooling, data):
    key, column = data.draw(st.sampled_from(list(rows))), data.draw(st.integers(0, 3))
    assert (
        scores(changed(rows, key, column, None), pooling)[key[0]] <= scores(rows, pooling)[key[0]]
    )


def test_out_of_100_runs_from_the_worst_table_to_the_best():
    rows = {"best": [9, -9, 0.3, -9], "worst": [-9, 9, 9, 9]}
    found = scores({(name, "d0"): cells for name, cells in rows.items()}, "mean")
    weights = dict(zip(METRICS, WEIGHTS, strict=True))
    assert [out_of_100(weights, found[name]) for name in rows] == [100, 0]


ONE = """version: 2
method: {points: scale}
metrics:
  x:
    indicator: i
    better: lower
    best: %s
    worst: %s
purposes:
  p: {indicators: {i: 1}, desired: [x]}
"""


def with_anchors(best, worst, good=1, bad=5, margin=None):
    rows = {"a": [2], "b": [4], ("good", "", "", True): [good], ("bad", "", "", True): [bad]}
    table = table_from(["x"], rows)
    if margin:
        around = [Interval(it - Decimal(margin), it + Decimal(margin)) for it in table.values["x"]]
        table = replace(table, intervals={"x": around})
    return rank(spec_from((ONE % (best, worst)).replace("    best: None\n", "")), table)


@pytest.mark.parametrize(
    ("anchors", "code", "line", "words"),
    [
        ((None, 5), "missing-anchor", 4, "needs `best`"),
        ((5, 1), "reversed-anchors", 7, "`best` of 5 is worse"),
        ((1, 1), "reversed-anchors", 7, "two ends"),
        (("bad", "good"), "reversed-anchors", 7, '"bad" at 5, is worse'),
        ((9, "bad"), "reversed-anchors", 7, "Swap them"),
        (("good", "badd"), "missing-anchor", 8, 'Did you mean "bad"?'),
        (("good", "a"), "missing-anchor", 8, "is a generator"),
        (("good", "independent columns"), "missing-anchor", 8, "write that row"),
        (("good", "bad", 1, None), "missing-anchor", 8, "has no value"),
    ],
)
def test_a_missing_or_reversed_anchor_is_an_error_with_its_line(anchors, code, line, words):
    with pytest.raises(ProblemsError) as caught:
        with_anchors(*anchors)
    [problem] = caught.value.problems
    assert (problem.file, problem.line, problem.code) == ("spec.yaml", line, code)
    assert words in problem.message


@pytest.mark.parametrize("good", [2.9, 3.1])
def test_anchors_that_chance_cannot_tell_apart_separate_nobody(good):
    result = with_anchors("good", "bad", good, 3, margin="0.2")
    assert result.purposes["p"].winners == ("a", "b")
    assert result.to_canonical()["purposes"]["p"]["level"] == ["x"]
    assert result.to_canonical()["format"] == "sdgrank-result/2"


@pytest.mark.parametrize(("version", "is_error"), [(1, True), (2, False)])
def test_a_generator_with_no_epsilon_breaks_a_requirement_on_it(version, is_error):
    spec = spec_from(f"""version: {version}
metrics: {{x: {{indicator: i, better: lower}}, epsilon: {{indicator: privacy, better: lower}}}}
purposes: {{p: {{indicators: {{i: 1}}, desired: [x], require: {{epsilon: {{max: 2}}}}}}}}""")
    table = table_from(["x", "epsilon"], {"cart": [0, None], "mst": [1, 1]})
    if is_error:
        with pytest.raises(ProblemsError, match="no value"):
            rank(spec, table)
    else:
        assert rank(spec, table).purposes["p"].winners == ("mst",)
