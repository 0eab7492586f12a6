"""How much of the real relationships between columns a synthetic table keeps.

Each cell of a real two-way table gets a score: the chance that a row in it is real, and not a row
of independent columns. A table earns the mean score of its rows, less what its own columns would
earn if they were unrelated. That is 0 for independent columns of any size and shape, which no
distance between tables can promise.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdgrank.core.phrases import quoted
from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.joint import (
    counts_at,
    counts_if_independent,
    margins_at,
    pair_counts,
    pair_order,
)
from sdgrank.metrics.encoding.table import Floats, Table, person_of, person_ranks
from sdgrank.metrics.encoding.weights import row_weights
from sdgrank.metrics.metric import UndefinedError, Value
from sdgrank.tables.microdata.headers import match_names

_FOLDS = 10


class _Scores(NamedTuple):
    """For the pairs of one column with its partners."""

    of_cells: Floats
    weights: Floats
    """For each pair, the part of what the real table earns that other real rows would earn too."""
    fresh: Floats
    """For each pair, what fresh real rows would earn, weighted."""


def dependence(comparison: Comparison, *, column: str, without: tuple[str, ...]) -> Value:
    real, synthetic = comparison.real, comparison.synthetic
    is_named = _is_among(real, (column,)) if column else np.ones(len(real.columns), bool)
    is_kept = ~_is_among(real, without)
    earned = possible = 0.0
    for index in pair_order(real)[:-1]:
        partners = pair_counts(real, index).partners
        counts = is_kept[index] & is_kept[partners] & (is_named[index] | is_named[partners])
        if counts.any():
            earned += float(earned_by(synthetic, real, index)[counts].sum())
            possible += float(earned_by_fresh_rows(real, index)[counts].sum())
    if possible < 1e-12:
        if column:
            raise UndefinedError(f"no column of the real table is related to {quoted(column)}")
        raise UndefinedError("no two columns of the real table are related")
    return Value(earned / possible, weight=possible)


def _is_among(real: Table, names: tuple[str, ...]) -> NDArray[np.bool_]:
    return np.isin(real.names, list(match_names(names, real.names).values()))


def earned_by(synthetic: Table, real: Table, index: int) -> Floats:
    """For each pair of the column with one of its partners."""
    scores, ours, theirs = (
        _scores(real, index),
        pair_counts(real, index),
        pair_counts(synthetic, index),
    )
    observed = counts_at(ours.cells, theirs.cells, theirs.counts)
    excess = (observed - counts_if_independent(synthetic, index, ours.cells)) / len(synthetic)
    return scores.weights * ours.sums(scores.of_cells * excess)


def earned_by_fresh_rows(real: Table, index: int) -> Floats:
    return _scores(real, index).fresh


@cached
def _scores(real: Table, index: int) -> _Scores:
    pairs, rows = pair_counts(real, index), len(real)
    counts, expected = pairs.counts, counts_if_independent(real, index)
    scores = counts / (counts + expected)
    by_chance = pairs.sums(scores * expected) / rows
    own = pairs.sums(scores * counts) / rows - by_chance

    left_out = _each_row_left_out if real.person is None else _people_left_out
    fresh = np.maximum(pairs.sums(left_out(real, index)) / rows - by_chance, 0)
    weights = np.divide(fresh, own, out=np.zeros(len(own)), where=own > 1e-12).clip(0, 1)
    return _Scores(scores, weights, weights * fresh)


def _each_row_left_out(real: Table, index: int) -> Floats:
    """What each cell earns. A real row, scored as if left out, stands for a fresh one."""
    pairs, one = pair_counts(real, index), _row_weight(real, index)
    earned: Floats = pairs.counts * _without(real, index, one, (one, one), one)
    return earned


def _people_left_out(real: Table, index: int) -> Floats:
    """The same, a fold of people at a time, since a person's other rows are no stranger's."""
    pairs = pair_counts(real, index)
    earned = np.zeros(len(pairs.cells))
    for fold, scale in _folds(real):
        own = pair_counts(fold, index)
        counts = scale * counts_at(pairs.cells, own.cells, own.counts)
        margins = tuple(scale * it for it in margins_at(fold, index, pairs.cells))
        earned += counts * _without(real, index, counts, margins, scale * len(fold))
    return earned


def _without(real: Table, index: int, counts: Any, margins: tuple[Any, ...], rows: Any) -> Floats:
    """Each cell's score with so many rows taken from it, from its two margins, and from all."""
    pairs = pair_counts(real, index)
    first, second = margins_at(real, index, pairs.cells)
    others = np.maximum(pairs.counts - counts, 0)
    total = others + (first - margins[0]) * (second - margins[1]) / np.maximum(len(real) - rows, 1)
    scores: Floats = np.divide(others, total, out=np.zeros(len(others)), where=total > 1e-12)
    return scores


@cached
def _folds(real: Table) -> list[tuple[Table, float]]:
    """Each with its mean weight, as a table's weights are scaled to a mean of 1."""
    fold_of = (person_ranks(real, 0) % _FOLDS)[person_of(real)]
    weights, table = row_weights(real), replace(real, withheld={})
    folds = (np.flatnonzero(fold_of == it) for it in range(_FOLDS))
    return [
        (table.take(rows), float(weights[rows].mean())) for rows in folds if weights[rows].any()
    ]


def _row_weight(real: Table, index: int) -> Floats | float:
    """In each cell, that of a row drawn in proportion to its weight."""
    if real.weights is None:
        return 1.0
    squares = pair_counts(_with_squared_weights(real), index).counts
    mean: Floats = squares * np.square(row_weights(real)).mean() / pair_counts(real, index).counts
    return mean


@cached
def _with_squared_weights(real: Table) -> Table:
    return replace(real, weights=np.square(row_weights(real)))
