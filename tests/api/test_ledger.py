"""The ledger from Python."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

import sdgrank
from tests.ledger.chain import FOUNDER, MANAGER, Chain, resigned, write_rows
from tests.ledger.conformance import change

MANUAL = Path(__file__).parents[2] / "docs" / "ledger.md"


@pytest.fixture
def ledger(paper):
    """The ledger that the manual's example leaves."""
    (example,) = re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    exec(example, names := {})
    return names["ledger"]


def test_reading_gives_what_the_commands_print(ledger, run):
    for report, command in (
        (ledger.log(), ["log"]),
        (ledger.audits(), ["show", "audits"]),
        (ledger.roles(), ["show", "roles"]),
        (ledger.rankings(), ["show", "rankings"]),
    ):
        assert report.to_json() == run("ledger", *command, "--format", "json").stdout
        assert repr(report) == run("ledger", *command).stdout
        assert len(report.to_frame())
        assert "<table>" in report.to_html()
    assert list(ledger.log().to_frame()["kind"])[-2:] == ["evaluations", "audit"]
    assert (
        sdgrank.rank(ledger.spec(), ledger.evaluations()).to_json() == ledger.rankings().to_json()
    )


def test_a_frame_is_recorded_as_its_file_is(ledger):
    again = ledger.record_evaluations(pd.read_csv("evaluations.csv"), key="founder")
    assert (again.recorded, again.position) == (False, None)


def test_a_failed_audit_is_returned_and_a_refusal_is_raised(ledger):
    assert ledger.export("copy.jsonl") == 5
    assert sdgrank.Ledger(Path("copy.jsonl")).audit(copies="ledger.db")
    change("evaluations.csv", "0.314", "0.414")
    audit = ledger.audit()
    assert not audit
    assert audit.to_frame()["code"][0] == "evaluations-differ"
    with pytest.raises(sdgrank.SdgrankError, match="role manager"):
        ledger.record_spec(key="privacy-office")


def test_a_saved_result_and_a_spec(paper):
    Path("result.json").write_text(sdgrank.rank("spec.yaml", "evaluations.csv").to_json())
    assert sdgrank.audit("result.json").consistent
    assert sdgrank.validate("spec.yaml", pd.read_csv("evaluations.csv")).valid
    change("evaluations.csv", "0.314", "much")
    assert not sdgrank.audit("result.json").consistent
    problem = sdgrank.validate(evaluations="evaluations.csv").problems[-1]
    assert problem.code == "wrong-cell"


def test_a_plain_table_passes_whatever_a_later_reader_detects(ledger, monkeypatch):
    def misread(*_):
        raise sdgrank.core.errors.InputError("A later release is stricter.")

    monkeypatch.setattr("sdgrank.ledger.audit.compare.read_evaluations", misread)
    audit = ledger.audit()
    assert audit.consistent
    assert [it.code for it in audit.open_warnings] == ["read-otherwise"]


def _later_statement(folder, chain):
    write_rows(
        folder, [*chain.raws[:5], resigned(chain.raws[5], FOUNDER, format="sdgrank-statement/9")]
    )


def _later_spec(folder, chain):
    body = json.loads(chain.raws[4])["body"]
    body["spec"]["version"] = 99
    write_rows(folder, [*chain.raws[:4], resigned(chain.raws[4], MANAGER, body=body)])


@pytest.mark.parametrize(
    "later",
    [
        _later_statement,
        _later_spec,
        lambda *_: change("ledger.pin", "sdgrank-pin/1", "sdgrank-pin/2"),
        lambda *_: change("spec.yaml", "version: 1", "version: 99"),
    ],
)
def test_what_a_later_release_wrote_is_no_tampering(paper, run, later):
    chain = Chain.ranked()
    chain.save(paper)
    later(paper, chain)
    assert "upgrade sdgrank" in run("audit", "--ledger", status=3).said
    with pytest.raises(sdgrank.UpgradeError):
        sdgrank.Ledger().audit()
