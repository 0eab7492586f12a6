"""Moving a file ledger onto a network, so that at no moment two copies can be added to."""

from collections import deque

from sdgrank.core.errors import InputError, UsageError
from sdgrank.ledger.client.dropped import check_history
from sdgrank.ledger.client.head_check import checked_head
from sdgrank.ledger.client.pin import Pin
from sdgrank.ledger.client.replay import Replay
from sdgrank.ledger.client.writer import Writer, advance_pin
from sdgrank.ledger.contract import roles
from sdgrank.ledger.contract.refusal import BrokenLedgerError
from sdgrank.ledger.contract.signing import Key
from sdgrank.ledger.contract.state import State
from sdgrank.ledger.stores.location import open_store
from sdgrank.ledger.stores.sqlite import SqliteStore
from sdgrank.ledger.stores.store import LedgerStore, Progress
from sdgrank.ledger.stores.urls import is_url


def push(
    file: LedgerStore, url: str, key: Key, pin: Pin | None, progress: Progress
) -> tuple[Pin, int]:
    """The pin of the ledger's new place, and how many statements were sent. Safe to run again."""
    if not is_url(url):
        raise UsageError("A ledger is pushed to a Sawtooth REST URL, such as http://host:8008.")
    if not isinstance(file, SqliteStore):
        raise UsageError(f"Only a ledger in a SQLite file can be pushed, and {file.where} is none.")
    replay = Replay(file)
    # A pin that has followed the move may be ahead of the file, so the network is held to it.
    (last,) = deque(replay.verified(None if pin and is_url(pin.where) else pin), maxlen=1)
    head = replay.state.head()
    assert head
    with open_store(url, head.ledger, progress) as network:
        held = _shared_length(file, network, is_sealed=bool(head.moved))
        if not head.moved:
            roles.require(replay.state.member(key.public), "admin")
            writer = Writer(file, key, pin)
            check_history(file, writer.head)
            # The seal cannot be undone, so first the network shows that it takes statements.
            if not held:
                network.append(next(file.statements()), key)
            last = writer.record("moved", {"to": network.where}).statement or last
            # Until all of it has arrived, the network's copy is behind this pin and takes nothing.
            advance_pin(file.where, last)
        elif held <= 1 and network.where != head.moved:
            raise InputError(
                f"Statement {head.length} sealed {file.where} for {head.moved}, and "
                f"{network.where} is not seen to be a node of that network."
            )
        network.extend(file.statements(_shared_length(file, network, is_sealed=True) + 1), key)
        sealed = Pin(network.where, last.ledger, last.position, last.hash, file.where)
        head = checked_head(network, sealed)
        if pin and is_url(pin.where):
            checked_head(network, pin)
        return Pin(network.where, head.ledger, head.length, head.hash), last.position - held


def _shared_length(file: LedgerStore, network: LedgerStore, *, is_sealed: bool) -> int:
    """How many statements both hold. Only after the seal may the network hold more."""
    theirs, ours = State(network.read).head(), State(file.read).head()
    if not theirs or not ours:
        return 0
    shared = min(theirs.length, ours.length)
    if network.statement(shared) != file.statement(shared):
        message = f"Statement {shared} of {network.where} is not the one in {file.where}."
        raise BrokenLedgerError("forked", f"{message} Both copies were added to.", shared)
    if theirs.length > shared and not is_sealed:
        message = f"{network.where} already has statement {shared + 1}, which {file.where} lacks."
        raise BrokenLedgerError("truncated", f"{message} The file is an old copy.", shared + 1)
    return shared
