"""What every store must do. Subclass each class as `Test...`, with the fixture that it names."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from sdgrank.ledger.client.replay import Replay
from sdgrank.ledger.client.writer import Writer
from sdgrank.ledger.contract.refusal import RefusalError
from sdgrank.ledger.contract.signing import Key
from sdgrank.ledger.stores.location import open_store
from sdgrank.ledger.stores.urls import shown
from tests.ledger.chain import (
    FOUNDER,
    MANAGER,
    OUTSIDER,
    SCIENTIST,
    Chain,
    edited,
    paper_spec,
    some_hash,
)

# What is put to a ledger that has a ranking, and the code that it is refused with.
REFUSED = {
    "not JSON": (lambda chain: b"\xff{", "malformed"),
    "edited": (lambda chain: edited(_spec_by(chain, MANAGER), tool="9"), "signature"),
    "wrong role": (lambda chain: _spec_by(chain, SCIENTIST), "role"),
    "stale place": (lambda chain: _spec_by(chain.copy(5), MANAGER), "out-of-place"),
    "same spec": (
        lambda chain: chain.signed("spec", {"spec": paper_spec(), "reason": ""}, MANAGER),
        "unchanged",
    ),
    "false result": (
        lambda chain: chain.signed(
            "evaluations", {**chain.evaluations_body(), "result": some_hash("mine")}, SCIENTIST
        ),
        "false-result",
    ),
}


def _spec_by(chain, key):
    return chain.signed("spec", {"spec": paper_spec(name="Ärzte’s 表"), "reason": ""}, key)


class StoreConformance:
    """Needs `where`: a place with room for a new ledger."""

    @pytest.fixture
    def chain(self):
        return Chain.ranked()

    @pytest.fixture
    def store(self, where, chain):
        with open_store(where, chain.head.ledger) as store:
            yield store

    def test_a_place_without_the_ledger_is_empty(self, store):
        assert (list(store.statements()), store.statement(1)) == ([], None)
        assert (store.read("head"), store.state()) == (None, {})

    def test_every_kind_is_kept_byte_for_byte_with_the_contracts_state(self, where, store, chain):
        chain.release()
        chain.audit()
        chain.revoke("scientist", SCIENTIST, since=6)
        chain.append(_spec_by(chain, MANAGER))
        store.append(chain.raws[0], FOUNDER)
        store.extend(chain.raws[1:], OUTSIDER)
        with open_store(where, chain.head.ledger) as reopened:
            assert list(reopened.statements()) == chain.raws
            assert reopened.state() == chain.values
            assert {key: reopened.read(key) for key in chain.values} == chain.values
            assert reopened.read(f"member/{OUTSIDER.public}") is None

    def test_reading_starts_at_any_position(self, store, chain):
        for secret in range(100, 130):
            chain.grant("scientist", Key(secret))
        store.extend(chain.raws, FOUNDER)
        for start in (2, 17, 36, 37, 500):
            assert list(store.statements(start)) == chain.raws[start - 1 :]
        assert [store.statement(at) for at in (1, 36, 37)] == [chain.raws[0], chain.raws[35], None]

    def test_a_refusal_is_the_contracts_own_and_leaves_no_trace(self, store, chain):
        store.extend(chain.raws, FOUNDER)
        for make, code in REFUSED.values():
            with pytest.raises(RefusalError) as expected:
                chain.append(make(chain))
            with pytest.raises(RefusalError) as refused:
                store.append(make(chain), FOUNDER)
            assert (refused.value.code, refused.value.reason) == (code, expected.value.reason)
        assert (list(store.statements()), store.state()) == (chain.raws, chain.values)

    def test_a_statement_sent_twice_is_kept_once(self, store, chain):
        store.extend(chain.raws, FOUNDER)
        try:
            store.append(chain.raws[-1], FOUNDER)
        except RefusalError as refusal:
            code = refusal.code
        else:
            code = "out-of-place"
        assert code == "out-of-place"
        assert list(store.statements()) == chain.raws

    def test_a_writer_that_loses_a_race_signs_again(self, store, chain):
        store.extend(chain.raws, FOUNDER)
        writer = Writer(store, FOUNDER, None)
        chain.release()
        store.append(chain.raws[-1], MANAGER)
        receipt = writer.record("grant", {"role": "admin", "key": MANAGER.public, "name": ""})
        assert receipt.statement.position == 8
        assert store.statement(8) == receipt.statement.raw

    def test_a_writer_does_not_sign_again_what_a_race_has_undone(self, store, chain):
        store.extend(chain.raws, FOUNDER)
        writer, body = Writer(store, SCIENTIST, None), chain.evaluations_body(purposes=["A"])
        store.append(_spec_by(chain, MANAGER), MANAGER)
        with pytest.raises(RefusalError, match=r"Statement 8 .* relies on the spec of statement 5"):
            writer.record("evaluations", body)
        assert store.statement(8) is None

    def test_eight_writers_at_once_lose_nothing(self, where, store, chain):
        store.append(chain.raws[0], FOUNDER)

        def grant(secret):
            with open_store(where, chain.head.ledger) as own:
                body = {"role": "scientist", "key": Key(secret).public, "name": ""}
                return Writer(own, FOUNDER, None).record("grant", body).statement.raw

        with ThreadPoolExecutor(8) as pool:
            acknowledged = list(pool.map(grant, range(100, 108)))
        kept = [statement.raw for statement in Replay(store).verified(None)]
        assert sorted(kept[1:]) == sorted(acknowledged)
        assert len(kept) == 9


def change(file, old, new):
    text = Path(file).read_text()
    assert old in text
    Path(file).write_text(text.replace(old, new, 1))


def pin():
    return json.loads(Path("ledger.pin").read_text())


class CommandConformance:
    """Needs `where`: a place with room for a new ledger."""

    @pytest.fixture
    def recorded(self, run, paper, where):
        run("ledger", "init", "--ledger", where)
        run("record", "spec")
        run("record", "evaluations")

    def test_one_person_gets_from_nothing_to_a_passed_audit(self, run, recorded, where):
        audit = run("audit", "--ledger", "--format", "json").json()
        assert audit["consistent"]
        assert [it["code"] for it in audit["findings"]] == ["one-key"]
        assert (pin()["where"], pin()["length"]) == (shown(where), 3)
        assert (pin()["ledger"], pin()["head"]) == (audit["ledger"]["id"], audit["ledger"]["head"])
        assert "exists already" in run("ledger", "init", "--ledger", where, status=1).said

    def test_what_is_shown_ranks_to_the_recorded_result(self, run, recorded):
        expected = run("rank", "--format", "json").stdout
        assert run("ledger", "show", "rankings", "--format", "json").stdout == expected
        run("ledger", "show", "spec", "-o", "shown.yaml")
        run("ledger", "show", "evaluations", "-o", "shown.csv")
        assert run("rank", "shown.yaml", "shown.csv", "--format", "json").stdout == expected

    def test_recording_twice_changes_nothing_and_says_so(self, run, recorded):
        run("key", "new", "auditor")
        for command in (
            ("ledger", "grant", "auditor", "auditor"),
            ("record", "release", "spec.yaml", "--purpose", "A", "--generator", "mice_lr"),
            ("record", "withdrawal", "5", "--reason", "Recalled"),
            ("audit", "--ledger", "--key", "auditor"),
            ("ledger", "revoke", "auditor", "auditor"),
        ):
            assert "Recorded statement" in run(*command).said
            assert f"Nothing changed. {'The role' if 'revoke' in command else 'Statement'}" in (
                run(*command).said
            )
        assert "Statement 2 already records this spec" in run("record", "spec").said
        assert "Statement 3 already records" in run("record", "evaluations").said
        assert len(run("ledger", "log", "--format", "json").json()["statements"]) == 8

    def test_three_roles_and_one_changed_cell(self, run, paper, where):
        run("ledger", "init", "--ledger", where, "--key", "founder")
        for role in ("manager", "scientist", "auditor"):
            run("key", "new", role)
            run("ledger", "grant", role, role, "--key", "founder")
        refusal = run("record", "spec", "--key", "scientist", status=1).said
        assert re.search(r"Statement 5 \(spec\) is refused. It takes the role manager", refusal)
        run("record", "spec", "--key", "manager")
        run("record", "evaluations", "--key", "scientist")
        run("audit", "--ledger", "--strict", "--key", "auditor")
        change("evaluations.csv", "0.314", "0.414")
        failed = run("audit", "--ledger", "--key", "auditor", status=1).said
        assert '"AD" of "mice_lr" changes from 0.314 to 0.414.' in failed
        audits = run("ledger", "show", "audits", "--format", "json").json()["audits"]
        assert [(it["name"], it["consistent"]) for it in audits] == [
            ("auditor", True),
            ("auditor", False),
        ]
        roles = run("ledger", "show", "roles", "--format", "json").json()["roles"]
        assert (roles[-1]["role"], roles[-1]["granted_by"]) == ("auditor", roles[0]["key"])

    def test_an_export_audits_offline_and_agrees_with_the_ledger(self, run, recorded, where):
        run("ledger", "export", "ledger.jsonl")
        audit = run("audit", "--ledger", where, "ledger.jsonl", "--format", "json").json()
        assert audit["checks"]["copies"] == "passed"
        assert run("audit", "--ledger", "ledger.jsonl", "--format", "json").json()["consistent"]

    def test_a_ledger_that_does_not_extend_the_pin_is_not_read_or_written(self, run, recorded):
        change("spec.yaml", "Education", "Schooling")
        good = pin()
        for fields, words in (
            ({"length": 4}, "saw statement 4"),
            ({"head": some_hash("a fork")}, "Statement 3 of"),
        ):
            Path("ledger.pin").write_text(json.dumps({**good, **fields}))
            for command in (("record", "spec"), ("ledger", "log"), ("audit", "--ledger")):
                assert words in run(*command, status=1).said
        Path("ledger.pin").write_text(json.dumps(good))
        assert run("record", "spec", "--format", "json").json()["position"] == 4


class PushConformance:
    """Needs `network`: the URL of a node."""

    @pytest.fixture
    def recorded(self, run, paper):
        run("ledger", "init")
        run("record", "spec")
        run("record", "evaluations")

    def test_the_ledger_goes_on_at_the_network_and_the_file_is_sealed(self, run, recorded, network):
        assert "Sent 4 statements" in run("ledger", "push", network).said
        assert (pin()["where"], pin()["length"]) == (shown(network), 4)
        assert run("audit", "--ledger", network, "ledger.db", "--format", "json").json()[
            "consistent"
        ]
        change("spec.yaml", "Education", "Schooling")
        assert "sealed ledger.db" in run("record", "spec", "--ledger", "ledger.db", status=1).said
        assert run("record", "spec", "--format", "json").json()["position"] == 5
        assert "Nothing to send" in run("ledger", "push", network).said
        assert pin()["length"] == 5

    @pytest.mark.parametrize("arrived", [1, 2, 4])
    def test_a_push_that_was_cut_short_resumes(self, run, recorded, network, arrived):
        from sdgrank.ledger.client.keys import load_key

        with open_store("ledger.db") as file, open_store(network, pin()["ledger"]) as node:
            if arrived > 1:
                Writer(file, load_key(None), None).record("moved", {"to": shown(network)})
            node.extend(list(file.statements())[:arrived], FOUNDER)
        run("ledger", "push", network)
        log = run("ledger", "log", "--format", "json").json()["statements"]
        assert [it["kind"] for it in log] == ["genesis", "spec", "evaluations", "moved"]
        assert pin()["where"] == shown(network)
