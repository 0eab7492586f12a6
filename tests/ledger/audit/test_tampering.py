"""Each way to falsify a ledger fails its audit, with a message that names the statement."""

import json
import shutil

import pytest

from sdgrank.ledger.contract.signing import ORDER
from tests.ledger.chain import (
    AUDITOR,
    FOUNDER,
    MANAGER,
    OUTSIDER,
    SCIENTIST,
    Chain,
    edited,
    paper_spec,
    paper_table,
    resigned,
    some_hash,
    sql,
    write_rows,
)
from tests.ledger.conformance import change

OTHER_SPEC = {"spec": paper_spec(name="Other"), "reason": ""}


def replacing(position, make):
    return lambda it: [*it.raws[: position - 1], make(it.raws[position - 1]), *it.raws[position:]]


def adding(make):
    return lambda chain: [*chain.raws, make(chain)]


def high_s(raw):
    signature = json.loads(raw)["signature"]
    return edited(raw, signature=f"{signature[:64]}{ORDER - int(signature[64:], 16):064x}")


def by_a_revoked_key(chain):
    chain.revoke("manager", MANAGER)
    return [*chain.raws, chain.signed("spec", OTHER_SPEC, MANAGER)]


def false_result(chain):
    body = {**chain.evaluations_body(paper_table("bn", AD="0.1")), "table": paper_table()}
    return chain.signed("evaluations", body, SCIENTIST)


def auditor_in_capitals(chain):
    return chain.signed("grant", {"role": "auditor", "key": SCIENTIST.public.upper(), "name": ""})


# The statements as falsified, and the finding: its code and the statement that it names.
FAULTS = {
    "edited": (replacing(6, lambda raw: raw.replace(b"0.314", b"0.114")), "signature:6"),
    "edited time": (replacing(2, lambda raw: raw.replace(b"2027", b"2026")), "signature:2"),
    "author denied": (replacing(5, lambda raw: edited(raw, author=FOUNDER.public)), "signature:5"),
    "dropped": (lambda it: it.raws[:2] + it.raws[3:], "out-of-place:3"),
    "first dropped": (lambda it: it.raws[1:], "out-of-place:1"),
    "reordered": (lambda it: [it.raws[at] for at in (0, 2, 1, 3, 4, 5)], "out-of-place:2"),
    "replayed": (adding(lambda it: it.raws[4]), "out-of-place:7"),
    "re-signed by its author": (
        replacing(5, lambda raw: resigned(raw, MANAGER, body=OTHER_SPEC)),
        "out-of-place:6",
    ),
    "re-signed by a outsider": (replacing(6, lambda raw: resigned(raw, OUTSIDER)), "role:6"),
    "last re-signed": (replacing(6, lambda raw: resigned(raw, SCIENTIST, tool="9")), "forked:6"),
    "from another ledger": (replacing(6, lambda _: Chain.ranked().raws[5]), "other-ledger:6"),
    "truncated": (lambda it: it.raws[:5], "truncated:6"),
    "wrong role": (adding(lambda it: it.signed("spec", OTHER_SPEC, AUDITOR)), "role:7"),
    "revoked key": (by_a_revoked_key, "role:8"),
    "high-S signature": (replacing(6, high_s), "signature:6"),
    "author in capitals": (
        replacing(6, lambda raw: resigned(raw, SCIENTIST, author=SCIENTIST.public.upper())),
        "malformed:6",
    ),
    "grant to another spelling": (adding(auditor_in_capitals), "malformed:7"),
    "validly signed false result": (adding(false_result), "false-result:7"),
    "spaces added": (replacing(3, lambda raw: raw.replace(b",", b", ")), "malformed:3"),
}


@pytest.mark.parametrize("form", ["ledger.db", "ledger.jsonl"])
@pytest.mark.parametrize(("falsify", "finding"), FAULTS.values(), ids=FAULTS)
def test_a_falsified_history_fails(ledger, folder, run, findings, falsify, finding, form):
    raws = falsify(ledger)
    write_rows(folder, raws)
    (folder / "ledger.jsonl").write_bytes(b"\n".join(raws))
    message = findings(form, status=1)[finding].lower()
    assert f"statement {finding.partition(':')[2]}" in message
    run("ledger", "show", "rankings", "--ledger", form, status=1)


