"""Faults on a real PBFT network, under two writers. `-s` shows how long each recovery took.

Each drill ends with every node in agreement, and leaves the network to the next as it is. A node
that came back without voting would stop the next drill.
"""

import os
import secrets
import threading
import time
from contextlib import suppress

import pytest

from sdgrank.core.errors import UnfinishedError
from sdgrank.ledger.client.replay import Replay
from sdgrank.ledger.client.writer import Writer
from sdgrank.ledger.contract.signing import Key
from sdgrank.ledger.stores.location import open_store
from tests.ledger.chain import FOUNDER, Chain
from tests.ledger.stores.sawtooth import containers
from tests.ledger.stores.sawtooth.containers import URLS, patiently, services

pytestmark = pytest.mark.skipif(
    not containers.IS_PBFT, reason="No PBFT network in containers is named"
)

RECOVERY_SECONDS = 240


class Writers:
    """Threads that grant roles on one ledger without pause, and note what was acknowledged."""

    def __init__(self):
        chain = Chain()
        self.ledger, self.acknowledged = chain.head.ledger, []
        self._threads, self._stop = [], threading.Event()
        with open_store(URLS[0], self.ledger) as store:
            store.append(chain.raws[0], FOUNDER)
        self.agree()

    def write(self, number):
        key = Key(1 + secrets.randbits(200)).public
        with open_store(URLS[number], self.ledger) as store:
            body = {"role": "scientist", "key": key, "name": ""}
            self.acknowledged.append(Writer(store, FOUNDER, None).record("grant", body).statement)

    def start(self, *numbers):
        def keep_writing(number):
            while not self._stop.wait(0.1):
                with suppress(UnfinishedError):
                    self.write(number)

        self._stop.clear()
        self._threads = [threading.Thread(target=keep_writing, args=[it]) for it in numbers]
        for thread in self._threads:
            thread.start()
        before = len(self.acknowledged)
        patiently(lambda: len(self.acknowledged) > before, RECOVERY_SECONDS)

    def go_on(self, when):
        # Two writes may have been committed already and not yet noted.
        goal = len(self.acknowledged) + 3
        took = patiently(lambda: len(self.acknowledged) >= goal, RECOVERY_SECONDS)
        print(f"{when}: three more writes took {took:.0f} s.")

    def bear_a_loss(self, when):
        if len(URLS) > 4 or os.environ.get("SDGRANK_PBFT_IMAGE"):
            self.go_on(when)
            return
        time.sleep(5)
        before = len(self.acknowledged)
        time.sleep(60)
        assert len(self.acknowledged) == before, "Four released engines bear a loss after all."
        print(f"{when}: no write in 60 s, as four released engines bear no loss.")

    def stop(self):
        self._stop.set()
        for thread in self._threads:
            thread.join()

    def agree(self):
        def have_one_head():
            with suppress(UnfinishedError):
                return len(set(map(self._head, URLS))) == 1

        return patiently(have_one_head, RECOVERY_SECONDS)

    def finish(self):
        def have_all_caught_up():
            with suppress(UnfinishedError):
                return all(self._holds(url, newest) for url in URLS)

        newest = self.acknowledged[-1]
        print(f"All caught up in {patiently(have_all_caught_up, RECOVERY_SECONDS):.0f} s.")
        self.stop()
        self.agree()
        for url in URLS:
            with open_store(url, self.ledger) as store:
                kept = {statement.raw for statement in Replay(store).verified(None)}
            assert {statement.raw for statement in self.acknowledged} <= kept
        for number in range(len(URLS)):
            self.write(number)
            self.agree()
        print(f"All hold the {len(self.acknowledged)} acknowledged statements, and take writes.")

    def _head(self, url):
        with open_store(url, self.ledger) as store:
            return store.read("head")

    def _holds(self, url, statement):
        with open_store(url, self.ledger) as store:
            return store.statement(statement.position) == statement.raw


@pytest.fixture
def writers(nodes):
    writers = Writers()
    yield writers
    writers.stop()


def others(number):
    return [(number + step) % len(URLS) for step in (1, 2)]


def current_primary(writers):
    writers.write(0)
    return containers.primary(URLS[0])


def test_the_primary_is_killed_in_mid_write(writers):
    victim = current_primary(writers)
    writers.start(*others(victim))
    containers.kill(*services(victim))
    writers.bear_a_loss("Without the primary")
    containers.start(*services(victim))
    writers.finish()


def test_a_node_is_cut_off_and_comes_back(writers):
    victim = (current_primary(writers) - 1) % len(URLS)
    writers.start(*others(victim))
    containers.link(victim, "disconnect")
    try:
        writers.bear_a_loss("With one cut off")
        time.sleep(15)
    finally:
        containers.link(victim, "connect")
    writers.finish()


def test_with_two_stopped_a_write_is_refused_and_not_left_in_doubt(writers):
    def has_noticed():
        with suppress(UnfinishedError):
            return len(containers.connected(URLS[0]).peers()) <= len(URLS) - 3

    # An idle network changes view every 30 s, so the two will come back in an older one.
    time.sleep(55)
    containers.compose("stop", *services(1, 2))
    try:
        # A validator can count a peer that has gone for two minutes more.
        print(f"Node 0 noticed in {patiently(has_noticed, RECOVERY_SECONDS):.0f} s.")
        with pytest.raises(UnfinishedError, match=r"in touch with .* Nothing was written"):
            writers.write(0)
        time.sleep(20)
    finally:
        containers.start(*services(1, 2))
    started = time.monotonic()
    writers.start(0, 3)
    print(f"Once they were back, a write took {time.monotonic() - started:.0f} s.")
    writers.finish()


@pytest.mark.parametrize(("part", "step"), [("processor", 0), ("processor", 1), ("engine", 0)])
def test_one_process_is_killed_with_work_in_hand(writers, part, step):
    victim = (current_primary(writers) + step) % len(URLS)
    writers.start(*others(victim))
    containers.compose("pause", f"{part}-{victim}")
    time.sleep(4)
    containers.kill(f"{part}-{victim}")
    containers.start(f"{part}-{victim}")
    writers.go_on(f"After the {part}")
    writers.finish()


@pytest.mark.parametrize("how", ["recreated", "killed"])
def test_everything_restarts(writers, how):
    writers.start(0, 1)
    if how == "killed":
        containers.kill(*services(*range(len(URLS))))
    else:
        containers.compose("down")
    containers.compose("up", "--detach", "--no-build")
    writers.go_on(f"After all were {how}")
    writers.finish()


def test_the_founder_loses_its_chain_and_joins_the_same_one(writers):
    writers.start(1, 2)
    containers.lose_chain(0)
    containers.compose("up", "--detach", "--no-build")
    writers.go_on("After the founder lost its chain")
    writers.finish()
