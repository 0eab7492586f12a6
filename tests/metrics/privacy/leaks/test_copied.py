import functools

import numpy as np
import pandas as pd
import pytest

from sdgrank.evaluation.evaluator import prepare
from sdgrank.evaluation.measure import measure
from sdgrank.metrics.metric import Cause
from sdgrank.metrics.requests import request
from sdgrank.tables.microdata.roles import Roles
from tests.metrics.patients import columns_shuffled_apart
from tests.metrics.privacy.tables import answers, households, people, visits, with_noise

COPIED = request("copied_people", "copied_people")
REAL, FRESH = people(1000, 0), people(1000, 1)
NUMBERS, WORDS = ["age", "income", "height", "weight"], ["region", "job", "smokes", "illness"]


@functools.cache
def evaluator():
    return prepare(REAL)


def copied(synthetic, real=None, holdout=None, roles=None, **settings):
    ready = evaluator() if real is None else prepare(real, holdout, roles, **settings)
    return measure(ready.compare(synthetic), COPIED)


def planted(rows, background=FRESH):
    return pd.concat([rows, background[len(rows) :]], ignore_index=True)


def changed(table, names, change):
    return table.assign(**{name: change(table[name]) for name in names})


DISGUISES = {
    "none": lambda it: it,
    "noise": lambda it: with_noise(it, 0.05),
    "rounded": lambda it: changed(it, NUMBERS, lambda x: (x / x.std() * 2).round() * x.std() / 2),
    "in bands": lambda it: changed(it, NUMBERS, lambda x: x // (x.std() / 2) * (x.std() / 2)),
    "shifted": lambda it: changed(it, NUMBERS, lambda x: x + 2 * x.std()),
    "other units": lambda it: changed(it, NUMBERS, lambda x: x * 2.54),
    "reversed": lambda it: changed(it, NUMBERS, lambda x: 2024 - x),
    "logarithms": lambda it: changed(it, NUMBERS, np.log),
    "recoded": lambda it: changed(it, WORDS, lambda x: "code " + x.str[::-1]),
    "upper case": lambda it: changed(it, WORDS, lambda x: x.str.upper()),
    "blanked": lambda it: it.assign(income=np.nan, height=170.0),
    "thrice": lambda it: with_noise(pd.concat([it] * 3), 0.02),
}


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_disguise_neither_hides_a_copy_nor_accuses_strangers(disguise):
    assert 300 < copied(DISGUISES[disguise](REAL)).number <= len(REAL)
    assert copied(DISGUISES[disguise](FRESH)).number == 0


@pytest.mark.parametrize(
    "table",
    [FRESH[:100], people(3000, 2), columns_shuffled_apart(REAL), pd.concat([FRESH[:20]] * 50)],
    ids=["few", "many", "real values", "collapsed"],
)
def test_an_honest_table_has_no_copies(table):
    assert copied(table).number == 0


@pytest.mark.parametrize(
    "rows",
    [REAL[:20], with_noise(REAL, 0.02)[:40], REAL[:40].assign(height=FRESH.height)],
    ids=["verbatim", "noisy", "a column redrawn"],
)
def test_a_small_leak_is_found_and_not_overstated(rows):
    assert 0 < copied(planted(rows)).number <= len(rows)


@pytest.mark.parametrize("seed", range(3))
def test_copies_are_told_from_relatives_by_the_columns_that_they_differ_in(seed):
    everyone, random = households(20_000, seed), np.random.default_rng(seed)
    real, holdout, fresh = everyone[:1200], everyone[1200:1600], everyone[1600:2800]
    donors = columns_shuffled_apart(real)[:60]
    redrawn = real[:60].mask(random.random(donors.shape) < 0.2, donors)
    assert 0 < copied(planted(redrawn, fresh), real, holdout).number <= 60
    assert copied(fresh, real, holdout).number == 0


def test_a_real_table_that_lists_everyone_twice_hides_no_copy():
    twice = pd.concat([REAL, REAL])
    assert 0 < copied(planted(REAL[:20]), twice).number <= 20
    assert copied(pd.concat([FRESH, FRESH]), twice).number == 0


@pytest.mark.parametrize("others", [[], ["illness"], ["illness", "smokes"]])
@pytest.mark.parametrize("digits", [3, 6])
def test_strangers_in_a_thin_table_are_not_accused(digits, others):
    def thin(rows, seed):
        measured = np.random.default_rng(seed).normal(size=rows).round(digits)
        return people(rows, seed)[others].assign(measured=measured)

    for seed in range(0, 12, 3):
        assert not copied(thin(600, seed), thin(600, seed + 1), thin(300, seed + 2)).number
    assert copied(thin(600, 0), thin(600, 0)).number > 100


def test_copied_people_of_the_holdout_count_too():
    holdout = people(300, 2)
    found = copied(planted(holdout[:40]), REAL, holdout)
    assert 20 < found.number == found.details["in_holdout"] <= 40
    assert copied(REAL, REAL, holdout).details["in_holdout"] == 0


def test_padding_hides_no_copy():
    assert copied(pd.concat([REAL[:200], people(9000, 2)])).number > 150


@pytest.mark.parametrize("columns", [NUMBERS + WORDS, ["age", *WORDS]], ids=["distinct", "crowded"])
def test_a_leak_as_large_as_the_stated_limit_is_found(columns):
    ready = prepare(REAL[columns])
    limit = measure(ready.compare(FRESH[columns]), COPIED).details["limit"]
    assert limit < (20 if "income" in columns else 400)
    for seed in range(10):
        leak = planted(REAL.sample(limit, random_state=seed))[columns]
        assert measure(ready.compare(leak), COPIED).number > 0


def test_a_smaller_alpha_raises_the_limit():
    assert copied(FRESH, REAL, alpha=0.0001).details["limit"] > copied(FRESH).details["limit"]


def test_neither_names_nor_types_matter():
    leak, usual = planted(REAL[:50]), copied(planted(REAL[:50])).number
    names = {name: f"c{at}" for at, name in enumerate(reversed(REAL.columns))}
    assert copied(leak.rename(columns=names), REAL.rename(columns=names)).number == usual
    retyped = Roles(types={"income": "identifier", "height": "categorical"}, ignore=("job",))
    assert copied(leak, REAL, roles=retyped).number == usual


def test_running_numbers_in_both_tables_make_no_copies():
    def numbered(table):
        return table.sort_values("income").assign(number=np.arange(len(table)))

    assert (
        copied(numbered(FRESH), numbered(REAL), roles=Roles(types={"number": "numeric"})).number
        == 0
    )


@pytest.mark.parametrize(("real", "synthetic"), [(REAL[:6], REAL[:6]), (REAL[:20], REAL[:3])])
def test_a_table_too_small_to_test_gets_no_value(real, synthetic):
    assert copied(synthetic, real).cause is Cause.TOO_SMALL


def test_a_copy_shows_in_its_counts_where_every_record_is_shared():
    real, other = (answers(10_000, seed).iloc[:, :3] for seed in range(2))
    assert real.value_counts().min() > 1
    assert copied(real, real).number > 0
    assert copied(other, real).number == 0


def test_the_most_exposed_group_is_named_unless_it_is_small():
    sizes = REAL.job.value_counts()
    job = sizes[sizes >= 25].idxmin()
    [group] = copied(planted(REAL[REAL.job == job])).details["groups"]
    assert (group["column"], group["group"], group["people"]) == ("job", job, sizes[job])
    few = REAL[REAL.job.map(sizes) < 10]
    assert all(it["column"] != "job" for it in copied(planted(few)).details["groups"])


@pytest.mark.parametrize("order", ["day", None])
def test_a_history_shows_a_copy_that_no_single_row_shows(order):
    def diagnoses(seed):
        random = np.random.default_rng(seed)
        codes = random.choice(list("ABCDEFGHIJKL"), 2400)
        return pd.DataFrame({"id": np.arange(2400) // 6, "day": np.arange(2400) % 6, "code": codes})

    real, fresh, roles = diagnoses(0), diagnoses(1), Roles(person="id", order=order)
    found = copied(planted(real[: 6 * 40], fresh), real, roles=roles)
    assert found.details["histories"]
    assert 0 < found.number <= 40
    assert copied(fresh, real, roles=roles).number == 0


def test_people_are_counted_and_not_their_rows():
    real, roles = visits(200, 0), Roles(person="id", order="day")
    assert 180 < copied(real.assign(id=real.id + 1000), real, roles=roles).number <= 200
    assert copied(visits(400, 1), real, roles=roles).number == 0


@pytest.mark.slow
@pytest.mark.parametrize("make", [people, answers], ids=["distinct", "crowded"])
def test_strangers_are_accused_at_most_alpha_of_the_time(make):
    alarms = sum(
        bool(copied(make(600, seed + 1), make(300, seed), make(100, seed + 2), alpha=0.2).number)
        for seed in range(0, 450, 3)
    )
    assert alarms <= 0.2 * 150


def test_a_copy_in_uneven_bands_is_found():
    def banded(table):
        def medians(column):
            return column.groupby(pd.qcut(column, 5, duplicates="drop")).transform("median")

        return table.apply(medians)

    real, fresh = (
        pd.DataFrame(np.random.default_rng(seed).geometric(0.15, (500, 9))).add_prefix("score ")
        for seed in range(2)
    )
    assert copied(banded(real), real).number > 400
    assert copied(banded(fresh), real).number == 0


def diagnoses(seed, longest_wait):
    random, person = np.random.default_rng(seed), np.repeat(np.arange(300), 10)
    waits = pd.Series(random.integers(longest_wait, size=3000) + 1)
    days = waits.groupby(person).cumsum() + random.integers(2000, size=300)[person]
    return pd.DataFrame({"id": person, "day": days, "code": random.choice([*"ABCDEFGH"], 3000)})


@pytest.mark.parametrize("seed", [4, 16, 38, 48])
def test_strangers_whose_stays_overlap_are_not_accused(seed):
    roles = Roles(person="id", order="day")
    assert copied(diagnoses(seed + 1, 1), diagnoses(seed, 1), roles=roles).number == 0


@pytest.mark.parametrize("longest_wait", [1, 200], ids=["regular", "irregular"])
def test_histories_are_found_when_shifted_and_cut_at_both_ends(longest_wait):
    def disguised(table):
        inner = table[(table.index % 10 > 0) & (table.index % 10 < 9)]
        return inner.assign(day=inner.day + inner.id * 37 % 365)

    real, roles = diagnoses(0, longest_wait), Roles(person="id", order="day")
    assert copied(disguised(real), real, roles=roles).number > 50
    assert copied(disguised(diagnoses(1, longest_wait)), real, roles=roles).number == 0
