"""The ready generators. Those that need a library run where SDGRANK_TEST_<LIBRARY> names its
Python or Rscript."""

import json
import os
import sys
from datetime import date, timedelta
from pathlib import Path

import pandas as pd
import pytest

from sdgrank.study.generators.ready import cart, main
from tests.study.project import patients, read_rows, write_rows, write_study


def awkward_rows():
    """Names and values that a library would misread if it got them as they are."""
    for at, row in enumerate(patients(200)):
        yield {
            "patient's age": "" if at % 9 == 0 else row["age"],
            "weight (kg)": row["weight"],
            "région": ["NA", "EU", "None", "Zürich, Ost", ""][at % 5],
            "code": ["007", "012"][at % 2],
            "born": "" if at % 11 == 0 else str(date(1950, 1, 1) + timedelta(at * 37)),
            "seen": f"2020-01-{at % 28 + 1:02}T08:{at % 60:02}:00",
            "blank": "",
            "outcome": row["outcome"],
        }


def test_encoding_for_a_library_loses_nothing(folder, monkeypatch):
    rows = [*awkward_rows()]
    rows[1]["born"] = "9999-12-31"
    write_rows("train.csv", rows)
    kinds = ["numeric", "numeric", "categorical", "categorical", "date", "date", "numeric", "text"]
    write_rows("types.csv", ({"column": c, "type": k} for c, k in zip(rows[0], kinds, strict=True)))
    given = {}

    def stand_in(job, **settings):
        given.update(settings)
        return job.train

    monkeypatch.setattr(cart, "generate", stand_in)
    settings = ["n=3", "kind=a=b", "on=False", "limit=null"]
    main.main(["cart", "train.csv", "out.csv", "200", "1", "types.csv", *settings])
    assert given == {"n": 3, "kind": "a=b", "on": False, "limit": None}
    expected = [{**row, "weight (kg)": str(float(row["weight (kg)"]))} for row in rows]
    assert read_rows("out.csv") == [
        {k: v for k, v in it.items() if k != "outcome"} for it in expected
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("library", "settings"),
    [
        ("cart", {}),
        ("datasynthesizer", {"mode": "independent", "epsilon": 0}),
        ("datasynthesizer", {"parents": 1, "epsilon": 10}),
        ("sdv", {}),
        ("sdv", {"model": "ctgan", "epochs": 2}),
        ("sdv", {"model": "tvae", "epochs": 2}),
        ("synthpop", {}),
        ("synthpop", {"method": "parametric"}),
        ("synthcity", {"plugin": "arf"}),
    ],
)
def test_a_ready_generator_follows_its_seed_and_keeps_the_columns(run, folder, library, settings):
    own = sys.executable if library == "cart" else None
    if not (interpreter := os.environ.get(f"SDGRANK_TEST_{library.upper()}", own)):
        pytest.skip(f"SDGRANK_TEST_{library.upper()} is not set")
    entry = {"builtin": library, "interpreter": interpreter, "with": settings}
    write_study(
        {"a": entry}, {"types": {"code": "categorical"}}, protocol={"splits": 1, "repeats": 2}
    )
    write_rows("patients.csv", awkward_rows())
    run("study", "--keep", "kept")
    first = Path("evaluations.csv").read_text()
    assert len({row["sha256"] for row in read_rows() if row["pcd"]}) == 2
    assert json.loads(Path("study-runs.jsonl").read_text().splitlines()[0])["library"]
    made = pd.DataFrame(read_rows(min(folder.glob("kept/synthetic/*/*/*.csv"))))
    real = pd.DataFrame(awkward_rows())
    assert list(made) == list(real)
    for name in ("région", "code", "blank", "outcome"):
        assert set(made[name]) <= set(real[name])
    assert all("1940" < day < "1980" for day in made["born"] if day)
    run("study", "--fresh", "--force")
    assert Path("evaluations.csv").read_text() == first
