"""What a writer checks in place of a replay, so that its work does not grow with history."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from sdgrank.ledger.client.pin import Pin
from sdgrank.ledger.client.replay import broken, no_ledger
from sdgrank.ledger.contract import apply as contract
from sdgrank.ledger.contract.refusal import BrokenLedgerError, RefusalError
from sdgrank.ledger.contract.state import Head, State
from sdgrank.ledger.contract.statement import Statement, parse
from sdgrank.ledger.stores.store import LedgerStore


def checked_head(store: LedgerStore, pin: Pin | None) -> Head:
    """The stored head, once signed statements are seen to lead to it from the pin."""
    with distrusting_state(store):
        head = State(store.read).head()
        if not head:
            if store.statement(1):
                raise damaged(store)
            if pin:
                pin.check(store.where, None, None)
            raise no_ledger(store)
        start = min(head.length, pin.length) if pin else head.length
        since = islice(store.statements(start), head.length - start + 1)
        first, last = None, None
        for position, raw in enumerate(since, start):
            statement = _parsed(store, position, raw, after=last)
            first = first or statement.hash
            last = Head(statement.ledger, statement.position, statement.hash)
    if last != Head(head.ledger, head.length, head.hash):
        raise damaged(store)
    if pin:
        pin.check(store.where, head, first)
    return head


def pointed_to(store: LedgerStore, head: Head, position: int, kind: str) -> Statement:
    """The statement of this kind that the stored state names."""
    statement = _parsed(store, position, store.statement(position) or b"")
    if (statement.ledger, statement.position, statement.kind) != (head.ledger, position, kind):
        raise damaged(store)
    return statement


def hash_at(store: LedgerStore, position: int) -> str | None:
    raw = store.statement(position)
    return _parsed(store, position, raw).hash if raw else None


def damaged(store: LedgerStore) -> BrokenLedgerError:
    return BrokenLedgerError(
        "state",
        f"The state stored in {store.where} does not follow from its statements, so nothing was "
        "added. `sdgrank audit --ledger` says where they part.",
    )


@contextmanager
def distrusting_state(store: LedgerStore) -> Iterator[None]:
    """Stored state can have been edited into any shape, which is no bug of its reader's."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise damaged(store) from error


def _parsed(store: LedgerStore, position: int, raw: bytes, after: Head | None = None) -> Statement:
    try:
        statement = parse(raw)
        if after:
            contract.check_place(after, statement)
    except RefusalError as refusal:
        raise broken(store, position, refusal) from None
    return statement