def test_the_untouched_ledger_passes_without_a_finding(ledger, findings):
    assert findings("--strict") == {}


def test_truncation_shows_without_a_pin_while_the_state_remains(ledger, folder, findings):
    (folder / "ledger.pin").unlink()
    write_rows(folder, ledger.raws[:5])
    assert "does not follow from statement 5" in findings(status=1)["state:5"]


def test_rollback(ledger, folder, run, findings):
    ledger.release()
    ledger.pin(folder / "ledger.pin")
    assert "saw statement 7, but ledger.db ends at statement 6" in findings(status=1)["truncated:7"]
    before = (folder / "ledger.db").read_bytes()
    run("ledger", "grant", "admin", OUTSIDER.public, "--key", "founder", status=1)
    assert (folder / "ledger.db").read_bytes() == before


def test_fork(ledger, folder, run, findings):
    fork = ledger.copy(5)
    fork.evaluations(paper_table("bn", AD="0.1"))
    fork.evaluations()
    fork.save(folder, pin=False)
    assert "Statement 6 of ledger.db is not the one" in findings(status=1)["forked:6"]
    run("ledger", "grant", "admin", OUTSIDER.public, "--key", "founder", status=1)


def test_a_pin_that_lags_is_valid_and_a_write_advances_it(ledger, folder, run, findings):
    ledger.copy(2).pin(folder / "ledger.pin")
    assert findings("--strict") == {}
    run("ledger", "grant", "admin", OUTSIDER.public, "--key", "founder")
    assert json.loads((folder / "ledger.pin").read_text())["length"] == 7


def test_a_writer_checks_each_statement_since_the_pin(ledger, folder, run):
    ledger.copy(2).pin(folder / "ledger.pin")
    write_rows(folder, FAULTS["re-signed by its author"][0](ledger))
    said = run("ledger", "grant", "admin", OUTSIDER.public, "--key", "founder", status=1).said
    assert "Statement 6 of ledger.db is not valid" in said


def test_a_deleted_ledger(ledger, folder, run, findings):
    (folder / "ledger.db").unlink()
    assert "saw 6 statements" in findings(status=1)["missing:1"]
    run("record", "spec", "--key", "manager", status=1)
    assert not (folder / "ledger.db").exists()


def test_the_ledger_and_pin_replaced_together_in_a_later_commit(ledger, folder, git, findings):
    git.commit()
    assert findings("--strict") == {}
    Chain.ranked().save(folder)
    git.commit()
    assert "ledger.pin at commit" in findings(status=1)["swapped:1"]


def test_the_ledger_and_pin_rolled_back_together_and_the_pin_deleted(ledger, folder, git, findings):
    later = ledger.copy()
    later.release()
    later.save(folder)
    git.commit()
    ledger.save(folder)
    (folder / "ledger.pin").unlink()
    git.commit()
    assert "truncated:7" in findings(status=1)


def test_a_merge_that_discards_one_side_does_not_hide_its_pin(ledger, folder, git, findings):
    git.commit()
    git("switch", "--create", "honest")
    later = ledger.copy()
    later.release()
    later.save(folder)
    git.commit()
    git("switch", "main")
    git("merge", "--strategy=ours", "--no-ff", "--message=Merge", "honest")
    assert "truncated:7" in findings(status=1)


def test_a_shallow_clone_says_what_it_could_not_check(ledger, folder, git, findings, monkeypatch):
    git.commit()
    Chain.ranked().save(folder)
    git.commit()
    git("clone", "--depth=1", folder.as_uri(), "clone")
    monkeypatch.chdir(folder / "clone")
    assert "shallow" in findings("--strict", status=1)["unread-history"]


def test_the_auditors_own_pin(ledger, folder, findings):
    shutil.copy("ledger.pin", "mine.pin")
    Chain.ranked().save(folder)
    assert findings() == {}
    assert "mine.pin" in findings("--pin", "mine.pin", status=1)["swapped:1"]


