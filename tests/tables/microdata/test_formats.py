"""One table gives one result in every format, and what a format declares is believed."""

import datetime as dt
import hashlib
import sys
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pyreadstat
import pytest

import sdgrank
from sdgrank.core.errors import InputError, UsageError
from sdgrank.evaluation.evaluator import prepare
from sdgrank.tables.microdata.data import read_data
from tests.tables.microdata.tables import assert_same_table, contents, read, typing, write

CSV = """\
age,icd,bmi,smoker,born,seen
46,0389,21.35,1,1948-01-12,2024-03-31 01:30:00
31,250.10,,0,1993-07-02,2023-12-02 23:59:59
58,,30.1,0,,2024-10-27 00:15:07
31,250.1,19.925,1,1960-01-01,
"""
FRAME = pd.DataFrame(
    {
        "age": [46, 31, 58, 31],
        "icd": ["0389", "250.10", None, "250.1"],
        "bmi": [21.35, None, 30.1, 19.925],
        "smoker": [1, 0, 0, 1],
        "born": [dt.date(1948, 1, 12), dt.date(1993, 7, 2), None, dt.date(1960, 1, 1)],
        "seen": pd.to_datetime(
            ["2024-03-31 01:30:00", "2023-12-02 23:59:59", "2024-10-27 00:15:07", None]
        ),
    }
)
WRITERS = {
    "parquet": lambda frame, path: frame.to_parquet(path),
    "feather": lambda frame, path: frame.to_feather(path),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "sav": pyreadstat.write_sav,
    "zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "xpt": pyreadstat.write_xport,
    "dta": pyreadstat.write_dta,
    # Another writer than the library that reads it.
    "pandas.dta": lambda frame, path: frame.astype({"born": "datetime64[s]"}).to_stata(
        path, write_index=False, convert_dates={"born": "td", "seen": "tc"}
    ),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_files(tmp_path, suffix):
    WRITERS[suffix](FRAME, path := tmp_path / f"data.{suffix}")
    assert_same_table(path, write(tmp_path, CSV))
    assert read_data(path).sha256 == hashlib.sha256(path.read_bytes()).hexdigest()


POLARS = pl.from_pandas(FRAME)
FRAMES = {
    "pandas": FRAME,
    "polars": POLARS,
    "lazy": POLARS.lazy(),
    "narrow": POLARS.cast({"icd": pl.Categorical, "bmi": pl.Float32, "age": pl.UInt8}),
    "decimal": POLARS.cast({"bmi": pl.Decimal(8, 3), "age": pl.Decimal(20, 0)}),
    "zoned": POLARS.with_columns(pl.col("seen").dt.convert_time_zone("Europe/Oslo")),
    "arrow": pa.table(FRAME),
    "stream": pa.table(FRAME).to_batches()[0],
}


@pytest.mark.parametrize("library", FRAMES)
def test_frames(tmp_path, library):
    assert_same_table(FRAMES[library], write(tmp_path, CSV))


@pytest.mark.parametrize("hours", [[1, 30, 100.5], [0.5, 2, 23], [-2, 0, 49]])
def test_durations_and_zones(tmp_path, hours):
    moments = pd.to_datetime(["2024-03-31 00:30Z", "2024-03-31 01:30Z", "2024-10-27 00:30Z", None])
    frame = pd.DataFrame(
        {
            "stay": pd.to_timedelta([*hours, None], "h"),
            "seen": moments.tz_convert("Europe/Oslo"),
            "opens": [dt.time(8, 30), dt.time(0, 0, 1), dt.time(23, 59), dt.time(12)],
        }
    )
    assert read(frame)["stay"] == ("numeric", [*(3600 * it for it in hours), None])
    frame.to_csv(tmp_path / "pandas.csv", index=False)
    frame.to_parquet(tmp_path / "data.parquet")
    for source in (*tmp_path.iterdir(), pl.from_pandas(frame), frame.astype(object)):
        assert_same_table(source, frame)


def test_declared_types_are_believed():
    table = {
        "zip": ["1010", "2020", "3030"],
        "grade": pd.Categorical([1, 2, 3]),
        "dose": [1, 2, 3],
    }
    kinds = [it.kind for it in typing(pd.DataFrame(table)).values()]
    assert kinds == ["categorical", "categorical", "numeric"]
    # A table of nothing but text is an import that nobody has typed.
    assert typing(pd.DataFrame(table).astype(str))["zip"].kind == "numeric"


def test_long_decimal_ids_stay_apart():
    ids = [Decimal(10**25 + at) for at in range(30)]
    assert len(read_data(pa.table({"id": ids})).cells("id").present) == 30


@pytest.mark.filterwarnings("ignore:.*tags")
@pytest.mark.parametrize("cells", [[[1], [2, 3], None], [{"a": 1}, {"a": 2}, None], [b"\xff"] * 3])
def test_nested_and_binary_columns_do_not_stop_the_rest(tmp_path, cells):
    flat = pa.table({"x": [1.5, 2.5, 3.5]})
    pyarrow.parquet.write_table(flat.append_column("tags", [cells]), path := tmp_path / "t.parquet")
    for real, options in ((path, {"ignore": ["tags"]}), (flat, {}), (path, {})):
        result = sdgrank.evaluate(real, {"s": path}, metrics=["ks"], references=False, **options)
        assert result.to_frame()["ks"].tolist() == [0]


SURVEY = pd.DataFrame({"sex": [1, 2, 2, 9], "mood": [1, 4, 7, 5], "pay": [-9, 10.5, 20.5, 9990]})
LABELS = {"sex": {1: "male", 2: "female", 9: "refused"}, "mood": {1: "low", 7: "high"}}


def test_spss_labels_and_declared_missing_values(tmp_path):
    missing = {"sex": [9], "pay": [{"lo": 9000, "hi": 9999}, -9]}
    path = tmp_path / "survey.sav"
    pyreadstat.write_sav(SURVEY, path, variable_value_labels=LABELS, missing_ranges=missing)
    assert read(path) == {
        "sex": ("categorical", ["male", "female", "female", None]),
        "mood": ("numeric", [1, 4, 7, 5]),
        "pay": ("numeric", [None, 10.5, 20.5, None]),
    }


def test_stata_s_lettered_missing_values(tmp_path):
    frame = pd.DataFrame({"pay": [1.5, "a", 2.5]})
    pyreadstat.write_dta(frame, tmp_path / "t.dta", missing_user_values={"pay": ["a"]})
    assert read(tmp_path / "t.dta")["pay"] == ("numeric", [1.5, None, 2.5])


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_a_number_labelled_as_missing_is_missing(tmp_path, suffix):
    frame = pd.DataFrame({"hb": [9.5, 999, -9, 12], "pain": [0, 3, 4, 10], "sex": [1, 2, 9, 1]})
    labels = {
        "hb": {999: "Not measured", -9: "N/A"},
        "pain": {0: "Nil", 3: "No", 10: "+++"},
        "sex": {1: "Male", 2: "Female", 9: "Unknown"},
    }
    WRITERS[suffix](frame, path := tmp_path / f"t.{suffix}", variable_value_labels=labels)
    assert read(path) == {
        "hb": ("numeric", [9.5, None, None, 12]),
        "pain": ("numeric", [0, 3, 4, 10]),
        "sex": ("categorical", ["Male", "Female", "Unknown", "Male"]),
    }
    assert contents(prepare(path).compare(frame).synthetic) == read(path)


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_another_table_may_hold_the_codes_or_the_labels(tmp_path, suffix):
    WRITERS[suffix](SURVEY, path := tmp_path / f"survey.{suffix}", variable_value_labels=LABELS)
    evaluator = prepare(path)
    for synthetic in (
        SURVEY,
        SURVEY.astype(float).astype(str),
        SURVEY.replace({"sex": LABELS["sex"]}),
    ):
        assert contents(evaluator.compare(synthetic).synthetic) == read(path)
    as_codes = prepare(SURVEY.astype({"sex": "category"}))
    assert contents(as_codes.compare(path).synthetic) == contents(as_codes.real_data.real)


def test_a_synthetic_file_that_kept_the_declared_missing_codes(tmp_path):
    missing = {"sex": [9], "pay": [{"lo": 9000, "hi": 9999}, -9]}
    path = tmp_path / "survey.sav"
    pyreadstat.write_sav(SURVEY, path, variable_value_labels=LABELS, missing_ranges=missing)
    for synthetic in (SURVEY, SURVEY.replace({"sex": LABELS["sex"]}).astype(str)):
        assert contents(prepare(path).compare(synthetic).synthetic) == read(path)


def test_names_kept_as_value_labels_are_withheld(tmp_path):
    labels = {"lname": {1: "Berg", 2: "Dahl", 3: "Lund"}}
    frame = pd.DataFrame({"lname": [1, 2, 3, 3], "x": 0.5})
    pyreadstat.write_dta(frame, tmp_path / "t.dta", variable_value_labels=labels)
    assert typing(tmp_path / "t.dta")["lname"].kind == "identifier"


@pytest.mark.parametrize("suffix", ["sas7bdat", "xpt", "sav", "dta", "feather", "sqlite"])
def test_a_file_in_another_format_than_its_name_says(tmp_path, suffix):
    with pytest.raises(InputError, match=f"data.{suffix} (cannot be read|is not a whole)"):
        read_data(write(tmp_path, CSV * 9, f"data.{suffix}"))


@pytest.mark.parametrize("suffix", ["sav", "dta", "xpt", "parquet", "xlsx"])
def test_a_file_that_is_cut_short(tmp_path, suffix):
    WRITERS[suffix](pd.concat([FRAME] * 50), path := tmp_path / f"data.{suffix}")
    path.write_bytes(path.read_bytes()[:-1003])
    with pytest.raises(InputError, match=f"data.{suffix}"):
        read_data(path)


def test_a_missing_reader_names_its_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(UsageError, match=r"sdgrank\[statistics\]"):
        read_data(tmp_path / "data.sav")


def test_dates_at_the_end_of_the_calendar_and_beyond(tmp_path):
    ends = pd.DataFrame({"end": [dt.date(9999, 12, 31), dt.date(2020, 1, 2)]})
    pyreadstat.write_xport(ends, path := tmp_path / "t.xpt")
    assert_same_table(path, ends.astype(str))
    pyreadstat.write_xport(pd.DataFrame({"end": [1e8]}), path, variable_format={"end": "DATE9."})
    with pytest.raises(InputError, match="outside the years 1 to 9999"):
        read_data(path)
