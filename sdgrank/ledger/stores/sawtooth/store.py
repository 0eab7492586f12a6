"""A ledger on a Sawtooth network, through one node's REST API."""

import secrets
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, partial
from itertools import islice

from sdgrank.core.errors import InputError, UnfinishedError
from sdgrank.core.files import MIB
from sdgrank.core.phrases import counted, quoted
from sdgrank.ledger.contract import apply as contract
from sdgrank.ledger.contract.refusal import OUT_OF_PLACE, RefusalError
from sdgrank.ledger.contract.signing import Key
from sdgrank.ledger.contract.state import HEAD, State
from sdgrank.ledger.contract.statement import parse
from sdgrank.ledger.stores.sawtooth import layout, rest, settings
from sdgrank.ledger.stores.sawtooth.commit import commit
from sdgrank.ledger.stores.sawtooth.endpoint import parse_endpoint
from sdgrank.ledger.stores.sawtooth.layout import GROUP_SIZE, AddressLayout
from sdgrank.ledger.stores.sawtooth.wire import Batch, Transaction, sign_batch
from sdgrank.ledger.stores.store import LedgerStore, Progress

# A batch is run within one block, and passes through a proxy that by default may take 1 MiB.
BATCH_STATEMENTS = 50
BATCH_BYTES = MIB // 2
ATTEMPTS = 4
_REPORT_EVERY = 32 * GROUP_SIZE
_MOST_LISTED = 10


