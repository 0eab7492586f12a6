"""`audit RESULT.json`."""

import json
from pathlib import Path

import pytest

from tests.ledger.conformance import change


@pytest.fixture
def saved(run, paper):
    run("rank", "-o", "result.json")
    return json.loads(Path("result.json").read_text())


def test_a_true_result_passes(run, saved):
    audit = run("audit", "result.json", "--strict", "--format", "json").json()
    assert (audit["consistent"], audit["findings"]) == (True, [])
    run("rank", "--purpose", "B", "-o", "b.json")
    assert "for purpose B" in run("audit", "b.json").said


EDITS = {
    "score": (lambda it: it[0].update(score=3.5), "13/4, shown as 3.5"),
    "exact": (lambda it: it[0].update(exact="7/2", score=3.5), "a score of 7/2"),
    "rank": (lambda it: it[1].update(rank=1), 'from "mice_lr" and "mpom" to "mice_lr"'),
    "order": (lambda it: it.reverse(), "another order"),
    "dropped": (lambda it: it.pop(), '"mc_medgan" changes from absent'),
    "twice": (lambda it: it.append(it[-1]), "twice"),
    "no number": (lambda it: it[0].update(exact="1/0"), "not a whole result"),
    "no rank": (lambda it: it[0].pop("rank"), "not a whole result"),
}


@pytest.mark.parametrize(("edit", "words"), EDITS.values(), ids=EDITS)
def test_an_edited_result_fails(run, saved, edit, words):
    edit(saved["purposes"]["A"]["ranking"])
    Path("result.json").write_text(json.dumps(saved))
    assert words in run("audit", "result.json", status=1).said


def test_a_purpose_that_the_spec_lacks_fails(run, saved):
    change("result.json", '"A"', '"Z"')
    assert 'no purpose "Z"' in run("audit", "result.json", status=1).said


def test_changed_inputs_fail_by_their_hashes(run, saved):
    change("evaluations.csv", "-2.12", "-2.13")
    assert "evaluations.csv differs from result.json" in run("audit", "result.json", status=1).said


def test_git_tells_which_weight_and_cell_changed(run, saved, git):
    git.commit()
    change("evaluations.csv", "-2.12", "-2.13")
    change("spec.yaml", "utility: 0.5, privacy: 0.5", "utility: 0.4, privacy: 0.6")
    git.commit()
    said = run("audit", "result.json", status=1).said
    assert "privacy rises from 0.5 to 0.6" in said
    assert '"LC" of "mc_medgan" changes from -2.12 to -2.13' in said


def test_a_result_for_one_data_set(run, paper):
    header, *rows = Path("evaluations.csv").read_text().split()
    lines = [f"{row.replace('0.314', value)},{value}" for value in ("0.3", "0.9") for row in rows]
    Path("evaluations.csv").write_text("\n".join([f"{header},dataset", *lines]))
    run("rank", "--dataset", "0.9", "-o", "result.json")
    run("audit", "result.json")
    change("result.json", '"dataset": "0.9"', '"dataset": "0.3"')
    run("audit", "result.json", status=1)


@pytest.mark.parametrize(
    "text", ["", "[]", "{}", '"format"', "[" * 5000, "SQLite format 3"], ids=len
)
def test_another_file_is_not_a_result(run, paper, text):
    Path("other.json").write_text(text)
    assert "audit --ledger other.json" in run("audit", "other.json", status=1).said


def test_the_report_does_not_replace_the_result(run, saved):
    run("audit", "result.json", "-o", "result.json", status=2)
    assert json.loads(Path("result.json").read_text()) == saved
