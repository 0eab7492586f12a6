"""Adding to a ledger: check the pin, sign, append, and try again after a lost race."""

import os
import random
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass

from sdgrank.core.canonical import Json
from sdgrank.core.errors import SdgrankError, UnfinishedError
from sdgrank.core.versions import UpgradeError
from sdgrank.ledger.client import pin
from sdgrank.ledger.client.head_check import checked_head, distrusting_state
from sdgrank.ledger.client.pin import Pin
from sdgrank.ledger.contract import signed
from sdgrank.ledger.contract.refusal import OUT_OF_PLACE, UNCHANGED, RefusalError
from sdgrank.ledger.contract.signing import Key
from sdgrank.ledger.contract.statement import Statement, parse, sign
from sdgrank.ledger.stores.store import LedgerStore
from sdgrank.ledger.stores.urls import is_url

_RACE_SECONDS = 120


@dataclass(frozen=True)
class Receipt:
    """The new statement; or, if the ledger already said as much, None and the contract's words."""

    where: str
    ledger: str
    statement: Statement | None
    unchanged: str = ""


def genesis(key: Key) -> Statement:
    body = {"name": key.name, "nonce": secrets.token_hex(16)}
    return parse(sign(None, "genesis", body, key, signed.now()))


class Writer:
    """Adds one statement. `head` is the ledger as it stood when its body was drawn up."""

    def __init__(self, store: LedgerStore, key: Key, seen: Pin | None) -> None:
        self.store = store
        self.key = key
        self.head = checked_head(store, seen)

    def record(self, kind: str, body: Json) -> Receipt:
        """The body names what it relies on, so it is refused if a race has undone that."""
        deadline, pause = time.monotonic() + _RACE_SECONDS, 0.005
        while time.monotonic() < deadline:
            position = self.head.length + 1
            try:
                statement = parse(sign(self.head, kind, body, self.key, signed.now()))
                if self._append(statement):
                    return Receipt(self.store.where, self.head.ledger, statement)
            except RefusalError as refusal:
                if isinstance(refusal, UpgradeError):
                    raise
                if refusal.code == UNCHANGED:
                    return Receipt(self.store.where, self.head.ledger, None, refusal.reason)
                reason = f"Statement {position} ({kind}) is refused. {refusal.reason}"
                raise RefusalError(refusal.code, reason) from None
            time.sleep(random.uniform(0, pause := min(2 * pause, 0.1)))
            seen = Pin(
                self.store.where, self.head.ledger, self.head.length, self.head.hash, "this command"
            )
            self.head = checked_head(self.store, seen)
        raise UnfinishedError(f"Others kept writing to {self.store.where} first. Try again.")

    def _append(self, statement: Statement) -> bool:
        try:
            with distrusting_state(self.store):
                self.store.append(statement.raw, self.key)
        except RefusalError as refusal:
            if refusal.code != OUT_OF_PLACE:
                raise
            # A request that was sent twice may have put this very statement there.
            if self.store.statement(statement.position) != statement.raw:
                return False
        return True


def pin_receipt(receipt: Receipt, warn: Callable[[str], None]) -> None:
    if receipt.statement:
        try:
            advance_pin(receipt.where, receipt.statement)
        except (OSError, SdgrankError) as error:
            # The statement is recorded and a pin that lags is valid, so the write has not failed.
            warn(f"The statement is recorded, but ledger.pin could not be advanced: {error}")


def advance_pin(where: str, statement: Statement) -> None:
    """Move the folder's pin on to a statement, unless another writer has moved it further."""
    old = pin.folder_pin()
    if old and _same_place(old.where, where):
        if old.length >= statement.position:
            return
        where = old.where
    pin.write_pin(Pin(where, statement.ledger, statement.position, statement.hash))


def _same_place(one: str, other: str) -> bool:
    # Each organisation writes through its own node, which is no reason to change the shared pin.
    if is_url(one) or is_url(other):
        return is_url(one) and is_url(other)
    return os.path.realpath(one) == os.path.realpath(other)
