from fractions import Fraction

import pytest

from sdgrank.analysis.sensitivity.rivals import dominated, reversals
from sdgrank.api.rank import rank as rank_files
from sdgrank.ranking.rank import rank
from sdgrank.report.analysis.robustness import reversal
from tests.analysis.cases import random_result, simple_result


def reversals_by_ranking_again(result):
    table, before = result.evaluations, result.purposes["P"].ranking
    found = {}
    for gone in table.generators:
        rest = table.subset([at for at, it in enumerate(table.labels) if it.generator != gone])
        after = rank(result.spec, rest).purposes["P"]
        others = [it for it in before if it.generator != gone]
        kept = {it.generator: 1 + sum(o.score > it.score for o in others) for it in others}
        if kept != {it.generator: it.rank for it in after.ranking}:
            first = {name for name, place in kept.items() if place == 1}
            found[gone] = after.winners, first != set(after.winners)
    return found


@pytest.mark.parametrize("seed", range(120))
def test_reversals_match_ranking_again_without_each_generator(seed):
    result = random_result(seed)
    found = reversals(result, result.purposes["P"])
    told = {it.removed: (it.winners, it.changes_winner) for it in found}
    assert told == reversals_by_ranking_again(result)


def test_weights_too_fine_for_machine_integers_stay_exact():
    hair = Fraction(1, 10**35)
    rows = {"a": [3, 1], "b": [2, 3], "c": [1, 2]}
    result = simple_result({"x": Fraction(1, 2) + hair, "y": Fraction(1, 2) - hair}, rows)
    found = reversals(result, result.purposes["P"])
    assert {it.removed for it in found} == set(reversals_by_ranking_again(result)) == {"c"}
    assert reversal(found[0]) == "Without c, a passes b; first place goes to a."


def test_yan_2022_has_23_reversals_in_54_removals(shared):
    folder = shared / "tables" / "yan-transposed-runs"
    inputs = folder / "spec.yaml", folder / "rank_utility_privacy.csv"
    results = [rank_files(*inputs, dataset=it) for it in rank_files(*inputs).ranked.datasets]
    outcomes = [(result, it) for result in results for it in result.purposes.values()]
    assert sum(len(outcome.ranking) for _, outcome in outcomes) == 54
    assert sum(len(reversals(*it)) for it in outcomes) == 23


def test_dominance_needs_no_worse_everywhere_and_better_somewhere():
    rows = {"a": [3, 2, 0], "twin": [3, 2, 0], "b": [3, 1, 9], "c": [1, 3, 0], "d": [1, 1, 0]}
    outcome = simple_result({"x": 0.6, "y": 0.4, "unweighed": 0}, rows).purposes["P"]
    assert dominated(outcome) == {"b": ("a", "twin"), "d": ("a", "twin", "b", "c")}


@pytest.mark.parametrize("seed", range(40))
def test_a_dominated_generator_scores_below_each_that_dominates_it(seed):
    outcome = random_result(seed).purposes["P"]
    scores = {it.generator: it.score for it in outcome.ranking}
    pairs = {(name, by) for name, others in dominated(outcome).items() for by in others}
    signed = {
        name: [weight * outcome.points[metric].at(at) for metric, weight in outcome.weights.items()]
        for at, name in enumerate(outcome.generators)
    }
    assert pairs == {
        (name, by)
        for name in scores
        for by in scores
        if scores[by] > scores[name] and all(map(Fraction.__ge__, signed[by], signed[name]))
    }
