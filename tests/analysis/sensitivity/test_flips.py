"""Every reported flip is applied to the spec and ranked again."""

from dataclasses import replace
from fractions import Fraction

import pytest
import yaml

from sdgrank.analysis.sensitivity.flips import flips
from sdgrank.ranking.rank import rank
from sdgrank.report.analysis import robustness
from tests.analysis.cases import random_result, simple_result

HAIR = Fraction(1, 10**12)


def winners_with(result, group, name, weight):
    purpose = result.spec.purposes["P"]
    rest = {key: it for key, it in getattr(purpose, group).items() if key != name}
    total = sum(rest.values())
    weights = {
        key: (1 - weight) * (it / total if total else Fraction(1, len(rest)))
        for key, it in rest.items()
    }
    changed = replace(purpose, **{group: {**weights, name: weight}})
    spec = replace(result.spec, purposes={"P": changed})
    return rank(spec, result.evaluations).purposes["P"].winners


@pytest.mark.parametrize("seed", range(80))
def test_each_flip_happens_at_its_threshold_and_none_is_missed(seed):
    result = random_result(seed)
    outcome = result.purposes["P"]
    found = flips(result.spec, outcome)
    assert [abs(it.change) for it in found] == sorted(abs(it.change) for it in found)
    by_move = {(it.group, it.name, it.rises): it for it in found}
    for group in ("indicators", "desired", "undesired"):
        weights = getattr(outcome.purpose, group)
        for name in weights if len(weights) > 1 else ():
            for step, far in ((HAIR, 1 - HAIR), (-HAIR, HAIR)):
                if flip := by_move.get((group, name, step > 0)):
                    assert flip.winners != outcome.winners
                    assert winners_with(result, group, name, flip.threshold + step) == flip.winners
                    assert winners_with(result, group, name, flip.example) == flip.winners
                    worded = Fraction(robustness.weights(flip)[1].split()[1])
                    assert winners_with(result, group, name, worded + step) == flip.winners
                    far = flip.threshold - step if flip.change else weights[name]
                # Scores are straight lines, so who leads at both ends leads all the way.
                if (far - weights[name]) * step > 0:
                    assert winners_with(result, group, name, far) == outcome.winners


@pytest.mark.parametrize("name", ["spec.yaml", "sensitivity.yaml"])
def test_the_printed_examples_change_the_winner_when_written_into_the_spec(
    run, paper, examples, name
):
    purposes = run("sensitivity", examples / name, "--samples", 1, "--format", "json").json()
    document = yaml.safe_load((examples / name).read_text())
    originals, expected = document["purposes"], {}
    document["purposes"] = {}
    for purpose, found in purposes["purposes"].items():
        for number, flip in enumerate(found["flips"]):
            edited = {**originals[purpose], flip["group"]: flip["example"]}
            document["purposes"][f"{purpose}-{number}"] = edited
            expected[f"{purpose}-{number}"] = flip["winners"]
    (paper / "flipped.yaml").write_text(yaml.safe_dump(document))
    ranked = run("rank", "flipped.yaml", "--format", "json").json()["purposes"]
    assert len(expected) > 10
    assert expected == {
        purpose: [it["generator"] for it in outcome["ranking"] if it["rank"] == 1]
        for purpose, outcome in ranked.items()
    }


def test_a_threshold_worked_by_hand():
    # a scores 3t + 1(1 − t) and b scores 2t + 3(1 − t), which meet at t = 2/3.
    result = simple_result({"x": 0.9, "y": 0.1}, {"a": [3, 1], "b": [2, 3], "c": [1, 2]})
    [x, y] = flips(result.spec, result.purposes["P"])
    assert (x.name, x.threshold, x.winners) == ("x", Fraction(2, 3), ("b",))
    assert x.applied() == {"x": Fraction("0.66"), "y": Fraction("0.34")}
    assert (y.name, y.threshold, y.rises) == ("y", Fraction(1, 3), True)


def test_a_rival_that_can_only_draw_level_is_no_flip():
    result = simple_result({"x": 0.5, "y": 0.5}, {"a": [2, 1], "b": [1, 1]})
    assert flips(result.spec, result.purposes["P"]) == ()
