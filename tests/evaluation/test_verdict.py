import pandas as pd
import pytest

from sdgrank.evaluation.evaluate import evaluate
from sdgrank.evaluation.evaluator import prepare
from sdgrank.evaluation.plan import with_leak_tests
from sdgrank.evaluation.verdict import leak_verdict
from sdgrank.metrics.metric import Value
from sdgrank.metrics.requests import request, requests
from sdgrank.ranking.leak_verdict import Finding
from sdgrank.tables.microdata.roles import Roles
from tests.metrics.privacy.tables import answers, people

TESTS = requests(["copied_people", "membership_advantage", "leaked_identifiers"])
REAL, HOLDOUT, FRESH = people(600, 0), people(300, 1), people(600, 2)


def verdict(synthetic, real=REAL, holdout=HOLDOUT, wanted=TESTS):
    [row] = evaluate(prepare(real, holdout), {"s": synthetic}, wanted, references=(), jobs=1).rows
    return row.leak


def test_a_leak_says_how_many_people_and_how_it_was_found():
    found = verdict(pd.concat([REAL[:50], FRESH[50:]]))
    assert (found.finding, found.detail) == (Finding.FOUND, "Their records reappear as copies.")
    assert 35 < found.people <= 50


def test_a_copy_of_the_holdout_is_not_said_to_avoid_the_members():
    found = verdict(HOLDOUT.assign(age=HOLDOUT.age + 1))
    assert (found.finding, "keeps away" in found.detail) == (Finding.FOUND, False)
    assert 250 < found.people <= 300


def test_no_leak_comes_with_the_limit_and_with_what_was_not_tested():
    found, alone = verdict(FRESH), verdict(FRESH, holdout=None)
    assert (found.finding, found.detail) == (Finding.NONE_FOUND, "")
    assert 3 < found.limit <= alone.limit < 20
    assert (
        alone.detail == "There was no test of whether it shows who took part: that needs a holdout."
    )


def test_copies_too_few_to_prove_are_mentioned():
    found = verdict(pd.concat([REAL[:2], FRESH[2:]]))
    assert found.finding is Finding.NONE_FOUND
    assert "the exact record of 2 real people" in found.detail


def test_a_table_too_small_is_not_tested():
    found = verdict(REAL[:5], REAL[:5], None)
    assert found.finding is Finding.NOT_TESTED
    assert "too few people" in found.detail


def test_where_nobody_stands_out_no_limit_is_claimed():
    found = verdict(answers(2000, 1)[["q0", "q1"]], answers(2000, 0)[["q0", "q1"]], None)
    assert (found.finding, found.limit) == (Finding.NONE_FOUND, None)


def test_some_of_the_tests_can_find_a_leak_but_not_clear_a_table():
    assert verdict(REAL, wanted=TESTS[:1]).finding is Finding.FOUND
    assert verdict(FRESH, wanted=TESTS[:1]).finding is Finding.NOT_TESTED
    assert verdict(REAL, wanted=requests(["ks"])) is None


@pytest.mark.parametrize(("advantage", "finding"), [(0.05, "none found"), (0.051, "found")])
def test_an_advantage_is_a_leak_only_past_the_bound_of_a_public_release(advantage, finding):
    values = {
        "copied_people": Value(0, {"limit": 9, "people": 600}),
        "leaked_identifiers": Value(0),
        "membership_advantage": Value(advantage, {"attack": "exact values", "observed": 0.2}),
    }
    found = leak_verdict(values, TESTS)
    assert found.finding == finding
    assert ("faint trace" in found.detail) == (finding == "none found")


def test_a_leak_test_of_one_table_does_not_replace_that_of_the_database():
    narrow = request("visits_copied", "copied_people", {"table": "visits"})
    assert "copied_people" in [it.name for it in with_leak_tests([narrow], Roles())]
