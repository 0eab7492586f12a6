"""The spec, rankings and evaluations that a replayed ledger holds now."""

from sdgrank.core.canonical import Json
from sdgrank.core.errors import InputError, UsageError
from sdgrank.core.phrases import listed, quoted
from sdgrank.ledger.client.recording import NO_SPEC, no_ranking
from sdgrank.ledger.client.replay import Replay
from sdgrank.ledger.contract.notes import with_notes
from sdgrank.ranking.canonical import from_canonical
from sdgrank.ranking.evaluations import Evaluations
from sdgrank.spec.model import Spec


def spec(replay: Replay) -> Spec:
    if not (recorded := replay.spec):
        raise InputError(NO_SPEC)
    return recorded


def rankings(replay: Replay, purpose: str | None) -> Json:
    """The stored outcome of one purpose, or of each that has one."""
    recorded = spec(replay)
    wanted = recorded.purposes if purpose is None else [recorded.purpose(purpose).name]
    if found := {name: it for name, it in replay.rankings.items() if name in wanted}:
        return found
    raise no_ranking(wanted)


def evaluations(replay: Replay, purpose: str | None) -> Evaluations:
    outcomes = rankings(replay, purpose)
    shared_table(outcomes)
    body = max((replay.evaluations[name] for name in outcomes), key=lambda it: it.position).body
    return with_notes(from_canonical(body["table"], spec(replay)), body.get("notes", {}))


def shared_table(outcomes: Json) -> str:
    """The hash of the table that all these rankings rest on."""
    if len(hashes := {it["evaluations"] for it in outcomes.values()}) > 1:
        names = listed(map(quoted, outcomes), "or")
        raise UsageError(f"The purposes rest on different tables. Give --purpose: {names}.")
    return str(hashes.pop())
