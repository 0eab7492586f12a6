"""`effective_size` and `lost_values`."""

import numpy as np
import pandas as pd
import pytest

import sdgrank
from sdgrank.tables.microdata.roles import Roles
from tests.metrics.privacy.tables import answers, people, score, visits

REAL, FRESH = people(1000, 0), people(1000, 1)


@pytest.mark.parametrize(
    ("table", "size"),
    [(FRESH, 1), (FRESH[:100], 0.1), (pd.concat([FRESH[:100]] * 30), 0.1), (people(3000, 2), 1)],
)
def test_repeated_rows_add_nothing_to_the_size(table, size):
    assert score("effective_size", REAL, table).number == pytest.approx(size, abs=0.01)


def test_rows_may_repeat_as_often_as_real_ones_do():
    real, fresh = (answers(1000, seed).iloc[:, :2] for seed in range(2))
    assert score("effective_size", real, fresh).number == pytest.approx(1)
    assert score("effective_size", real, fresh[:50]).number <= 0.05


def test_the_size_counts_people_and_not_their_rows():
    few = visits(20, 1)
    repeated = pd.concat(few.assign(id=few.id + 20 * it) for it in range(10))
    found = score("effective_size", visits(200, 0), repeated, roles=Roles(person="id"))
    assert found.number == pytest.approx(0.1, abs=0.01)


def test_the_loss_is_a_share_of_the_rows_outside_the_commonest_level():
    real = pd.DataFrame({"a": np.repeat(["x", "y", "z"], [600, 360, 40]), "b": "same"})
    found = score("lost_values", real, real[:960])
    assert (found.number, found.details["worst"]) == (pytest.approx(40 / 400), "a")
    assert found.details["absent"] == {"a": ["z"]}


@pytest.mark.parametrize("stages", [["I", "II", "III", "IV"], [1, 2, 3, 4]])
def test_a_large_group_that_is_gone_ruins_the_table_and_is_named(stages):
    real = REAL.assign(stage=np.repeat(stages, [400, 300, 200, 100]))
    lacking = FRESH.assign(stage=real.stage)[:900]
    assert score("lost_values", real, lacking).number == 1
    result = sdgrank.evaluate(real, {"it": lacking}, metrics="lost_values", references=False)
    assert f"next to nobody whose stage is {stages[-1]}" in result.to_markdown()


def test_a_rare_outcome_is_lost_only_where_chance_would_have_shown_it():
    real, roles = REAL.assign(rare=np.arange(1000) < 30), Roles(target="rare")
    lacking = FRESH.assign(rare=np.arange(1000) < 1)
    assert score("lost_values", real, lacking, roles=roles).number == 1
    assert score("lost_values", real, lacking[1:201], roles=roles).number == 0


def test_another_rare_value_counts_by_its_share_of_a_fifth_of_the_rows():
    real = REAL.assign(rare=np.arange(1000) < 30)
    assert score("lost_values", real, FRESH.assign(rare=False)).number == pytest.approx(30 / 200)
    assert score("lost_values", real, FRESH.assign(rare=None)).number == 1


def test_smoothed_numbers_and_filled_gaps_lose_nothing():
    random = np.random.default_rng(0)
    real = REAL.assign(cost=REAL.income * (random.random(1000) < 0.2))
    smoothed = FRESH.assign(cost=real.cost + random.random(1000)).fillna({"smokes": "no"})
    assert score("lost_values", real, smoothed).number == 0


def test_a_category_that_has_shrunk_is_not_lost_while_it_can_be_studied():
    def table(rare):
        return pd.DataFrame({"a": np.arange(1000) < rare})

    assert [score("lost_values", table(400), table(it)).number for it in (20, 5)] == [0, 1]
