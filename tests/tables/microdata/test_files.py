"""Data files as people and programs save them give the clean file's table, or a named cause."""

import gzip
import hashlib
import io
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from sdgrank.core.errors import InputError
from sdgrank.evaluation.evaluator import prepare
from sdgrank.tables.microdata.data import MOST_COLUMNS, read_data
from tests.tables.microdata.tables import assert_same_table, contents, read, write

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


def assert_reads_as_clean(source):
    assert_same_table(source, FRAME)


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
    "pandas index, twice": FRAME.reset_index(names="Unnamed: 0").to_csv(),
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
    "cdc wonder": f'{CLEAN}"---"\n"Dataset: Deaths, 1999-2020"\n"---"\n"1. A caveat."\n',
    "full-width digits": CLEAN.replace("980.25", "９８０．２５"),
    "psql": f"{CLEAN}(4 rows)\n",
    "no last line feed": CLEAN.rstrip(),
}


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
    "row 2 has a quotation mark that is not closed or doubled": (
        'id,note\n1,"tall\n' + "2,none\n" * 30 + '3,6" scar\n'
    ),
    "row 3 has a quotation mark that is closed only rows later": (
        'id,note\n0,none\n1,"tall\n' + "2,none\n" * 30 + '3,6"\n'
    ),
    "Git LFS pointer": "version https://git-lfs.github.com/spec/v1\noid sha256:0a\nsize 9\n",
    "data row 4: the cell holds the formula error #DIV/0!": CLEAN.replace("20000", "#DIV/0!"),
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
        "Ann Lee,F,HIV\nBo Ray,M,Flu\nCy Orr,F,Gout\n",
        "ann@example.org,Leeds,E11.9\nbo@example.org,York,I10.0\ncy@example.org,Hull,J45.9\n",
        "Ann Lee,Leeds,Asthma\n" + "".join(f"Bo Ra{c},York,Gout\n" for c in "ymnt"),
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


def test_a_stray_nul_is_part_of_its_cell(tmp_path):
    assert read_data(write(tmp_path, "a,b\n1,x\0y\n2,z\n")).table["b"].to_pylist() == ["x\0y", "z"]


def test_a_very_long_cell_is_read(tmp_path):
    note = "word " * 28_000
    data = read_data(write(tmp_path, f'age,note\n1,"{note}"\n2,"two\nlines"\n3,{note}\n'))
    assert data.table["note"].to_pylist() == [note, "two\nlines", note]


def test_a_formula_error_in_a_workbook_is_named_and_the_advice_works(tmp_path):
    book = openpyxl.Workbook()
    for row in [["bmi", "age"], [21.5, 30], ["#DIV/0!", 40], [24.5, 50]]:
        book.active.append(row)
    book.save(tmp_path / "data.xlsx")
    with pytest.raises(InputError, match=r'"bmi", data row 2: .* formula error #DIV/0!.*--missing'):
        prepare(tmp_path / "data.xlsx")
    assert read(tmp_path / "data.xlsx", missing=("#DIV/0!",))["bmi"][1] == [21.5, None, 24.5]


@pytest.mark.parametrize("suffix", ["csv.gz", "parquet", "xlsx", "sav", "sqlite"])
def test_a_git_lfs_pointer_is_refused_in_any_format(tmp_path, suffix):
    with pytest.raises(InputError, match="git lfs pull"):
        read_data(write(tmp_path, REFUSED["Git LFS pointer"], f"data.{suffix}"))


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")
@pytest.mark.parametrize("name", ["data.csv", "data.csv.gz", "data.xlsx", "data.parquet"])
def test_small_files_are_evaluated_in_4_gb_of_address_space(tmp_path, name):
    random = np.random.default_rng(0)
    for part in ("real", "holdout", "synthetic"):
        frame = pd.DataFrame({"x": random.normal(size=200), "y": random.choice(["a", "b"], 200)})
        writer = {"xlsx": frame.to_excel, "parquet": frame.to_parquet}.get(name[5:], frame.to_csv)
        writer(tmp_path / f"{part}-{name}", index=False)
    command = f"evaluate synthetic-{name} --real real-{name} --holdout holdout-{name} --target y"
    command += " --metrics ks" * (name != "data.csv")
    capped = f'ulimit -v 4000000; exec "$0" -m sdgrank {command}'
    done = subprocess.run(["sh", "-c", capped, sys.executable], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr
