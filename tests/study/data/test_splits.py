import csv
import io
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sdgrank.study.config.model import DatasetEntry, Protocol
from sdgrank.study.data.single import load_table
from sdgrank.study.data.splits import Split, holdout_mask, table_csv
from sdgrank.tables.microdata.roles import Roles
from tests.study.project import patients, write_rows


@given(st.lists(st.integers(0, 6), min_size=3, max_size=200), st.integers(0, 10**30), st.data())
def test_each_class_is_within_one_row_of_its_share(classes, seed, data):
    strata, count = np.array(classes), data.draw(st.integers(1, len(classes) - 1))
    mask = holdout_mask(strata, count, seed, 1)
    assert mask.sum() == count
    for label in set(classes):
        assert abs(mask[strata == label].sum() - classes.count(label) * count / len(classes)) < 1


def test_every_row_is_held_out_equally_often():
    strata = np.repeat([0, 1, 2], [1, 6, 13])
    shares = np.mean([holdout_mask(strata, 6, 0, split) for split in range(3000)], axis=0)
    assert np.abs(shares - 0.3).max() < 0.035


def test_the_seed_and_the_number_decide_the_split():
    def rows(seed, split):
        return tuple(np.flatnonzero(holdout_mask(np.zeros(100), 30, seed, split)))

    assert rows(0, 1) == rows(0, 1)
    assert len({rows(0, 1), rows(0, 2), rows(1, 1)}) == 3


def load(file, **roles):
    return load_table(DatasetEntry("data", Path(file), Roles(**roles)), Protocol()).dataset


def plain_text(file, **roles):
    return table_csv(pa.table(load(file, **roles).tables[""].columns)).decode()


def test_a_numeric_target_is_stratified_by_its_quantiles(folder):
    write_rows("patients.csv", patients(400))
    dataset = load("patients.csv", target="weight")
    weights = [Split(dataset, 0, at).holdout[""]["weight"].to_pylist() for at in range(1, 21)]
    # Over unstratified splits, the mean's standard deviation would be 3.3.
    assert np.std([np.array(held_out, float).mean() for held_out in weights]) < 1


def test_generators_get_a_plain_file_however_it_was_saved(folder):
    Path("saved.csv").write_text(
        "Ward list\n\ndose;born;ward;note\n1,5;31.01.1990; North, East ;x\n"
        "?;02.03.1985;NA;y\n1.200,25;;South;z\n7;13.12.2001;South;z\n"
    )
    assert plain_text("saved.csv", ignore=("note",)) == (
        'dose,born,ward\n1.5,1990-01-31,"North, East"\n,1985-03-02,\n'
        "1200.25,,South\n7,2001-12-13,South\n"
    )


def test_a_plain_file_keeps_its_spelling(folder):
    text = "dose,code,seen\n1.50,007,2020-01-01T08:30:00\n2,012,2020-01-02T00:00:00\n1e3,007,\n"
    Path("plain.csv").write_text(text)
    assert plain_text("plain.csv", types={"code": "categorical"}) == text


@pytest.mark.parametrize(
    ("settings", "is_divided"),
    [
        ({}, False),
        ({"roles": Roles(ignore=("patient_id",))}, False),
        ({"group": "Patient_ID"}, False),
        ({"group": "none"}, True),
    ],
)
def test_the_visits_of_one_patient_stay_on_one_side(folder, settings, is_divided):
    visits = [{"visit_id": f"V{at}", **row} for at, row in enumerate([*patients(50)] * 3)]
    write_rows("visits.csv", visits)
    entry = DatasetEntry("data", Path("visits.csv"), **{"roles": Roles(), **settings})
    split = Split(load_table(entry, Protocol()).dataset, 0, 1)
    # Each patient has a weight of their own.
    train, holdout = (set(side[""]["weight"].to_pylist()) for side in (split.train, split.holdout))
    assert bool(train & holdout) == is_divided
    assert split.holdout[""].num_rows == 45


@given(st.integers(1, 3), st.data())
def test_csv_is_what_the_standard_library_writes(width, data):
    cell = st.none() | st.text(st.sampled_from('a ,"\né'), min_size=1, max_size=3)
    rows = data.draw(st.lists(st.tuples(*[cell] * width), min_size=1, max_size=5))
    names, stream = ["a,b", "c", "d"][:width], io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows([names, *rows])
    columns = [pa.array(it, pa.string()) for it in zip(*rows, strict=True)]
    assert table_csv(pa.table(columns, names=names)).decode() == stream.getvalue()
