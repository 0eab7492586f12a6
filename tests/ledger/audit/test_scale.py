"""The scale, intervals and `beats` through the ledger and both audits."""

from pathlib import Path

import pytest

from tests.ledger.chain import Chain
from tests.ledger.conformance import change

SPEC = """version: 2
method: {points: scale}
metrics:
  error: {indicator: utility, better: lower, best: fresh, worst: noise}
purposes:
  teaching:
    indicators: [utility]
    desired: [error]
    require: {error: {beats: noise}}
"""
TABLE = """generator,error,error_low,error_high,reference
cart,0.2,0.1,0.3,false
gan,0.3,0.2,0.4,false
weak,0.85,0.7,1,false
fresh,0.1,,,true
noise,0.9,0.8,1,true
"""


@pytest.fixture(autouse=True)
def _recorded(folder, team, run):
    Chain.staffed().save(folder)
    Path("spec.yaml").write_text(SPEC)
    Path("evaluations.csv").write_text(TABLE)
    run("record", "spec", "--key", "manager")
    run("record", "evaluations", "--key", "scientist")


def test_the_ledger_computes_what_rank_does(run, findings):
    shown = run("ledger", "show", "rankings", "--format", "json")
    outcome = shown.json()["purposes"]["teaching"]
    # By hand: 100 × (0.9 − 0.2) / (0.9 − 0.1), and 100 × (0.9 − 0.3) / 0.8.
    assert [it["exact"] for it in outcome["ranking"]] == ["175/2", "75"]
    assert (outcome["too_close"], outcome["excluded"][0]["generator"]) == ("gan", "weak")
    assert shown.stdout == run("rank", "--format", "json").stdout
    assert "Too close to call" in run("ledger", "show", "rankings").said
    assert findings("--strict") == {}


def test_what_the_ledger_prints_passes_by_the_fixed_rules(run, findings, monkeypatch):
    for file, part in (("spec.yaml", "spec"), ("evaluations.csv", "evaluations")):
        Path(file).write_text(run("ledger", "show", part).stdout)
    monkeypatch.setattr("sdgrank.tables.scores.read.end_columns", lambda _: {})
    assert list(findings()) == ["read-otherwise"]


def test_a_narrowed_interval_is_named_with_what_it_changes(run, findings):
    run("rank", "-o", "result.json")
    run("audit", "result.json", "--strict")
    change("evaluations.csv", "0.2,0.1,0.3", "0.2,0.19,0.21")
    change("evaluations.csv", "0.3,0.2,0.4", "0.3,0.29,0.31")
    found = findings(status=1)
    assert '"error" of "cart" changes from 0.1 .. 0.3 to 0.19' in found["evaluations-differ:6"]
    assert 'too close to call changes from "gan"' in found["ranking-differs:6"]
    run("audit", "result.json", status=1)


def test_a_caveat_cannot_be_cut_from_a_saved_result(run):
    run("rank", "-o", "result.json")
    change("result.json", '"too_close": "gan"', '"too_close": "weak"')
    assert "too close to call" in run("audit", "result.json", status=1).said


def test_a_moved_anchor_is_named(findings):
    change("spec.yaml", "best: fresh", "best: 0.25")
    assert "best" in findings(status=1)["spec-differs:5"]
