"""Counts by survey weight. Weights are scaled to a mean of 1, so totals still sum to the rows."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sdgrank.metrics.cache import cached
from sdgrank.metrics.encoding.table import (
    Floats,
    Integers,
    Table,
    level_counts,
    levels,
    sorted_numbers,
)


@cached
def scaled_weights(table: Table) -> Floats | None:
    """None where every row counts the same."""
    if table.weights is None or not table.weights.any():
        return None
    scaled: Floats = table.weights / table.weights.mean()
    return scaled


def row_weights(table: Table) -> Floats:
    weights = scaled_weights(table)
    return np.ones(len(table)) if weights is None else weights


def unweighted(table: Table) -> Table:
    return table if table.weights is None else _without_weights(table)


@cached
def _without_weights(table: Table) -> Table:
    return replace(table, weights=None)


@cached
def level_totals(table: Table, index: int) -> NDArray[Any]:
    """The weight of the rows at each level of a column."""
    if (weights := scaled_weights(table)) is None:
        return level_counts(table, index)
    return np.bincount(levels(table, index), weights, table.columns[index].level_count)


def share_before(table: Table, index: int, places: Integers) -> Floats:
    """Of a column's `sorted_numbers`, the share that lies before each place."""
    if scaled_weights(table) is None:
        return places / len(sorted_numbers(table, index))
    return _running_shares(table, index)[places]


@cached
def _running_shares(table: Table, index: int) -> Floats:
    order = np.argsort(table.values[index])[: len(sorted_numbers(table, index))]
    running = np.pad(row_weights(table)[order].cumsum(), (1, 0))
    shares: Floats = running / running[-1]
    return shares


@cached
def effective_people(table: Table) -> float:
    """Kish's: how many people of one row and equal weight would give as precise a share."""
    weights = row_weights(table)
    by_person = weights if table.person is None else np.bincount(table.person, weights)
    return float(len(table) ** 2 / (by_person @ by_person))


@cached
def effective_people_between(table: Table, index: int) -> Floats:
    """At [a, b], Kish's effective number of people at the levels from a up to b.

    It is never more than their true number, and less where some have many rows or large weights.
    """
    totals = level_totals(table, index)
    if table.person is None:
        squares = totals
        if table.weights is not None:
            squares = np.bincount(levels(table, index), row_weights(table) ** 2, len(totals))
        products = np.diag(squares)
    else:
        cells = table.person, levels(table, index)
        by_person = csr_array((row_weights(table), cells), shape=(table.people, len(totals)))
        products = (by_person.T @ by_person).toarray()
    sums = np.pad(totals.cumsum(), (1, 0))
    running = np.pad(products.cumsum(axis=0).cumsum(axis=1), (1, 0))
    spread = np.add.outer(np.diag(running), np.diag(running)) - 2 * running
    squared = np.square(np.subtract.outer(sums, sums))
    people: Floats = np.divide(squared, spread, out=np.zeros(spread.shape), where=spread > 1e-9)
    return people.round(6)
