"""The local spec and table against what was recorded, and the ranking computed again."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import TypeVar

from sdgrank.core.canonical import Json, hash_json
from sdgrank.core.errors import InputError, UsageError
from sdgrank.core.phrases import counted, listed, quoted
from sdgrank.ledger.audit.differences import (
    note_changes,
    privacy_changes,
    ranking_changes,
    table_changes,
)
from sdgrank.ledger.audit.plain_table import read_plain
from sdgrank.ledger.audit.result import AuditFinding, Check, at_most
from sdgrank.ledger.contract.notes import to_notes
from sdgrank.ranking.canonical import evaluations_hash, to_canonical
from sdgrank.ranking.evaluations import Evaluations
from sdgrank.ranking.rank import rank
from sdgrank.spec.diff import changes
from sdgrank.spec.load import load_spec
from sdgrank.spec.model import Spec
from sdgrank.tables.scores.read import read_evaluations

MOST_DIFFERENCES = 1000
_MOST_MOVES = 10
_DETECTED = (
    "The file is not in the plain form, so its layout was detected. If it has not changed, another "
    "release detected it otherwise: keep the table as `sdgrank ledger show evaluations` writes it."
)
Loaded = TypeVar("Loaded")


@dataclass(frozen=True)
class LocalFiles:
    """The files to compare. A usual name that the folder lacks is given as None or nothing."""

    spec: Path | None
    tables: Sequence[Path]
    purposes: Sequence[str] = ()


@dataclass(frozen=True)
class ClaimedRanking:
    """One table and what is said to follow from it. `table` is None if only its hash is known."""

    source: str
    statement: int | None
    table_hash: str
    table: Json
    outcomes: Mapping[str, Json]
    notes: Json = None
    """None where none can be kept, as in a saved result."""

    def changed_notes(self, table: Evaluations) -> list[str]:
        """A statement without notes makes no claim: the first release recorded none."""
        return list(note_changes(self.notes, to_notes(table))) if self.notes else []


@dataclass(frozen=True)
class Claim:
    source: str
    statement: int | None
    spec_hash: str
    spec: Spec | None
    rankings: Sequence[ClaimedRanking]
    dataset: str | None = None
    privacy: Mapping[str, Json] = field(default_factory=dict)
    """The `leaks` and `budgets` of a saved result, if it has them."""


def compare(claim: Claim, files: LocalFiles) -> list[Check]:
    spec, spec_check = _spec(claim, files.spec)
    table, table_check = _table(claim, files.tables, claim.spec or spec)
    inputs_differ = "failed" in (spec_check.outcome, table_check.outcome)
    return [spec_check, table_check, _ranking(claim, spec or claim.spec, table, inputs_differ)]


def read_local(files: Sequence[Path], spec: Spec, recorded: Collection[str]) -> Evaluations:
    """The table by the fixed rules if they give a `recorded` hash, else as `rank` reads it."""
    plain = read_plain(files, spec)
    if plain and evaluations_hash(plain, spec) in recorded:
        return plain
    return read_evaluations(files, spec)


def _as_ranked(files: Sequence[Path], spec: Spec) -> Evaluations | None:
    try:
        return read_evaluations(files, spec)
    except InputError:
        return None


def _ranks_as(files: Sequence[Path], spec: Spec, table_hash: str) -> bool:
    if not read_plain(files, spec):
        return True
    table = _as_ranked(files, spec)
    return table is not None and evaluations_hash(table, spec) == table_hash


def _spec(claim: Claim, file: Path | None) -> tuple[Spec | None, Check]:
    if not file:
        return None, _not_compared("Spec", "spec.yaml", "--spec")
    spec = _loaded(str(file), lambda: load_spec(file))
    if isinstance(spec, AuditFinding):
        return None, Check("Spec", "", [spec])
    if spec.hash == claim.spec_hash:
        return spec, Check("Spec", f"{file} is the spec of {claim.source}")
    sentences = map(str, changes(claim.spec, spec)) if claim.spec else ()
    findings = _differences("spec-differs", claim.statement, f"{file}", claim.source, sentences)
    return spec, Check("Spec", "", findings)


def _table(
    claim: Claim, files: Sequence[Path], spec: Spec | None
) -> tuple[Evaluations | None, Check]:
    if not spec or not claim.rankings:
        return None, Check("Evaluations", "There is nothing to compare", made=False)
    if not files:
        return None, _not_compared("Evaluations", "evaluations.csv", "--evaluations")
    name = listed(map(str, files), most=3)
    hashes = {it.table_hash for it in claim.rankings}
    table = _loaded(name, lambda: read_local(files, spec, hashes))
    if isinstance(table, AuditFinding):
        return None, Check("Evaluations", "", [table])
    local, findings = to_canonical(table, spec), []
    local_hash = hash_json(local)
    for it in claim.rankings:
        notes = it.changed_notes(table) and it.changed_notes(_as_ranked(files, spec) or table)
        if notes or it.table_hash != local_hash:
            sentences = chain(notes, table_changes(it.table, local) if it.table else ())
            findings += _differences("evaluations-differ", it.statement, name, it.source, sentences)
    if len(hashes) > 1:
        message = "The purposes rest on different tables. Audit each with its own, using --purpose."
        findings.append(AuditFinding("error", "evaluations-differ", message))
    if findings and not read_plain(files, spec):
        findings[0] = replace(findings[0], aside=_DETECTED)
    elif not findings and not _ranks_as(files, spec, local_hash):
        message = f"{name} is as recorded, but this release's `sdgrank rank` reads it otherwise."
        findings.append(AuditFinding("warning", "read-otherwise", message))
    for it in (it for it in claim.rankings if table.leaks and it.notes == {}):
        message = f"{name} has leak verdicts that {it.source} lacks. Record the evaluations again."
        findings.append(AuditFinding("warning", "verdicts-not-recorded", message, it.statement))
    sources = listed(it.source for it in claim.rankings)
    cells = counted(len(table.labels) * len(table.values), "value")
    return table, Check("Evaluations", f"{name} has the {cells} of {sources}", findings)


def _ranking(
    claim: Claim, spec: Spec | None, table: Evaluations | None, inputs_differ: bool
) -> Check:
    claimed = {
        name: (it, outcome) for it in claim.rankings for name, outcome in it.outcomes.items()
    }
    scope = f"{'purpose' if len(claimed) == 1 else 'purposes'} {listed(claimed)}"
    if not spec or not table:
        # The replay of a ledger has ranked each recorded table. A saved result holds none.
        if claim.statement:
            return Check("Ranking", f"Computed again from the ledger alone for {scope}")
        return Check("Ranking", "Cannot be computed without the spec and the table", made=False)
    try:
        result = rank(spec, table, list(claimed), claim.dataset)
    except (InputError, UsageError) as error:
        if inputs_differ:
            return Check("Ranking", f"The local files give no ranking for {scope}", made=False)
        message = f"The local files give no ranking for {scope}."
        return Check(
            "Ranking", "", [AuditFinding("error", "ranking-differs", message, aside=str(error))]
        )
    computed = result.to_canonical()["purposes"]
    findings = [
        AuditFinding(
            "error",
            "ranking-differs",
            f"For purpose {quoted(name)}, the local files give another ranking than {it.source}.",
            it.statement,
            details,
        )
        for name, (it, outcome) in claimed.items()
        if (details := tuple(at_most(_MOST_MOVES, ranking_changes(name, outcome, computed[name]))))
    ]
    if changed := list(privacy_changes(claim.privacy, result.ranked)):
        findings += _differences("evaluations-differ", None, "The table", claim.source, changed)
    return Check("Ranking", f"Computed again, and the same, for {scope}", findings)


def _differences(
    code: str, statement: int | None, name: str, source: str, sentences: Iterable[str]
) -> list[AuditFinding]:
    details = tuple(at_most(MOST_DIFFERENCES, sentences))
    only_hash = ("Only a hash was saved, which does not tell what changed.",)
    return [
        AuditFinding(
            "error", code, f"{name} differs from {source}.", statement, details or only_hash
        )
    ]


def _loaded(name: str, load: Callable[[], Loaded]) -> Loaded | AuditFinding:
    try:
        return load()
    except InputError as error:
        faults = "\n".join(at_most(_MOST_MOVES, str(error).splitlines()))
        return AuditFinding("error", "unreadable", f"{name} has faults.", aside=faults)


def _not_compared(check: str, usual: str, option: str) -> Check:
    message = f"There is no {usual} here to compare with the ledger. Name the file with {option}."
    return Check(check, "", [AuditFinding("warning", f"no-local-{check.lower()}", message)])
