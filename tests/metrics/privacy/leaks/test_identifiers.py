import uuid

import numpy as np
import pandas as pd
import pytest

from sdgrank.metrics.metric import Cause
from sdgrank.tables.microdata.roles import Roles
from tests.metrics.privacy.tables import people, score

ROWS = 600
REAL, FRESH = people(ROWS, 0), people(ROWS, 1)
SYLLABLES = [a + b for a in "bdfgklmnprst" for b in "aeiou"]


def names(random):
    """From so short a list that strangers share some."""
    return [f"{a} {b}son".title() for a, b in random.choice(SYLLABLES, (ROWS, 2))]


def uuids(random):
    return [str(uuid.UUID(bytes=random.bytes(16))) for _ in range(ROWS)]


def record_numbers(random):
    """Each is dealt out once, from a range so small that two samples meet."""
    return 100_000 + random.choice(30_000, ROWS, replace=False)


def national_numbers(random):
    return [f"{it:011d}" for it in random.integers(10**11, size=ROWS)]


def leaked(real, synthetic, kind="identifier", column="key"):
    roles = Roles(types={"key": kind})
    return score(
        "leaked_identifiers",
        REAL.assign(key=real),
        FRESH.assign(**{column: synthetic}),
        None,
        roles,
    )


def samples(make):
    return (list(make(np.random.default_rng(seed))) for seed in range(2))


@pytest.mark.parametrize("make", [names, uuids, record_numbers, national_numbers])
def test_real_values_are_a_leak_and_others_of_their_kind_are_none(make):
    real, other = samples(make)
    assert ROWS / 2 < leaked(real, real[::-1]).number <= ROWS
    assert leaked(real, other).number == 0


@pytest.mark.parametrize(("make", "count"), [(uuids, 1), (national_numbers, 3)])
def test_a_few_long_codes_cannot_be_chance(make, count):
    real, other = samples(make)
    assert 0 < leaked(real, real[:count] + other[count:]).number <= count


@pytest.mark.parametrize(
    "keys",
    [
        np.arange(ROWS),
        10 * np.arange(ROWS) + 5000,
        [f"P-{3 * it + it % 2:05d}" for it in range(ROWS)],
        ["pilot", *(f"S{it % 3}N{it // 3:04d}" for it in range(1, ROWS))],
    ],
    ids=["from 0", "in steps", "with letters and gaps", "by site"],
)
def test_running_numbers_are_no_leak(keys):
    assert leaked(keys, keys).number == 0


@pytest.mark.parametrize(
    ("make", "kind"), [(uuids, "categorical"), (uuids, "text"), (record_numbers, "numeric")]
)
def test_the_type_of_the_column_does_not_matter(make, kind):
    real, _ = samples(make)
    assert leaked(real, real, kind).number == leaked(real, real).number


def test_another_spelling_or_another_column_hides_nothing():
    real, _ = samples(uuids)
    assert leaked(real, [it.upper().replace("-", "") for it in real]).number == ROWS
    assert leaked(real, real, column="source").number == ROWS


def test_a_table_with_no_identifiers_leaks_none():
    assert score("leaked_identifiers", REAL, REAL).number == 0


def test_a_few_names_that_all_reappear_do_not_pass():
    table = pd.DataFrame({"key": ["Ann Ode", "Bo Li", "Cy Fox", "Di Roy"], "age": [1, 2, 3, 4]})
    found = score("leaked_identifiers", table, table, None, Roles(types={"key": "identifier"}))
    assert found.cause is Cause.TOO_SMALL


def test_a_number_inside_a_note_is_found():
    real, other = samples(national_numbers)
    for numbers, is_leak in [(real[:10] + other[10:], True), (other, False)]:
        notes = [f"Seen on ward 4 (patient no. {it}), stable." for it in numbers]
        assert bool(leaked(real, notes, column="note").number) == is_leak


@pytest.mark.parametrize("words", [2, 60], ids=["formulaic", "varied"])
def test_a_note_is_found_with_words_added_or_cut(words):
    def notes(random):
        return [" ".join(it) for it in random.choice(SYLLABLES[:words], (ROWS, 20))]

    real, other = samples(notes)
    edited = [f"Synthetic: {it.partition(' ')[2]} (not a real patient)" for it in real]
    assert leaked(real, other, "text").number == 0
    # Among 256 possible phrases, a reappearance proves nothing.
    assert (leaked(real, edited[:100] + other[100:], "text").number > 20) == (words == 60)


HIDDEN = {
    "under another column's name": lambda names, numbers: {"name": numbers, "number": names},
    "in a note": lambda names, _: {"note": "Patient " + names + " is well."},
    "surname first": lambda names, _: {"name": names.str.split().str[::-1].str.join(", ")},
    "in two columns": lambda names, _: names.str.split(expand=True).add_prefix("part "),
    "behind a prefix": lambda _, numbers: {"number": "SYN-" + numbers},
    "among categories": lambda names, _: {"region": FRESH.region.mask(FRESH.index < 300, names)},
    "among measurements": lambda _, numbers: {"income": numbers.astype(float)},
}


@pytest.mark.parametrize("place", HIDDEN)
def test_an_identifier_is_found_wherever_it_stands(place):
    def identifiers(seed):
        random = np.random.default_rng(seed)
        parts = random.choice(SYLLABLES, (ROWS, 3))
        return pd.Series([f"{a}{b} {c}son".title() for a, b, c in parts]), pd.Series(
            national_numbers(random)
        )

    def found(hidden):
        table = FRESH.assign(name=other[0], number=other[1]).assign(**HIDDEN[place](*hidden))
        roles = Roles(types={"name": "text", "number": "identifier"})
        return score(
            "leaked_identifiers", REAL.assign(name=own[0], number=own[1]), table, None, roles
        ).number

    own, other = identifiers(0), identifiers(1)
    assert found(own) > 150
    assert found(other) == (None if place in ("in a note", "in two columns") else 0)


def test_texts_that_each_quote_several_values_expose_no_more_people_than_there_are():
    keys = uuids(np.random.default_rng(0))
    notes = [" ".join(keys[at : at + 3]) or None for at in range(0, 3 * ROWS, 3)]
    assert 0.9 * ROWS < leaked(keys, notes).details["exposed"] <= ROWS


@pytest.mark.parametrize("spelling", ["{}.0", "{},0", "{:,}", "{:.18e}"])
def test_a_number_is_found_however_a_program_writes_it(spelling):
    real = np.random.default_rng(0).integers(10**10, 10**11, ROWS).tolist()
    plain = list(map(str, real))
    found = leaked(plain, list(map(spelling.format, real)))
    assert found.number == leaked(plain, plain).number > 0.99 * ROWS


@pytest.mark.parametrize("form", ["{}", "P{:04d}"])
def test_running_numbers_leak_beside_their_peoples_own_values(form):
    keys = [form.format(it) for it in range(ROWS)]
    real, partly = REAL.assign(id=keys), FRESH.assign(id=keys, age=REAL.age)
    found = score("leaked_identifiers", real, partly.sample(frac=1, random_state=0))
    assert ROWS / 2 < found.details["columns"]["id"] == found.details["exposed"] <= ROWS


@pytest.mark.parametrize(
    "design",
    [lambda it: it.sort_values("age"), lambda it: it.assign(arm=np.arange(ROWS) % 24 < 12)],
    ids=["sorted alike", "arms in turn"],
)
def test_tables_that_are_numbered_by_one_design_are_no_leak(design):
    real, fresh = (design(it).assign(id=range(ROWS)) for it in (REAL, FRESH))
    assert score("leaked_identifiers", real, fresh).number == 0
