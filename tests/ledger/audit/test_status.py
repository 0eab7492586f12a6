"""What the HTML report is told of the ledger."""

from pathlib import Path

import pytest

import sdgrank
from sdgrank.core.errors import UnfinishedError
from sdgrank.ledger.audit.status import ledger_record
from sdgrank.ledger.stores import location as where
from tests.ledger.chain import AUDITOR, Chain, write_rows
from tests.ledger.conformance import change


def status(**options):
    found = ledger_record(sdgrank.rank("spec.yaml", "evaluations.csv", **options))
    return found and (found.ok, " ".join(found.sentences))


def test_a_folder_without_a_ledger_has_none(paper):
    assert status() is None


def test_recorded_then_passed_then_failed(ledger, folder):
    recorded = "This result is recorded in statement 6."
    assert status(purpose="B") == (True, f"{recorded} No auditor has signed a verdict on it.")
    ledger.audit()
    ledger.save(folder)
    assert status()[1].endswith("passed the audit in statement 7.")
    ledger.audit(consistent=False)
    ledger.save(folder)
    assert status() == (
        False,
        f"{recorded} The auditor auditor ({AUDITOR.public[:12]}) failed the audit in statement 8.",
    )


def test_a_verdict_is_not_stretched(ledger, folder):
    ledger.audit(purposes=["B"])
    ledger.release()
    ledger.save(folder)
    assert 'for purpose "B" only; the ledger has been added to since' in status()[1]
    ledger.revoke("auditor", AUDITOR, since=7)
    ledger.save(folder)
    assert "passed" not in status()[1]


@pytest.mark.parametrize(
    ("file", "old", "new"), [("spec.yaml", "Education", "Fun"), ("evaluations.csv", "-2.12", "-2")]
)
def test_another_result_is_not_confirmed(ledger, file, old, new):
    change(file, old, new)
    ok, words = status()
    assert not ok
    assert "not recorded" in words


BREAKAGES = {
    "edited": lambda folder, chain: write_rows(folder, chain.raws[:2] + chain.raws[3:]),
    "swapped": lambda folder, chain: Chain.ranked().save(folder, pin=False),
    "deleted": lambda folder, chain: Path("ledger.db").unlink(),
    "garbage": lambda folder, chain: Path("ledger.db").write_text("x" * 5000),
    "bad pin": lambda folder, chain: Path("ledger.pin").write_text("{"),
    "odd place": lambda folder, chain: change("ledger.pin", "ledger.db", r"~nobody here/x"),
    "no file": lambda folder, chain: change("ledger.pin", "ledger.db", "."),
    "unreachable": lambda folder, chain: change("ledger.pin", "ledger.db", "http://node.invalid"),
}


@pytest.mark.parametrize("spoil", BREAKAGES.values(), ids=BREAKAGES)
def test_a_ledger_in_trouble_neither_raises_nor_confirms(ledger, folder, monkeypatch, spoil):
    def unreachable(*_):
        raise UnfinishedError("No answer.")

    monkeypatch.setattr(where, "_sawtooth_store", unreachable)
    spoil(folder, ledger)
    ok, words = status()
    assert not ok
    assert "not confirmed" in words


def test_the_html_report_shows_the_id_and_the_audit(ledger, folder, run):
    ledger.audit()
    ledger.save(folder)
    page = run("rank", "--format", "html").stdout
    assert ledger.head.ledger in page
    assert "passed the audit in statement 7" in page
