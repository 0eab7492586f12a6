"""Types follow the values under any name, and a guess that is written down reads the same."""

import uuid
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sdgrank.evaluation.evaluator import prepare
from sdgrank.tables.microdata.roles import AS_TOLD, with_guesses
from tests.tables.microdata.tables import contents, typing

RANDOM = np.random.default_rng(1)
PEOPLE = 100
PERSON = np.sort(np.append(np.arange(PEOPLE), RANDOM.integers(0, PEOPLE, 200)))
ROWS = len(PERSON)
SEX = RANDOM.choice(["f", "m"], PEOPLE)[PERSON]


def words(count, length=7):
    return np.array(["".join(RANDOM.choice(list("aeioulmnrst"), length)) for _ in range(count)])


def drawn(template, *ranges, count=ROWS):
    return [template.format(*(RANDOM.integers(*it) for it in ranges)) for _ in range(count)]


def uuids(count):
    return np.array([str(uuid.UUID(bytes=RANDOM.bytes(16))) for _ in range(count)])


def visits(cells, name="x", **others):
    return pd.DataFrame({name: cells, "sex": SEX, "dose": RANDOM.normal(size=ROWS), **others})


KEYS = {
    "from one": PERSON + 1,
    "from a million": PERSON + 1_000_000,
    "a sample of a register": np.sort(RANDOM.permutation(20_000)[:PEOPLE])[PERSON],
    "seven digits": RANDOM.integers(10**6, 10**7, PEOPLE)[PERSON],
    "eleven digits": RANDOM.integers(10**10, 10**11, PEOPLE)[PERSON],
    "as floats": (PERSON + 5000).astype(float),
    "with a prefix": np.char.mod("P%04d", PERSON),
    "with zeros": np.char.mod("%08d", PERSON),
    "uuids": uuids(PEOPLE)[PERSON],
}
NAMES = ["x", "pasientnr", "Patientennummer", "患者番号", "year", "amount"]


@pytest.mark.parametrize("kind", KEYS)
def test_a_repeating_key_is_the_person_under_any_name(kind):
    for name in NAMES:
        found = typing(visits(KEYS[kind], name))[name]
        assert (found.kind, found.is_person) == ("identifier", True)


@pytest.mark.parametrize("kind", sorted(KEYS.keys() - {"a sample of a register"}))
def test_and_in_any_order_of_the_rows(kind):
    assert typing(visits(KEYS[kind]).sample(frac=1, random_state=0))["x"].is_person


@pytest.mark.parametrize("visit", [np.arange(ROWS), uuids(ROWS)])
def test_and_beside_a_key_of_the_rows(visit):
    found = typing(visits(PERSON, "bruker", besøk=visit))
    assert (found["bruker"].is_person, found["besøk"].kind) == (True, "identifier")


def test_a_household_beside_a_person_s_key_is_not_the_person():
    found = typing(visits(PERSON, "household", person_id=np.arange(ROWS)))
    assert not any(it.is_person for it in found.values())


MEASURED = {
    "salaries": (RANDOM.integers(20_000, 90_000, ROWS), "numeric"),
    "a salary each": (RANDOM.integers(20_000, 90_000, PEOPLE)[PERSON], "numeric"),
    "high salaries": (RANDOM.integers(300_000, 900_000, ROWS), "numeric"),
    "years": (np.arange(1801, 1801 + ROWS), "numeric"),
    "ages": (RANDOM.integers(18, 95, PEOPLE)[PERSON], "numeric"),
    "sorted ages": (np.sort(RANDOM.integers(18, 95, ROWS)), "numeric"),
    "grams": (RANDOM.normal(3400, 500, ROWS).round(), "numeric"),
    "unix times": (RANDOM.integers(1.6e9, 1.7e9, ROWS), "numeric"),
    "rare flags": (np.arange(ROWS) % 60 == 0, "categorical"),
    "0 and 1": ((np.arange(ROWS) % 60 == 0).astype(float), "categorical"),
    "1 and 2": (RANDOM.integers(1, 3, ROWS), "categorical"),
    "icd-10": (drawn("{:c}{:02}.{}", (65, 91), (100,), (10,)), "categorical"),
    "icd-10 without a point": (drawn("{:c}{:03}", (65, 91), (1000,)), "categorical"),
    "icd-9": (drawn("{:03}.{}", (1000,), (10,)), "categorical"),
    "atc": (drawn("{:c}{:02}{:c}A{:02}", (65, 80), (9,), (65, 70), (9,)), "categorical"),
    "postcodes": (drawn("{:04}", (10_000,)), "categorical"),
    "zip codes": (drawn("{:05}", (100_000,)), "categorical"),
    "british postcodes": (drawn("LS{} {}{:c}B", (1, 29), (10,), (65, 91)), "categorical"),
    "censored results": (
        drawn("{}.{:03}", (999,), (999,), count=240) + drawn("<{}.5", (99,), count=60),
        "categorical",
    ),
    "blood pressures": (drawn("{}/{}", (95, 180), (55, 110)), "categorical"),
}


@pytest.mark.parametrize("what", MEASURED)
def test_measurements_and_codes_are_measured_under_any_name(what):
    cells, kind = MEASURED[what]
    for name in ("x", "gehalt", "jahr", "salary"):
        for table in (visits(cells, name), visits(cells, name, nr=PERSON)):
            assert typing(table.astype(str))[name].kind == kind


