"""What a column is taken to hold, and which spellings are one value."""

import numpy as np
import pandas as pd
import pytest

from sdgrank.core.errors import InputError
from sdgrank.evaluation.evaluator import prepare
from sdgrank.tables.microdata.roles import Roles

RANDOM = np.random.default_rng(0)
ROWS = 100


def frame(cells, name="x"):
    return pd.DataFrame({name: cells, "other": 0.5})


def encoded(real, synthetic=None, **roles):
    evaluator = prepare(frame(real), roles=Roles(**roles))
    table = (
        evaluator.real_data.real
        if synthetic is None
        else evaluator.compare(frame(synthetic)).synthetic
    )
    return table.values[0].tolist()


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("grade", RANDOM.integers(1, 4, ROWS), "numeric"),
        ("x", RANDOM.normal(size=ROWS), "numeric"),
        ("x", RANDOM.permutation(50_000)[:ROWS], "numeric"),
        ("year", range(1920, 2020), "numeric"),
        ("timestamp", 1_700_000_000 + RANDOM.permutation(10**6)[:ROWS], "numeric"),
        ("paid", range(0, 700, 7), "numeric"),
        ("ward_id", RANDOM.integers(1, 6, ROWS), "numeric"),
        ("n", RANDOM.permutation(125)[:ROWS] + 1000, "identifier"),
        ("PassengerId", RANDOM.permutation(10**5)[:ROWS], "identifier"),
        ("patient_id", RANDOM.integers(0, 40, ROWS), "identifier"),
        ("USUBJID", np.arange(1000) // 40, "identifier"),
        ("patient_nbr", np.arange(ROWS) // 2, "identifier"),
        ("pid", [f"P{i // 3:04}" for i in range(ROWS)], "identifier"),
        ("last_name", [f"Smith{i % 30}" for i in range(1000)], "identifier"),
        ("subject", [f"course {i % 30}" for i in range(1000)], "categorical"),
        ("ward_id", np.arange(1000) // 40, "numeric"),
        ("seen", pd.date_range("2020-01-01", periods=ROWS).strftime("%Y%m%d"), "date"),
        ("turnover", RANDOM.integers(10**7, 10**8, ROWS), "numeric"),
        ("x", [f"{i} {street} Road" for i in range(50) for street in "AB"], "identifier"),
        ("card", RANDOM.integers(10**15, 10**16, ROWS), "identifier"),
        ("code", [f"P-{i:04}" for i in range(ROWS)], "identifier"),
        ("who", [f"Ann Smith{i}" for i in range(ROWS)], "identifier"),
        ("note", [f"seen again after {i % 40} days" for i in range(ROWS)], "text"),
        ("job", [f"job {i % 40}" for i in range(ROWS)], "categorical"),
        ("answer", ["I do not agree at all", "I agree in full"] * 50, "categorical"),
        ("stage", ["1", "2", "3", "3b"], "categorical"),
        ("x", [True, False, None], "categorical"),
        ("x", ["1", "?", "2.5", "NA"], "numeric"),
        ("x", pd.date_range("2024-01-01", periods=ROWS).astype(str), "date"),
        ("x", ["08:30", "17:05"], "date"),
        ("x", pd.cut(range(ROWS), 3), "categorical"),
        ("x", pd.period_range("2024-01", periods=5, freq="M"), "date"),
        ("x", ["May", "June"], "categorical"),
    ],
)
def test_kinds(name, cells, kind):
    assert prepare(frame(cells, name)).typing[0].kind == kind


def test_roles_and_types_overrule_the_guess():
    def kind(cells, **roles):
        return prepare(frame(cells), roles=Roles(**roles)).typing[0].kind

    assert kind([0, 1, 2] * 9, target="x") == "categorical"
    assert kind(range(ROWS), target="X") == "numeric"
    assert kind([f"z{i}" for i in range(ROWS)], quasi_identifiers=("x",)) == "categorical"
    assert kind(range(ROWS), types={"x": "categorical"}) == "categorical"
    assert kind([20240131, 20240201], types={"x": "date"}) == "date"
    assert kind([1, 2], ignore=("x",)) == "ignored"


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"target": "othr"}, 'no column "othr". Did you mean "other"'),
        ({"types": {"x": "number"}}, 'cannot be "number". Did you mean "numeric"'),
        ({"target": "x", "ignore": ("x",)}, "both named for a metric and left out"),
        ({"ignore": ("x", "other")}, "no column to measure"),
        ({"types": {"x": "numeric"}}, "data row 1 and 1 more: the cell is not a number"),
    ],
)
def test_wrong_roles(roles, message):
    with pytest.raises(InputError, match=message):
        prepare(frame(["a", "b"]), roles=Roles(**roles))


def test_a_stray_word_among_measurements_is_not_quietly_a_category():
    with pytest.raises(InputError, match='column "x", data row 41: the cell is not a number'):
        encoded([f"{i}.5" for i in range(40)] + ["secret"])


