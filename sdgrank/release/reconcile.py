"""Holds the files beside a table against it, so that no chart is shown for another file."""

from dataclasses import replace
from math import isclose
from pathlib import Path

from sdgrank.core.errors import InputError
from sdgrank.core.files import hash_file, line_end_hint
from sdgrank.core.phrases import listed
from sdgrank.evaluation.result import Evaluation, Row
from sdgrank.metrics.metric import Need, Request
from sdgrank.ranking.evaluations import Evaluations
from sdgrank.ranking.leak_verdict import worst_verdict
from sdgrank.spec.canonical import definition_hashes
from sdgrank.spec.model import Spec
from sdgrank.study.results.provenance import Provenance

# A spreadsheet that saves the table again keeps about this much of each value.
_SAME_VALUE = 1e-4
_NEEDS = {"analyses": (Need.ANALYSIS, Need.SURVIVAL_ANALYSIS), "rules": (Need.RULE,)}


def with_evidence(
    spec: Spec | None, table: Evaluations, evidence: Evaluation
) -> tuple[Evaluations, Evaluation | None, list[str]]:
    """The table, the evidence that is about its files, and where the two disagree.

    Of two verdicts on one file the worse counts, so editing the table cannot hide a leak.
    """
    measured = {row.name: row for row in evidence.rows if not row.reference}
    matches = {name: it for name, row in measured.items() if (it := _rows_of(table, row))}
    sentences, leaks = [], dict(table.leaks)
    if stale := [it for it in measured if it in table.generators and it not in matches]:
        sentences.append(
            f"The saved evidence on {listed(stale)} is about other files than the table’s, and is "
            "left out. Run `sdgrank evaluate` again."
        )
    for name, (at, *others) in matches.items():
        row, key = measured[name], table.labels[at].key
        differing = [] if others or not spec else _differing(spec, table, at, row)
        if row.leak and (known := leaks.get(key)) and known.finding is not row.leak.finding:
            differing.append("the leak verdict")
        if row.leak:
            leaks[key] = worst_verdict([leaks.get(key, row.leak), row.leak])
        if differing:
            sentences.append(
                f"For {name}, the table differs from what was measured on {listed(differing)}."
            )
    if spec and matches and (changed := _redefined(spec, evidence)):
        sentences.append(_has_changed(changed))
    rows = tuple(row for row in evidence.rows if row.reference or row.name in matches)
    return replace(table, leaks=leaks), replace(evidence, rows=rows) if matches else None, sentences


def refuse_stale_values(spec: Spec, table: Evaluations, evidence: Evaluation) -> None:
    """Those that were measured under a part of the spec that has been edited since."""
    changed = _redefined(spec, evidence)
    columns = {it.name for it in evidence.requests for place in changed if _rests_on(it, place)}
    used = {name for name in table.values if spec.metrics[name].column in columns}
    # The table may have been given new values by other means.
    rows = ((at, row) for row in evidence.rows for at in _rows_of(table, row))
    if used and any(used.isdisjoint(_differing(spec, table, at, row)) for at, row in rows):
        raise InputError(f"{table.origin.file}: {_has_changed(changed)}")


def with_study(
    file: Path, table: Evaluations, study: Provenance
) -> tuple[Provenance | None, list[str]]:
    """The study's record if it is of this table, and otherwise why not."""
    if hash_file(file) == study.table_sha256 or line_end_hint(file, study.table_sha256):
        return study, []
    if study.generators.keys().isdisjoint(table.generators):
        return None, []  # It is left over from earlier work on other generators.
    return None, [
        f"{file.name} has changed since the study wrote it, so the study’s record of settings "
        "and versions is left out."
    ]


def _redefined(spec: Spec, evidence: Evaluation) -> list[str]:
    """The places that were edited, added or removed."""
    then, now = evidence.definitions, definition_hashes(spec)
    if then is None:
        return []
    # Data can be described by options instead: with no spec then, or by a spec that is silent now.
    unsaid = definition_hashes(Spec({}, {})).items()
    left_open = {place for place, nothing in unsaid if place not in then or now[place] == nothing}
    return [it for it in {**now, **then} if now.get(it) != then.get(it) and it not in left_open]


def _rests_on(request: Request, place: str) -> bool:
    """Every metric rests on how the data is read."""
    needs = _NEEDS.get(place.partition(".")[0])
    return needs is None or not set(needs).isdisjoint(request.metric.needs)


def _has_changed(places: list[str]) -> str:
    return (
        f"The spec has changed at {listed(places, most=4)} since the data was measured, so "
        "these values are not about it. Run `sdgrank evaluate` or the study again."
    )


def _rows_of(table: Evaluations, row: Row) -> list[int]:
    """The table's rows on the same file. Two runs may write the very same one."""
    if row.name not in table.generators:
        return []
    own = [at for rows in table.rows[row.name].values() for at in rows]
    same = [at for at in own if table.labels[at].sha256 == (row.source.sha256 or "")]
    # A table from which the hashes were removed can still be told by its one row's values.
    return same or (own if len(own) == 1 and not table.labels[own[0]].sha256 else [])


def _differing(spec: Spec, table: Evaluations, at: int, row: Row) -> list[str]:
    def is_same(name: str) -> bool:
        cell, value = table.values[name][at], row.values[spec.metrics[name].column].number
        if cell is None or value is None:
            return cell is None and value is None
        return isclose(cell, value, rel_tol=_SAME_VALUE, abs_tol=1e-12)

    shared = (name for name in table.values if spec.metrics[name].column in row.values)
    return [name for name in shared if not is_same(name)]
