"""The one form of a table that its hash covers and that a ledger stores."""

import re
from collections.abc import Sequence

from sdgrank.core.canonical import Json, canonical_json, hash_json
from sdgrank.core.errors import InputError
from sdgrank.core.exact import decimal_text, parse_decimal
from sdgrank.ranking.evaluations import Cell, Evaluations, Interval, Label
from sdgrank.spec.model import Spec

FORMATS = ("sdgrank-evaluations/1", "sdgrank-evaluations/2")
SHA256 = re.compile("[0-9a-f]{64}")


def evaluations_hash(evaluations: Evaluations, spec: Spec | None = None) -> str:
    return hash_json(to_canonical(evaluations, spec))


def to_canonical(evaluations: Evaluations, spec: Spec | None = None) -> Json:
    """Metrics and rows sorted; a row is its five labels, then its values as plain decimals.

    Intervals count from version 2 of the spec on, and only a table with some is in format 2.
    """
    metrics = sorted(evaluations.values)
    columns = [
        [None if cell is None else decimal_text(cell) for cell in evaluations.values[name]]
        for name in metrics
    ]
    rows = [[*label, *cells] for label, *cells in zip(evaluations.labels, *columns, strict=True)]
    rows.sort(key=lambda row: row[:3])
    document = {"format": FORMATS[0], "metrics": metrics, "rows": rows}
    if spec and spec.version > 1 and (intervals := _written_intervals(evaluations)):
        return {**document, "format": FORMATS[1], "intervals": intervals}
    return document


def from_canonical(document: Json, spec: Spec) -> Evaluations:
    """The table whose canonical form this is. Any other document raises InputError."""
    try:
        rows, width = document["rows"], len(Label._fields)
        labels = [Label(str(a), str(b), str(c), bool(d), str(e)) for a, b, c, d, e, *_ in rows]
        values = {
            name: [_cell(row[width + offset]) for row in rows]
            for offset, name in enumerate(dict.fromkeys(document["metrics"]))
            if name in spec.metrics
        }
        intervals = _read_intervals(document.get("intervals", ()), labels, set(values))
        evaluations = Evaluations(labels, values, intervals=intervals)
        is_canonical = (
            canonical_json(to_canonical(evaluations, spec)) == canonical_json(document)
            and len({label.key for label in labels}) == len(labels)
            and all(it.generator and SHA256.fullmatch(it.sha256 or "0" * 64) for it in labels)
        )
    except (LookupError, TypeError, ValueError):
        is_canonical = False
    if not is_canonical:
        raise InputError("The evaluations are not in canonical form for this spec.")
    return evaluations


def _cell(text: str | None) -> Cell:
    return None if text is None else parse_decimal(text)


def _written_intervals(table: Evaluations) -> list[list[str]]:
    """Generator, data set, run, metric, low and high. A missing value has no interval."""
    return sorted(
        [*label.key, name, *map(decimal_text, interval)]
        for name in table.intervals.keys() & table.values.keys()
        for label, cell, interval in zip(
            table.labels, table.values[name], table.intervals[name], strict=True
        )
        if interval and cell is not None
    )


def _read_intervals(
    entries: Json, labels: Sequence[Label], metrics: set[str]
) -> dict[str, list[Interval | None]]:
    """Entries that cannot be right are left out, so that the document is found not canonical."""
    index = {label.key: at for at, label in enumerate(labels)} if entries else {}
    intervals: dict[str, list[Interval | None]] = {}
    for generator, dataset, run, name, low, high in entries:
        interval = Interval(parse_decimal(low), parse_decimal(high))
        if name in metrics and interval.low <= interval.high:
            if name not in intervals:
                intervals[name] = [None] * len(labels)
            intervals[name][index[generator, dataset, run]] = interval
    return intervals
