"""Plugins, analyses and rules in a study."""

from pathlib import Path

import pytest

from sdgrank.metrics.registry import METRICS
from tests.study.project import calls, read_rows, write_plugin, write_spec, write_study_2

ANALYSES = {"relapse": {"model": "logistic", "outcome": "outcome", "predictors": ["age"]}}


@pytest.fixture(autouse=True)
def _forget_plugins():
    before = set(METRICS)
    yield
    for name in set(METRICS) - before:
        del METRICS[name]


def reused(run):
    return run("study", "--force", "--format", "json").json()["reused"]


@pytest.mark.slow
def test_a_plugin_is_measured_and_a_change_to_it_is_seen(run):
    write_plugin()
    write_study_2(plugins=["own/mine.py"], metrics=["oldest"], protocol={"splits": 1, "repeats": 1})
    run("study")
    rows = {row["generator"]: row["oldest"] for row in read_rows()}
    assert len(rows) == 4
    assert rows["copy of real"] == "0.0"
    assert reused(run) == 1
    for file in (Path("own/mine.py"), Path("own/study_helper.py")):
        file.write_text(file.read_text() + "pass\n")
        assert reused(run) == 0


def test_validate_runs_no_plugin(run):
    Path("mine.py").write_text("open('ran', 'w')\n1 / 0\n")
    write_study_2(plugins=["mine.py"], metrics=["oldest"])
    run("validate", "study.yaml")
    assert not Path("ran").exists()
    assert "mine.py:2: ZeroDivisionError" in run("study", status=1).said


def test_the_specs_analyses_and_rules_are_measured_and_a_change_is_seen(run):
    write_spec(analyses=ANALYSES, rules={"adult": "age >= 18"})
    write_study_2(metrics=["interval_overlap", "rule_violations"])
    run("study")
    (row,) = read_rows()
    assert (float(row["interval_overlap"]) > 0.3, row["rule_violations"]) == (True, "0.0")
    write_spec(analyses=ANALYSES, rules={"adult": "age >= 50"})
    assert reused(run) == 0
    assert 0.2 < float(read_rows()[0]["rule_violations"]) < 0.7


def test_a_faulty_rule_is_refused_before_any_run(run):
    write_spec(rules={"adult": "aeg >= 18"})
    write_study_2(metrics=None)
    assert 'Did you mean "age"?' in run("study", status=1).said
    assert calls() == []
