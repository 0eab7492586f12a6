"""From a release to its verification, and all that can take it back."""

import json
import shutil
from pathlib import Path

import pytest

import sdgrank
from sdgrank.core.files import hash_path
from sdgrank.ledger.audit.status import ledger_record
from tests.ledger.chain import MANAGER, Chain
from tests.ledger.conformance import change

SPEC = """version: 1
metrics:
  error: {indicator: utility, better: lower}
  copies: {indicator: privacy, better: lower}
purposes:
  teaching:
    indicators: [utility, privacy]
    desired: [error, copies]
    require: {copies: {max: 0.1}}
"""
CLEAN, LEAK = "none found,,20,", "found,320,,Rows were copied."


def table(copies=0, verdict=CLEAN, budget="1,0.2", file="cart.csv", name="cart"):
    digest = hash_path(Path(file)) if file else ""
    Path("evaluations.csv").write_text(
        "generator,error,copies,sha256,leak,leak_people,leak_limit,leak_detail,"
        "epsilon,epsilon_lower_bound\n"
        f"{name},0.1,{copies},{digest},{verdict},{budget}\n"
        f"gan,0.2,0.05,{hash_path(Path('gan.csv'))},{CLEAN},,\n"
    )


def ranking_json():
    return sdgrank.rank("spec.yaml", "evaluations.csv").to_json()


@pytest.fixture(autouse=True)
def _project(folder, team, run):
    Chain.staffed().save(folder)
    Path("spec.yaml").write_text(SPEC)
    for name in ("cart", "gan", "real"):
        Path(f"{name}.csv").write_bytes(f"age\n{name}\n".encode())
    run("record", "spec", "--key", "manager")


@pytest.fixture
def evaluated(run):
    def evaluated(**changes):
        table(**changes)
        return run("record", "evaluations", "--key", "scientist")

    return evaluated


@pytest.fixture
def release(run):
    def release(file="cart.csv", *more, status=0):
        choice = ("--purpose", "teaching", "--generator", "cart")
        return run("record", "release", file, *choice, "--key", "manager", *more, status=status)

    return release


@pytest.fixture
def released(evaluated, release):
    """The evaluations are statement 6, and the release is statement 7."""
    evaluated()
    return release()


@pytest.fixture
def withdraw(run):
    def withdraw(position=7, key="manager", status=0):
        command = ("record", "withdrawal", position, "--reason", "Recalled")
        return run(*command, "--key", key, status=status)

    return withdraw


class TestRecording:
    def test_the_verdict_and_epsilon_are_shown(self, released):
        assert "No leak found. This test would catch 20 or more" in released.said
        assert "epsilon 1." in released.said

    def test_only_the_file_that_was_evaluated(self, evaluated, release):
        evaluated()
        before = Path("ledger.db").read_bytes()
        assert "none of the files" in release("real.csv", "--reason", "Please", status=1).said
        assert 'the output of "gan"' in release("gan.csv", status=1).said
        Path("cart.csv").write_bytes(b"age\r\ncart\r\n")
        assert "line ends" in release(status=1).said
        assert Path("ledger.db").read_bytes() == before

    def test_without_a_hash_it_is_the_managers_word(self, evaluated, release, run, findings):
        evaluated(file=None)
        release("gan.csv", status=1)
        assert "manager's word" in release().said
        assert "manager's word" in run("verify", "cart.csv").said
        assert "release-not-evaluated:7" in findings("--strict", status=1)

    @pytest.mark.parametrize(
        ("danger", "words"),
        [({"verdict": LEAK}, "320 people are exposed. Rows were"), ({"budget": "1,2.5"}, "2.5")],
    )
    def test_a_known_danger_needs_a_reason(self, evaluated, release, run, findings, danger, words):
        evaluated(**danger)
        assert words in release(status=1).said
        assert words in release("cart.csv", "--reason", "Inside the enclave").said
        assert words in findings()["release-despite-tests:7"]
        said = run("verify", "cart.csv").said
        assert words in said
        assert "But it was released although" in said

    def test_a_leak_that_only_the_folders_table_knows_of(self, evaluated, release):
        evaluated()
        table(verdict=LEAK)
        assert "320 people" in release("cart.csv", "--reason", "Please", status=1).said
        Path("evaluations.csv").unlink()
        release()

    def test_an_excluded_generator_is_refused_with_its_verdict(self, evaluated, release):
        evaluated(copies=1, verdict=LEAK)
        said = release("cart.csv", "--reason", "Please", status=1).said
        assert "excluded" in said
        assert "320 people" in said

    def test_a_folder_has_one_hash(self, evaluated, release, run):
        Path("tables").mkdir()
        for name in ("cart.csv", "gan.csv"):
            shutil.copy(name, "tables")
        evaluated(file="tables")
        release("tables")
        run("verify", shutil.copytree("tables", "received"))
        shutil.copy("real.csv", "tables")
        release("tables", status=1)
        run("verify", "tables", status=1)


