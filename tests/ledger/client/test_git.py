"""Ordinary use of real git is stopped before it harms a ledger, or has a signed way back."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import sdgrank
from tests.ledger.chain import Chain

PROJECT = ("spec.yaml", "evaluations.csv", "ledger.db", "ledger.pin")
ABANDON = ("ledger", "abandon", "--reason", "Dropped in git", "--key", "founder")


@pytest.fixture(autouse=True)
def _committed(ledger, git):
    git.commit()


@pytest.fixture
def record(run):
    """Signs a statement that leaves the audit as it was."""

    def record(holder, status=0):
        key = sdgrank.new_key(holder).public
        return run("ledger", "grant", "scientist", key, "--key", "founder", status=status)

    return record


@pytest.fixture
def diverged(git, record):
    """Both main and the branch `other` have added to the ledger."""
    git("switch", "--create", "other")
    record("theirs")
    record("theirs-too")
    git.commit()
    git("switch", "main")
    record("ours")
    git.commit()


@pytest.fixture
def move(git, monkeypatch):
    def move(*names):
        Path("sub").mkdir()
        git("mv", *names, "sub")
        monkeypatch.chdir("sub")

    return move


def codes(found):
    return {it.partition(":")[0] for it in found}


def test_after_a_revert_nothing_is_signed_and_the_advice_works(git, record, findings):
    record("first")
    git.commit()
    git("revert", "--no-edit", "HEAD")
    before = Path("ledger.db").read_bytes()
    said = record("second", status=1).said
    assert Path("ledger.db").read_bytes() == before
    git(*shlex.split(re.search("`git (restore .*?)`", said)[1]))
    record("third")
    git.commit()
    assert findings("--strict") == {}


def test_a_revert_is_signed_for_by_an_admin_and_accepted_by_an_auditor(git, record, run, findings):
    record("first")
    git.commit()
    shutil.copy("ledger.pin", "auditors.pin")
    git("revert", "--no-edit", "HEAD")
    assert "ledger abandon" in findings(status=1)["truncated:7"]
    run(*ABANDON[:-1], "manager", status=1)
    run("ledger", "abandon", "--reason", " ", "--key", "founder", status=1)
    run(*ABANDON)
    assert "Nothing changed" in run(*ABANDON).said
    record("second")
    git.commit()
    found = findings("--strict", status=1)
    assert list(found) == ["history-abandoned:7"]
    assert "Dropped in git" in found["history-abandoned:7"]
    findings("--key", "auditor", "--accept", "history-abandoned")
    findings("--strict")
    assert "forked:7" in findings("--pin", "auditors.pin", status=1)


@pytest.mark.parametrize("is_committed", [True, False], ids=["committed", "under way"])
@pytest.mark.parametrize("side", ["--ours", "--theirs"])
def test_a_merge_that_takes_one_side(diverged, git, record, run, findings, side, is_committed):
    git("merge", "other", status=1)
    assert "same side" in record("early", status=1).said
    git("checkout", side, "ledger.db", "ledger.pin")
    if is_committed:
        git.commit()
    assert "ledger abandon" in record("refused", status=1).said
    run(*ABANDON)
    record("later")
    git.commit()
    assert codes(findings()) == {"history-abandoned"}


def test_a_conflict_that_was_committed_is_mended_too(diverged, git, run, findings):
    git("merge", "other", status=1)
    git.commit()
    git("restore", "--source=HEAD^", "ledger.pin")
    run(*ABANDON)
    assert codes(findings()) == {"history-abandoned"}


def test_a_rebase_onto_the_shared_ledger_needs_nothing(diverged, git, record, findings):
    git("rebase", "other", status=1)
    git("rebase", "--skip")
    record("ours-again")
    assert findings("--strict") == {}


def test_a_fork_that_the_first_release_recorded_is_mended(ledger, folder, git, run, findings):
    for name in ("a", "b"):
        fork = ledger.copy()
        fork.release(sha256=name * 64)
        fork.save(folder)
        git.commit()
    assert "forked:7" in findings(status=1)
    run(*ABANDON)
    assert "history-abandoned:8" in findings()


def test_a_project_moves_with_its_history(git, record, move, run, findings):
    record("first")
    git.commit()
    move(*PROJECT)
    assert findings("--strict") == {}
    git.commit()
    record("second")
    assert findings("--strict") == {}
    assert "3 versions of ledger.pin in git" in run("audit", "--ledger").said


def test_a_move_does_not_hide_a_rollback(ledger, git, record, move, findings):
    record("first")
    git.commit()
    move(*PROJECT)
    ledger.save(Path())
    git.commit()
    assert "truncated:7" in findings(status=1)


@pytest.mark.parametrize(
    ("moved", "code", "status"),
    [(PROJECT, "swapped", 1), (PROJECT[:2], "ledger-gone", 0)],
    ids=["old one replaced", "old one left behind"],
)
def test_a_move_does_not_hide_a_new_ledger(git, move, run, findings, moved, code, status):
    move(*moved)
    Chain.ranked().save(Path())
    git.commit()
    assert codes(findings(status=status)) == {code}
    findings("--strict", status=1)
    run(*ABANDON)
    assert "is gone" in findings("--strict", status=1)["history-abandoned:7"]


def test_a_move_in_two_commits_does_not_hide_it_either(folder, git, findings, monkeypatch):
    shutil.copytree(folder, "sub", ignore=shutil.ignore_patterns(".git", "ledger.*", "sub"))
    git.commit()
    git("rm", *PROJECT)
    monkeypatch.chdir("sub")
    Chain.ranked().save(Path())
    git.commit()
    assert codes(findings("--strict", status=1)) == {"ledger-gone"}


def test_projects_share_a_repository(folder, git, record, findings, monkeypatch):
    for name in ("second", "archive"):
        Path(name).mkdir()
        for file in PROJECT:
            shutil.copy(file, name)
    Chain.ranked().save(folder / "second")
    record("first")
    git.commit()
    for name in (".", "second", "archive"):
        monkeypatch.chdir(folder / name)
        assert findings("--strict") == {}


def test_a_new_ledger_in_place_of_a_deleted_one_is_warned_of(git, run):
    git("rm", "ledger.db", "ledger.pin")
    git.commit()
    assert "earlier ledger" in run("ledger", "init", "--key", "founder").said
    run("record", "spec", "--key", "founder", status=1)


def test_a_pin_that_only_lies_beside_its_ledger_is_no_plain_pass(git, run):
    def outcome(*more):
        return run("audit", "--ledger", "--strict", *more, "--format", "json").json()["checks"][
            "pins"
        ]

    assert outcome() == "passed"
    shutil.rmtree(".git")
    assert outcome() == "partial"
    assert outcome("--pin", shutil.copy("ledger.pin", "mine.pin")) == "passed"
