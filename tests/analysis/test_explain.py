from fractions import Fraction

import pytest

from sdgrank.analysis.explain import explain
from sdgrank.analysis.undefined import Undefined
from sdgrank.report.analysis import explanation as report
from sdgrank.report.ranking.scores import ScoreFormat
from tests.analysis.cases import random_result, simple_result


@pytest.mark.parametrize("seed", range(40))
def test_contributions_sum_to_the_score_and_leads_to_the_margin(seed):
    result = random_result(seed)
    purpose = explain(result).purposes["P"]
    assert [it.standing for it in purpose.accounts] == list(result.purposes["P"].ranking)
    for account in purpose.accounts:
        assert sum(part.contribution for part in account.parts) == account.standing.score
        assert all(part.place >= 1 and part.points >= 1 for part in account.parts)
    first, second = result.purposes["P"].ranking[:2]
    assert sum(purpose.duel.differences.values()) == first.score - second.score
    assert sum(part.above_average for it in purpose.accounts for part in it.parts) == 0


def test_the_papers_winner_worked_by_hand(run, paper):
    purpose = run("explain", "--purpose", "C", "--format", "json").json()["purposes"]["C"]
    # im is 3rd of 8 on AD and 2nd on MDP and MDR, each with a weight of 1/2 × 1/3.
    own = purpose["generators"]["im"]
    assert own["metrics"]["AD"] == {
        "value": 0.325,
        "place": 3,
        "points": 6,
        "weight": 1 / 6,
        "contribution": 1,
        "exact": "1",
    }
    assert [it["exact"] for it in own["metrics"].values()] == ["1", "7/6", "7/6"]
    assert Fraction(own["exact"]) == Fraction(10, 3)
    assert purpose["duel"]["summary"] == (
        "im leads mice_lr by 0.1667 (3.333 against 3.167). "
        "It gains on MDR (0.333) and MDP (0.167), and loses on AD (0.333)."
    )


def test_a_pooled_place_is_among_all_runs():
    rows = {("a", "", "1"): [4], ("a", "", "2"): [2], ("b", "", "1"): [3], ("b", "", "2"): [1]}
    result = simple_result({"x": 1}, rows, "method: {runs: pooled}")
    [[first], [second]] = (it.parts for it in explain(result).purposes["P"].accounts)
    assert (first.value, first.place, first.points) == (3, 2, 3)
    assert (second.value, second.place, second.points) == (2, 3, 2)


def test_undesired_metrics_push_the_other_way(run, paper, examples):
    told = run("explain", examples / "sensitivity.yaml", "--purpose", "E", "--format", "json")
    metrics = told.json()["purposes"]["E"]["metrics"]
    favoured = {name: metrics[name]["favours"] for name in ("AD", "PCD", "SC", "CRRS")}
    assert favoured == {"AD": "lower", "PCD": "higher", "SC": "lower", "CRRS": "far from 1"}


def test_one_generator_is_held_against_the_winner(run, paper):
    said = run("explain", "--purpose", "A", "--generator", "bn").said
    assert "bn ranks 6th of 8. bn trails mice_lr by 0.8125" in said
    assert "mpom" not in said


def test_an_excluded_generator_gets_its_failed_requirement(run, paper):
    with (paper / "spec.yaml").open("a") as spec:
        spec.write("    require: {AD: {max: 0.4}}\n")
    said = run("explain", "--purpose", "C", "--generator", "mc_medgan").said
    assert "mc_medgan: AD is 0.443; it must be at most 0.4." in said


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ({"a": [2, 2], "b": [1, 2]}, "It gains on x (0.5), and loses on no metric."),
        ({"a": [2, 1], "b": [1, 2]}, "a ties with b at 1.5. It gains on x (0.5), and loses on y"),
        ({"a": [1, 1], "b": [1, 1]}, "No metric separates them."),
    ],
)
def test_what_separates_first_from_second(rows, words):
    duel = explain(simple_result({"x": 0.5, "y": 0.5}, rows)).purposes["P"].duel
    assert words in report.verdict(duel, ScoreFormat({}))


def test_a_constant_metric_is_named_and_a_lone_generator_has_no_rival():
    weights = {"x": 0.5, "y": 0.5}
    level = explain(simple_result(weights, {"a": [2, 7], "b": [1, 7]})).purposes["P"]
    assert level.level_metrics == ("y",)
    lone = explain(simple_result(weights, {"a": [2, 7]})).purposes["P"]
    assert lone.duel == Undefined("only one generator is ranked")