@pytest.mark.parametrize(
    "spelling",
    [
        ["-1234.5", "0.25", "1e6"],
        [" -1,234.50", "+.25", "1,000,000"],
        ["-1.234,5", "0,25", "1.000.000"],
        ["−1 234,5", "0,25", "1\u202f000\u202f000"],
        ["-1'234.5", "0.25", "1E+06"],
        ["($1,234.50)", "$0.25", "$10,00,000"],
        ["-1.234,50 €", "0,25 €", "1.000.000 €"],
    ],
)
def test_numbers(spelling):
    assert encoded(spelling) == [-1234.5, 0.25, 1e6]


def test_other_columns_settle_what_a_lone_mark_means(tmp_path):
    for text, expected in [("1.234;0,5", 1234), ("1.234;0.5", 1.234), ("1,234;0,5", 1.234)]:
        (tmp_path / "data.csv").write_text(f"a;b\n{text}\n")
        assert prepare(tmp_path / "data.csv").real_data.real.values[0][0] == expected


@pytest.mark.parametrize(
    "layout",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%Y", "%d %B %Y"),
        *("%d-%b-%y", "%d%b%Y", "%b %d, %Y", "%A, %B %d, %Y", "%Y%m%d"),
        *("%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S.%fZ", "%m/%d/%Y %I:%M %p"),
        "%Y-%m-%dT05:30:00+05:30",
    ],
)
def test_dates(layout):
    days = pd.Series(pd.to_datetime(["2024-09-03", "1999-12-31", None]))
    assert encoded(days, days.dt.strftime(layout)) == pytest.approx(
        [1725321600, 946598400, np.nan], nan_ok=True, abs=0
    )


def test_times_of_day_count():
    assert encoded(["1970-01-02 12:15 AM", "1970-01-02 1:00:30 pm"]) == [87300, 86400 + 46830]


def test_a_real_date_that_does_not_exist_is_refused():
    with pytest.raises(InputError, match="data row 2: the cell is not a date"):
        encoded(["2023-02-28", "2023-02-30"], types={"x": "date"})


def test_one_value_however_it_is_spelled():
    assert encoded(
        [46, 46, 7], ["46.0", " 46", "46.00000000000001", "7"], types={"x": "categorical"}
    ) == [1, 1, 1, 2]
    assert encoded(["Male", "MALE", "male.", "ｍale", "other", "other"]) == [1, 1, 1, 1, 2, 2]
    assert encoded([0, 1], ["True", "false"]) == [2, 1]
    assert encoded(["yes", "yes", "no"], [True, False]) == [1, 2]
    assert encoded([0.3, 0.1 + 0.2, 1.5]) == [0.3, 0.3, 1.5]
    real = [7.925, 31.63295454721817, 123456.7]
    assert encoded(real, np.float32(real)) == encoded(real, np.float32(real).astype(str)) == real


def test_small_differences_that_mean_something_are_kept():
    assert encoded([1e9, 0.5], [1e9 + 1]) == [1e9 + 1]
    assert encoded([51.500001, 51.500009], [51.500002]) == [51.500002]
    assert encoded(["a", "a", "A"], ["A", "a"]) == [2, 1]


def test_na_is_missing_unless_the_real_table_uses_it_as_a_category():
    synthetic = ["NA", None, "null"]
    assert encoded(["home", "care"], synthetic) == encoded(["home", "NA"], synthetic) == [0, 0, 0]
    assert encoded(["NA", "NA", "EU"], synthetic) == [1, 0, 0]
    assert encoded(["NA", "NA", "home", None], synthetic) == [1, 0, 0]


def test_unseen_categories_are_the_same_in_the_holdout_and_the_synthetic_table():
    comparison = prepare(frame(["a"]), frame(["m", "n"])).compare(frame(["n", "b", "a"]))
    assert comparison.holdout.values[0].tolist() == [2, 3]
    assert comparison.synthetic.values[0].tolist() == [3, 4, 1]


def test_a_measurement_with_its_unit_is_not_left_out_as_an_identifier():
    with pytest.raises(InputError, match='column "x" holds numbers with a unit'):
        prepare(frame([f"{number}.5 kg" for number in range(50)]))


def test_yes_and_no_stand_for_a_real_one_and_zero():
    assert encoded([0, 1, 1], ["Yes", "no", "yes"]) == [1, 2, 1]
    assert encoded([0, 1], ["Yes", "no"], types={"x": "numeric"}) == [1, 0]


def test_names_that_differ_in_punctuation_alone_are_not_confused():
    evaluator = prepare(pd.DataFrame({"cd4+": [1.5], "cd4-": [2.5]}))
    synthetic = evaluator.compare(pd.DataFrame({"CD4+": [1.5], "CD4-": [2.5]})).synthetic
    assert [values[0] for values in synthetic.values] == [1.5, 2.5]
