"""How much of the real relationships between columns a synthetic table keeps.

Each cell of a real two-way table gets a score: the chance that a row in it is real, and not a row
of independent columns. A table earns the mean score of its rows, less what its own columns would
earn if they were unrelated. That is 0 for independent columns of any size and shape, which no
distance between tables can promise.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.joint import (
    counts_at,
    counts_if_independent,
    margins_at,
    pair_counts,
    pair_order,
)
from sdgrank.metrics.encoding.table import Floats, Table
from sdgrank.metrics.encoding.weights import row_weights
from sdgrank.metrics.metric import UndefinedError, Value


class _Scores(NamedTuple):
    """For the pairs of one column with its partners."""

    of_cells: Floats
    weights: Floats
    """For each pair, the part of what the real table earns that other real rows would earn too."""
    fresh: float
    """What fresh real rows would earn, weighted and summed over the pairs."""


def dependence(comparison: Comparison) -> Value:
    real, synthetic = comparison.real, comparison.synthetic
    earned = possible = 0.0
    for index in pair_order(real)[:-1]:
        scores, ours, theirs = (
            _scores(real, index),
            pair_counts(real, index),
            pair_counts(synthetic, index),
        )
        observed = counts_at(ours.cells, theirs.cells, theirs.counts)
        excess = (observed - counts_if_independent(synthetic, index, ours.cells)) / len(synthetic)
        earned += float(scores.weights @ ours.sums(scores.of_cells * excess))
        possible += scores.fresh
    if possible < 1e-12:
        raise UndefinedError("no two columns of the real table are related")
    return Value(earned / possible, weight=possible)


@cached
def _scores(real: Table, index: int) -> _Scores:
    pairs, rows = pair_counts(real, index), len(real)
    counts, expected = pairs.counts, counts_if_independent(real, index)
    scores = counts / (counts + expected)
    by_chance = pairs.sums(scores * expected) / rows
    own = pairs.sums(scores * counts) / rows - by_chance

    # Each real row, scored as if it had been left out of the counts, stands for a fresh row.
    first, second = margins_at(real, index, pairs.cells)
    one = _row_weight(real, index)
    others = counts - one
    total = others + (first - one) * (second - one) / np.maximum(rows - one, 1)
    left_out = np.divide(others, total, out=np.zeros(len(counts)), where=total > 1e-12)
    fresh = np.maximum(pairs.sums(left_out * counts) / rows - by_chance, 0)
    weights = np.divide(fresh, own, out=np.zeros(len(own)), where=own > 1e-12).clip(0, 1)
    return _Scores(scores, weights, float(weights @ fresh))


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
