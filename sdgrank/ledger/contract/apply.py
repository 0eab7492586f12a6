"""The one judge of statements. The file store, the Sawtooth processor and the audit all call it.

It is pure: no I/O, clock, randomness or floats.
"""

from collections.abc import Callable, Mapping

from sdgrank.ledger.contract import corrections, decisions, roles
from sdgrank.ledger.contract.refusal import OUT_OF_PLACE, RefusalError
from sdgrank.ledger.contract.state import HEAD, Head, Read, State
from sdgrank.ledger.contract.statement import Statement

Effect = Callable[[State, Head, Statement], None]

KINDS: Mapping[str, tuple[str | None, Effect]] = {
    "genesis": (None, roles.found),
    "grant": ("admin", roles.grant),
    "revoke": ("admin", roles.revoke),
    "spec": ("manager", decisions.set_spec),
    "evaluations": ("scientist", decisions.set_evaluations),
    "release": ("manager", decisions.release),
    "audit": ("auditor", decisions.note_audit),
    "moved": ("admin", decisions.move),
    "withdraw": ("manager", corrections.withdraw),
    "abandon": ("admin", corrections.abandon),
}


def apply(read: Read, statement: Statement) -> dict[str, bytes]:
    """The state keys that a statement changes, with their new values. Raises RefusalError."""
    state = State(read)
    head = state.head()
    check_place(head, statement)
    head = head or Head(statement.ledger, 1, statement.hash)
    role, effect = KINDS[statement.kind]
    if role:
        roles.require(state.member(statement.author), role)
    effect(state, head, statement)
    head.length, head.hash = statement.position, statement.hash
    if statement.kind != "audit":
        head.changed = statement.position
    state.set(HEAD, vars(head))
    return state.changes


def check_place(head: Head | None, statement: Statement) -> None:
    """Refuse a statement that was not signed to follow this head."""
    length = head.length if head else 0
    if head and statement.ledger != head.ledger:
        raise RefusalError("other-ledger", "It was signed for another ledger.")
    if statement.position != length + 1:
        reason = f"It was signed for position {statement.position}, not {length + 1}."
        raise RefusalError(OUT_OF_PLACE, reason)
    if head and statement.previous != head.hash:
        reason = f"It was signed to follow another statement {length} than the one that is there."
        raise RefusalError(OUT_OF_PLACE, reason)
