"""Predicates such as "age ≥ 88, born in Peru, a nurse", and the rows that fit them."""

from typing import NamedTuple

import numpy as np

from sdgrank.metrics.algorithms.compiled import compiled, inlined
from sdgrank.metrics.algorithms.neighbours.geometry import FAR, Floats, Indices


class Predicates(NamedTuple):
    """Row i asks that each of `columns[i]` lie from `low[i]` to `high[i]`. Missing is `FAR`."""

    columns: Indices
    low: Floats
    high: Floats

    def take(self, rows: Indices) -> "Predicates":
        return Predicates(self.columns[rows], self.low[rows], self.high[rows])


class _Sorted(NamedTuple):
    rows: Floats
    order: Indices
    """For each column, the rows in its order."""
    values: Floats
    """For each column, its values in order."""
    owner: Indices


@inlined
def _place(values: Floats, column: int, bound: float, after: bool) -> int:
    low, high = 0, values.shape[1]
    while low < high:
        middle = (low + high) // 2
        if values[column, middle] < bound or (after and values[column, middle] == bound):
            low = middle + 1
        else:
            high = middle
    return low


@compiled
def _tally(
    table: _Sorted,
    predicates: Predicates,
    weights: Floats,
    enough: int,
    totals: Floats,
    counted: Indices,
) -> None:
    columns, low, high = predicates
    for predicate in range(len(columns)):
        # Go through the rows that meet the condition that fewest meet.
        start, stop, lead = 0, len(table.rows) + 1, 0
        for part in range(columns.shape[1]):
            column = columns[predicate, part]
            first = _place(table.values, column, low[predicate, part], False)
            last = _place(table.values, column, high[predicate, part], True)
            if last - first < stop - start:
                start, stop, lead = first, last, column
        fitting = 0
        for place in range(start, stop):
            row, fits = table.order[lead, place], True
            for part in range(columns.shape[1]):
                value = table.rows[row, columns[predicate, part]]
                fits &= (low[predicate, part] <= value) & (value <= high[predicate, part])
            if fits and counted[table.owner[row]] != predicate:
                counted[table.owner[row]] = predicate
                for weight in range(weights.shape[1]):
                    totals[predicate, weight] += weights[table.owner[row], weight]
                fitting += 1
                if fitting == enough:
                    break


class PredicateCounter:
    def __init__(self, rows: Floats, owner: Indices) -> None:
        """A predicate that fits several rows of one owner fits that owner once."""
        by_column = np.ascontiguousarray(rows.T)
        order = np.argsort(by_column, axis=1)
        self._table = _Sorted(rows, order, np.take_along_axis(by_column, order, axis=1), owner)

    def tally(self, predicates: Predicates, weights: Floats, enough: int) -> Floats:
        """For each predicate, the sums of the weights of the first `enough` owners that fit it."""
        totals = np.zeros((len(predicates.columns), weights.shape[1]))
        _tally(self._table, predicates, weights, enough, totals, np.full(len(weights), -1))
        return totals


def predicates_from(cells: Floats, columns: Indices, medians: Floats) -> Predicates:
    """A category or missing value is matched; a number bounds the side away from the median.

    A column of categories has NaN for its median.
    """
    is_number = ~np.isnan(medians[columns]) & (cells != FAR)
    is_high = cells > medians[columns]
    low = np.where(is_number & ~is_high, FAR / 2, cells)
    return Predicates(columns, low, np.where(is_number & is_high, np.inf, cells))
