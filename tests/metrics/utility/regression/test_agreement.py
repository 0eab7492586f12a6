"""`interval_overlap`, `conclusion_agreement` and `survival_gap`."""

import json

import numpy as np
import pandas as pd
import pytest
from statsmodels.formula import api as formulas

from sdgrank.evaluation.evaluate import evaluate
from sdgrank.evaluation.evaluator import prepare
from sdgrank.metrics.requests import requests
from sdgrank.metrics.utility.regression import fit
from sdgrank.spec.model import Spec
from tests.metrics.patients import columns_shuffled_apart
from tests.metrics.utility.declared import coefficients, cohort, estimates, model, under_spec

REAL, FRESH = cohort(1500, 0), cohort(1500, 1)
TERMS = ["age", "sex", "stage"]
RELAPSE, DEATH = model("logistic", "relapse", TERMS), model("cox", "months", TERMS, "died")
WITH_INTERACTION = [*TERMS, ["age", "sex"]]


@pytest.mark.parametrize(
    ("kind", "outcome", "library"),
    [
        ("linear", "pressure", "ols"),
        ("logistic", "relapse", "logit"),
        ("poisson", "visits", "poisson"),
    ],
)
def test_estimates_are_those_of_a_formula(kind, outcome, library):
    table = REAL.assign(age=REAL.age.mask(REAL.index % 9 == 0))
    expected = getattr(formulas, library)(f"{outcome} ~ age * sex + stage", table).fit(disp=0)
    order = ["age", "sex[T.male]", "stage[T.late]", "stage[T.terminal]", "age:sex[T.male]"]
    assert estimates(table, model(kind, outcome, WITH_INTERACTION)) == pytest.approx(
        np.column_stack([expected.params[order], expected.bse[order]]), rel=1e-6
    )


def test_a_cox_model_has_efrons_ties():
    expected = formulas.phreg("months ~ age + noise", REAL, status="died", ties="efron").fit()
    assert estimates(REAL, model("cox", "months", ["age", "noise"], "died")) == pytest.approx(
        np.column_stack([expected.params, expected.bse]), rel=1e-6
    )


def test_an_extreme_row_is_not_taken_for_separation():
    table = REAL.assign(dose=REAL.relapse * 2 + REAL.noise)
    table.loc[table.relapse.idxmax(), "dose"] = 60
    expected = formulas.logit("relapse ~ dose", table).fit(disp=0).params["dose"]
    assert estimates(table, model("logistic", "relapse", ["dose"]))[0, 0] == pytest.approx(expected)


@pytest.mark.parametrize("analysis", [RELAPSE, DEATH], ids=["logistic", "cox"])
def test_a_large_table_ends_where_it_would_from_any_start(analysis, monkeypatch):
    expected = estimates(REAL, analysis, weight="pressure")
    monkeypatch.setattr(fit, "_ROWS_FOR_A_START", 30)
    assert estimates(REAL, analysis, weight="pressure") == pytest.approx(expected, rel=1e-7)


def test_the_overlap_is_karrs_after_rescaling_and_negative_where_intervals_are_apart():
    small = FRESH[:400].assign(pressure=lambda it: it.pressure - 0.3 * it.age)
    ours, theirs = (formulas.ols("pressure ~ age + noise", it).fit() for it in (REAL, small))
    overlaps = []
    for name in ("age", "noise"):
        real = ours.params[name] + 1.959964 * ours.bse[name] * np.array([-1, 1])
        error = theirs.bse[name] * np.sqrt(400 / 1500)
        synthetic = theirs.params[name] + 1.959964 * error * np.array([-1, 1])
        shared = min(real[1], synthetic[1]) - max(real[0], synthetic[0])
        overlaps.append((shared / np.ptp(real) + shared / np.ptp(synthetic)) / 2)
    found = under_spec(
        "interval_overlap", REAL, small, model("linear", "pressure", ["age", "noise"])
    )
    assert overlaps[0] < 0
    assert found.number == pytest.approx(np.mean(overlaps), rel=1e-6)
    assert found.interval[0] < found.number < found.interval[1]


def test_repeating_every_row_earns_nothing():
    once, tenfold = (
        under_spec("interval_overlap", REAL, it, RELAPSE) for it in (FRESH, pd.concat([FRESH] * 10))
    )
    assert tenfold.number == pytest.approx(once.number)


def test_conclusions_agree_by_sign_and_significance():
    analysis = model("linear", "pressure", ["age", "sex", "noise", "visits"])
    changed = REAL.assign(age=130 - REAL.age, sex=FRESH.sex)
    found = coefficients(REAL, changed, analysis)
    signs = {name: (it["real"]["sign"], it["synthetic"]["sign"]) for name, it in found.items()}
    assert signs == {
        "age": (1, -1),
        "sex = male (vs female)": (1, 0),
        "noise": (0, 0),
        "visits": (1, 1),
    }
    assert under_spec("conclusion_agreement", REAL, changed, analysis).number == 0.5


@pytest.mark.parametrize("metric", ["interval_overlap", "survival_gap"])
def test_more_damage_scores_worse(metric):
    def damaged(share):
        hit = np.random.default_rng(0).random(FRESH.shape) < share
        return FRESH.mask(hit, columns_shuffled_apart(FRESH))

    numbers = [under_spec(metric, REAL, damaged(it), DEATH).number for it in (0, 0.2, 0.5, 1)]
    assert numbers == sorted(numbers, reverse=metric == "interval_overlap")


