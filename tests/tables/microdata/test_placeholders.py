"""What stands for "none" in one column must change neither the others nor the table's extent."""

import numpy as np
import pandas as pd
import pytest

from tests.tables.microdata.tables import read, write

RANDOM = np.random.default_rng(0)
DAYS = pd.Timestamp("2010-01-01") + pd.to_timedelta(RANDOM.integers(3000, size=300), "D")
IS_GAP = RANDOM.random(300) < 0.3


def saved(folder, **columns):
    return write(folder, pd.DataFrame(columns).to_csv(index=False))


@pytest.mark.parametrize(
    ("format_", "gap"),
    [("%Y-%m-%d", "0"), ("%Y-%m-%d", "99"), ("%d.%m.%Y", "00000000"), ("%Y%m%d", "00000000")],
)
def test_a_number_for_no_date_is_missing_in_that_column_alone(tmp_path, format_, gap):
    counts = np.arange(300) % 7 * 33
    found = read(saved(tmp_path, died=np.where(IS_GAP, gap, DAYS.strftime(format_)), n=counts))
    seconds = [None if it else day.timestamp() for it, day in zip(IS_GAP, DAYS, strict=True)]
    assert found == {"died": ("date", seconds), "n": ("numeric", counts.tolist())}


def test_no_among_numbers_stays_an_answer_and_a_country(tmp_path):
    words = {"diabetes": ["yes", "no"] * 150, "country": ["NO", "SE", "DK"] * 100}
    cigarettes = np.where(IS_GAP, "no", (np.arange(300) % 60).astype(str))
    found = read(saved(tmp_path, cigarettes=cigarettes, **words))
    assert found["cigarettes"][1].count(None) == IS_GAP.sum()
    assert {name: found[name][1] for name in words} == words


def test_null_is_missing_beside_an_empty_cell_too(tmp_path):
    file = saved(tmp_path, word=["x", "", "NaN", "null", "NA"], n=range(5))
    assert read(file)["word"][1] == ["x", None, None, None, "NA"]


def test_thousands_that_come_late_in_a_sorted_file_are_thousands(tmp_path):
    costs = [*sorted(RANDOM.integers(1, 60, 2500) * 13), 1226, 2450]
    lines = (f"{it:,}".replace(",", ".") + ";0,5" for it in costs)
    assert read(write(tmp_path, "\n".join(["cost;share", *lines])))["cost"][1] == costs


def test_records_with_one_cell_after_an_empty_row_are_no_notes(tmp_path):
    file = write(tmp_path, "age,relapse\n50,3\n61,4\n,\n72,\n43,\n\nExported by the registry\n")
    assert read(file)["age"][1] == [50, 61, 72, 43]
