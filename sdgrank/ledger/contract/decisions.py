"""The contract's rules for specs, rankings, releases and verdicts."""

import json
from functools import lru_cache

from sdgrank.core.canonical import Json, canonical_json, hash_json
from sdgrank.core.errors import InputError, ProblemsError
from sdgrank.core.phrases import listed, ordinal, quoted, suggestion
from sdgrank.core.versions import check_format
from sdgrank.ledger.contract import limits
from sdgrank.ledger.contract.notes import check_notes
from sdgrank.ledger.contract.refusal import UNCHANGED, RefusalError, refusing_newer
from sdgrank.ledger.contract.state import RANKINGS, RELEASES, SPEC, Head, State
from sdgrank.ledger.contract.statement import Statement
from sdgrank.ranking import canonical as canonical_table
from sdgrank.ranking.rank import rank
from sdgrank.spec import canonical as canonical_spec
from sdgrank.spec.model import Spec
from sdgrank.spec.versions import version_of

RELEASES_REMEMBERED = 100


@lru_cache(maxsize=4)
def read_spec(canonical: bytes) -> Spec:
    document = json.loads(canonical)
    with refusing_newer():
        version = version_of(document)
    limits.BY_SPEC_VERSION[version.number].check_spec(document)
    try:
        return canonical_spec.from_canonical(document)
    except InputError as error:
        raise RefusalError("invalid-spec", str(error)) from None


def set_spec(state: State, head: Head, statement: Statement) -> None:
    canonical = canonical_json(statement.body["spec"])
    if canonical == state.raw(SPEC):
        raise RefusalError(UNCHANGED, f"Statement {head.spec} already records this spec.")
    read_spec(canonical)
    head.spec = statement.position
    state.changes[SPEC] = canonical
    state.set(RANKINGS, {})


def set_evaluations(state: State, head: Head, statement: Statement) -> None:
    body = statement.body
    if body["spec"] != head.spec:
        in_force = f"statement {head.spec} is" if head.spec else "none is"
        reason = f"It relies on the spec of statement {body['spec']}, but {in_force} in force."
        raise RefusalError("stale", reason)
    result = ranked(read_spec(state.raw(SPEC) or b"{}"), body["table"], body["purposes"])
    if hash_json(result) != body["result"]:
        reason = "The result that it claims does not follow from its table and the spec."
        raise RefusalError("false-result", reason)
    hashes = {"evaluations": result["evaluations"]}
    if "notes" in body:
        check_notes(body["notes"], body["table"])
        hashes["notes"] = hash_json(body["notes"])
    rankings = state.get(RANKINGS)
    standing = [rankings.get(name, {}) for name in result["purposes"]]
    if all(it.get(key) == hashes.get(key) for it in standing for key in ("evaluations", "notes")):
        since = max(it["statement"] for it in standing)
        raise RefusalError(UNCHANGED, f"Statement {since} already records these evaluations.")
    for name, outcome in result["purposes"].items():
        rankings[name] = {**outcome, "statement": statement.position, **hashes}
    state.set(RANKINGS, rankings)
    limits.check_rankings(len(state.changes[RANKINGS]))


def ranked(spec: Spec, table: Json, purposes: list[str]) -> Json:
    if purposes != sorted(set(purposes) & spec.purposes.keys()):
        raise RefusalError("malformed", "Its `purposes` must be the spec's, sorted, each once.")
    with refusing_newer():
        check_format(table.get("format"), canonical_table.FORMATS[-1])
    own_limits = limits.BY_SPEC_VERSION[spec.version]
    own_limits.check_table(table)
    try:
        evaluations = canonical_table.from_canonical(table, spec)
        own_limits.check_work(spec, evaluations, purposes or spec.purposes)
        return rank(spec, evaluations, purposes, most_digits=limits.MAX_RANKINGS).to_canonical()
    except RefusalError:
        raise
    except InputError as error:
        reason = error.problems[0].message if isinstance(error, ProblemsError) else str(error)
        raise RefusalError("invalid-evaluations", reason) from None


def release(state: State, head: Head, statement: Statement) -> None:
    body = statement.body
    outcome = state.get(RANKINGS).get(body["purpose"])
    if not outcome or outcome["statement"] != body["evaluations"]:
        raise RefusalError(
            "stale",
            f"It relies on the ranking of statement {body['evaluations']}, which is not the one "
            f"in force for purpose {quoted(body['purpose'])}.",
        )
    releases, identity = state.get(RELEASES), hash_json({**body, "reason": ""})
    if identity in releases:
        reason = f"Statement {releases[identity]} already records this release."
        raise RefusalError(UNCHANGED, reason)
    has_reason = bool(body["reason"].strip())
    check_choice(outcome, body["generator"], body["purpose"], has_reason=has_reason)
    latest = sorted(releases.items(), key=lambda item: item[1])[1 - RELEASES_REMEMBERED :]
    state.set(RELEASES, {**dict(latest), identity: statement.position})


def check_choice(outcome: Json, generator: str, purpose: str, *, has_reason: bool) -> None:
    subject, scope = quoted(generator), f"purpose {quoted(purpose)}"
    for it in (it for it in outcome["excluded"] if it["generator"] == generator):
        message = f"{subject} is excluded from {scope}: it fails {listed(it['failed'])}."
        raise RefusalError("excluded", message)
    places = {it["generator"]: it["rank"] for it in outcome["ranking"]}
    if generator not in places:
        hint = suggestion(generator, list(places)[: limits.MOST_SUGGESTIONS])
        raise RefusalError("not-ranked", f"{subject} is not ranked for {scope}. {hint}")
    if places[generator] > 1 and not has_reason:
        message = f"{subject} ranks {ordinal(places[generator])} for {scope}, so it needs a reason."
        raise RefusalError("needs-reason", f"{message} Give --reason.")


def note_audit(state: State, head: Head, statement: Statement) -> None:
    body = statement.body
    if body["through"] != head.changed:
        raise RefusalError(
            "stale",
            f"It judges the ledger through statement {body['through']}, but the last change is "
            f"statement {head.changed}. Audit again.",
        )
    if body["consistent"] and any(it["severity"] == "error" for it in body["findings"]):
        raise RefusalError("malformed", "A verdict that lists an error cannot be `consistent`.")
    auditor, identity = state.member(statement.author), hash_json(body)
    if auditor.last_audit and auditor.last_audit["body"] == identity:
        reason = f"Statement {auditor.last_audit['statement']} already records this verdict."
        raise RefusalError(UNCHANGED, reason)
    auditor.last_audit = {"statement": statement.position, "body": identity}
    state.set_member(auditor)


def move(state: State, head: Head, statement: Statement) -> None:
    """The history goes on where it moved to, so it is the file store that heeds the seal."""
    head.moved = statement.body["to"]


def winners(outcome: Json) -> list[str]:
    """Who ranks first in one purpose's part of a canonical result."""
    return [it["generator"] for it in outcome["ranking"] if it["rank"] == 1]
