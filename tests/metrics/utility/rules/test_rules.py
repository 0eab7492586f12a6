"""Rules: SQL's meaning, and nothing but conditions."""

import sqlite3

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sdgrank.evaluation.evaluator import prepare
from sdgrank.metrics.utility.rules.evaluate import broken_rows
from sdgrank.metrics.utility.rules.syntax import RuleError, columns_of, parse, sql_name
from sdgrank.tables.microdata.roles import Roles
from tests.metrics.utility.declared import under_spec

RANDOM = np.random.default_rng(0)
ROWS = pd.DataFrame(
    {
        "a": RANDOM.choice([-2, 0, 1, 3, 7, np.nan], 200),
        "b": RANDOM.choice([-1, 0, 2, 3, 4, np.nan], 200),
        "s": RANDOM.choice(["ab", "abc", "b_c", "it's", "x%", None], 200),
        "t": RANDOM.choice(["ab", "b", "zz", None], 200),
    }
)
TABLE = prepare(ROWS, roles=Roles(types={"a": "numeric", "b": "numeric"})).real_data.real


def joined(template, *parts):
    return st.tuples(*parts).map(lambda it: template.format(*it))


def one_of(words):
    return st.sampled_from(words.split(","))


NUMBERS = st.recursive(
    one_of("a,b,a,b,0.0,2.0,-1.5,NULL"),
    lambda it: joined("({} {} {})", it, one_of("+,-,*,/"), it) | joined("-({})", it),
    max_leaves=3,
)
COLUMN, TEXT = one_of("s,t"), one_of("s,t,'ab','b','it''s',NULL")
SIGN, NOT = one_of("=,<>,!=,<,<=,>,>="), one_of(",NOT")
CONDITIONS = st.recursive(
    st.one_of(
        joined("a {} {}", SIGN, NUMBERS),
        joined("{} {} b % 3", NUMBERS, SIGN),
        joined("{} {} {}", COLUMN, SIGN, TEXT),
        joined("a {} BETWEEN {} AND {}", NOT, NUMBERS, NUMBERS),
        joined("b {} IN ({}, {})", NOT, NUMBERS, NUMBERS),
        joined("{} {} IN ({}, {})", COLUMN, NOT, TEXT, TEXT),
        joined("{} IS {} NULL", one_of("a,s,a + b,a / b"), NOT),
        joined(
            "s {} LIKE {}", NOT, one_of("'a%','_b','%c','AB','b!_%' ESCAPE '!','%!%' ESCAPE '!'")
        ),
    ),
    lambda it: st.one_of(
        joined("{} {} {}", it, one_of("AND,OR"), it),
        joined("NOT ({})", it),
        joined("({}) IS {} {}", it, NOT, one_of("TRUE,FALSE,NULL")),
    ),
    max_leaves=4,
)


@pytest.fixture(scope="module")
def sqlite():
    connection = sqlite3.connect(":memory:")
    connection.execute("PRAGMA case_sensitive_like = ON")
    ROWS.to_sql("rows", connection)
    yield connection
    connection.close()


@settings(max_examples=250)
@given(condition=CONDITIONS)
def test_a_row_breaks_a_rule_just_when_sqlite_finds_it_false(sqlite, condition):
    expected = [it == 0 for (it,) in sqlite.execute(f"SELECT {condition} FROM rows")]
    assert broken_rows(TABLE, TABLE, condition).tolist() == expected


@pytest.mark.parametrize(
    "condition",
    [
        "a > (SELECT 1)",
        "a IN (SELECT a FROM rows)",
        "a IN rows",
        "EXISTS (SELECT 1)",
        "length(s) > 1",
        "readfile('x') = s",
        "s REGEXP 'a'",
        "s LIKE t",
        "CAST(a AS TEXT) = '1'",
        "CASE WHEN a THEN 1 END = 1",
        "a = :name",
        "a = 1; DROP TABLE rows",
        "SELECT 1",
        "a >",
        "a > 1 b",
        "s = 'open",
        "a + 1",
        "1 = 1",
        "",
        "(" * 400 + "a > 1" + ")" * 400,
        " OR ".join(["a = 1"] * 400),
    ],
    ids=lambda it: it[:30],
)
def test_anything_but_a_condition_on_the_row_is_refused(condition):
    with pytest.raises(RuleError):
        parse(condition)


