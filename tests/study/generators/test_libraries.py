"""The ready generators, with their real libraries.

Each runs where SDGRANK_TEST_<LIBRARY> names its Python or Rscript. `make test-generators` installs
those that need neither PyTorch nor R, and sets the variables.
"""

import os
import random
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from sdgrank.study.generators.catalogue import BUILTINS
from tests.study.project import (
    awkward_rows,
    read_rows,
    run_lines,
    visits,
    write_database,
    write_rows,
    write_study_2,
)

pytestmark = pytest.mark.slow
NEURAL = ("ctgan", "tvae", "par")


def entry(builtin, **settings):
    variable = f"SDGRANK_TEST_{BUILTINS[builtin].library.upper()}"
    if not (interpreter := sys.executable if builtin == "cart" else os.environ.get(variable)):
        pytest.skip(f"{variable} is not set")
    if settings.get("model") in NEURAL and subprocess.call([interpreter, "-c", "import torch"]):
        pytest.skip("its environment has no PyTorch")
    return {"builtin": builtin, "interpreter": interpreter, "with": settings}


def kept(pattern="*.csv"):
    assert [line["failure"] for line in run_lines()] == [None] * len(run_lines())
    return [
        pd.DataFrame(read_rows(it)) for it in sorted(Path("kept").glob(f"synthetic/*/*/{pattern}"))
    ]


def check_columns(made):
    real = pd.DataFrame(awkward_rows())
    assert list(made) == list(real)
    for name in ("région", "code", "blank", "outcome"):
        assert set(made[name]) <= set(real[name])
    assert all("1940" < day < "1980" for day in made["born"] if day)


@pytest.mark.parametrize(
    ("builtin", "settings"),
    [
        ("cart", {}),
        ("datasynthesizer", {"mode": "independent", "epsilon": 0}),
        ("datasynthesizer", {"parents": 1, "epsilon": 10}),
        ("sdv", {"enforce_rounding": False}),
        ("sdv", {"model": "ctgan", "epochs": 2}),
        ("sdv", {"model": "tvae", "epochs": 2}),
        ("synthpop", {}),
        ("synthpop", {"method": "parametric"}),
        ("synthcity", {"plugin": "arf"}),
    ],
)
def test_a_generator_follows_its_seed_and_keeps_the_columns(run, builtin, settings):
    write_study_2({"a": entry(builtin, **settings)}, {"types": {"code": "categorical"}}, runs=2)
    write_rows("patients.csv", awkward_rows())
    run("study", "--keep", "kept")
    first = Path("evaluations.csv").read_text()
    one, other = kept()
    check_columns(one)
    assert run_lines()[0]["library"]
    missing = [set(it.index[it["born"] == ""]) for it in (one, other)]
    assert not one.equals(other)
    assert not missing[0] or missing[0] != missing[1]
    run("study", "--fresh", "--force")
    assert Path("evaluations.csv").read_text() == first


@pytest.mark.parametrize("builtin", ["mst", "aim"])
def test_more_epsilon_buys_more_of_the_relationships(run, builtin):
    chance = random.Random(0)
    ages = [chance.randint(20, 90) for _ in range(2000)]
    rows = [
        {
            "age": it,
            "outcome": ["recovered", "relapsed"][it > 60],
            "dose": "" if it < 30 else it / 7,
        }
        for it in ages
    ]
    swept = entry(builtin, n_iters=200, bins=8) | {"sweep": {"epsilon": [0.01, 10]}}
    write_study_2({"dp": swept}, metrics=["pcd", "epsilon_lower_bound"])
    write_rows("patients.csv", rows)
    run("study", "--keep", "kept")
    _, faithful = kept()
    low, high = read_rows()
    assert [(it["generator"], float(it["epsilon"])) for it in (low, high)] == [
        ("dp-epsilon-0.01", 0.01),
        ("dp-epsilon-10", 10),
    ]
    assert float(high["pcd"]) < float(low["pcd"]) / 2
    assert float(low["epsilon_lower_bound"]) <= 0.01
    assert (faithful["dose"] == "").mean() == pytest.approx(10 / 71, abs=0.04)


def test_a_private_generator_keeps_awkward_columns(run):
    write_study_2(
        {"a": entry("mst", epsilon=5, n_iters=50, bins=4)}, {"types": {"code": "categorical"}}
    )
    write_rows("patients.csv", awkward_rows())
    run("study", "--keep", "kept")
    check_columns(*kept())


def test_synthpop_takes_a_factor_of_many_levels(run):
    write_study_2({"a": entry("synthpop")}, {"types": {"code": "categorical"}})
    rows = [
        {"code": f"C{at % 90:02}", "outcome": "ab"[at % 90 < 45], "age": at % 37}
        for at in range(1800)
    ]
    write_rows("patients.csv", rows)
    run("study", "--keep", "kept")
    (made,) = kept()
    assert made["code"].nunique() > 80
    assert ((made["code"] < "C45") == (made["outcome"] == "b")).mean() > 0.9


def test_sdv_makes_linked_tables(run):
    write_study_2({"a": entry("sdv")}, {"file": "hospital"}, metrics=["key_integrity"])
    write_database(count=40)
    # HMA goes no deeper than a parent and its children.
    for file in ("spec.yaml", "hospital/doses.csv", "hospital/drugs.csv"):
        Path(file).unlink()
    run("study", "--keep", "kept")
    assert [len(it) for it in kept("*/patients.csv")] == [28]
    assert float(read_rows()[0]["key_integrity"]) == 1


@pytest.mark.parametrize("settings", [{"model": "hma"}, {"model": "par", "epochs": 2}])
def test_sdv_makes_several_rows_a_person(run, settings):
    roles = {"target": "pressure", "person": "patient_id", "order": "day"}
    write_study_2({"a": entry("sdv", **settings)}, roles, runs=2, metrics=["cardinality"])
    write_rows("patients.csv", visits(40))
    run("study", "--keep", "kept")
    one, other = kept()
    assert one["patient_id"].nunique() == 28 < len(one)
    assert not one.equals(other)
