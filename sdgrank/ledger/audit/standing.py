"""Where one result stands with a ledger, in a few sentences for a report."""

from sdgrank.core.phrases import counted, listed, quoted
from sdgrank.ledger.audit.differences import note_changes
from sdgrank.ledger.audit.integrity import Integrity
from sdgrank.ledger.audit.releases import check_releases
from sdgrank.ledger.client.replay import Replay
from sdgrank.ledger.contract.notes import to_notes
from sdgrank.ranking.result import Result


def standing(result: Result | None, integrity: Integrity) -> tuple[bool, list[str]]:
    """Whether the result is recorded, on a sound ledger, with no failed verdict; and why."""
    replay, errors = integrity.replay, integrity.errors
    if errors or not replay:
        return False, ["The ledger fails its audit, so this result is not confirmed.", *errors[:1]]
    if not result:
        return False, ["The ledger is sound, but there is no result to compare with it."]
    if why := _unrecorded(result, replay):
        return False, [f"This result is not recorded in the ledger: {why}."]
    positions = sorted({replay.evaluations[name].position for name in result.purposes})
    sentences = [f"This result is recorded in statement {listed(map(str, positions))}."]
    ok, verdict = _verdict(result, replay, positions[-1])
    sentences.append(verdict)
    if fallen := check_releases(integrity.releases).findings:
        sentences.append(fallen[0].message)
    if warnings := sum(it.is_open_warning for it in integrity.findings):
        sentences.append(f"`sdgrank audit --ledger` gives {counted(warnings, 'warning')}.")
    return ok and not fallen, sentences


def _unrecorded(result: Result, replay: Replay) -> str | None:
    spec, rankings, canonical = replay.spec, replay.rankings, result.to_canonical()
    if not spec or spec.hash != canonical["spec"]:
        return "it holds another spec" if spec else "it holds no spec"
    if result.dataset is not None:
        return "a ledger ranks over all data sets, not one"
    for name, outcome in canonical["purposes"].items():
        if name not in rankings:
            return f"it holds no evaluations for purpose {quoted(name)}"
        if (
            not {**outcome, "evaluations": canonical["evaluations"]}.items()
            <= rankings[name].items()
        ):
            return f"statement {rankings[name]['statement']} holds other evaluations"
        recorded = replay.evaluations[name].body.get("notes")
        if recorded and any(note_changes(recorded, to_notes(result.evaluations))):
            return f"statement {rankings[name]['statement']} holds other leak verdicts or budgets"
    return None


def _verdict(result: Result, replay: Replay, recorded: int) -> tuple[bool, str]:
    audit, head = replay.last_audit, replay.state.head()
    if not audit or not head or audit.position < recorded:
        return True, "No auditor has signed a verdict on it."
    auditor, body = replay.state.member(audit.author), audit.body
    where = f"in statement {audit.position}"
    if not body["consistent"]:
        return False, f"The auditor {auditor} failed the audit {where}."
    if replay.is_compromised(audit.author, audit.position):
        return True, f"The verdict {where} does not count: its key was declared compromised."
    only = body["purposes"] and not result.purposes.keys() <= set(body["purposes"])
    scope = f", for purpose {listed(map(quoted, body['purposes']))} only" if only else ""
    since = "; the ledger has been added to since" if body["through"] < head.changed else ""
    return True, f"The auditor {auditor} passed the audit {where}{scope}{since}."
