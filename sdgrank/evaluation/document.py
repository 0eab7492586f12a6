"""An evaluation as JSON, and back. It holds aggregates only."""

from collections.abc import Mapping
from dataclasses import asdict
from math import inf
from typing import TYPE_CHECKING

import sdgrank
from sdgrank.core.canonical import Json
from sdgrank.core.errors import InputError
from sdgrank.evaluation.result import Evaluation, ReferenceValues, Row, Source
from sdgrank.metrics.metric import Cause, Family, Metric, Request, Value
from sdgrank.metrics.registry import METRICS
from sdgrank.ranking.leak_verdict import Finding, LeakVerdict
from sdgrank.tables.microdata.roles import Kind, Roles, Typing

if TYPE_CHECKING:
    from sdgrank.evaluation.plot_data import PlotData

FORMAT = "sdgrank-evaluation/1"
_ONE_COLUMN = ("target", "person", "order", "weight")
_SEVERAL_COLUMNS = ("quasi_identifiers", "sensitive", "protected")


def to_document(evaluation: Evaluation) -> Json:
    roles = evaluation.roles
    return {
        "format": FORMAT,
        "sdgrank": sdgrank.__version__,
        "versions": dict(evaluation.versions),
        "seed": evaluation.seed,
        "real": _source(evaluation.real),
        "holdout": evaluation.holdout and _source(evaluation.holdout),
        **{role: getattr(roles, role) for role in _ONE_COLUMN},
        **{role: list(getattr(roles, role)) for role in _SEVERAL_COLUMNS},
        "columns": {it.name: {"type": str(it.kind), "why": it.why} for it in evaluation.typing},
        "metrics": {
            it.name: _request(it, evaluation.scales.get(it.name)) for it in evaluation.requests
        },
        "generators": {row.name: _row(row) for row in evaluation.rows if not row.reference},
        "references": {row.name: _row(row) for row in evaluation.rows if row.reference},
        "skipped": dict(evaluation.skipped),
        "notes": list(evaluation.notes),
        "definitions": evaluation.definitions and dict(evaluation.definitions),
    }


def _source(source: Source) -> Json:
    return {
        "file": source.origin,
        "rows": source.rows,
        "people": source.people,
        "sha256": source.sha256,
    }


def _request(request: Request, scale: ReferenceValues | None) -> Json:
    metric = request.metric
    return {
        "compute": metric.id,
        "summary": metric.summary,
        "with": {**request.options, **({"table": request.table} if request.table else {})},
        "better": metric.better,
        "weighted": metric.weighted,
        **({} if metric.to is None else {"to": metric.to}),
        **(asdict(scale) if scale else {}),
    }


def _row(row: Row) -> Json:
    values = row.values.items()
    return {
        **_source(row.source),
        "error": row.error and str(row.error),
        "leak": row.leak and row.leak.to_dict(),
        "values": {name: value.number for name, value in values},
        "intervals": {name: list(value.interval) for name, value in values if value.interval},
        "undefined": {name: value.reason for name, value in values if value.number is None},
        "causes": {name: value.cause for name, value in values if value.cause},
        "details": {name: dict(value.details) for name, value in values if value.details},
        "leaked_identifiers": dict(row.leaked_identifiers),
        "notes": row.cautions,
        **({"charts": asdict(row.plot_data)} if row.plot_data else {}),
    }


def from_document(document: Json) -> Evaluation:
    """Raises KeyError, TypeError or ValueError for a document that `to_document` did not write."""
    metrics = document["metrics"]
    roles = {role: document.get(role) for role in _ONE_COLUMN}
    roles |= {role: tuple(document.get(role, ())) for role in _SEVERAL_COLUMNS}
    rows = [
        _read_row(name, row, reference=kind == "references")
        for kind in ("generators", "references")
        for name, row in document[kind].items()
    ]
    return Evaluation(
        _read_source(document["real"]),
        document["holdout"] and _read_source(document["holdout"]),
        Roles(**roles),
        document["seed"],
        tuple(
            Typing(name, Kind(it["type"]), it["why"]) for name, it in document["columns"].items()
        ),
        tuple(Request(name, _read_metric(it), it["with"]) for name, it in metrics.items()),
        tuple(rows),
        document["skipped"],
        tuple(document["notes"]),
        {
            name: ReferenceValues(it["best"], it["worst"])
            for name, it in metrics.items()
            if "best" in it
        },
        document.get("versions") or {"sdgrank": document["sdgrank"]},
        document.get("definitions"),
    )


def _read_source(entry: Json) -> Source:
    return Source(entry["file"], entry["rows"], entry["sha256"], entry.get("people"))


def _read_metric(entry: Json) -> Metric:
    """A user's own metric is described by the document alone: reading never loads a plugin."""
    return METRICS.get(entry["compute"]) or Metric(
        entry["compute"],
        Family.CUSTOM,
        entry["summary"],
        entry["better"],
        range=(-inf, inf),
        source="",
        function=None,
        to=entry.get("to"),
    )


def _read_row(name: str, entry: Json, *, reference: bool) -> Row:
    causes, intervals = entry.get("causes", {}), entry.get("intervals", {})
    values = {
        metric: Value(
            number,
            entry["details"].get(metric, {}),
            entry["undefined"].get(metric),
            Cause(causes[metric]) if metric in causes else None,
            tuple(intervals[metric]) if metric in intervals else None,
        )
        for metric, number in entry["values"].items()
    }
    leak = entry.get("leak")
    return Row(
        name,
        _read_source(entry),
        values,
        reference,
        InputError(entry["error"]) if entry["error"] else None,
        tuple(entry["notes"]),
        plot_data=_read_charts(entry["charts"]) if "charts" in entry else None,
        leak=leak
        and LeakVerdict(Finding(leak["finding"]), leak["people"], leak["limit"], leak["detail"]),
    )


def _read_charts(charts: Mapping[str, Json]) -> "PlotData":
    from sdgrank.evaluation.plot_data import ColumnPair, Distribution, PlotData

    nested = {
        "columns": tuple(Distribution(**it) for it in charts["columns"]),
        "distances": charts["distances"] and Distribution(**charts["distances"]),
        "worst_pairs": tuple(ColumnPair(**it) for it in charts["worst_pairs"]),
    }
    return PlotData(**{**charts, **nested})
