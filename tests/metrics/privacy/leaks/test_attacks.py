"""The tests that need a holdout: membership, epsilon and inference."""

import numpy as np
import pandas as pd
import pytest

from sdgrank.metrics.metric import Cause
from sdgrank.tables.microdata.roles import Roles
from tests.metrics.patients import columns_shuffled_apart
from tests.metrics.privacy.tables import people, score, scores, with_noise

REAL, HOLDOUT, FRESH = people(1500, 0), people(700, 1), people(1500, 2)
IDS = ["membership_advantage", "epsilon_lower_bound", "inference"]


def advantage(synthetic, real=REAL, holdout=HOLDOUT):
    return score("membership_advantage", real, synthetic, holdout)


def test_strangers_prove_nothing_and_a_copy_much():
    assert [it.number for it in scores(REAL, FRESH, HOLDOUT, IDS).values()] == [0, 0, 0]
    found = [it.number for it in scores(REAL, REAL, HOLDOUT, IDS).values()]
    assert np.all(np.greater(found, [0.85, 3, 0.5])), found


def test_the_advantage_stays_below_the_share_that_is_copied():
    assert 0.15 < advantage(pd.concat([REAL[:450], FRESH[450:]])).number < 0.3


def test_reused_measurements_show_until_they_are_smoothed():
    shuffled = columns_shuffled_apart(REAL)
    found = advantage(shuffled)
    assert (found.details["attack"], found.number > 0.5) == ("exact values", True)
    assert advantage(with_noise(shuffled, 0.05).round(1)).number == 0


def test_a_filter_that_keeps_away_from_members_shows_too():
    everyone = with_noise(pd.concat([REAL, HOLDOUT], ignore_index=True), 0.01)
    found = advantage(everyone[len(REAL) :])
    assert found.number > 0.5
    assert found.details["observed"] < 0


def test_a_holdout_from_a_later_year_does_not_accuse_an_honest_table():
    real, fresh, later = REAL.assign(year=2018), FRESH.assign(year=2018), HOLDOUT.assign(year=2019)
    found = advantage(fresh, real, later)
    assert (found.number, found.details["columns_left_out"]) == (0, ["year"])
    assert advantage(real, real, later).number > 0.85


def test_a_holdout_of_a_few_people_is_no_test():
    assert advantage(FRESH, holdout=HOLDOUT[:12]).cause is Cause.TOO_SMALL


@pytest.mark.parametrize("epsilon", [1, 3])
def test_the_bound_nears_the_epsilon_of_randomised_response_from_below(epsilon):
    """Each member is released with odds of e^epsilon, and each other person with the inverse."""
    everyone = pd.concat([REAL, HOLDOUT], ignore_index=True)
    is_true = np.random.default_rng(0).random(len(everyone)) < 1 / (1 + np.exp(-epsilon))
    released = everyone[is_true == (everyone.index < len(REAL))]
    assert epsilon / 3 < score("epsilon_lower_bound", REAL, released, HOLDOUT).number < epsilon


def test_inference_sees_a_rare_class_and_ignores_what_holds_for_everyone():
    def with_rare(table):
        return table.assign(rare=np.where(table.index % 20 == 0, "yes", "no"), old=table.age > 60)

    real, fresh, holdout = map(with_rare, (REAL, FRESH, HOLDOUT))
    rare, old = Roles(sensitive=("rare",)), Roles(sensitive=("old",), quasi_identifiers=("age",))
    assert score("inference", real, real, holdout, rare).number > 0.2
    assert score("inference", real, fresh, holdout, rare).number == 0
    assert score("inference", real, fresh, holdout, old).number == 0


def test_a_holdout_that_differs_only_in_its_exact_values_accuses_nobody():
    def on_grid(table, shift):
        return table.assign(income=table.income // 100 * 100 + shift)

    real, fresh, later = on_grid(REAL, 0), on_grid(FRESH, 0), on_grid(HOLDOUT, 50)
    assert advantage(fresh, real, later).number == 0
