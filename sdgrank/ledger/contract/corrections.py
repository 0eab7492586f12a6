"""The contract's rules for taking something back. Nothing is erased: a later statement says so."""

from sdgrank.ledger.contract.refusal import UNCHANGED, RefusalError
from sdgrank.ledger.contract.state import ABANDONED, RELEASES, WITHDRAWN, Head, State
from sdgrank.ledger.contract.statement import Statement


def withdraw(state: State, head: Head, statement: Statement) -> None:
    """The release is forgotten as a repeat, so that the file can be released again."""
    _require_reason(statement)
    if (position := statement.body["release"]) >= statement.position:
        raise RefusalError("stale", f"There is no statement {position} to withdraw.")
    if earlier := state.get(key := f"{WITHDRAWN}{position}"):
        raise RefusalError(UNCHANGED, f"Statement {earlier['statement']} already withdraws it.")
    state.set(key, {"statement": statement.position})
    state.set(RELEASES, {it: at for it, at in state.get(RELEASES).items() if at != position})


def abandon(state: State, head: Head, statement: Statement) -> None:
    """Note pins that this ledger does not extend, such as those of a branch that was dropped."""
    _require_reason(statement)
    keys = [ABANDONED + it["head"] for it in statement.body["pins"]]
    if not (new := [key for key in keys if not state.raw(key)]):
        raise RefusalError(UNCHANGED, "It names no pin that is not abandoned already.")
    for key in new:
        state.set(key, {"statement": statement.position})


def _require_reason(statement: Statement) -> None:
    if not statement.body["reason"].strip():
        raise RefusalError("needs-reason", "It needs a reason. Give --reason.")
