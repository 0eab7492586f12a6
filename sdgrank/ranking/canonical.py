"""The one form of a table that its hash covers and that a ledger stores."""

import re

from sdgrank.core.canonical import Json, canonical_json, hash_json
from sdgrank.core.errors import InputError
from sdgrank.core.exact import decimal_text, parse_decimal
from sdgrank.ranking.evaluations import Cell, Evaluations, Label
from sdgrank.spec.model import Spec

FORMAT = "sdgrank-evaluations/1"
SHA256 = re.compile("[0-9a-f]{64}")


def evaluations_hash(evaluations: Evaluations) -> str:
    return hash_json(to_canonical(evaluations))


def to_canonical(evaluations: Evaluations) -> Json:
    """Metrics and rows sorted; a row is its five labels, then its values as plain decimals."""
    metrics = sorted(evaluations.values)
    columns = [
        [None if cell is None else decimal_text(cell) for cell in evaluations.values[name]]
        for name in metrics
    ]
    rows = [[*label, *cells] for label, *cells in zip(evaluations.labels, *columns, strict=True)]
    rows.sort(key=lambda row: row[:3])
    return {"format": FORMAT, "metrics": metrics, "rows": rows}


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
        evaluations = Evaluations(labels, values)
        is_canonical = (
            canonical_json(to_canonical(evaluations)) == canonical_json(document)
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
