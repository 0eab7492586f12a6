"""From files to the bodies of statements, each naming the statement that it relies on."""

from collections.abc import Iterable

from sdgrank.core.canonical import Json, canonical_json, hash_json
from sdgrank.core.errors import InputError
from sdgrank.core.phrases import listed, quoted
from sdgrank.ledger.client.head_check import damaged, distrusting_state, pointed_to
from sdgrank.ledger.client.writer import Writer
from sdgrank.ledger.contract.decisions import ranked, read_spec
from sdgrank.ledger.contract.notes import to_notes
from sdgrank.ledger.contract.state import RANKINGS, State
from sdgrank.ledger.contract.statement import Statement
from sdgrank.ranking import canonical as canonical_table
from sdgrank.ranking.result import Result
from sdgrank.spec.model import Spec

NO_SPEC = "The ledger has no spec yet. `sdgrank record spec` records one."


def no_ranking(purposes: Iterable[str]) -> InputError:
    return InputError(
        f"The ledger has no ranking for purpose {listed(map(quoted, purposes), 'or')} under its "
        "current spec. `sdgrank record evaluations` records one."
    )


def recorded_spec(writer: Writer) -> Spec:
    """The spec in force, as its manager signed it."""
    if not writer.head.spec:
        raise InputError(NO_SPEC)
    return read_spec(
        canonical_json(pointed_to(writer.store, writer.head, writer.head.spec, "spec").body["spec"])
    )


def evaluations_body(result: Result, spec_position: int | None, reason: str) -> Json:
    is_whole = len(result.purposes) == len(result.spec.purposes)
    notes = to_notes(result.evaluations)
    return {
        "spec": spec_position,
        "table": canonical_table.to_canonical(result.evaluations, result.spec),
        **({"notes": notes} if notes else {}),
        "purposes": [] if is_whole else sorted(result.purposes),
        "result": hash_json(result.to_canonical()),
        "reason": reason,
    }


def ranking_in_force(writer: Writer, purpose: str) -> Statement:
    """The evaluations that rank for a purpose, once they are seen to give the stored ranking."""
    spec = recorded_spec(writer)
    spec.purpose(purpose)
    with distrusting_state(writer.store):
        stored = State(writer.store.read).get(RANKINGS).get(purpose)
        if not stored:
            raise no_ranking([purpose])
        statement = pointed_to(writer.store, writer.head, stored["statement"], "evaluations")
        if statement.body["spec"] == writer.head.spec:
            outcome = ranked(spec, statement.body["table"], [purpose])["purposes"][purpose]
            if not outcome.items() <= stored.items():
                raise damaged(writer.store)
    return statement
