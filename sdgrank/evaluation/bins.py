"""Counts that are safe to publish, in bins that give no one's value away."""

from dataclasses import dataclass
from math import ceil, floor, log10
from typing import Literal

import numpy as np

from sdgrank.metrics.cache import cached
from sdgrank.metrics.encoding.table import (
    MISSING,
    Floats,
    Integers,
    Table,
    level_counts,
    sorted_numbers,
)
from sdgrank.tables.microdata.roles import Kind

FEWEST = 10
ROUNDED_TO = 5
MOST_BARS = 12

Shares = tuple[float | None, ...]
"""None stands for fewer than `FEWEST` rows, which includes none."""


def published(counts: Integers, rows: int) -> Shares:
    """Rounding keeps the total from giving a suppressed count away."""
    return tuple(
        None if count < FEWEST else min(round(count / ROUNDED_TO) * ROUNDED_TO / rows, 1.0)
        for count in counts.tolist()
    )


@dataclass(frozen=True)
class ValueBins:
    """A bin for each common value or code, with its label, and a last one for all the rest."""

    labels: tuple[str, ...]
    values: Floats

    def count(self, table: Table, index: int) -> Integers:
        counts = [np.count_nonzero(table.values[index] == value) for value in self.values]
        return np.array([*counts, len(table) - level_counts(table, index)[MISSING] - sum(counts)])


@dataclass(frozen=True)
class IntervalBins:
    """The labels name the edges. The first and the last bin are open-ended."""

    labels: tuple[str, ...]
    edges: Floats

    def count(self, table: Table, index: int) -> Integers:
        ordered = sorted_numbers(table, index)
        return np.diff(np.searchsorted(ordered, self.edges), prepend=0, append=len(ordered))


@cached
def bins_of(real: Table, index: int) -> ValueBins | IntervalBins:
    column = real.columns[index]
    if not column.is_numeric:
        counts = level_counts(real, index)[1:-1]
        common = _commonest(counts)
        return ValueBins(tuple(column.labels[i] for i in common), common.astype(np.float64) + 1)
    ordered = sorted_numbers(real, index)
    values, counts = np.unique(ordered, return_counts=True)
    if len(values) > MOST_BARS and len((intervals := _intervals(ordered, column.kind)).edges):
        return intervals
    values = values[np.sort(_commonest(counts))]
    spell = _moment if column.kind is Kind.DATE else _number
    return ValueBins(tuple(map(spell, values)), values)


def _commonest(counts: Integers) -> Integers:
    order = np.argsort(-counts, kind="stable")[:MOST_BARS]
    return order[counts[order] >= FEWEST]


def _intervals(ordered: Floats, kind: Kind) -> IntervalBins:
    """Round edges, none of them among the outermost hundredth or `FEWEST` rows at either end."""
    tail = max(FEWEST, len(ordered) // 100)
    if len(ordered) < 2 * tail or ordered[tail - 1] >= ordered[-tail]:
        return IntervalBins((), np.empty(0))
    low, high = ordered[tail - 1], ordered[-tail]
    most = min(max(len(ordered) // (2 * FEWEST), 4), 20)
    if kind is Kind.DATE:
        return _date_intervals(low, high, most)
    edges = _round_edges(low, high, most, whole=not np.any(ordered % 1))
    return IntervalBins(tuple(map(_number, edges)), edges)


def _round_edges(low: float, high: float, most: int, *, whole: bool) -> Floats:
    """The multiples of a round step that lie strictly between the ends."""
    power = 10.0 ** floor(log10((high - low) / most))
    step = next(it * power for it in (1, 2, 5, 10, 20) if it * power * most >= high - low)
    step = max(step, 1) if whole else step
    multiples = range(floor(low / step), ceil(high / step) + 1)
    edges = np.unique([float(f"{multiple * step:.15g}") for multiple in multiples])
    return edges[(edges > low) & (edges < high)]


def _date_intervals(low: float, high: float, most: int) -> IntervalBins:
    """In the longest unit of the calendar of which the span holds a few."""
    unit: Literal["Y", "M", "D", "h", "m", "s"]
    for unit in ("Y", "M", "D", "h", "m", "s"):
        ends = np.array([low, high]).astype("datetime64[s]").astype(f"datetime64[{unit}]")
        first, last = ends.astype(np.int64) + (origin := 1970 * (unit == "Y"))
        if last - first >= 6:
            counts = _round_edges(first, last + 1, most, whole=True) - origin
            moments = counts.astype(np.int64).astype(ends.dtype)
            moments = moments[moments < np.datetime64(int(high), "s")]
            labels = np.datetime_as_string(moments, "m" if unit == "h" else unit)
            seconds = moments.astype("datetime64[s]").astype(np.float64)
            return IntervalBins(tuple(label.replace("T", " ") for label in labels), seconds)
    return IntervalBins((), np.empty(0))


def _number(value: float) -> str:
    return f"{value + 0.0:{',' if abs(value) >= 10_000 else ''}.12g}"


def _moment(seconds: float) -> str:
    return str(np.datetime64(int(seconds), "s")).removesuffix("T00:00:00").replace("T", " ")
