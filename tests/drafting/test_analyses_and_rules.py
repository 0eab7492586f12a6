"""The analysis and the rules that `init --real` proposes."""

import numpy as np
import pandas as pd
import pytest

import sdgrank
from sdgrank.core.errors import InputError
from sdgrank.drafting.analyses import draft_analysis
from sdgrank.drafting.rules import draft_rules
from sdgrank.evaluation.evaluator import prepare
from sdgrank.tables.microdata.roles import Roles
from tests.metrics.patients import columns_shuffled_apart
from tests.metrics.utility.declared import cohort, under_spec

REAL = cohort(800, 0)
RANDOM = np.random.default_rng(0)
START = pd.Timestamp("2020-01-01") + pd.to_timedelta(RANDOM.integers(900, size=800), "D")


def analysis(table, time=None, event=None, **roles):
    return draft_analysis(prepare(table, roles=Roles(**roles)).real_data, time, event)


def rules(table, **roles):
    return list(draft_rules(prepare(table, roles=Roles(**roles)).real_data).values())


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"target": "relapse"}, ("logistic", "relapse", None)),
        ({"target": "pressure"}, ("linear", "pressure", None)),
        ({"target": "stage"}, ("linear", "visits", None)),
        ({"time": "Months", "event": "died"}, ("cox", "months", "died")),
    ],
)
def test_the_model_suits_the_target_and_fits_other_people(given, expected):
    found = analysis(REAL, **given)
    assert (found.model, found.outcome, found.event) == expected
    assert ("age",) in found.predictors
    assert under_spec("interval_overlap", REAL, cohort(800, 1), found).number > 0.4


def test_nothing_is_drafted_without_an_outcome():
    assert analysis(REAL) is None


def test_predictors_that_would_break_the_fit_are_passed_over():
    table = REAL.assign(
        cause=np.where(REAL.relapse, REAL.stage, None),
        ward=np.where(REAL.relapse & (REAL.index % 5 == 0), "hospice", "other"),
        sparse=REAL.pressure.where(REAL.index % 3 == 0),
        years=REAL.age * 12,
    )
    names = {name for (name,) in analysis(table, target="relapse").predictors}
    assert not names & {"cause", "ward", "sparse"}
    assert len(names & {"age", "years"}) == 1


def test_two_predictors_that_together_separate_are_not_both_taken():
    table = REAL[["age", "noise"]].assign(high=REAL.age + 15 * REAL.noise > 65)
    assert len(analysis(table, target="high").predictors) == 1


@pytest.mark.parametrize(
    ("time", "event", "words"),
    [
        ("month", "died", '--time: .* Did you mean "months"'),
        ("months", "stage", "--event: .* 3 values"),
    ],
)
def test_a_wrong_time_or_event_is_an_error(time, event, words):
    with pytest.raises(InputError, match=words):
        analysis(REAL, time, event)


def test_rules_of_each_kind():
    days = RANDOM.integers(1, 400, 800)
    table = pd.DataFrame(
        {
            "admitted": START,
            "left on": START + pd.to_timedelta(days, "D"),
            "days": days,
            "died": REAL.died,
            "cause": np.where(REAL.died, REAL.stage, None),
            "sex": REAL.sex,
            "pregnant": np.where((REAL.sex == "female") & (REAL.age < 55), "yes", "no"),
        }
    )
    found = rules(table)
    assert {'"left on" >= admitted', '"left on" = admitted + days'} < set(found)
    assert len(found) == 4
    named = dict(zip("abcd", found, strict=True))
    assert under_spec("rule_violations", table, table, rules=named).number == 0
    shuffled = under_spec("rule_violations", table, columns_shuffled_apart(table), rules=named)
    assert min(it["synthetic"] for it in shuffled.details["rules"].values()) > 0.05


def test_what_holds_by_chance_or_by_range_is_no_rule():
    for seed, rows in enumerate([20, 30, 50, 100, 800] * 2):
        table = columns_shuffled_apart(REAL.assign(gap=REAL.age.where(REAL.died == 1)), seed)
        assert rules(table[:rows]) == []


def test_one_exception_is_enough_to_withhold_a_rule():
    table = pd.DataFrame({"rest": REAL.pressure, "peak": REAL.pressure + REAL.visits})
    assert rules(table) == ["peak >= rest"]
    table.loc[799, "peak"] = 0
    assert rules(table) == []


def test_no_rule_quotes_what_few_people_have():
    table = REAL[["age"]].assign(id=np.maximum(REAL.index, 299), site="Oslo")
    table.loc[:299, ["site", "age"]] = "Tromsø", np.nan
    assert "Troms" not in " ".join(rules(table, person="id"))


def test_follow_up_that_ends_before_admission_is_caught_in_jasa(shared, folder):
    file = shared / "data" / "clinical" / "jasa.csv"
    spec = sdgrank.init(real=file).spec
    assert '"fu.date" >= "accept.dt"' in sdgrank.load_spec(spec).rules.values()
    marginals = columns_shuffled_apart(pd.read_csv(file))
    result = sdgrank.evaluate(file, marginals, spec=spec, metrics="rule_violations,range_adherence")
    found = result["synthetic"]
    assert found["range_adherence"].number == 1
    assert (
        found["rule_violations"].details["rules"]["fu.date not before accept.dt"]["synthetic"]
        > 0.25
    )
