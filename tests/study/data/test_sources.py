"""Data as it is kept, on its way to the generator."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from sdgrank.api.run_study import run_study
from tests.study.project import patients, read_rows, write_rows, write_study_2
from tests.tables.microdata.test_databases import PASSWORD, postgresql  # noqa: F401

COPY = {"copy": {"builtin": "copy"}}


def handed_over(run, *options):
    run("study", "--keep", "kept", "--force", *options)
    file = max(Path("kept").glob("synthetic/*/*/*.csv"), key=lambda it: it.stat().st_mtime_ns)
    return pd.DataFrame(read_rows(file))


@pytest.mark.parametrize(
    "source",
    [
        "clinic.dta",
        "clinic.db",
        "clinic.db?table=seen",
        "sqlite:///clinic.db?query=SELECT * FROM seen",
    ],
)
def test_every_source_gives_generators_the_same_rows(run, folder, monkeypatch, source):
    if source.endswith(".dta"):
        pytest.importorskip("pyreadstat")
    write_study_2(COPY)
    frame = pd.read_csv("patients.csv")
    frame.to_stata("clinic.dta", write_index=False)
    with closing(sqlite3.connect("clinic.db")) as db:
        frame.to_sql("seen", db, index=False)
    expected = handed_over(run)
    write_study_2(COPY, {"file": source})
    (folder / "elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert (
        handed_over(run, "../study.yaml")
        .astype({"weight": float})
        .equals(expected.astype({"weight": float}))
    )


def test_a_password_reaches_no_output(run, folder):
    pytest.importorskip("psycopg")
    # A folder of this test's own, in which no server listens.
    url = f"postgresql://ann:hunter2@/clinic?host={folder}&table=seen"
    write_study_2(COPY, {"file": url})
    said = run("validate", "study.yaml").said + run("study", status=3).said
    assert "clinic" in said
    assert "hunter2" not in said


@pytest.mark.slow
def test_a_study_reads_postgresql_and_keeps_the_password_to_itself(run, folder, postgresql):  # noqa: F811
    query = "SELECT 20 + n * 7 % 50 AS age, n % 3 = 0 AS outcome FROM generate_series(1, 90) AS n"
    write_study_2(COPY, {"file": f"{postgresql}?query={query}"})
    said = (
        run("study", "--keep", "kept").output + run("study", "--dry-run", "--format", "json").output
    )
    assert len(handed_over(run)) == 63
    Path("study.yaml").unlink()
    written = b"".join(it.read_bytes() for it in folder.rglob("*") if it.is_file())
    assert PASSWORD.encode() not in written + said.encode()


def test_codes_missing_values_and_dates_are_handed_over_as_told(run):
    codes, incomes = ["250.1", "250.10", "0389", "389"], ["N", "1200", "-99", "3400"]
    rows = [
        {
            "code": codes[at % 4],
            "income": incomes[at % 4],
            "seen": f"{at % 9 + 1:02}032020",
            "outcome": at % 2,
        }
        for at in range(60)
    ]
    write_study_2(COPY, {"missing": ["N", -99], "formats": {"seen": "%d%m%Y"}})
    write_rows("patients.csv", rows)
    made = handed_over(run)
    assert set(zip(made["code"], made["income"], strict=True)) == set(
        zip(codes, ["", "1200", "", "3400"], strict=True)
    )
    assert set(made["seen"]) == {f"2020-03-0{day}" for day in range(1, 10)}


def test_each_guess_is_shown_until_it_is_settled(run):
    write_study_2(COPY)
    assert "numeric age, weight withheld patient_id (identifier" in run("study").said
    with pytest.warns(UserWarning, match='do not get "patient_id"'):
        run_study()
    kinds = ["identifier", "numeric", "numeric", "categorical", "categorical"]
    write_study_2(COPY, {"types": dict(zip(next(patients()), kinds, strict=True))})
    assert "guess" not in run("study", "--force").said


def test_no_result_is_reused_once_a_value_is_declared_missing(run):
    settled = {"types": {"age": "numeric"}}
    write_study_2(COPY, settled)
    age = handed_over(run)["age"][0]
    write_study_2(COPY, {**settled, "missing": [age]})
    assert age not in set(handed_over(run)["age"])
