"""An evaluation as JSON, and as the table that `rank` reads."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import sdgrank
from sdgrank.core.phrases import listed
from sdgrank.evaluation.result import Evaluation, Row, Source
from sdgrank.metrics.metric import Value
from sdgrank.report.toolkit.markup import csv_text, json_text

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


def to_json(evaluation: Evaluation) -> str:
    return json_text(to_document(evaluation))


def to_columns(evaluation: Evaluation) -> dict[str, list[Any]]:
    """The plain form of an evaluation table. Columns that would say nothing are left out."""
    rows = evaluation.rows
    optional: dict[str, list[Any]] = {
        "reference": [row.reference for row in rows],
        "sha256": [None if row.reference else row.source.sha256 for row in rows],
        "seed": [evaluation.seed for _ in rows],
        "undefined": ["; ".join(reasons(row)) or None for row in rows],
    }
    return {
        "generator": [row.name for row in rows],
        **{r.name: [row.values[r.name].number for row in rows] for r in evaluation.requests},
        **{name: cells for name, cells in optional.items() if any(cells)},
    }


def to_csv(evaluation: Evaluation) -> str:
    columns = to_columns(evaluation)
    return csv_text([list(columns), *zip(*columns.values(), strict=True)])


def reasons(row: Row) -> list[str]:
    return ["the table could not be read"] if row.error else why_undefined(row.values)


def why_undefined(values: Mapping[str, Value]) -> list[str]:
    """A line for each reason, with the metrics that share it."""
    names = defaultdict(list)
    for name, value in values.items():
        if value.number is None:
            names[value.reason].append(name)
    return [f"{listed(group, most=len(group))}: {reason}" for reason, group in names.items()]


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
        "notes": list(row.notes),
    }