def test_a_pin_with_a_merge_conflict(ledger, run, findings):
    change("ledger.pin", '  "length"'.strip(), '<<<<<<< HEAD\n"length"')
    assert "merge conflict" in findings(status=1)["bad-pin"]
    assert "merge conflict" in run("record", "spec", "--key", "manager", status=1).said


def test_stored_rankings_edited_in_sqlite(ledger, folder, run, findings):
    swap = "replace(replace(value, '\"bn\"', '\"x\"'), '\"mice_lr\"', '\"bn\"')"
    sql(folder, f"UPDATE state SET value = {swap} WHERE key = 'rankings'")
    assert '"rankings" does not follow from statement 6' in findings(status=1)["state:6"]
    run("ledger", "show", "rankings", status=1)
    release = ("record", "release", "spec.yaml", "--purpose", "A", "--generator", "bn")
    assert "nothing was added" in run(*release, "--key", "manager", status=1).said


@pytest.mark.parametrize("key", ["head", "spec", "rankings", f"member/{SCIENTIST.public}"])
@pytest.mark.parametrize("value", ["'[1]'", "'{\"A\": 1}'", "x'ff'", None])
def test_state_edited_into_any_shape_is_no_crash(ledger, folder, run, findings, key, value):
    edit = f"UPDATE state SET value = {value}" if value else "DELETE FROM state"
    sql(folder, f"{edit} WHERE key = '{key}'")
    assert any(name.startswith("state") for name in findings(status=1))
    if (key, value) != ("rankings", None):
        change("evaluations.csv", "0.314", "0.414")
        run("record", "evaluations", "--key", "scientist", status=1)


@pytest.mark.parametrize("position", [0, -1])
def test_a_row_before_the_first(ledger, folder, findings, position):
    sql(folder, f"INSERT INTO statements VALUES ({position}, 'hidden')")
    assert "before statement 1" in findings(status=1)["damaged"]


def test_a_trigger_that_would_drop_writes(ledger, folder, run, findings):
    sql(folder, "CREATE TRIGGER t BEFORE INSERT ON statements BEGIN SELECT RAISE(IGNORE); END")
    assert "altered" in findings(status=1)["damaged"]
    run("ledger", "grant", "admin", OUTSIDER.public, "--key", "founder", status=1)


@pytest.mark.parametrize("kept", [10, 100, 5000, 9000])
def test_a_file_cut_short(ledger, folder, findings, kept):
    file = folder / "ledger.db"
    file.write_bytes(file.read_bytes()[:kept])
    assert "damaged" in findings(status=1)


class TestSeveralCopies:
    def export(self, folder, name, chain):
        (folder / name).write_bytes(b"\n".join(chain.raws))
        return name

    @pytest.mark.parametrize("order", [1, -1])
    def test_one_behind_is_a_warning_and_the_longest_is_audited(
        self, ledger, folder, findings, order
    ):
        places = ["ledger.db", self.export(folder, "old.jsonl", ledger.copy(4))][::order]
        assert list(findings(*places)) == ["copy-behind:4"]

    @pytest.mark.parametrize("order", [1, -1])
    def test_a_fork_fails(self, ledger, folder, findings, order):
        fork = ledger.copy(4)
        fork.spec(paper_spec(name="Other"))
        places = ["ledger.db", self.export(folder, "fork.jsonl", fork)][::order]
        assert "differ at statement 5" in findings(*places, status=1)["copies-differ:5"]

    def test_another_ledger_or_none_fails(self, ledger, folder, findings):
        other = self.export(folder, "other.jsonl", Chain.ranked())
        assert "copies-differ:1" in findings("ledger.db", other, status=1)
        assert "copies-differ" in findings("ledger.db", "absent.db", status=1)

    def test_one_broken_copy_fails(self, ledger, folder, findings):
        ledger.raws[2] = edited(ledger.raws[2], previous=some_hash("other"))
        broken = self.export(folder, "broken.jsonl", ledger)
        assert "broken.jsonl" in findings("ledger.db", broken, status=1)["signature:3"]
