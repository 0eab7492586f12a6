"""A changed conclusion of a planned analysis stands on the dossier's first page."""

import numpy as np
import pandas as pd
import pytest

import sdgrank
from sdgrank.core.errors import InputError

SPEC = """\
version: 2
metrics:
  interval_overlap: {indicator: utility, better: higher}
  hellinger: {indicator: fidelity, better: lower}
purposes:
  research: {indicators: {utility: 1}, desired: [interval_overlap]}
  testing: {indicators: {fidelity: 1}, desired: [hellinger]}
analyses:
  main: {model: linear, outcome: pressure, predictors: [dose, age]}
"""
QUICK = {"metrics": "interval_overlap,hellinger", "references": False}


def trial(effect):
    dose, age, noise = np.random.default_rng(0).normal(size=(3, 200))
    return pd.DataFrame({"dose": dose, "age": age, "pressure": effect * dose + age + noise})


@pytest.mark.parametrize(
    ("effect", "words"),
    [
        (0.9, "mine changes no conclusion."),
        (0, "mine changes 1 of 2 conclusions. No longer significant: dose. An effect near"),
        (-1, "mine changes 1 of 2 conclusions. Reversed: dose."),
    ],
)
def test_the_first_page_names_it_and_a_reversal_is_a_reservation(folder, effect, words):
    (folder / "spec.yaml").write_text(SPEC)
    result = sdgrank.evaluate(trial(1), {"mine": trial(effect)}, spec="spec.yaml", **QUICK)
    written = sdgrank.dossier(evaluations=result)
    first_page = " ".join(str(written).partition("\nThe real data\n")[0].split())
    assert f"In the linear model of pressure, {words}" in first_page
    doubted = [it for it in written.to_dict()["uses"] if "reversed-effect" in it["concerns"]]
    assert [it["purpose"] for it in doubted] == ["research"] * (effect < 0)


@pytest.mark.parametrize(
    ("old", "new", "place"),
    [
        ("[dose, age]", "[dose]", "analyses.main"),
        ("analyses:", "rules: {adult: age > 18}\nanalyses:", "rules.adult"),
        ("analyses:", "columns: {ignore: [age]}\nanalyses:", "columns"),
        ("{model:", "{description: Reworded, model:", None),
    ],
)
def test_values_from_before_the_analysis_was_edited_are_called_so(folder, old, new, place):
    (folder / "spec.yaml").write_text(SPEC)
    result = sdgrank.evaluate(trial(1), {"mine": trial(0.9)}, spec="spec.yaml", **QUICK)
    (folder / "evaluations.csv").write_text(result.to_csv())
    result.save_evidence()
    (folder / "spec.yaml").write_text(SPEC.replace(old, new))
    found = [it.partition(" since")[0] for it in sdgrank.dossier().to_dict()["discrepancies"]]
    assert found == ([f"The spec has changed at {place}"] if place else [])
    if place == "columns":
        with pytest.raises(InputError, match="The spec has changed at columns"):
            sdgrank.rank()
        (folder / "spec.yaml").write_text(SPEC)
    if place == "analyses.main":
        with pytest.raises(InputError, match="The spec has changed at analyses"):
            sdgrank.rank()
        # Values that were measured again count, though the old evidence is still there.
        again = sdgrank.evaluate(trial(1), {"mine": trial(0.9)}, spec="spec.yaml", **QUICK)
        (folder / "evaluations.csv").write_text(again.to_csv())
    assert sdgrank.rank().ranked.generators == ("mine",)


def test_an_analysis_that_cannot_be_fitted_stands_on_the_first_page(folder):
    second = "  second: {model: logistic, outcome: ill, predictors: [dose]}\n"
    (folder / "spec.yaml").write_text(f"{SPEC}{second}method: {{missing: worst}}\n")
    real = trial(1).assign(ill=[0, 1] * 100)
    result = sdgrank.evaluate(real, {"mine": real.assign(ill=0)}, spec="spec.yaml", **QUICK)
    first_page = str(sdgrank.dossier(evaluations=result)).partition("\nThe real data\n")[0]
    assert '"ill" has only one value' in " ".join(first_page.split())
