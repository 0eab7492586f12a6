"""Data files as people and programs save them give the clean file's table, or a named cause."""

import gzip
import hashlib
import io

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from sdgrank.core.errors import InputError
from sdgrank.evaluation.evaluator import prepare
from sdgrank.tables.microdata.data import MOST_COLUMNS, read_data

CLEAN = """\
age,town,income,seen,insured
46,Köln,1234.5,2024-01-31,true
31,"Bonn, Rhein",,2023-12-02,false
58,,980.25,2024-03-15,true
31,Köln,20000,2024-02-29,true
"""
FRAME = pd.read_csv(io.StringIO(CLEAN), parse_dates=["seen"])
HEADER, *ROWS = CLEAN.splitlines(keepends=True)
BODY = "".join(ROWS)


def contents(table):
    return {
        column.name: (column.kind, column.labels, np.nan_to_num(values, nan=-1).tolist())
        for column, values in zip(table.columns, table.values, strict=True)
    }


def assert_reads_as_clean(source):
    """Both as the real table and as a synthetic one."""
    clean = prepare(FRAME)
    assert contents(prepare(source).real_data.real) == contents(clean.real_data.real)
    assert contents(clean.compare(source).synthetic) == contents(clean.real_data.real)


SAVED = {
    "clean": CLEAN,
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "excel's unicode text": FRAME.to_csv(index=False, sep="\t").encode("utf-16"),
    "german": FRAME.to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y"),
    "american": FRAME.to_csv(index=False, float_format="${:,.2f}".format, date_format="%m/%d/%Y"),
    "pipes": FRAME.to_csv(index=False, sep="|"),
    "all quoted": FRAME.to_csv(index=False, quoting=1),
    "pandas index": FRAME.to_csv(),
    "r": FRAME.to_csv(na_rep="NA").replace("True", "TRUE").replace("False", "FALSE"),
    "r table": FRAME.to_csv(sep=" ", index_label=False, quoting=1, na_rep="NA"),
    "null": FRAME.to_csv(index=False, na_rep="null"),
    "whole numbers as floats": FRAME.astype({"age": float}).to_csv(index=False),
    "spaces": CLEAN.replace(",", ", ").replace("Bonn,  ", "Bonn, "),
    "title": f"Patients of 2024\n\n{CLEAN}",
    "padded title": f"Patients of 2024,,,,\n,,,,\n{CLEAN}",
    "empty rows": HEADER + "\n".join(ROWS[:2]) + ",,,,\n  \n" + "".join(ROWS[2:]) + ",,,,\n\n",
    "notes": f"{CLEAN}\nSource: the registry\n",
    "padded notes": f"{CLEAN},,,,\nSource: the registry,,,,\n",
    "separators at the end": CLEAN.replace("\n", ",,\n"),
    "two files joined": HEADER + "".join(ROWS[:2]) + HEADER + "".join(ROWS[2:]),
    "totals": f"{CLEAN}Total,,22214.75,,\n",
    "decomposed accents": CLEAN.replace("ö", "o\u0308", 1),
    "no last line feed": CLEAN.rstrip(),
}


