"""The plain form of a table of evaluations, read by fixed rules.

The general reader detects layouts, separators and spellings, and may detect more in a later
release. An audit that passed must go on passing, so nothing here may ever change.
"""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from sdgrank.core.errors import InputError
from sdgrank.core.exact import parse_decimal
from sdgrank.core.files import MIB, read_limited
from sdgrank.ranking.evaluations import Evaluations, Label, Origin
from sdgrank.spec.model import Spec

_MAX_BYTES = 256 * MIB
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
            name: [parse_decimal(row[it.column]) if row[it.column] else None for row in rows]
            for name, it in spec.metrics.items()
            if it.column in header
        }
    except (InputError, ValueError, KeyError, csv.Error):
        return None
    has_repeats = len(set(header)) < len(header) or len({it.key for it in labels}) < len(labels)
    return None if has_repeats or not values else Evaluations(labels, values, Origin(str(files[0])))


def _label(row: dict[str, str], spec: Spec) -> Label:
    name = row["generator"]
    is_reference = _REFERENCE[row.get("reference", "")] or name in spec.table.references
    return Label(
        name, row.get("dataset", ""), row.get("run", ""), is_reference, row.get("sha256", "")
    )
