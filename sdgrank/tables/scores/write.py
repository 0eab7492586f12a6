"""The one writer of evaluation tables: a row for each generator, data set and run."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING

from sdgrank.ranking import leak_verdict
from sdgrank.ranking.evaluations import Budget, Cell, Evaluations, Interval, Label, Origin, Place
from sdgrank.ranking.leak_verdict import LeakVerdict
from sdgrank.spec.model import Spec
from sdgrank.tables.io.csv_text import csv_text
from sdgrank.tables.scores.intervals import end_columns, ends_of, paired
from sdgrank.tables.scores.labels import LabelCells, Labeller
from sdgrank.tables.scores.layout import match_metrics
from sdgrank.tables.scores.remarks import budgets_of

if TYPE_CHECKING:
    from pandas import DataFrame


Number = float | Decimal | None


@dataclass(frozen=True)
class ScoreRow:
    label: Label
    values: Mapping[str, Number]
    annotations: Mapping[str, object] = field(default_factory=dict)
    """Further columns, such as `seed` and `undefined`."""
    intervals: Mapping[str, tuple[Number, Number] | None] = field(default_factory=dict)
    leak: LeakVerdict | None = None

    def cell(self, column: str) -> object:
        """A label, an annotation or a part of the verdict, or None if it is empty."""
        cell = getattr(self.label, column) if column in Label._fields else None
        cell = self.leak.cells().get(column, cell) if self.leak else cell
        cell = self.annotations.get(column, cell)
        return None if cell == "" else cell

    def ends(self, metric: str) -> tuple[Number, Number]:
        return self.intervals.get(metric) or (None, None)


@dataclass(frozen=True)
class ScoreTable:
    """`before` and `after` name the labels and annotations on either side of the numbers."""

    rows: Iterable[ScoreRow]
    metrics: Sequence[str]
    before: Sequence[str] = Label._fields[:3]
    after: Sequence[str] = Label._fields[3:]
    with_intervals: Sequence[str] = ()
    """The metrics whose intervals follow the values, as `NAME_low` and `NAME_high`."""

    def without_empty_columns(self) -> "ScoreTable":
        """Leave out the labels, annotations and intervals that are empty, false or 0 throughout."""
        rows = list(self.rows)

        def used(columns: Sequence[str]) -> list[str]:
            return [it for it in columns if it == "generator" or any(row.cell(it) for row in rows)]

        ranged = [it for it in self.with_intervals if any(row.intervals.get(it) for row in rows)]
        before, after = used(self.before), used(self.after)
        return replace(self, rows=rows, before=before, after=after, with_intervals=ranged)

    @property
    def header(self) -> list[str]:
        return [*self.before, *self._numbers, *self.after]

    @property
    def _numbers(self) -> list[str]:
        return [*self.metrics, *(end for name in self.with_intervals for end in ends_of(name))]

    def lines(self) -> Iterator[str]:
        """CSV, a line at a time, so that a long study is never held in memory."""
        yield csv_text([self.header])
        for record in self._records():
            yield csv_text([record])

    def to_csv(self) -> str:
        return "".join(self.lines())

    def to_frame(self) -> "DataFrame":
        """Metrics are floats, with NaN for a missing value."""
        import pandas as pd

        frame = pd.DataFrame(self._records(), columns=self.header)
        return frame.astype(dict.fromkeys(self._numbers, float))

    def to_evaluations(self, spec: Spec) -> Evaluations:
        """What reading `to_csv()` gives, without the detour through text."""
        rows, labeller = list(self.rows), Labeller(spec.table)
        shown = [field for field in Label._fields if field in (*self.before, *self.after)]
        used = [field for field in shown if any(row.cell(field) for row in rows)]
        labels = [
            labeller.label(
                LabelCells(**{field: str(row.cell(field) or "") for field in used}),
                partial(Place, Origin.file, number),
            )
            for number, row in enumerate(rows, start=2)
        ]
        found = match_metrics(self.metrics, {name: it.column for name, it in spec.metrics.items()})
        values = {
            name: [_exact(row.values[self.metrics[at]]) for row in rows]
            for name, (at, *_) in found.items()
        }
        known = end_columns(spec)
        intervals: dict[str, Sequence[Interval | None]] = {}
        for name, (at, *_) in found.items():
            if self.metrics[at] in self.with_intervals and ends_of(name)[0] in known:
                ends = [row.ends(self.metrics[at]) for row in rows]
                column = paired(*([_exact(it[side]) for it in ends] for side in (0, 1)))
                intervals |= {name: column} if any(column) else {}
        leaks = {it.key: row.leak for it, row in zip(labels, rows, strict=True) if row.leak}
        epsilons = ([_exact(row.values.get(name)) for row in rows] for name in Budget._fields)
        budgets = {label.key: it for label, it in budgets_of(labels, *epsilons)}
        origin = Origin(metric_names=self.metrics)
        return Evaluations(labels, values, origin, intervals, leaks, budgets)

    def _records(self) -> Iterator[list[object]]:
        for row in self.rows:
            values = (row.values[name] for name in self.metrics)
            ends = (end for name in self.with_intervals for end in row.ends(name))
            yield [*map(row.cell, self.before), *values, *ends, *map(row.cell, self.after)]


def _exact(value: Number) -> Cell:
    return None if value is None or value != value else Decimal(str(value))


def plain_table(evaluations: Evaluations) -> ScoreTable:
    """Evaluations that were read or recorded, with the long hashes last."""
    budgets = {key: it._asdict() for key, it in evaluations.budgets.items()}
    rows = (
        ScoreRow(
            label,
            {name: cells[at] for name, cells in evaluations.values.items()},
            budgets.get(label.key, {}),
            {name: cells[at] for name, cells in evaluations.intervals.items()},
            evaluations.leaks.get(label.key),
        )
        for at, label in enumerate(evaluations.labels)
    )
    after = [*leak_verdict.COLUMNS, "sha256"]
    metrics = list(evaluations.values)
    table = ScoreTable(rows, metrics, Label._fields[:4], after, metrics).without_empty_columns()
    declared = [name for name in Budget._fields if budgets and name not in metrics]
    return replace(table, after=[*declared, *table.after])
