"""What only a network has: neighbours, several nodes and restarts. Runs on a real one too."""

import json
import os
import shlex
import subprocess
import time
import warnings
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest

from sdgrank.ledger.contract.signing import Key
from sdgrank.ledger.stores.location import open_store
from sdgrank.ledger.stores.sawtooth.layout import GROUP_SIZE
from tests.ledger.chain import FOUNDER, Chain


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


def patiently(attempt, seconds=60):
    deadline = time.monotonic() + seconds
    while not attempt():
        assert time.monotonic() < deadline
        time.sleep(0.2)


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


@pytest.mark.parametrize("part", ["VALIDATOR", "PROCESSOR"])
def test_writes_go_on_through_a_restart(network, part):
    if not (restart := os.environ.get(f"SDGRANK_TEST_RESTART_{part}")):
        pytest.skip(f"SDGRANK_TEST_RESTART_{part} names no command")
    chain = Chain()
    with open_store(network, chain.head.ledger) as store, ThreadPoolExecutor(1) as pool:
        store.append(chain.raws[0], FOUNDER)
        # Fifty statements take a validator long enough for the restart to fall inside them.
        write = pool.submit(store.extend, grown(chain, 151).raws[1:], FOUNDER)
        time.sleep(0.5)
        assert not write.done()
        subprocess.run(shlex.split(restart), check=True)
        # A validator keeps a processor that died between two transactions, and waits on it until
        # the next disconnection. The guide tells operators to restart the processor once more.
        if part == "PROCESSOR" and not wait([write], timeout=20).done:
            warnings.warn("The validator needed a second restart of its processor.", stacklevel=1)
            subprocess.run(shlex.split(restart), check=True)
        write.result()
        assert (list(store.statements()), store.state()) == (chain.raws, chain.values)
