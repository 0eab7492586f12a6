"""Counts by survey weight. Weights are scaled to a mean of 1, so totals still sum to the rows."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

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
