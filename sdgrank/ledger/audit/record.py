"""The parts of a ledger that a report quotes: who signed what is in force, and what is amiss."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sdgrank.core.errors import SdgrankError
from sdgrank.ledger.audit.integrity import Integrity
from sdgrank.ledger.audit.releases import Release, check_releases
from sdgrank.ledger.client import in_force
from sdgrank.ledger.client.replay import Replay
from sdgrank.ledger.contract.apply import KINDS
from sdgrank.ranking.evaluations import Evaluations
from sdgrank.spec.model import Spec


@dataclass(frozen=True)
class Signature:
    position: int
    kind: str
    signer: str
    role: str
    key: str
    time: str
    hash: str


def releases(integrity: Integrity) -> list[Release]:
    """None stands in a ledger that is not sound, since its withdrawal may be what was cut off."""
    why_not = "The ledger fails its audit."
    return [
        replace(it, status="unconfirmed", why_not=why_not) if it.stands and integrity.errors else it
        for it in integrity.releases
    ]


def signatures(replay: Replay, released: Sequence[Release]) -> tuple[Signature, ...]:
    """Of the founding, the spec, evaluations and audit in force, and each release."""
    statements = (
        replay.first,
        replay.spec_statement,
        *replay.evaluations.values(),
        replay.last_audit,
    )
    signed = {(it.position, it.kind, it.author, it.time, it.hash) for it in statements if it}
    signed |= {(it.position, "release", it.key, it.time, it.hash) for it in released}
    return tuple(
        Signature(at, kind, replay.state.member(key).name, KINDS[kind][0] or "founder", key, *rest)
        for at, kind, key, *rest in sorted(signed)
    )


def findings(integrity: Integrity) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The errors and the warnings, as sentences."""
    fallen = (it.message for it in check_releases(integrity.releases).findings)
    warnings = (
        f"{it.text} Accepted by {it.accepted}." if it.accepted else it.text
        for it in integrity.findings
        if it.severity == "warning"
    )
    return (*integrity.errors, *fallen), tuple(warnings)


def recorded(replay: Replay) -> tuple[Spec, Evaluations] | None:
    try:
        return in_force.spec(replay), in_force.evaluations(replay, None)
    except SdgrankError:
        return None
