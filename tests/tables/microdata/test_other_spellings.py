"""A copy that is saved otherwise than the real table is still a copy."""

import numpy as np
import pandas as pd
import pytest

import sdgrank
from sdgrank.evaluation.evaluator import prepare
from tests.metrics.linked import hospital
from tests.metrics.privacy.tables import people, visits

ROWS = 200
PEOPLE = people(ROWS, 0)[["age", "region"]]
CODES = np.arange(ROWS) % 3 // 2


def copied_share(real, synthetic, **options):
    found = sdgrank.evaluate(real, {"it": synthetic}, metrics="exact_copies", **options)
    return found["it"]["exact_copies"].number


def labelled(file, codes, labels):
    table = PEOPLE.assign(answer=codes)
    table.to_stata(file, write_index=False, value_labels={"answer": labels})
    return file


@pytest.mark.parametrize(
    "labels", [{1: "No", 2: "Yes"}, {0: "yes", 1: "no"}, {1: " Few", 2: "N/A"}]
)
def test_declared_labels_go_before_the_guess_that_1_is_yes(tmp_path, labels):
    codes = CODES + min(labels)
    with_labels, plain = labelled(tmp_path / "a.dta", codes, labels), PEOPLE.assign(answer=codes)
    assert (copied_share(with_labels, plain), copied_share(plain, with_labels)) == (1, 1)


def test_the_guess_stands_where_the_declared_codes_do_not_fit(tmp_path):
    real = labelled(tmp_path / "a.dta", CODES + 1, {1: "No", 2: "Yes"})
    assert copied_share(real, PEOPLE.assign(answer=CODES)) == 1


def test_labels_are_read_as_their_codes_beside_real_numbers(tmp_path):
    codes = np.arange(ROWS) % 5
    copy = labelled(tmp_path / "a.dta", codes, dict(enumerate("abcde")))
    assert copied_share(PEOPLE.assign(answer=codes), copy) == 1


@pytest.mark.parametrize(
    ("values", "written", "separator"),
    [
        (CODES, lambda it: f"{it},0", ";"),
        (np.arange(ROWS) / 1000 + 5.0001, lambda it: f"{it:.4f}".replace(".", ","), ";"),
        ((np.arange(ROWS) + 5001) / 1000, lambda it: f"{it:.3f}".replace(".", ","), ";"),
        ((np.arange(ROWS) + 5001) / 1000, lambda it: f"{it:.3f}".replace(".", ","), ","),
        (np.arange(ROWS) // 3 * 170 + 5001, lambda it: f"{it:,}".replace(",", "."), "\t"),
    ],
)
def test_the_real_numbers_settle_what_a_mark_means(tmp_path, values, written, separator):
    copy = PEOPLE.assign(value=list(map(written, values.tolist())))
    copy.to_csv(tmp_path / "a.csv", sep=separator, index=False)
    real = PEOPLE.assign(value=values)
    assert copied_share(real, tmp_path / "a.csv", types={"value": "numeric"}) == 1
    assert copied_share(real, tmp_path / "a.csv") == 1


@pytest.mark.parametrize(
    ("first", "step", "real", "copy"),
    [
        ("2001-01-01", "MS", "%d.%m.%Y", "%m/%d/%Y"),
        ("1920-01-01", "19D", "%Y-%m-%d", "%d.%m.%y"),
        ("2060-01-01", "19D", "%Y-%m-%d", "%d.%m.%y"),
    ],
)
def test_the_real_dates_settle_the_order_and_the_century(first, step, real, copy):
    days = pd.date_range(first, periods=ROWS, freq=step)
    assert copied_share(*(PEOPLE.assign(day=days.strftime(it)) for it in (real, copy))) == 1


def test_a_named_index_is_a_column():
    assert copied_share(PEOPLE, PEOPLE.set_index("region")) == 1


def test_spaces_separate_where_every_row_has_as_many(tmp_path):
    real = PEOPLE.assign(smokes=CODES)
    real.to_csv(tmp_path / "a.txt", sep=" ", index=False)
    assert copied_share(real, tmp_path / "a.txt") == 1


def test_categories_that_match_none_are_named():
    real = PEOPLE.assign(sex=np.array(["female", "male"])[CODES])
    with pytest.warns(UserWarning, match='"sex" are in no real category'):
        assert copied_share(real, real.assign(sex=real.sex.str[0])) == 0


@pytest.mark.parametrize("spelling", ["{},0", "{:,}", "{:.6e}", "{:09d}"])
def test_a_link_finds_its_parent_however_its_number_is_written(spelling):
    real = hospital.hospital(50, 0)
    real = hospital.changed(real, "patients", id=real["patients"].id + 100_000)
    real = hospital.changed(real, "visits", patient_id=real["visits"].patient_id + 100_000)
    copy = hospital.changed(
        real, "visits", patient_id=real["visits"].patient_id.map(spelling.format)
    )
    assert hospital.numbers("key_integrity", real, copy) == {"key_integrity": 1}


@pytest.mark.parametrize("spelling", ["{}.0", "{:04d}"])
def test_a_holdout_is_seen_to_share_people_however_their_keys_are_written(spelling):
    rows = visits(200, 0)
    real, later = (
        rows[~rows.id.duplicated(keep="last") == 0],
        rows.drop_duplicates("id", keep="last"),
    )
    ready = prepare(real, later.assign(id=later.id.map(spelling.format)))
    assert "people have training rows too" in ready.real_data.holdout_fault