def write(folder, content, name="data.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


@pytest.mark.parametrize("way", SAVED)
def test_text_files(tmp_path, way):
    assert_reads_as_clean(write(tmp_path, SAVED[way]))


def test_other_containers(tmp_path):
    FRAME.set_axis([9, 4, 7, 1]).to_parquet(tmp_path / "data.parquet")
    FRAME.to_excel(tmp_path / "data.xlsx", index=False, startrow=2, startcol=1)
    write(tmp_path, gzip.compress(CLEAN.encode()), "data.csv.gz")
    for file in tmp_path.iterdir():
        assert_reads_as_clean(file)
        assert read_data(file).sha256 == hashlib.sha256(file.read_bytes()).hexdigest()


@pytest.mark.parametrize(
    "table",
    [
        FRAME.astype(object),
        FRAME.astype({"town": "category", "insured": "category", "seen": "category"}),
        FRAME.convert_dtypes(),
        FRAME.convert_dtypes(dtype_backend="pyarrow"),
        FRAME.assign(age=["46", 31, 58.0, 31], seen=FRAME.seen.dt.date),
        FRAME.assign(seen=FRAME.seen.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")),
        pa.concat_tables([pa.table(FRAME)[:1], pa.table(FRAME)[1:]]),
    ],
)
def test_frames(table):
    assert_reads_as_clean(table)


def test_a_synthetic_table_may_spell_names_and_categories_otherwise():
    real = FRAME.rename(columns={"age": "age-in-years"})
    synthetic = real.assign(town=real.town.str.upper(), insured=real.insured.astype(int), extra=1)
    synthetic = synthetic.rename(columns={"age-in-years": "Age.in.years"}).iloc[:, ::-1]
    evaluator = prepare(real)
    encoded = evaluator.encoder.encode(read_data(synthetic))
    assert contents(encoded.table) == contents(evaluator.real_data.real)
    assert encoded.extra == ("extra",)


def test_a_record_of_nothing_but_blanks_is_kept_where_every_column_has_blanks(tmp_path):
    assert read_data(write(tmp_path, "a,b\n1,\n,\n,x\n2,y\n")).table.num_rows == 4
    assert read_data(write(tmp_path, 'a\n1\n""\n2\n')).table.num_rows == 3


REFUSED = {
    "is empty": "\n\n",
    "has no rows of data": HEADER,
    "first row looks like data": BODY,
    'has 2 columns named "age"': CLEAN.replace("town", "age"),
    "row 5 has 2 cells, but the header has 5": CLEAN[: CLEAN.index(",20000")],
    "row 3 has 6 cells": CLEAN.replace('"', ""),
    "quotation mark that is not closed": CLEAN.replace(",false", ',"false'),
    "holds units or labels": f"{HEADER}years,,EUR,,\n{BODY}",
    "is not text": b"PAR1\0\0\1",
    "whether that mark groups thousands": "a;b\nx;1,234\ny;5,678\n",
    "start with the day or with the month": "a,b\nx,01/02/2024\ny,03/04/2024\n",
    'column "income", data row 4: the number is infinite': CLEAN.replace("20000", "inf"),
    "past the limit of 1,000": ",".join(f"c{i}" for i in range(MOST_COLUMNS + 1))
    + "\n"
    + "1," * MOST_COLUMNS
    + "1",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals_name_the_file_and_the_cause_but_no_cell(tmp_path, cause):
    with pytest.raises(InputError, match=f"data.csv.*{cause}") as refusal:
        prepare(write(tmp_path, REFUSED[cause]))
    assert not any(cell in str(refusal.value) for cell in ("Köln", "Bonn", "980", "5,678", "01/02"))


def test_other_refusals(tmp_path):
    with pytest.raises(InputError, match="not a whole Parquet file"):
        read_data(write(tmp_path, CLEAN, "data.parquet"))
    with pytest.raises(InputError, match=r"is a list\. Give a path or a DataFrame"):
        read_data([1, 2])
    with pd.ExcelWriter(tmp_path / "two.xlsx") as book:
        for sheet in ("train", "test"):
            FRAME.to_excel(book, sheet_name=sheet)
    with pytest.raises(InputError, match='sheets "train" and "test"'):
        read_data(tmp_path / "two.xlsx")


@pytest.mark.parametrize(
    "text",
    [
        "Ann Lee,F,HIV,34\nBo Ray,M,none,51\nCy Orr,M,flu,?\n",
        "Ann Lee,Leeds,HIV,1984,\nBo Ray,York,none,1951,7.5\n",
        "Ann Lee,Leeds,HIV,2024-01-31\nBo Ray,York,none,2023-05-06\n",
    ],
)
def test_a_record_that_is_mostly_words_is_not_printed_as_column_names(tmp_path, text):
    with pytest.raises(InputError, match="first row looks like data"):
        read_data(write(tmp_path, text))


@pytest.mark.parametrize("header", ["town,2000,2010,2020", "town,1,2,3", "town,age,5,size"])
def test_years_and_item_numbers_may_name_columns(tmp_path, header):
    data = read_data(write(tmp_path, f"{header}\nLeeds,1,2,3\nYork,4,6,7\n"))
    assert data.table.column_names == header.split(",")


def test_records_know_their_rows_in_the_file(tmp_path):
    lines = ["Title", "", "a,b", '1,"x\ny"', "", ",", "2,z", "a,b", "3,z", "Total,6", "", "Note: n"]
    book = openpyxl.Workbook()
    for line in lines:
        book.active.append(line.split(","))
    book.save(tmp_path / "data.xlsx")
    for file in (write(tmp_path, "\n".join(lines)), tmp_path / "data.xlsx"):
        assert read_data(file).row_numbers().tolist() == [4, 7, 9]
    assert read_data(FRAME).row_numbers().tolist() == [1, 2, 3, 4]
