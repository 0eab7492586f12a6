"""Whether a ledger is what was signed: each copy replayed, then held to the others and the pins."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from sdgrank.core.phrases import counted, listed
from sdgrank.ledger.audit.history import History
from sdgrank.ledger.audit.pins import Pins, check_pins
from sdgrank.ledger.audit.releases import Release, Releases
from sdgrank.ledger.audit.result import AuditFinding, Check, error_of
from sdgrank.ledger.client.replay import Replay, no_ledger
from sdgrank.ledger.contract.refusal import BrokenLedgerError
from sdgrank.ledger.stores.sqlite import SqliteStore
from sdgrank.ledger.stores.store import LedgerStore

_MOST_FAULTS = 10


@dataclass(frozen=True)
class Integrity:
    """`replay` is of the longest copy, and None if no copy holds a ledger that replays."""

    checks: Sequence[Check]
    replay: Replay | None = None
    warnings: Sequence[AuditFinding] = ()
    releases: Sequence[Release] = ()

    @property
    def findings(self) -> list[AuditFinding]:
        return [*(it for check in self.checks for it in check.findings), *self.warnings]

    @property
    def errors(self) -> list[str]:
        return [it.message for it in self.findings if it.severity == "error"]


def check_integrity(stores: Sequence[LedgerStore], pins: Pins) -> Integrity:
    marks = {it.length for it in pins.all}
    sound: dict[Replay, tuple[History, Releases]] = {}
    faults = []
    for store in stores:
        replay = Replay(store, marks)
        history, releases = History(replay), Releases(replay)
        try:
            for statement in replay.statements():
                history.note(statement)
                releases.note(statement)
        except BrokenLedgerError as fault:
            faults.append(error_of(fault))
        else:
            sound[replay] = history, releases
            marks.add(replay.length)
    if not sound:
        return Integrity([Check("Statements", "", faults)])
    longest = max(sound, key=lambda it: (it.length, it.has_stored_state))
    summary = f"{counted(longest.length, 'statement')}: signatures, order and roles hold"
    checks = [
        Check(
            "Statements",
            summary if longest.length else "There are none",
            faults,
            bool(longest.length),
        ),
        _state(list(sound)),
        *([_copies(longest, list(sound))] if len(sound) > 1 else []),
        check_pins(pins, longest),
    ]
    if not longest.length:
        if all(it.outcome != "failed" for it in checks):
            raise no_ledger(longest.store)
        return Integrity([it for it in checks if it.outcome == "failed"])
    history, releases = sound[longest]
    return Integrity(checks, longest, [*history.warnings(), *_sealed(longest)], releases.all())


def _state(replays: Sequence[Replay]) -> Check:
    if not any(it.has_stored_state for it in replays):
        return Check("State", "An export stores none", made=False)
    faults = [
        error_of(it) for replay in replays for it in islice(replay.state_faults(), _MOST_FAULTS)
    ]
    return Check("State", "What is stored follows from the statements", faults)


def _copies(longest: Replay, replays: Sequence[Replay]) -> Check:
    findings = [it for replay in replays if (it := _disagreement(longest, replay))]
    return Check("Copies", f"{listed(it.store.where for it in replays)} agree", findings)


def _disagreement(longest: Replay, other: Replay) -> AuditFinding | None:
    ours, theirs = longest.state.head(), other.state.head()
    first, second = longest.store.where, other.store.where
    if not ours or not theirs:
        return AuditFinding("error", "copies-differ", f"{second} does not hold the ledger.")
    if ours.ledger != theirs.ledger:
        message = f"{first} and {second} hold different ledgers: they differ at statement 1."
        return AuditFinding("error", "copies-differ", message, 1)
    if _hash_at(longest, theirs.length) != theirs.hash:
        message = f"{first} and {second} have forked: they differ at statement {theirs.length}."
        return AuditFinding("error", "copies-differ", message, theirs.length)
    if theirs.length < ours.length:
        message = f"{second} ends at statement {theirs.length}, and {first} at {ours.length}."
        return AuditFinding("warning", "copy-behind", message, theirs.length)
    return None


def _hash_at(replay: Replay, position: int) -> str | None:
    """Which positions matter is known only once every copy is read, so it may take a new replay."""
    head = replay.state.head()
    if head and head.length == position:
        return head.hash
    if position in replay.hashes:
        return replay.hashes[position]
    again = Replay(replay.store, marks={position, replay.length})
    deque(again.statements(), maxlen=0)
    return (
        again.hashes.get(position) if head and again.hashes.get(head.length) == head.hash else None
    )


def _sealed(replay: Replay) -> Iterator[AuditFinding]:
    head = replay.state.head()
    if head and head.moved and isinstance(replay.store, SqliteStore):
        message = f"{replay.store.where} is sealed. The ledger goes on at {head.moved}."
        yield AuditFinding("warning", "moved", message)
