"""A ledger read from its first statement, trusting nothing but signatures and the contract."""

from collections.abc import Collection, Iterator

from sdgrank.core.canonical import Json
from sdgrank.core.errors import InputError, SdgrankError
from sdgrank.core.phrases import quoted
from sdgrank.core.versions import UpgradeError
from sdgrank.ledger.client.pin import Pin
from sdgrank.ledger.client.recorded_table import RecordedTable
from sdgrank.ledger.contract import apply as contract
from sdgrank.ledger.contract.decisions import read_spec
from sdgrank.ledger.contract.refusal import OUT_OF_PLACE, BrokenLedgerError, RefusalError
from sdgrank.ledger.contract.state import ABANDONED, HEAD, MEMBER, RANKINGS, SPEC, RoleHolder, State
from sdgrank.ledger.contract.statement import Statement, parse
from sdgrank.ledger.stores.store import LedgerStore
from sdgrank.spec.model import Spec


class Replay:
    """Keeps the contract's state and the statements in force, never the history.

    `hashes` gathers the hash of each statement whose position is among `marks`.
    """

    def __init__(self, store: LedgerStore, marks: Collection[int] = ()) -> None:
        self.store = store
        self.length = 0
        self.hashes: dict[int, str] = {}
        self.first: Statement | None = None
        self.spec_statement: Statement | None = None
        self.evaluations: dict[str, Statement] = {}  # by purpose
        self.last_audit: Statement | None = None
        self._marks = marks
        self._evaluated: RecordedTable | None = None
        self._values: dict[str, bytes] = {}
        self._written_by: dict[str, int] = {}
        self._stored: dict[str, bytes] | None = None
        self.state = State(self._values.get)

    def statements(self) -> Iterator[Statement]:
        """Each statement, once the contract has accepted it. Raises BrokenLedgerError."""
        yield from self._read_on()
        # Others may write meanwhile, so read on until statements and stored state meet.
        while (stored := self.store.state()) is not None:
            self._stored, length = stored, self.length
            if stored.get(HEAD) == self._values.get(HEAD):
                break
            for statement in self._read_on():
                yield statement
                if stored.get(HEAD) == self._values[HEAD]:
                    return
            if self.length == length:
                break

    def verified(self, pin: Pin | None) -> Iterator[Statement]:
        """Each statement; at the end, raises unless the pin and the stored state hold too."""
        self._marks = [pin.length] if pin else []
        yield from self.statements()
        if pin:
            self.check_pin(pin)
        if fault := next(self.state_faults(), None):
            raise fault
        if not self.length:
            raise no_ledger(self.store)

    def evaluated(self, purpose: str) -> RecordedTable:
        """What the evaluations in force for a purpose say of files and generators."""
        statement = self.evaluations[purpose]
        if not self._evaluated or self._evaluated.position != statement.position:
            self._evaluated = RecordedTable(statement)
        return self._evaluated

    def is_abandoned(self, pin: Pin) -> bool:
        return bool(self.state.raw(ABANDONED + pin.head))

    def is_compromised(self, key: str, position: int) -> bool:
        """Whether an admin has declared that the key was in the wrong hands at this statement."""
        since = self.state.member(key).compromised_since
        return since is not None and since <= position

    def check_pin(self, pin: Pin) -> None:
        pin.check(self.store.where, self.state.head(), self.hashes.get(pin.length))

    @property
    def has_stored_state(self) -> bool:
        return self._stored is not None

    def state_faults(self) -> Iterator[BrokenLedgerError]:
        """Each way in which what the store keeps differs from what its statements give."""
        if self._stored is None:
            return
        for key in sorted({*self._stored, *self._values}):
            if self._stored.get(key) != self._values.get(key):
                position = self._written_by.get(key)
                origin = f"statement {position}" if position else "any statement"
                cause = "It was edited" + (", or later statements were removed" * (key == HEAD))
                message = (
                    f"What {self.store.where} stores as {quoted(key, 24)} does not follow from "
                    f"{origin}. {cause}."
                )
                yield BrokenLedgerError("state", message, position)

    @property
    def spec(self) -> Spec | None:
        canonical = self.state.raw(SPEC)
        return read_spec(canonical) if canonical else None

    @property
    def rankings(self) -> Json:
        return self.state.get(RANKINGS)

    @property
    def members(self) -> list[RoleHolder]:
        keys = (key.removeprefix(MEMBER) for key in self._values if key.startswith(MEMBER))
        return [self.state.member(key) for key in keys]

    def _read_on(self) -> Iterator[Statement]:
        for raw in self.store.statements(self.length + 1):
            try:
                statement = parse(raw)
                changes = contract.apply(self._values.get, statement)
            except RefusalError as refusal:
                raise broken(self.store, self.length + 1, refusal) from None
            self._values.update(changes)
            self._written_by.update(dict.fromkeys(changes, statement.position))
            self._note(statement)
            yield statement

    def _note(self, statement: Statement) -> None:
        self.length = statement.position
        if statement.position in self._marks:
            self.hashes[statement.position] = statement.hash
        if statement.kind == "genesis":
            self.first = statement
        elif statement.kind == "spec":
            self.spec_statement, self.evaluations = statement, {}
        elif statement.kind == "evaluations":
            assert self.spec_statement
            purposes = statement.body["purposes"] or self.spec_statement.body["spec"]["purposes"]
            self.evaluations.update(dict.fromkeys(purposes, statement))
        elif statement.kind == "audit":
            self.last_audit = statement


def broken(store: LedgerStore, position: int, refusal: RefusalError) -> SdgrankError:
    if isinstance(refusal, UpgradeError):
        return UpgradeError(f"Statement {position} of {store.where} cannot be read. {refusal}")
    message = f"Statement {position} of {store.where} is not valid. {refusal.reason}"
    if refusal.code == OUT_OF_PLACE:
        message += " Statements were dropped, repeated, reordered or replaced."
    return BrokenLedgerError(refusal.code, message, position)


def no_ledger(store: LedgerStore) -> InputError:
    return InputError(f"There is no ledger at {store.where}. `sdgrank ledger init` founds one.")
