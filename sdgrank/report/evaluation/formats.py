"""An evaluation as JSON."""

from typing import Any

import sdgrank
from sdgrank.evaluation.result import Evaluation, Row, Source

FORMAT = "sdgrank-evaluation/1"


def to_document(evaluation: Evaluation) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "sdgrank": sdgrank.__version__,
        "seed": evaluation.seed,
        "real": _source(evaluation.real),
        "holdout": evaluation.holdout and _source(evaluation.holdout),
        "target": evaluation.roles.target,
        "columns": {t.name: {"type": str(t.kind), "why": t.why} for t in evaluation.typing},
        "metrics": {
            request.name: {
                "compute": request.metric.id,
                "with": dict(request.options),
                "better": request.metric.better,
                **({} if request.metric.to is None else {"to": request.metric.to}),
            }
            for request in evaluation.requests
        },
        "generators": {row.name: _row(row) for row in evaluation.rows if not row.reference},
        "references": {row.name: _row(row) for row in evaluation.rows if row.reference},
        "skipped": dict(evaluation.skipped),
        "notes": list(evaluation.notes),
    }


def _source(source: Source) -> dict[str, Any]:
    return {"file": source.origin, "rows": source.rows, "sha256": source.sha256}


def _row(row: Row) -> dict[str, Any]:
    values = row.values.items()
    return {
        **_source(row.source),
        "error": row.error and str(row.error),
        "values": {name: value.number for name, value in values},
        "undefined": {name: value.reason for name, value in values if value.number is None},
        "details": {name: dict(value.details) for name, value in values if value.details},
        "leaked_identifiers": dict(row.leaked_identifiers),
        "notes": row.cautions,
    }
