"""Which category is the reference, and which value is the event."""

from dataclasses import replace

import pandas as pd
import pyreadstat
import pytest

import sdgrank
from sdgrank.spec.canonical import from_canonical, to_canonical
from tests.metrics.utility.declared import coefficients, cohort, model

REAL = cohort(400, 0)
STAGES = {1: "late", 2: "early", 3: "terminal"}
SPEC = """\
version: 2
metrics: {interval_overlap: {indicator: utility, better: higher}}
purposes: {teaching: {indicators: {utility: 1}, desired: [interval_overlap]}}
analyses:
  main:
    model: cox
    outcome: months
    event: died
    predictors: [stage, age]
"""


def fitted(folder, events, reference="", first=0):
    """The model of a Stata file with value labels."""
    codes = {label: code for code, label in STAGES.items()}
    coded = REAL.assign(stage=REAL.stage.map(codes), died=REAL.died + first)
    labels = {"stage": STAGES, "died": dict(enumerate(events, first))}
    pyreadstat.write_dta(coded, folder / "real.dta", variable_value_labels=labels)
    (folder / "spec.yaml").write_text(f"{SPEC}    reference: {{{reference}}}")
    result = sdgrank.evaluate(
        "real.dta", {"it": coded}, metrics="interval_overlap", spec="spec.yaml", references=False
    )
    return result["it"]["interval_overlap"].details["analyses"]["main"]


@pytest.mark.parametrize(
    ("events", "first"), [(("In remission", "Relapse"), 0), (("Censored", "Infection"), 1)]
)
def test_a_labelled_file_is_fitted_by_its_codes(folder, events, first):
    found = fitted(folder, events, first=first)
    assert found["outcome"] == f"died = {events[1]}"
    plain = coefficients(REAL, REAL, model("cox", "months", ["stage", "age"], "died"))
    early, _, age = found["coefficients"]
    assert early["name"] == "stage = early (vs late)"
    late = plain["stage = late (vs early)"]
    assert early["real"]["estimate"] == pytest.approx(-late["real"]["estimate"])
    assert age["real"] == pytest.approx(plain["age"]["real"])


def test_labels_on_other_codes_do_not_say_which_is_the_event(folder):
    with pytest.raises(sdgrank.SdgrankError, match="do not say which is the event"):
        fitted(folder, ("Relapse", "In remission"), first=1)


@pytest.mark.parametrize("reference", ["terminal", "Terminal", "3"])
def test_the_spec_names_the_reference_by_label_or_code(folder, reference):
    found = fitted(folder, ("no", "yes"), f"stage: {reference}")
    assert found["coefficients"][0]["name"] == "stage = late (vs terminal)"
    spec = sdgrank.load_spec("spec.yaml")
    assert from_canonical(to_canonical(spec)).analyses["main"].reference == (("stage", reference),)


def test_zero_can_be_the_reference(folder):
    real = pd.DataFrame({"y": REAL.pressure, "dose": REAL.visits.clip(0, 2) - 1})
    analysis = replace(model("linear", "y", ["dose"]), reference=(("dose", "0"),))
    found = coefficients(real, real, analysis, types={"dose": "categorical"})
    assert list(found) == ["dose = -1 (vs 0)", "dose = 1 (vs 0)"]


@pytest.mark.parametrize(
    ("reference", "words"),
    [
        ("stage: erly", 'no category "erly" of 10 people or more. Did you mean "early"'),
        ("age: 50", '"age" is read as numbers'),
        ("stge: early", '"stge" is not one of .* Did you mean "stage"'),
    ],
)
def test_a_wrong_reference_is_named_with_its_line(folder, reference, words):
    with pytest.raises(sdgrank.SdgrankError, match=f"spec.yaml:10:.*{words}"):
        fitted(folder, ("no", "yes"), reference)