SURNAMES = np.char.title(words(PEOPLE))
FULL_NAMES = np.char.add(np.char.add(np.char.title(words(PEOPLE, 4)), " "), SURNAMES)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        *(
            (name, SURNAMES[PERSON % 12])
            for name in ("patient_last_name", "pat_lname", "Etternavn")
        ),
        ("resident", FULL_NAMES[PERSON % 15]),
        ("x", FULL_NAMES[PERSON]),
        ("x", np.char.upper(FULL_NAMES)[PERSON]),
        ("x", SURNAMES[PERSON]),
        ("LAST", np.char.add(SURNAMES, "42")[PERSON]),
        ("x", np.char.add(words(PEOPLE), "@example.org")[PERSON]),
    ],
)
def test_names_of_people_are_withheld(name, cells):
    table = prepare(visits(cells, name)).real_data.real
    assert (table.names, list(table.withheld)) == (["sex", "dose"], [name])


def test_guesses_that_are_written_down_read_the_same_with_no_guessing():
    days = pd.Timestamp("1940-01-01") + pd.to_timedelta(RANDOM.integers(0, 20_000, ROWS), "D")
    table = visits(
        PERSON,
        born=days.strftime("%m/%d/%y"),
        pay=[f"{it:,}" if it % 5 else "N" for it in RANDOM.integers(900, 2_000_000, ROWS)],
        rent=RANDOM.choice(["N", "400", "500", "600"], ROWS),
        insured=RANDOM.choice(["Y", "N"], ROWS),
    ).astype(str)
    first = prepare(table)
    roles = with_guesses(first.real_data.roles, first.typing)
    assert (roles.missing, roles.person) == (("N",), "x")
    assert roles.formats == {"born": "%m/%d/%y", "pay": "1,234.5"}
    assert roles.types["rent"] == "numeric"
    assert set(contents(first.real_data.real)["insured"][1]) == {"Y", "N"}
    second = prepare(table, roles=roles)
    assert {it.why for it in second.typing} == {AS_TOLD}
    assert contents(second.real_data.real) == contents(first.real_data.real)
    # A few rows would be guessed otherwise, and the pivot does not move with the clock.
    few = prepare(table[:5], roles=replace(roles, latest_year={"born": 2099}))
    assert [it.kind for it in few.typing] == [it.kind for it in first.typing]
    assert min(contents(few.real_data.real)["born"][1]) > pd.Timestamp("2040").timestamp()


@pytest.mark.parametrize(
    ("cells", "read_differently"),
    [
        (KEYS["uuids"], True),
        (MEASURED["0 and 1"][0], True),
        (MEASURED["icd-10"][0], True),
        (["1/12/48", "7/30/93"] * 150, True),
        (["2021-05-18 04:41:09 EST"] * ROWS, True),
        (["0389", "389"] * 150, True),
        (["2021-05-18"] * ROWS, False),
        (MEASURED["ages"][0], False),
        (uuids(ROWS), False),
        (SEX, False),
    ],
)
def test_columns_that_the_first_release_read_otherwise_are_marked(cells, read_differently):
    assert typing(visits(cells))["x"].read_differently == read_differently


def test_a_sample_of_serial_numbers_is_no_measurement():
    random = np.random.default_rng(0)
    drawn_once, measured = (random.choice(4000, ROWS, replace=it) + 1 for it in (False, True))
    found = typing(visits(drawn_once, cost=measured))
    assert (found["x"].kind, found["cost"].kind) == ("identifier", "numeric")


@pytest.mark.parametrize("form", [int, "k{:x}".format], ids=["numbers", "codes"])
def test_a_key_with_a_row_for_each_week_is_the_person(form):
    random = np.random.default_rng(0)
    keys = list(map(form, random.choice(4000, 60, replace=False).repeat(5)))
    panel = pd.DataFrame({"x": keys, "week": [0, 2, 4, 8, 12] * 60, "dose": random.random(300)})
    assert typing(panel)["x"].is_person


@pytest.mark.parametrize("form", [int, "P{}".format], ids=["numbers", "codes"])
@pytest.mark.parametrize(("name", "order"), [("x", np.sort), ("Subject", np.array)])
def test_frequent_attenders_do_not_hide_the_person(form, name, order):
    random = np.random.default_rng(0)
    person = order(random.choice(60, 1500, p=random.dirichlet(np.full(60, 0.7))))
    assert np.bincount(person).max() > 5 * 1500 / 60
    sex = random.choice(["f", "m"], 60)[person]
    table = pd.DataFrame({name: map(form, person), "sex": sex, "dose": random.random(1500)})
    assert typing(table)[name].is_person


@pytest.mark.parametrize("order", [np.sort, np.array])
def test_common_diagnoses_are_no_key_though_they_fix_their_chapter(order):
    random = np.random.default_rng(0)
    code = order(random.choice(60, 1500, p=random.dirichlet(np.full(60, 0.7))))
    table = pd.DataFrame({"x": code, "y": np.char.mod("K%d", code), "chapter": code // 10})
    assert all(it.kind.measured for it in typing(table).values())


@pytest.mark.parametrize(("people", "rows"), [(12, 11), (30, 200)])
def test_few_subjects_with_many_rows_are_people_and_school_subjects_are_not(people, rows):
    numbers = np.repeat(np.arange(people) + 1, rows)
    table = pd.DataFrame({"subject": numbers, "dose": RANDOM.random(len(numbers))})
    assert typing(table)["subject"].is_person
    lessons = np.sort(RANDOM.choice(words(8), len(numbers)))
    assert typing(table.assign(subject=lessons))["subject"].kind == "categorical"
