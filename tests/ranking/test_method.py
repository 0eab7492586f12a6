"""Each step of the method, on cases worked by hand."""

from fractions import Fraction

import pytest

from sdgrank.core.errors import InputError, ProblemsError, UsageError
from sdgrank.ranking.canonical import from_canonical, to_canonical
from sdgrank.ranking.rank import rank
from tests.building import spec_from, table_from


def one_metric(metric="better: higher", purpose="", top=""):
    return spec_from(
        f"version: 1\nmetrics:\n  m: {{indicator: q, {metric}}}\n"
        f"purposes:\n  p: {{indicators: [q], desired: [m], {purpose}}}\n{top}"
    )


def table(rows):
    return table_from(["m"], {key: [value] for key, value in rows.items()})


def scores(spec, rows, **options):
    ranking = rank(spec, table(rows), **options).purposes["p"].ranking
    return {standing.generator: standing.score for standing in ranking}


def runs(**values):
    return {(name, "", str(at)): it for name in values for at, it in enumerate(values[name])}


WORST = "method: {missing: worst}"
CASES = {
    "ties share the best place": (one_metric(), dict(a=3, b=2, c=2, d=1), dict(a=4, b=3, c=3, d=1)),
    "or the mean place": (
        one_metric(top="method: {ties: average}"),
        dict(a=3, b=2, c=2, d=1),
        dict(a=4, b=2.5, c=2.5, d=1),
    ),
    "floats would split this tie": (
        one_metric("better: closer, to: 1"),
        dict(a="0.9", b="1.1", c="1.2"),
        dict(a=3, b=3, c=1),
    ),
    "an ideal that is no decimal": (
        one_metric("better: closer, to: 1/3"),
        dict(a="0.3333", b="0.3334"),
        dict(a=2, b=1),
    ),
    "differences past a double's digits count": (
        one_metric("better: lower"),
        dict(a="0." + "1" * 60, b="0." + "1" * 59 + "2"),
        dict(a=2, b=1),
    ),
    "precision rounds half to even": (
        one_metric("better: higher, precision: 0.1"),
        dict(a="0.25", b="0.15", c="0.35", d="0.4"),
        dict(a=2, b=2, c=4, d=4),
    ),
    "precision rounds the value, not its distance": (
        one_metric("better: closer, to: 0.5, precision: 0.1"),
        dict(a="0.55", b="0.6", c="0.5"),
        dict(a=2, b=2, c=3),
    ),
    "precision rounds the mean of runs": (
        one_metric("better: higher, precision: 1"),
        runs(a=["0.4", "0.4", "1.4"], b=[1, 1]),
        dict(a=2, b=2),
    ),
    "runs may differ in number": (
        one_metric(),
        runs(a=[1, 2, 3], b=[2], c=[1, 2]),
        dict(a=3, b=3, c=1),
    ),
    "runs either side of the ideal do not cancel": (
        one_metric("better: closer, to: 1"),
        runs(a=["0.5", "1.5"], b=["1.1", "1.1"]),
        dict(a=1, b=2),
    ),
    "pooled runs are placed one by one": (
        one_metric(top="method: {runs: pooled}"),
        runs(a=[100, 1], b=[3, 2]),
        dict(a=2.5, b=2.5),
    ),
    "data sets are scored apart": (
        one_metric(),
        {("a", "x"): 100, ("b", "x"): 1, ("a", "y"): 1, ("b", "y"): 2},
        dict(a=1.5, b=1.5),
    ),
    "references give no points and may have gaps": (
        one_metric(),
        {"a": 1, "b": 2, ("real", "", "", True): 0, ("copy", "", "", True): None},
        dict(a=1, b=2),
    ),
    "bounds are inclusive, on unrounded values": (
        one_metric("better: lower, precision: 1", "require: {m: {max: 0.35}}"),
        dict(a="0.35", b="0.3500001"),
        dict(a=1),
    ),
    "one bad run excludes": (
        one_metric(purpose="require: {m: {min: 1}}"),
        runs(a=[9, 0], b=[1, 1]),
        dict(b=1),
    ),
    "gaps come last": (one_metric(top=WORST), dict(a=None, b=-9, c=None), dict(a=2, b=3, c=2)),
    "one missing run spoils the mean": (
        one_metric(top=WORST),
        runs(a=[9, None], b=[1, 1]),
        dict(a=1, b=2),
    ),
    "a gap fails a requirement": (
        one_metric(purpose="require: {m: {min: 0}}", top=WORST),
        {("a", "x"): 2, ("b", "x"): 1, ("b", "y"): 1},
        dict(b=1),
    ),
}


@pytest.mark.parametrize(("spec", "rows", "expected"), CASES.values(), ids=CASES)
def test_scores(spec, rows, expected):
    assert scores(spec, rows) == expected


def test_a_gap_in_an_undesired_metric_costs_the_most():
    spec = spec_from(
        "version: 1\n"
        "metrics: {m: {indicator: q, better: higher}, u: {indicator: q, better: higher}}"
        f"\npurposes: {{p: {{indicators: [q], desired: [m], undesired: [u]}}}}\n{WORST}"
    )
    result = rank(spec, table_from("mu", dict(a=[1, None], b=[1, 99])))
    assert [(it.generator, it.score) for it in result.purposes["p"].ranking] == [("b", 1), ("a", 0)]


REFUSED = {
    "missing-value": (one_metric(), dict(a=1, b=None)),
    "missing-row": (one_metric(), {("a", "x"): 1, ("a", "y"): 1, ("b", "x"): 1}),
    "missing-row pooled": (one_metric(top="method: {runs: pooled}"), runs(a=[1, 2], b=[1])),
    "generators lacking": (one_metric(top="generators: [a, b]"), dict(a=1)),
    "generators extra": (one_metric(top="generators: [a]"), dict(a=1, b=1)),
    "datasets": (one_metric(top="datasets: [x]"), dict(a=1)),
    "no-generators": (one_metric(), {("real", "", "", True): 1}),
    "reference": (one_metric(), {("a", "", "1", True): 1, ("a", "", "2"): 1}),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusals(case):
    with pytest.raises(ProblemsError) as refusal:
        scores(*REFUSED[case])
    assert {problem.code for problem in refusal.value.problems} == {case.split()[0]}


def test_choosing_a_data_set_drops_no_generator():
    rows = {("a", "x"): 1, ("a", "y"): 1, ("b", "x"): 2}
    assert scores(one_metric(), rows, dataset="x") == dict(a=1, b=2)
    assert scores(one_metric(top=WORST), rows, dataset="y") == dict(a=2, b=1)
    with pytest.raises(UsageError, match='Did you mean "x"'):
        scores(one_metric(), rows, dataset="X")


def test_effective_shares_of_the_papers_first_purpose(paper):
    spec = spec_from((paper / "spec.yaml").read_text())
    shares = spec.effective_shares(spec.purposes["A"])
    assert shares == {"utility": Fraction(5, 8), "privacy": Fraction(3, 8)}


def test_the_canonical_table_has_one_spelling():
    document = to_canonical(table(dict(b="1.50", a="-0e5", c="1E+2", d=None)))
    assert [row[-1] for row in document["rows"]] == ["0", "1.5", "100", None]
    assert to_canonical(from_canonical(document, one_metric())) == document
    first, second = document["rows"][:2]
    for rows in ([second, first], [first, first], [[*first[:5], "0.0"]], [[*first[:5], 0]], [7]):
        with pytest.raises(InputError, match="canonical"):
            from_canonical({**document, "rows": rows}, one_metric())