VISITS = pd.DataFrame(
    {
        "accept.dt": ["2020-01-01", "2020-02-01", "2020-03-01", "2020-04-01"],
        "fu.date": ["2020-01-11", "2020-01-31", None, "2021-04-01"],
        "days": [10, 5, 7, 365],
        "part": [0.1, 0.2, 0.7, 1.1],
        "whole": [0.3, 0.4, 0.9, 1.4],
        "death": [1, 0, 0, 1],
        "Smoker": ["yes", "no", "no", "yes"],
        "code": ["A-1", "A-2", "B-3", "A-4"],
    }
)


@pytest.mark.parametrize(
    ("condition", "broken"),
    [
        ('"fu.date" >= "accept.dt"', [1]),
        ("fu.date >= accept.dt", [1]),
        ("fu.date - accept.dt = days", [1]),
        ("accept.dt + 30 > fu.date", [3]),
        ("accept.dt >= '2020-02-01'", [0]),
        ("accept.dt BETWEEN DATE '2020-01-01' AND DATE '2020-03-01'", [3]),
        ("part + 0.2 = whole", [3]),
        ("death = 1", [1, 2]),
        ("death = '1'", [1, 2]),
        ("death IN (0, 2) OR days > 100", [0]),
        ("smoker = 'YES'", [1, 2]),
        ("smoker = TRUE", [1, 2]),
        ("NOT smoker", [0, 3]),
        ("code LIKE 'A-%'", [2]),
        ("code ILIKE 'b%'", [0, 1, 3]),
    ],
)
def test_dates_decimals_flags_and_withheld_columns(condition, broken):
    types = {"code": "identifier", **dict.fromkeys(["days", "part", "whole"], "numeric")}
    table = prepare(VISITS, roles=Roles(types=types)).real_data.real
    assert np.flatnonzero(broken_rows(table, table, condition)).tolist() == broken


@pytest.mark.parametrize(
    "name", ["a", "order", "Select", "date", "a b", 'a"b', "a.b", "1st", "år", "true", "user"]
)
def test_any_column_can_be_named(name):
    assert columns_of(f"{sql_name(name)} IS NULL OR 1 < {sql_name(name)}") == [name]


def test_a_row_counts_once_however_many_rules_it_breaks():
    real = {"low": [1, 2, 3, 9], "high": [5, 6, 7, 8]}
    synthetic = {"low": [9, 9, 1, 1, None], "high": [-1, 3, -2, 4, 5]}
    rules = {"order": "low <= high", "sign": "high > 0"}
    found = under_spec("rule_violations", real, synthetic, rules=rules)
    shares = {name: (it["real"], it["synthetic"]) for name, it in found.details["rules"].items()}
    assert (found.number, shares) == (0.6, {"order": (0.25, 0.6), "sign": (0, 0.4)})
    one = under_spec("rule_violations", real, synthetic, rules=rules, options={"rule": "sign"})
    assert one.number == 0.4


def test_a_category_that_only_the_synthetic_table_has_is_seen_as_written():
    rules = {"ward": "ward IN ('east', 'west', 'north')"}
    real, synthetic = {"ward": ["east", "west"] * 2}, {"ward": ["east", "north", "south", "west"]}
    assert under_spec("rule_violations", real, synthetic, rules=rules).number == 0.25


def test_a_word_among_numbered_categories_is_no_missing_value():
    real, synthetic = {"death": [0, 1, 1, 0]}, {"death": ["0", "1", "maybe", None]}
    found = under_spec("rule_violations", real, synthetic, rules={"flag": "death IN (0, 1)"})
    assert found.number == 0.25
