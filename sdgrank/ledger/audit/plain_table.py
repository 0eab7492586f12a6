"""The plain form of a table of evaluations, read by fixed rules.

The general reader detects layouts, separators and spellings, and may detect more in a later
release. An audit that passed must go on passing, so no rule here may ever change.
"""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from sdgrank.core.errors import InputError
from sdgrank.core.exact import parse_decimal
from sdgrank.core.files import MIB, read_limited
from sdgrank.ranking.evaluations import Budget, Cell, Evaluations, Interval, Label, Origin
from sdgrank.ranking.leak_verdict import Finding, LeakVerdict
from sdgrank.spec.model import Spec

_MAX_BYTES = 256 * MIB
_COUNTS = ("leak_people", "leak_limit")
_REFERENCE = {"": False, "false": False, "true": True}


def read_plain(files: Sequence[Path], spec: Spec) -> Evaluations | None:
    """None unless this is one UTF-8 CSV file with a `generator` column and plain decimals."""
    if len(files) != 1 or not files[0].is_file():
        return None
    try:
        with files[0].open("rb") as stream:
            text = read_limited(stream, str(files[0]), _MAX_BYTES).decode("utf-8-sig")
        header, *lines = filter(None, csv.reader(io.StringIO(text, newline=""), strict=True))
        rows = [dict(zip(header, line, strict=True)) for line in lines]
        labels = [_label(row, spec) for row in rows]
        values = {
            name: [_cell(row[it.column]) for row in rows]
            for name, it in spec.metrics.items()
            if it.column in header
        }
        intervals = _intervals(rows, header, spec) if spec.version > 1 else {}
    except (InputError, ValueError, KeyError, csv.Error):
        return None
    has_repeats = len(set(header)) < len(header) or len({it.key for it in labels}) < len(labels)
    if has_repeats or not values:
        return None
    keyed = [(label.key, row) for label, row in zip(labels, rows, strict=True)]
    leaks = {key: it for key, row in keyed if (it := _leak(row))}
    budgets = {key: budget for key, row in keyed if (budget := _budget(row))}
    return Evaluations(labels, values, Origin(str(files[0])), intervals, leaks, budgets)


def _label(row: dict[str, str], spec: Spec) -> Label:
    name = row["generator"]
    is_reference = _REFERENCE[row.get("reference", "")] or name in spec.table.references
    return Label(
        name, row.get("dataset", ""), row.get("run", ""), is_reference, row.get("sha256", "")
    )


def _cell(text: str) -> Cell:
    return parse_decimal(text) if text else None


def _intervals(
    rows: Sequence[dict[str, str]], header: Sequence[str], spec: Spec
) -> dict[str, list[Interval | None]]:
    free = set(header) - {it.column for it in spec.metrics.values()}
    ends = {name: (f"{it.column}_low", f"{it.column}_high") for name, it in spec.metrics.items()}
    return {
        name: [
            Interval(parse_decimal(row[low]), parse_decimal(row[high]))
            if row[low] or row[high]
            else None
            for row in rows
        ]
        for name, (low, high) in ends.items()
        if {low, high} <= free
    }


def _leak(row: dict[str, str]) -> LeakVerdict | None:
    """None for what cannot be a verdict, since another tool's column may be called `leak`."""
    try:
        people, limit = (int(row[it]) if row.get(it) else None for it in _COUNTS)
        return LeakVerdict(Finding(row["leak"]), people, limit, row.get("leak_detail", ""))
    except (KeyError, ValueError):
        return None


def _budget(row: dict[str, str]) -> Budget | None:
    try:
        epsilon, bound = parse_decimal(row["epsilon"]), _cell(row.get("epsilon_lower_bound", ""))
    except (KeyError, InputError):
        return None
    return Budget(epsilon, bound) if epsilon > 0 else None
