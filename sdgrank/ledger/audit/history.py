"""What the contract allows and an auditor should still hear of, noticed during the replay."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from sdgrank.core.canonical import Json
from sdgrank.core.phrases import counted, listed, ordinal, quoted
from sdgrank.ledger.audit.differences import note_changes, table_changes, winner_change
from sdgrank.ledger.audit.result import AuditFinding, at_most
from sdgrank.ledger.client.pin import brief
from sdgrank.ledger.client.replay import Replay
from sdgrank.ledger.contract.decisions import winners
from sdgrank.ledger.contract.statement import Statement
from sdgrank.spec.diff import changes
from sdgrank.spec.model import Spec

# Memory must not grow with history: of each kind of warning, older ones are only counted.
MOST_OF_A_KIND = 50
_MOST_CHANGES = 12
_SIGNATURES_REMEMBERED = 100


class _Step(NamedTuple):
    """For one purpose: the evaluations that ranked for it before, and any change of winner."""

    old: Statement
    move: str | None


class History:
    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        self._spec: Spec | None = None
        self._latest: Statement | None = None  # the last evaluations, under whichever spec
        self._superseded: Statement | None = None  # the last under an earlier spec
        self._results: dict[str, tuple[Statement, list[str]]] = {}  # by purpose, with its winners
        self._warnings: dict[str, deque[AuditFinding]] = defaultdict(deque)
        self._older: Counter[str] = Counter()
        self._last_older: dict[str, int | None] = {}
        self._accepted: dict[AuditFinding, tuple[str, int]] = {}
        self._signed: dict[str, deque[int]] = defaultdict(
            lambda: deque(maxlen=_SIGNATURES_REMEMBERED)
        )

    def note(self, statement: Statement) -> None:
        """Call with each statement, just after the replay has applied it."""
        self._signed[statement.author].append(statement.position)
        match statement.kind:
            case "spec":
                self._note_spec(statement)
            case "evaluations":
                self._note_evaluations(statement)
            case "release":
                self._note_release(statement)
            case "abandon":
                self._note_abandonment(statement)
            case "audit" if statement.body["accepted"]:
                self._note_acceptance(statement)

    def warnings(self) -> list[AuditFinding]:
        found = sorted(self._standing(), key=lambda it: it.statement or 0)
        return [replace(it, accepted=self._accepted_by(it)) for it in found]

    def _standing(self) -> Iterator[AuditFinding]:
        for code, count in self._older.items():
            message = f"Up to statement {self._last_older[code]}, {counted(count, 'more warning')}"
            message += f" of the kind {code} arose. `sdgrank ledger log` lists the statements."
            yield AuditFinding("warning", f"earlier-{code}", message, self._last_older[code])
        for warnings in self._warnings.values():
            yield from warnings
        yield from self._one_key()
        yield from self._compromised()

    def _note_spec(self, statement: Statement) -> None:
        old, self._spec = self._spec, self._replay.spec
        self._superseded = self._latest
        if old and self._spec and self._latest:
            message = f"changed the spec after statement {self._latest.position} recorded results."
            details = at_most(_MOST_CHANGES, map(str, changes(old, self._spec)))
            self._warn("spec-changed", statement, message, *details)

    def _note_evaluations(self, statement: Statement) -> None:
        assert self._spec
        results = {name: it for name, it in self._results.items() if name in self._spec.purposes}
        steps = []
        for purpose, outcome in self._replay.rankings.items():
            if outcome["statement"] == statement.position:
                # Renaming a purpose must not hide that its table was replaced.
                old, before = results.get(purpose, (self._superseded, None))
                results[purpose] = statement, winners(outcome)
                if old:
                    steps.append(_Step(old, winner_change(purpose, before, winners(outcome))))
        self._results, self._latest = results, statement
        if respecified := [it for it in steps if it.old.body["spec"] != statement.body["spec"]]:
            warning = self._warnings["spec-changed"].pop()
            effect = f"Statement {statement.position} ranked again. {' '.join(_moves(respecified))}"
            details = (*warning.details, effect)
            self._warnings["spec-changed"].append(replace(warning, details=details))
        olds = {it.old.position: it.old.body for it in steps}
        if olds := {at: old for at, old in olds.items() if _is_replaced(old, statement.body)}:
            differences = (it for old in olds.values() for it in _changes(old, statement.body))
            self._warn(
                "evaluations-replaced",
                statement,
                f"replaced the evaluations of statement {listed(map(str, olds))}.",
                *at_most(_MOST_CHANGES, differences),
                *_moves([it for it in steps if it.old.position in olds]),
            )

    def _note_release(self, statement: Statement) -> None:
        body = statement.body
        outcome = self._replay.rankings[body["purpose"]]
        subject = f"{quoted(body['generator'])} for purpose {quoted(body['purpose'])}"
        place = next(
            it["rank"] for it in outcome["ranking"] if it["generator"] == body["generator"]
        )
        if place > 1:
            first = listed(map(quoted, winners(outcome)))
            message = f"released {subject}, where it ranks {ordinal(place)}, behind {first}."
            self._warn("release-not-first", statement, message)
        table, generator = self._replay.evaluated(body["purpose"]), body["generator"]
        if not table.has(generator, body["sha256"]):
            message = f"released a file of {subject} that is not known to have been evaluated."
            why = table.mismatch(generator, body["sha256"]) or table.untied(generator)
            self._warn("release-not-evaluated", statement, message, why)
        if dangers := table.dangers(generator):
            message = f"released {subject}, though the recorded tests speak against it."
            self._warn("release-despite-tests", statement, message, *dangers.values())

    def _note_abandonment(self, statement: Statement) -> None:
        longest: dict[str, int] = {}
        for it in statement.body["pins"]:
            longest[it["ledger"]] = max(it["length"], longest.get(it["ledger"], 0))
        lost = (
            f"Another history of this ledger, which had reached statement {length}, was dropped."
            if ledger == statement.ledger
            else f"All of ledger {brief(ledger)}, with {counted(length, 'statement')}, is gone."
            for ledger, length in longest.items()
        )
        message = "signed for statements that git has seen and this ledger lacks."
        self._warn("history-abandoned", statement, message, *at_most(_MOST_CHANGES, lost))

    def _note_acceptance(self, statement: Statement) -> None:
        """A warning is accepted as it then read: not in advance, nor once it has grown."""
        standing = list(self._standing())
        self._accepted = {it: self._accepted[it] for it in standing if it in self._accepted}
        for it in (it for it in standing if it.id in statement.body["accepted"]):
            self._accepted[it] = statement.author, statement.position

    def _accepted_by(self, warning: AuditFinding) -> str:
        if warning not in self._accepted:
            return ""
        key, position = self._accepted[warning]
        is_void = self._replay.is_compromised(key, position)
        return "" if is_void else f"{self._replay.state.member(key)} in statement {position}"

    def _warn(self, code: str, statement: Statement, message: str, *details: str) -> None:
        author = self._replay.state.member(statement.author)
        if reason := statement.body["reason"]:
            details = (f"The reason given: {quoted(reason, 300)}.", *details)
        message = f"In statement {statement.position}, {author} {message}"
        kept = self._warnings[code]
        kept.append(AuditFinding("warning", code, message, statement.position, details))
        if len(kept) > MOST_OF_A_KIND:
            self._older[code] += 1
            self._last_older[code] = kept.popleft().statement

    def _one_key(self) -> Iterator[AuditFinding]:
        spec = self._replay.spec_statement
        for it in {it.position: it for it in self._replay.evaluations.values()}.values():
            if spec and it.author == spec.author:
                message = (
                    f"One key, {self._replay.state.member(it.author)}, signed both the spec "
                    f"(statement {spec.position}) and the evaluations (statement {it.position})."
                )
                yield AuditFinding("warning", "one-key", message, it.position)

    def _compromised(self) -> Iterator[AuditFinding]:
        for member in self._replay.members:
            since = member.compromised_since
            if since and (suspect := [at for at in self._signed[member.key] if at >= since]):
                more = "at least " if len(suspect) == _SIGNATURES_REMEMBERED else ""
                message = (
                    f"The key of {member} was declared compromised since statement {since}. From "
                    f"there on it signed {more}{'statement' if len(suspect) == 1 else 'statements'}"
                    f" {listed(map(str, suspect), most=20)}."
                )
                yield AuditFinding("warning", "compromised-key", message, suspect[-1])


def _is_replaced(old: Json, new: Json) -> bool:
    return any(old.get(part) != new.get(part) for part in ("table", "notes"))


def _changes(old: Json, new: Json) -> Iterator[str]:
    yield from note_changes(old.get("notes", {}), new.get("notes", {}))
    yield from table_changes(old["table"], new["table"])


def _moves(steps: list[_Step]) -> Iterator[str]:
    return at_most(_MOST_CHANGES, [it.move for it in steps if it.move] or ["No winner changes."])
