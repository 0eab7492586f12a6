"""Which ledger a command means."""

import os

from sdgrank.ledger.client.pin import Pin
from sdgrank.ledger.stores.location import DEFAULT, open_store
from sdgrank.ledger.stores.store import LedgerStore, Progress


def named_place(where: str | None) -> str | None:
    return where or os.environ.get("SDGRANK_LEDGER") or None


def open_pinned(
    where: str | None, pin: Pin | None, progress: Progress = lambda _: None
) -> LedgerStore:
    """The ledger at `where`, else at SDGRANK_LEDGER, the place in the pin, or ledger.db."""
    place = named_place(where) or (pin and pin.where) or DEFAULT
    return open_store(place, pin.ledger if pin else None, progress)