FAILING = {
    "the data separate": (RELAPSE, FRESH.assign(relapse=(FRESH.age > 60).astype(int))),
    '"relapse" has only one value': (RELAPSE, FRESH.assign(relapse=0)),
    '"sex = male (vs female)" does not vary': (RELAPSE, FRESH.assign(sex="female")),
    "no row has a usable value": (RELAPSE, FRESH.assign(age=np.nan)),
    "3 complete rows cannot give": (RELAPSE, FRESH[:3]),
    "no complete row has the event": (DEATH, FRESH.assign(died=0)),
    'estimate for "sex = male (vs female)" is infinite': (
        DEATH,
        FRESH.assign(died=FRESH.died * (FRESH.sex == "female")),
    ),
    "negative counts": (model("poisson", "visits", TERMS), FRESH.assign(visits=FRESH.visits - 1)),
    "give the outcome exactly": (
        model("linear", "pressure", TERMS),
        FRESH.assign(pressure=FRESH.age * 2),
    ),
}


@pytest.mark.parametrize("reason", FAILING)
def test_a_fit_that_fails_is_undefined_with_its_reason(reason):
    analysis, synthetic = FAILING[reason]
    found = under_spec("interval_overlap", REAL, synthetic, analysis)
    assert found.number is None
    assert found.reason.startswith('"main" cannot be fitted on the synthetic table')
    assert reason in found.reason


def test_one_failed_analysis_leaves_the_others_to_be_shown_or_chosen():
    other, spoilt = model("linear", "pressure", TERMS, name="other"), FRESH.assign(relapse=0)
    both = under_spec("interval_overlap", REAL, spoilt, RELAPSE, other)
    assert (both.number, list(both.details["analyses"])) == (None, ["other"])
    one = under_spec(
        "interval_overlap", REAL, spoilt, RELAPSE, other, options={"analysis": "other"}
    )
    assert one.number == under_spec("interval_overlap", REAL, FRESH, other).number


@pytest.mark.parametrize(
    "synthetic",
    [
        FRESH[FRESH.stage != "terminal"],
        FRESH.assign(relapse=FRESH.relapse | (FRESH.stage == "terminal")),
    ],
    ids=["absent", "one outcome"],
)
def test_a_lost_rare_category_costs_its_coefficient_only(synthetic):
    synthetic = synthetic.astype({"relapse": int})
    *kept, lost = coefficients(REAL, synthetic, RELAPSE).values()
    assert (lost["synthetic"], lost["overlap"]) == (None, 0)
    expected = estimates(FRESH[FRESH.stage != "terminal"], RELAPSE)[:, 0]
    assert [it["synthetic"]["estimate"] for it in kept] == pytest.approx(expected)
    assert under_spec("conclusion_agreement", REAL, synthetic, RELAPSE).number == 0.75


def test_a_category_of_fewer_than_ten_people_is_never_named():
    real = REAL.assign(id=np.where(REAL.index < 16, 0, REAL.index))
    real.loc[:15, "stage"] = "Huntington"
    found = under_spec("interval_overlap", real, real, RELAPSE, person="id")
    assert found.number == pytest.approx(1)
    assert "Huntington" not in json.dumps(found.details)


def test_a_persons_repeated_rows_do_not_narrow_the_intervals():
    visits = pd.concat([REAL.assign(id=REAL.index)] * 4)
    assert estimates(visits, RELAPSE, person="id") == pytest.approx(
        estimates(REAL, RELAPSE), rel=0.1
    )


def test_the_real_table_is_fitted_once_for_all_tables(monkeypatch):
    sizes, original = [], fit._fit
    monkeypatch.setattr(
        fit, "_fit", lambda it, design: sizes.append(it.rows) or original(it, design)
    )
    evaluator = prepare(REAL, spec=Spec({}, {}, analyses={"main": RELAPSE}))
    wanted = requests(["interval_overlap", "conclusion_agreement"])
    evaluate(evaluator, {"a": FRESH[:900], "b": FRESH[:800]}, wanted, references=())
    assert sorted(sizes) == [800, 900, 1500]


def test_the_survival_gap_of_a_worked_example():
    # Real: 3/4 from time 1, 3/8 from 3, until 4. Synthetic: 1/2 from time 2, and level after.
    real = {"months": [1, 2, 3, 4], "died": [1, 0, 1, 0], "age": [1, 2, 3, 4]}
    synthetic = {"months": [2, 2.5], "died": [1, 0], "age": [1, 2]}
    analysis = model("cox", "months", ["age"], "died")
    found = under_spec("survival_gap", real, synthetic, analysis, types={"months": "numeric"})
    assert found.number == pytest.approx((0 + 1 / 4 + 1 / 4 + 1 / 8) / 4)
    assert found.details["curves"]["main"]["times"] == []


def test_each_published_step_of_a_curve_holds_ten_events():
    real = REAL[:90]
    times = under_spec("survival_gap", real, FRESH, DEATH).details["curves"]["main"]["times"]
    events = [real.died[real.months <= it].sum() for it in times]
    assert len(times) > 2
    assert np.diff(events, prepend=0).min() >= 10
