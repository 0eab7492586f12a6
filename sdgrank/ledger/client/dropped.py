"""Stopping a writer before it forks the history that git has seen, and signing for such a loss."""

import shlex
from collections.abc import Iterable, Iterator

from sdgrank.ledger.client import committed
from sdgrank.ledger.client.head_check import hash_at
from sdgrank.ledger.client.pin import FILE, Pin
from sdgrank.ledger.client.writer import Receipt, Writer
from sdgrank.ledger.contract.refusal import BrokenLedgerError
from sdgrank.ledger.contract.schema import MAX_LIST
from sdgrank.ledger.contract.state import ABANDONED, Head
from sdgrank.ledger.stores.store import LedgerStore
from sdgrank.ledger.stores.urls import is_url


def check_history(store: LedgerStore, head: Head) -> None:
    """Raise if git has seen statements that this file lacks. Git cannot roll a network back."""
    for pin, fault in _lost(store, head, () if is_url(store.where) else committed.at_this_path()):
        message = f"Nothing was signed. {fault.message} {ways_back(pin, fault)}"
        raise BrokenLedgerError(fault.code, message, fault.statement)


def ways_back(pin: Pin, fault: BrokenLedgerError) -> str:
    sign = "an admin signs for the loss with `sdgrank ledger abandon --reason TEXT`."
    if fault.code == "truncated" and pin.source.startswith(f"{FILE} ") and not is_url(pin.where):
        restore = f"`git restore --source {pin.commit} {shlex.quote(pin.where)} {FILE}`"
        return f"A revert or a merge does that. Bring the statements back with {restore}, or {sign}"
    return f"If that history was dropped on purpose, {sign}"


def abandon(writer: Writer, reason: str) -> Receipt:
    found = committed.committed_pins(writer.head.ledger)
    lost = [it for it, _ in _lost(writer.store, writer.head, [*found.own, *found.orphans])]
    if not lost:
        unchanged = "The ledger extends every pin in git's history that is not abandoned already."
        return Receipt(writer.store.where, writer.head.ledger, None, unchanged)
    pins = {it.head: {"ledger": it.ledger, "length": it.length, "head": it.head} for it in lost}
    return writer.record("abandon", {"pins": list(pins.values())[:MAX_LIST], "reason": reason})


def _lost(
    store: LedgerStore, head: Head, pins: Iterable[Pin]
) -> Iterator[tuple[Pin, BrokenLedgerError]]:
    # The longest first, since restoring it brings back the most.
    for pin in sorted(pins, key=lambda it: -it.length):
        try:
            pin.check(store.where, head, hash_at(store, pin.length))
        except BrokenLedgerError as fault:
            if not store.read(ABANDONED + pin.head):
                yield pin, fault