@pytest.mark.usefixtures("released")
class TestVerify:
    def test_from_an_export_alone(self, run, tmp_path_factory, monkeypatch):
        received = tmp_path_factory.mktemp("received")
        shutil.copy("cart.csv", received / "data.csv")
        run("ledger", "export", received / "ledger.jsonl")
        monkeypatch.chdir(received)
        found = run("verify", "data.csv", "--format", "json").json()
        (release,) = found["releases"]
        assert found["stands"]
        assert [release[it] for it in ("generator", "leak", "epsilon")] == ["cart", "none found", 1]
        Path("ledger.jsonl").rename("sent.jsonl")
        assert "Ask the publisher" in run("verify", "data.csv", status=1).said
        assert sdgrank.verify("data.csv", "sent.jsonl")
        change("sent.jsonl", '"generator":"cart"', '"generator":"gan"')
        assert "fails its audit" in sdgrank.verify("data.csv", "sent.jsonl").why_not

    def test_another_file_or_purpose(self, run):
        assert "no release with its hash" in run("verify", "gan.csv", status=1).said
        run("verify", "cart.csv", "--purpose", "teaching")
        assert "not for" in run("verify", "cart.csv", "--purpose", "sale", status=1).said
        Path("cart.csv").write_bytes(b"age\r\ncart\r\n")
        assert "line ends" in run("verify", "cart.csv", status=1).said

    def test_a_pin_shows_that_a_withdrawal_was_cut_off(self, run, withdraw):
        run("ledger", "export", "old.jsonl")
        withdraw()
        Path("ledger.pin").rename("mine.pin")
        assert (
            "cannot show a later withdrawal"
            in run("verify", "cart.csv", "--ledger", "old.jsonl").said
        )
        found = sdgrank.verify("cart.csv", "old.jsonl", pins="mine.pin")
        assert not found
        assert not found.releases[0].stands

    def test_a_later_format_is_no_verdict(self, run):
        run("ledger", "export", "new.jsonl")
        change("new.jsonl", "sdgrank-statement/2", "sdgrank-statement/3")
        assert "upgrade" in run("verify", "cart.csv", "--ledger", "new.jsonl", status=3).said


@pytest.mark.usefixtures("released")
class TestLater:
    def status(self):
        return sdgrank.Ledger().releases().releases[0].status

    def test_an_exclusion_fails_the_audit_until_it_is_withdrawn(
        self, evaluated, run, findings, withdraw
    ):
        assert "record withdrawal 7" in evaluated(copies=0.5).said
        assert 'Statement 8 excludes "cart"' in findings(status=1)["release-excluded:7"]
        run("verify", "cart.csv", status=1)
        assert not ledger_record(sdgrank.rank("spec.yaml", "evaluations.csv")).ok
        withdraw()
        findings()
        assert "Recalled" in run("verify", "cart.csv", status=1).said

    def test_only_the_same_file_is_cleared_again(self, evaluated):
        evaluated(copies=0.5)
        evaluated(file="real.csv")
        assert self.status() == "release-excluded"
        evaluated(file="real.csv", name="other")
        assert self.status() == "release-excluded"
        evaluated()
        assert self.status() == "stands"

    def test_new_names_hide_no_exclusion(self, evaluated, run):
        change("spec.yaml", "teaching", "lessons")
        run("record", "spec", "--key", "manager")
        assert "not ranked" in run("verify", "cart.csv").said
        evaluated(copies=0.5, name="tree")
        assert self.status() == "release-excluded"

    def test_a_leak_that_is_found_later_and_not_tested_again(self, evaluated, findings):
        evaluated(verdict=LEAK)
        found = findings(status=1)
        assert "320 people" in found["release-unsafe:7"]
        assert 'leak verdict of "cart" changes' in found["evaluations-replaced:8"]
        evaluated(verdict=",,,")
        assert self.status() == "release-unsafe"

    def test_a_stolen_key(self, run):
        stolen = ("ledger", "revoke", "manager", MANAGER.public, "--key", "founder")
        run(*stolen, "--compromised-since", 8)
        assert self.status() == "stands"
        run(*stolen, "--compromised-since", 7)
        assert self.status() == "release-compromised"

    def test_withdrawing_and_releasing_again(self, withdraw, release, run):
        withdraw(key="scientist", status=1)
        for position in (6, 99):
            assert "not a release" in withdraw(position, status=1).said
        withdraw()
        assert "already withdraws" in withdraw().said
        release()
        listed = run("ledger", "show", "releases", "--format", "json").json()["releases"]
        assert [it["status"] for it in listed] == ["withdrawn", "stands"]
        run("verify", "cart.csv")

    def test_the_record_for_a_report(self):
        record = ledger_record()
        assert [(it.position, it.role, it.signer) for it in record.signatures] == [
            (1, "founder", "founder"),
            (5, "manager", "manager"),
            (6, "scientist", "scientist"),
            (7, "manager", "manager"),
        ]
        assert (record.releases[0].stands, record.releases[0].epsilon) == (True, 1)
        assert record.recorded[1].leak_verdicts["cart"].limit == 20


