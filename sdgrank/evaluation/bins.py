"""Counts that are safe to publish, in bins that give no one's value away."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdgrank.metrics.cache import cached
from sdgrank.metrics.encoding.labels import FEWEST_PEOPLE, people_by_level, people_counts
from sdgrank.metrics.encoding.rounding import number_text, round_dates, round_edges
from sdgrank.metrics.encoding.table import (
    MISSING,
    Floats,
    Integers,
    Table,
    levels,
    sorted_numbers,
)
from sdgrank.tables.microdata.column import has_fractions, tally
from sdgrank.tables.microdata.roles import Kind

ROUNDED_TO = 5
MOST_BARS = 12

Shares = tuple[float | None, ...]
"""None stands for the rows of fewer than `FEWEST_PEOPLE` people, and so also for no rows."""


def published(table: Table, places: Integers, size: int) -> Shares:
    """The share of the table's rows in each of so many bins, from each row's bin.

    Rounding keeps the total from giving a suppressed count away.
    """
    counts = np.bincount(places, minlength=size)
    shares = np.minimum(np.round(counts / ROUNDED_TO) * ROUNDED_TO / max(len(table), 1), 1)
    people = counts if table.person is None else people_by_level(places, table.person, size)
    return tuple(
        it if many else None
        for it, many in zip(shares.tolist(), people >= FEWEST_PEOPLE, strict=True)
    )


@dataclass(frozen=True)
class ValueBins:
    """A bin for each common value or code, with its label, and a last one for all the rest."""

    labels: tuple[str, ...]
    values: Floats

    def places(self, values: NDArray[Any]) -> Integers:
        places = np.full(len(values), len(self.values), np.uint8)
        for place, value in enumerate(self.values):
            places[values == value] = place
        return places


@dataclass(frozen=True)
class IntervalBins:
    """The labels name the edges. The first and the last bin are open-ended."""

    labels: tuple[str, ...]
    edges: Floats

    def places(self, values: NDArray[Any]) -> Integers:
        places = np.zeros(len(values), np.uint8)
        for edge in self.edges:
            places += (values >= edge).view(np.uint8)
        return places


def shares_of(table: Table, real: Table, index: int) -> Shares:
    """In each of the column's bins, and last the missing values."""
    bins = bins_of(real, index)
    places = bins.places(table.values[index])
    places[levels(table, index) == MISSING] = len(bins.labels) + 1
    return published(table, places, len(bins.labels) + 2)


@cached
def bins_of(real: Table, index: int) -> ValueBins | IntervalBins:
    column, cells = real.columns[index], real.values[index]
    if not column.is_numeric:
        common = _commonest(people_counts(real, index)[1:-1])
        return ValueBins(tuple(column.labels[i] for i in common), common.astype(np.float64) + 1)
    people: Integers
    values, people = tally(cells)
    if len(values) > MOST_BARS and len((intervals := _intervals(real, index)).edges):
        return intervals
    if real.person is not None:
        places = np.searchsorted(values, cells)
        people = people_by_level(places, real.person, len(values) + 1)[:-1]
    values = values[np.sort(_commonest(people))]
    spell = _moment if column.kind is Kind.DATE else number_text
    return ValueBins(tuple(map(spell, values)), values)


def _commonest(people: Integers) -> Integers:
    order = np.argsort(-people, kind="stable")[:MOST_BARS]
    return order[people[order] >= FEWEST_PEOPLE]


def _intervals(real: Table, index: int) -> IntervalBins:
    """Round edges, none among the outermost hundredth or `FEWEST_PEOPLE` at either end."""
    ordered = sorted_numbers(real, index)
    lows, highs = (_extremes(real, index, pick) for pick in (np.fmin, np.fmax))
    tail = max(FEWEST_PEOPLE, len(lows) // 100)
    if len(lows) < 2 * tail or lows[tail - 1] >= highs[-tail]:
        return IntervalBins((), np.empty(0))
    low, high = lows[tail - 1], highs[-tail]
    most = min(max(len(lows) // (2 * FEWEST_PEOPLE), 4), 20)
    if real.columns[index].kind is Kind.DATE:
        edges, names = round_dates(low, high, most)
        return IntervalBins(names, edges)
    edges = round_edges(low, high, most, whole=not has_fractions(ordered))
    return IntervalBins(tuple(map(number_text, edges)), edges)


def _extremes(real: Table, index: int, pick: np.ufunc) -> Floats:
    """Each person's lowest or highest value, in order."""
    if real.person is None:
        return sorted_numbers(real, index)
    found = np.full(real.people, np.nan)
    pick.at(found, real.person, real.values[index])
    return np.sort(found[~np.isnan(found)])


def _moment(seconds: float) -> str:
    return str(np.datetime64(int(seconds), "s")).removesuffix("T00:00:00").replace("T", " ")
