"""The audit of a ledger against the local files."""

from collections.abc import Sequence
from dataclasses import replace

from sdgrank.core.canonical import hash_json
from sdgrank.core.errors import Severity
from sdgrank.ledger.audit.compare import Claim, ClaimedRanking, LocalFiles, compare
from sdgrank.ledger.audit.integrity import check_integrity
from sdgrank.ledger.audit.pins import Pins
from sdgrank.ledger.audit.releases import check_releases
from sdgrank.ledger.audit.result import Audit, AuditFinding, Check
from sdgrank.ledger.client.recording import NO_SPEC, no_ranking
from sdgrank.ledger.client.replay import Replay
from sdgrank.ledger.contract.decisions import winners
from sdgrank.ledger.contract.notes import leaking_generators
from sdgrank.ledger.stores.store import LedgerStore

_LATER_CHECKS = ("Spec", "Evaluations", "Ranking", "History")


def audit_ledger(
    stores: Sequence[LedgerStore], pins: Pins, files: LocalFiles, *, strict: bool
) -> Audit:
    integrity = check_integrity(stores, pins)
    if not (replay := integrity.replay):
        skipped = [Check(name, "Needs a sound ledger", made=False) for name in _LATER_CHECKS]
        return Audit(stores[0].where, [*integrity.checks, *skipped], strict)
    claim = recorded_claim(replay, files.purposes)
    releases = [it for it in integrity.releases if it.purpose in (files.purposes or [it.purpose])]
    checks = [
        *integrity.checks,
        *_comparison(claim, files),
        *([check_releases(releases)] if releases else []),
        Check("History", "Nothing to warn of", integrity.warnings),
    ]
    outcomes = [it.outcomes for it in claim.rankings] if claim else []
    first = {name: winners(outcome) for it in outcomes for name, outcome in it.items()}
    notes = [it.notes for it in claim.rankings] if claim else []
    leaking = {name for it in notes for name in leaking_generators(it)}
    head = replay.state.head()
    return Audit(replay.store.where, checks, strict, head, replay.members, first, leaking)


def recorded_claim(replay: Replay, purposes: Sequence[str] = ()) -> Claim | None:
    """The spec and rankings in force, for the named purposes or all."""
    spec, signed = replay.spec, replay.spec_statement
    if not spec or not signed:
        return None
    wanted = {spec.purpose(name).name for name in purposes} or spec.purposes
    by_statement: dict[int, dict[str, object]] = {}
    stored = {name: it for name, it in replay.rankings.items() if name in wanted}
    for name, outcome in stored.items():
        by_statement.setdefault(outcome["statement"], {})[name] = outcome
    rankings = []
    for position, outcomes in sorted(by_statement.items()):
        purpose = min(outcomes)
        body, digest = replay.evaluations[purpose].body, stored[purpose]["evaluations"]
        parts = body["table"], outcomes, body.get("notes", {})
        rankings.append(ClaimedRanking(f"statement {position}", position, digest, *parts))
    source = f"statement {signed.position}"
    return Claim(source, signed.position, hash_json(signed.body["spec"]), spec, rankings)


def _comparison(claim: Claim | None, files: LocalFiles) -> list[Check]:
    if not claim or not claim.spec:
        return [Check("Ranking", "", [AuditFinding("error", "no-ranking", NO_SPEC)])]
    *inputs, ranking = compare(claim, files)
    ranked = {name for it in claim.rankings for name in it.outcomes}
    if lacking := [it for it in files.purposes or claim.spec.purposes if it not in ranked]:
        severity: Severity = "error" if files.purposes or not ranked else "warning"
        finding = AuditFinding(severity, "no-ranking", str(no_ranking(lacking)), claim.statement)
        ranking = replace(ranking, findings=[*ranking.findings, finding])
    return [*inputs, ranking]