class TestNotes:
    @pytest.mark.parametrize(
        ("edit", "words"),
        [({"verdict": CLEAN}, "leak verdict"), ({"budget": "0.5,0.2"}, "epsilon")],
    )
    def test_an_edited_note_fails_the_audit(self, evaluated, run, findings, edit, words):
        evaluated(verdict=LEAK)
        assert findings("--strict") == {}
        Path("result.json").write_text(ranking_json())
        for subject in ("result.json", "--ledger"):
            assert "cart (leak found)" in run("audit", subject).said
        table(**{"verdict": LEAK, **edit})
        assert "Under `" in run("audit", "result.json", status=1).said
        assert words in findings(status=1)["evaluations-differ:6"]

    def test_they_come_back_out_of_the_ledger(self, evaluated, run, findings):
        evaluated(verdict=LEAK)
        shown = ("ledger", "show", "rankings")
        assert run(*shown, "--format", "json").stdout == ranking_json()
        assert "320 people" in run(*shown).said
        Path("evaluations.csv").write_text(run("ledger", "show", "evaluations").stdout)
        assert findings("--strict") == {}
        assert "Nothing changed" in run("record", "evaluations", "--key", "scientist").said

    def test_verdicts_that_the_first_release_left_out_are_missed(self, run, findings):
        table(verdict=",,,", budget=",")
        change("evaluations.csv", CLEAN, ",,,")
        run("record", "evaluations", "--key", "scientist")
        assert json.loads([*sdgrank.Ledger().statements()][-1])["format"] == "sdgrank-statement/1"
        table(verdict=LEAK)
        assert list(findings()) == ["verdicts-not-recorded:6"]


def test_a_leak_is_not_forgotten_by_a_table_that_is_silent_before_the_release(
    evaluated, release, run
):
    evaluated(verdict=LEAK)
    evaluated(verdict=",,,")
    assert "320 people" in release("cart.csv", "--reason", "Please", status=1).said
    # Another client may sign it all the same.
    chain = Chain(founder=None)
    chain.extend(list(sdgrank.Ledger().statements()), None)
    chain.release("cart", "teaching", sha256=hash_path(Path("cart.csv")))
    chain.save(Path())
    assert "320 people" in run("verify", "cart.csv", status=1).said


def test_a_withdrawal_names_another_release_of_the_file(released, evaluated, release, run):
    evaluated(copies=0.01)
    release()
    said = run("record", "withdrawal", 9, "--reason", "Recalled", "--key", "manager").said
    assert "Statement 7 releases the same file" in said


def test_recorded_evaluations_come_back_under_the_columns_of_the_spec(run):
    swapped = SPEC.replace("utility, better", "utility, column: copies, better")
    Path("spec.yaml").write_text(
        swapped.replace("privacy, better", "privacy, column: error, better")
    )
    Path("evaluations.csv").write_text("generator,error,copies\na,0.01,0.9\nb,0.02,0.1\n")
    run("record", "spec", "--key", "manager")
    run("record", "evaluations", "--key", "scientist")
    before = ranking_json()
    Path("evaluations.csv").write_text(run("ledger", "show", "evaluations").stdout)
    assert ranking_json() == before
