"""Real processes on one file: killed, crowded, out of space, and without permission."""

import random
import sqlite3
import tempfile
import time
from functools import partial
from pathlib import Path

import pytest

from sdgrank.core.errors import UnfinishedError
from sdgrank.ledger.client.pin import read_pin
from sdgrank.ledger.client.replay import Replay
from sdgrank.ledger.stores.sqlite import SqliteStore
from tests.ledger import writing
from tests.ledger.chain import MANAGER, Chain


@pytest.fixture
def chain(folder):
    chain = Chain.ranked()
    chain.save(folder)
    return chain


def replayed(folder):
    with SqliteStore(folder / "ledger.db") as store:
        statements = Replay(store).verified(read_pin(folder / "ledger.pin"))
        return {(it.position, it.hash) for it in statements}


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("kills", [15, pytest.param(200, marks=pytest.mark.slow)])
def test_a_killed_writer_loses_nothing_that_was_acknowledged(chain, folder, kills):
    chance, acknowledged, in_mid_write = random.Random(4), set(), 0
    for kill in range(kills):
        if kill % 10 == 9:  # so that the replays stay short
            chain.save(folder)
            acknowledged.clear()
        process, receiver = writing.start(folder, 1000)
        acknowledged.add(receiver.recv())
        time.sleep(chance.uniform(0, 0.03))
        process.kill()
        acknowledged.update(writing.finish(process, receiver))
        journal = folder / "ledger.db-journal"
        in_mid_write += journal.exists()
        assert acknowledged <= replayed(folder)
    assert in_mid_write or kills < 200


def test_eight_writers_at_once_lose_nothing_while_an_audit_reads(chain, folder):
    writers = [writing.start(folder, 5) for _ in range(8)]
    while any(process.is_alive() for process, _ in writers):
        replayed(folder)
        time.sleep(0.05)
    acknowledged = {report for writer in writers for report in writing.finish(*writer)}
    assert len(acknowledged) == 40
    assert acknowledged == {it for it in replayed(folder) if it[0] > 6}


@pytest.mark.parametrize("room", [0, 5000, None], ids=["none", "part of a journal", "a journal"])
def test_a_write_that_runs_out_of_room_leaves_the_ledger_as_it_was(chain, folder, room):
    size = (folder / "ledger.db").stat().st_size if room is None else room
    *acknowledged, error = writing.finish(
        *writing.start(folder, 20, partial(writing.limit_file_size, size))
    )
    assert isinstance(error, UnfinishedError)
    assert {it for it in replayed(folder) if it[0] > 6} == set(acknowledged)
    assert sorted(contents(folder)) == ["ledger.db", "ledger.pin"]


def test_a_full_disk_is_named_and_changes_no_byte(chain, folder, monkeypatch):
    def connect(*arguments, real=sqlite3.connect, **options):
        database = real(*arguments, **options)
        database.execute("PRAGMA max_page_count = 1")  # SQLite's own way to run out of room
        return database

    before = contents(folder)
    monkeypatch.setattr(sqlite3, "connect", connect)
    chain.audit(findings=[{"severity": "warning", "code": "", "message": "x" * 4000}] * 50)
    with SqliteStore(folder / "ledger.db") as store, pytest.raises(UnfinishedError, match="full"):
        store.append(chain.raws[-1], MANAGER)
    assert contents(folder) == before


def test_a_read_only_folder_is_left_as_it_was():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        Chain.ranked().save(folder)
        (folder / "ledger.db").chmod(0o666)
        folder.chmod(0o555)
        before = contents(folder)
        (error,) = writing.finish(*writing.start(folder, 1, writing.give_up_root))
        assert isinstance(error, UnfinishedError)
        assert "readonly" in str(error)
        assert contents(folder) == before
