"""Which table each reference row is measured on, metric by metric."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from sdgrank.evaluation import references
from sdgrank.evaluation.evaluator import Evaluator
from sdgrank.evaluation.result import Row
from sdgrank.evaluation.steps import Step, Subject
from sdgrank.evaluation.subsamples import SUBSAMPLES, mean_value, measure_each
from sdgrank.metrics.context import Comparison, RealData
from sdgrank.metrics.metric import Cause, Family, Fresh, Need, Request, Value
from sdgrank.ranking.references import COPY, FRESH, INDEPENDENT
from sdgrank.spec.model import Spec

_MANY_PEOPLE = 20_000
"""Past this, a third varies so little that three of them fix the mean."""


def reference_steps(
    evaluator: Evaluator, requests: Sequence[Request], names: Sequence[str], *, intervals: bool
) -> Iterator[Step]:
    real_data = evaluator.real_data

    def steps(
        row: Row, table: Callable[[RealData], Comparison], wanted: Sequence[Request]
    ) -> Iterator[Step]:
        subject = Subject(lambda: (row, table(real_data)))
        return subject.measuring(wanted, intervals=intervals and row.name != COPY)

    for name in names:
        row = Row(name, evaluator.real, {}, reference=True)
        wanted = [it for it in requests if _is_wanted(real_data, name, it)]
        if name == COPY:
            yield from steps(row, references.copy_of_real, wanted)
        elif name == INDEPENDENT:
            yield from steps(row, references.independent_columns, wanted)
        elif name == FRESH:
            row = replace(row, source=evaluator.holdout or evaluator.real)
            by_table = _fresh_tables(real_data, wanted)
            yield partial(_from_thirds, row, real_data, by_table.pop(references.thirds, []))
            yield partial(_blank, row, by_table.pop(None, []))
            for table, its in by_table.items():
                yield from steps(row, table, its)
        yield partial(_blank, row, [it for it in requests if it not in wanted])


def _is_wanted(real_data: RealData, row: str, request: Request) -> bool:
    """On a large table, a slow metric is measured only for the rows that its scale rests on."""
    metric, spec = request.metric, real_data.spec
    if spec and row in rows_named(spec, request.name):
        return True
    if row == INDEPENDENT and metric.family is Family.PRIVACY:
        return False
    is_quick = metric.resampled or real_data.real.people <= _MANY_PEOPLE
    is_optional = real_data.on_scale or metric.group == "leaks"
    is_anchor = metric.worst is not None and row in (metric.best, metric.worst)
    return is_quick or is_anchor or not is_optional


def rows_named(spec: Spec, column: str) -> Iterator[object]:
    """As an anchor of this column's metric, or as the row to beat on it."""
    for name, entry in spec.metrics.items():
        if entry.column == column:
            yield from (entry.best, entry.worst)
            bounds = (purpose.require.get(name) for purpose in spec.purposes.values())
            yield from (it.beats for it in bounds if it)


def _fresh_tables(real_data: RealData, requests: Sequence[Request]) -> dict[Any, list[Request]]:
    """An anchor must allow for the holdout's size. Elsewhere the row is the holdout as it is."""
    has_holdout = real_data.held_out is not None
    by_table: dict[Any, list[Request]] = {}
    for request in requests:
        metric = request.metric
        how = metric.fresh if real_data.on_scale or not has_holdout else Fresh.HOLDOUT
        table: Any
        if how is Fresh.THIRDS:
            table = references.thirds
        elif not has_holdout:
            table = None
        elif how is Fresh.REAL:
            table = references.copy_of_real
        else:
            needs_another = Need.HOLDOUT in metric.needs
            table = references.split_holdout if needs_another else references.whole_holdout
        by_table.setdefault(table, []).append(request)
    return by_table


def _from_thirds(row: Row, real_data: RealData, requests: Sequence[Request]) -> Row:
    count = SUBSAMPLES if real_data.real.people <= _MANY_PEOPLE else 3
    found = measure_each(references.thirds(real_data, count if requests else 0), requests)
    return replace(row, values={it.name: mean_value(found[it.name], it.metric) for it in requests})


def _blank(row: Row, requests: Sequence[Request]) -> Row:
    blank = Value.undefined("is not measured for this reference row", Cause.NOT_APPLICABLE)
    return replace(row, values={request.name: blank for request in requests})
