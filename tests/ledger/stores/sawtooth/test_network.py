"""What only a network has: neighbours, several nodes and queues. Runs on a real one too."""

import json
import secrets
import time
from dataclasses import replace
from pathlib import Path

import pytest

from sdgrank.core.errors import InputError
from sdgrank.ledger.contract.refusal import RefusalError
from sdgrank.ledger.contract.signing import Key
from sdgrank.ledger.network import policies
from sdgrank.ledger.stores.location import open_store
from sdgrank.ledger.stores.sawtooth import store as sawtooth_store
from sdgrank.ledger.stores.sawtooth.commit import commit
from sdgrank.ledger.stores.sawtooth.layout import GROUP_SIZE
from tests.ledger.chain import FOUNDER, SCIENTIST, Chain
from tests.ledger.stores.sawtooth import containers
from tests.ledger.stores.sawtooth.containers import patiently
from tests.ledger.stores.sawtooth.raw import carrying


def grown(chain, length):
    for secret in range(len(chain.raws), length):
        chain.grant("scientist", Key(100 + secret))
    return chain


def test_a_long_ledger_is_read_from_either_side_of_each_group(network):
    chain = grown(Chain(), 2 * GROUP_SIZE)
    with open_store(network, chain.head.ledger) as store:
        store.extend(chain.raws, FOUNDER)
        for start in (1, *(GROUP_SIZE * n + step for n in (1, 2) for step in (-1, 0, 1))):
            assert list(store.statements(start)) == chain.raws[start - 1 :]
        assert store.state() == chain.values


def test_statements_that_arrived_ahead_of_their_batch_are_passed_over(network):
    chain = Chain.ranked()
    with open_store(network, chain.head.ledger) as store:
        store.extend(chain.raws[:3], FOUNDER)
        store.extend(chain.raws[1:], FOUNDER)
        assert list(store.statements()) == chain.raws


def test_without_a_pin_a_ledger_is_named_by_its_id(run, paper, network):
    neighbour = Chain.staffed()
    with open_store(network, neighbour.head.ledger) as store:
        store.extend(neighbour.raws, FOUNDER)
    run("ledger", "init", "--ledger", network)
    ledger = json.loads(Path("ledger.pin").read_text())["ledger"]
    Path("ledger.pin").unlink()
    assert f"{network}#ID" in run("ledger", "log", "--ledger", network, status=1).said
    for name, length in ((ledger, 1), (neighbour.head.ledger, 4)):
        log = run("ledger", "log", "--ledger", f"{network}#{name}", "--format", "json").json()
        assert len(log["statements"]) == length


def test_nodes_agree_on_what_was_written_through_each(run, paper, nodes):
    if len(nodes) < 2:
        pytest.skip("SDGRANK_TEST_SAWTOOTH does not name several nodes")

    def have_all_caught_up():
        pin = json.loads(Path("ledger.pin").read_text())
        for url in nodes:
            with open_store(url, pin["ledger"]) as store:
                if not store.statement(pin["length"]):
                    return False
        return True

    for number, command in enumerate(["ledger init", "record spec", "record evaluations"]):
        run(*command.split(), "--ledger", nodes[number % len(nodes)])
        patiently(have_all_caught_up)
    assert (
        run("audit", "--ledger", *nodes, "--format", "json").json()["checks"]["copies"] == "passed"
    )


def grant_by(chain, author, secret):
    return chain.signed("grant", {"role": "auditor", "key": Key(secret).public, "name": ""}, author)


@pytest.mark.slow
def test_a_thousand_refused_statements_never_reach_a_queue(nodes, monkeypatch):
    chain = Chain.staffed()
    with open_store(nodes[-1], chain.head.ledger) as store:
        store.extend(chain.raws, FOUNDER)
        refused = grant_by(chain, SCIENTIST, 100)
        with monkeypatch.context() as patch:
            patch.setattr(sawtooth_store, "commit", lambda *_: pytest.fail("It was sent."))
            for _ in range(1000):
                with pytest.raises(RefusalError, match="takes the role admin"):
                    store.append(refused, SCIENTIST)
        store.append(grant_by(chain, FOUNDER, 100), FOUNDER)


@pytest.mark.slow
def test_a_thousand_that_are_sent_unchecked_leave_the_queues(nodes):
    chain = Chain.staffed()
    node = containers.connected(nodes[-1])
    with open_store(nodes[-1], chain.head.ledger) as store:
        store.extend(chain.raws, FOUNDER)
        refused = grant_by(chain, SCIENTIST, 100)
        batches = [carrying(chain, refused) for _ in range(1000)]
        # Over 100 blocks that change nothing, which a validator that prunes its state cannot bear.
        for start in range(0, len(batches), 8):
            # Joined, the bytes of several BatchLists are one list of all their batches.
            many = batches[start : start + 8]
            joined = replace(many[-1], body=b"".join(batch.body for batch in many))
            assert commit(node, joined, print).name == "COMMITTED"
        assert node.receipt(batches[-1].transaction_ids[0]).startswith("role: ")
        assert store.state() == chain.values
        started = time.monotonic()
        store.append(grant_by(chain, FOUNDER, 100), FOUNDER)
        print(f"The next valid statement took {time.monotonic() - started:.2f} s.")


def test_a_race_that_is_lost_after_the_check_gets_the_contracts_answer(network, monkeypatch):
    chain = Chain.staffed()
    ours, theirs = grant_by(chain, FOUNDER, 100), grant_by(chain, FOUNDER, 101)

    def lose(node, batch, *others):
        sent.append(batch)
        node.submit(carrying(chain, theirs).body)
        return commit(node, batch, *others)

    sent = []
    with open_store(network, chain.head.ledger) as store:
        store.extend(chain.raws, FOUNDER)
        monkeypatch.setattr(sawtooth_store, "commit", lose)
        with pytest.raises(RefusalError, match="signed for position 5, not 6"):
            store.append(ours, FOUNDER)
        assert store.statement(5) == theirs
    assert containers.connected(network).status(sent[0].id, wait=6).name == "COMMITTED"


def test_a_stranger_cannot_submit(network):
    if not policies.permitted(containers.connected(network), policies.WRITERS):
        pytest.skip("The network is open to any key")
    chain = Chain()
    with open_store(network, chain.head.ledger) as store:
        with pytest.raises(InputError, match="sdgrank network admit"):
            store.append(chain.raws[0], Key(secrets.randbits(200)))
        assert store.statement(1) is None