class SawtoothStore(LedgerStore):
    def __init__(self, url: str, ledger: str | None, progress: Progress) -> None:
        self._node = rest.Node(parse_endpoint(url))
        self._ledger = ledger
        self._progress = progress
        self.where = self._node.url

    def statements(self, start: int = 1) -> Iterator[bytes]:
        position = start
        # A writer wants the last statement alone, and one address is cheaper than a group.
        if start > 1:
            if (first := self.statement(start)) is None:
                return
            yield first
            position += 1
        while True:
            group = next(self._node.pages(self._layout.group(position))).entries
            wanted = self._layout.statement(position)
            yield from (raw for address, raw in group.items() if address >= wanted)
            if len(group) < GROUP_SIZE:
                return
            position += GROUP_SIZE - (position - 1) % GROUP_SIZE
            if position % _REPORT_EVERY == 1:
                self._progress(f"Read {position - 1:,} statements from {self.where}.")

    def statement(self, position: int) -> bytes | None:
        return self._node.value(self._layout.statement(position))

    def read(self, key: str) -> bytes | None:
        return layout.unpack(key, self._node.value(self._layout.state(key)))

    def state(self) -> dict[str, bytes]:
        values = {}
        for page in self._node.pages(self._layout.state_prefix):
            for address, entry in page.entries.items():
                key = layout.key_of(entry)
                # An entry at another key's address must not pass for the one that is read there.
                is_in_place = address == self._layout.state(key)
                values[key if is_in_place else address] = layout.unpack(key, entry) or entry
        return values

    def append(self, raw: bytes, carrier: Key) -> None:
        self._send([raw], carrier)

    def extend(self, statements: Iterable[bytes], carrier: Key) -> None:
        sent = 0
        for batch in _batches(statements):
            if sent:
                self._progress(f"Sent {counted(sent, 'statement')} to {self.where}.")
            self._send(batch, carrier)
            sent += len(batch)

    def close(self) -> None:
        self._node.close()

    def _send(self, statements: list[bytes], carrier: Key) -> None:
        """The contract here judges before each attempt, and the ledger's state judges after it.

        A batch's status proves nothing. Version 2 commits a refused statement too, and a validator
        that abandons a block reports a refusal of a sound one, which may yet be committed.
        """
        for _ in range(ATTEMPTS):
            if not (statements := self._still_to_send(statements)):
                return
            first = parse(statements[0]).position
            batch, is_taken = self._batch(statements, carrier), partial(self._is_taken, first)
            # A statement that is already in its place changes nothing.
            nudge = partial(self._batch, statements[:1], carrier)
            status = commit(self._node, batch, self._progress, is_taken, nudge)
            if self.statement(first + len(statements) - 1) == statements[-1]:
                return
        if self._still_to_send(statements):
            cause = self._cause(batch, status)
            raise UnfinishedError(
                f"{self.where} turned down a write that the contract accepts. {cause}"
            )

    def _still_to_send(self, statements: list[bytes]) -> list[bytes]:
        """Those that the ledger lacks. Raises RefusalError if the contract would refuse one."""
        while statements and (refusal := self._refusal(statements)):
            if not (held := self._count_held(statements)):
                raise refusal
            statements = statements[held:]
        return statements

    def _refusal(self, statements: list[bytes]) -> RefusalError | None:
        for _ in range(ATTEMPTS):
            read = cache(self.read)
            state, head = State(read), read(HEAD)
            try:
                for raw in statements:
                    state.changes |= contract.apply(state.raw, parse(raw))
            except RefusalError as refusal:
                # If a write fell between the reads, they showed a state that never was.
                if refusal.code == OUT_OF_PLACE or self.read(HEAD) == head:
                    return refusal
            else:
                break
        return None

    def _count_held(self, statements: list[bytes]) -> int:
        """How many of these, from the first, the ledger has already."""
        theirs = self.statements(parse(statements[0]).position)
        unlike = (count for count, raw in enumerate(statements) if next(theirs, None) != raw)
        return next(unlike, len(statements))

    def _is_taken(self, position: int) -> bool:
        return self.statement(position) is not None

    def _batch(self, statements: list[bytes], carrier: Key) -> Batch:
        # Without a nonce, a validator would answer a later attempt with this one's outcome.
        nonce = secrets.token_hex(8)
        prefixes = (self._layout.index_entry, self._layout.prefix)
        transactions = [
            Transaction(layout.FAMILY, self._version, prefixes, f"{nonce}-{number}", raw)
            for number, raw in enumerate(statements)
        ]
        return sign_batch(transactions, carrier)

    def _cause(self, batch: Batch, status: rest.BatchStatus) -> str:
        is_committed = status.name == "COMMITTED"
        said = self._node.receipt(batch.transaction_ids[0]) if is_committed else status.message
        if said:
            return f"It said {quoted(said, 300)} Does its processor run this release?"
        return f"Does {settings.FAMILIES} list {layout.FAMILY} {self._version}?"

    @cached_property
    def _version(self) -> str:
        return settings.family_version(self._node)

    @cached_property
    def _layout(self) -> AddressLayout:
        return AddressLayout(self._ledger or self._only_ledger())

    def _only_ledger(self) -> str:
        ids = list(islice(ledger_ids(self._node), _MOST_LISTED + 1))
        if len(ids) > 1:
            lines = [f"  {ledger}" for ledger in ids[:_MOST_LISTED]]
            raise InputError(
                f"{self.where} holds several ledgers. Work in the folder that has the ledger's "
                f"pin, or give its id, as in {self.where}#ID. The ids"
                f"{' include' if len(ids) > len(lines) else ' are'}:\n" + "\n".join(lines)
            )
        # On a network without a ledger, any id leads to addresses that are empty.
        return ids[0] if ids else "0" * 64


def ledger_ids(node: rest.Node) -> Iterator[str]:
    for page in node.pages(layout.INDEX):
        yield from (entry.decode(errors="replace")[:71] for entry in page.entries.values())


def _batches(statements: Iterable[bytes]) -> Iterator[list[bytes]]:
    batch: list[bytes] = []
    for raw in statements:
        if batch and (
            len(batch) == BATCH_STATEMENTS or sum(map(len, batch)) + len(raw) > BATCH_BYTES
        ):
            yield batch
            batch = []
        batch.append(raw)
    if batch:
        yield batch
