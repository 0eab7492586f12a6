"""The one writer of evaluation tables: a row for each generator, data set and run."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING

from sdgrank.ranking.evaluations import Cell, Evaluations, Label, Origin, Place
from sdgrank.spec.model import Spec
from sdgrank.tables.io.csv_text import csv_text
from sdgrank.tables.scores.labels import LabelCells, Labeller
from sdgrank.tables.scores.layout import match_metrics

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class ScoreRow:
    label: Label
    values: Mapping[str, float | Decimal | None]
    annotations: Mapping[str, object] = field(default_factory=dict)
    """Further columns, such as `seed` and `undefined`."""

    def cell(self, column: str) -> object:
        """A label or an annotation, or None if it is empty."""
        cell = getattr(self.label, column) if column in Label._fields else None
        cell = self.annotations.get(column, cell)
        return None if cell == "" else cell


@dataclass(frozen=True)
class ScoreTable:
    """`before` and `after` name the labels and annotations on either side of the metrics."""

    rows: Iterable[ScoreRow]
    metrics: Sequence[str]
    before: Sequence[str] = Label._fields[:3]
    after: Sequence[str] = Label._fields[3:]

    def without_empty_columns(self) -> "ScoreTable":
        """Leave out the labels and annotations that are empty, false or 0 in every row."""
        rows = list(self.rows)

        def used(columns: Sequence[str]) -> list[str]:
            return [it for it in columns if it == "generator" or any(row.cell(it) for row in rows)]

        return ScoreTable(rows, self.metrics, used(self.before), used(self.after))

    @property
    def header(self) -> list[str]:
        return [*self.before, *self.metrics, *self.after]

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
        return frame.astype(dict.fromkeys(self.metrics, float))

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
        return Evaluations(labels, values, Origin(metric_names=self.metrics))

    def _records(self) -> Iterator[list[object]]:
        for row in self.rows:
            values = (row.values[name] for name in self.metrics)
            yield [*map(row.cell, self.before), *values, *map(row.cell, self.after)]


def _exact(value: float | Decimal | None) -> Cell:
    return None if value is None or value != value else Decimal(str(value))


def plain_table(evaluations: Evaluations) -> ScoreTable:
    """Evaluations that were read or recorded, with the long hashes last."""
    rows = (
        ScoreRow(label, {name: cells[at] for name, cells in evaluations.values.items()})
        for at, label in enumerate(evaluations.labels)
    )
    table = ScoreTable(rows, list(evaluations.values), Label._fields[:4], ["sha256"])
    return table.without_empty_columns()
