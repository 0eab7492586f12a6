"""Gradient-boosted trees for two classes, over binned columns.

The method is that of LightGBM and of scikit-learn's histogram boosting. Here the table is binned
once for all folds. benchmarks/algorithms.py times both with the same trees, leaves and bins.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdgrank.metrics.algorithms.compiled import compiled, inlined
from sdgrank.metrics.algorithms.neighbours import simd
from sdgrank.metrics.encoding.table import Floats, Table
from sdgrank.tables.microdata.column import tally

BINS = 64
TREES = 40
LEARNING_RATE = 0.25
FEWEST_LEAVES, MOST_LEAVES = 3, 31
ROWS_PER_LEAF = 500
"""Large trees overfit few rows, and their confident errors would count against a perfect table."""
L2_PENALTY = 5.0
MIN_HESSIAN = 1.0

_AHEAD = 24
"""A small leaf's rows lie scattered, so they are fetched so many rows before they are needed."""
_SUREST = 100
"""The largest log odds, which keeps the odds finite."""

Bins = NDArray[np.uint8]
Indices = NDArray[np.uint32]
Gradients = NDArray[np.complex128]
"""A gradient and a Hessian as one complex number, so that one instruction adds both."""


class _Training(NamedTuple):
    bins: Bins
    by_column: Bins
    """The same, transposed. A split reads one column, which fits a cache when the rows do not."""
    categorical: NDArray[np.bool_]
    labels: Floats
    odds: Floats
    gradients: Gradients
    leaf: Bins
    rows: Indices
    """In the order of their leaves."""
    spare: Indices


class _Leaves(NamedTuple):
    """Buffers for the leaves of one tree, and the best split that each has."""

    spans: NDArray[np.int64]
    """Where its rows start and stop."""
    histograms: Gradients
    totals: Gradients
    gains: Floats
    columns: NDArray[np.int64]
    goes_left: NDArray[np.bool_]
    order: NDArray[np.int64]
    keys: Floats


class _Forest(NamedTuple):
    """Trees in the form of QuickScorer (Lucchese et al. 2015), which follows no branches."""

    reachable: Indices
    """By column, bin and tree, a bit for each leaf that allows it. Exactly one leaf of a tree
    allows all of a row's bins."""
    steps: Floats
    """By tree and leaf, what it adds to the log odds."""


def binned(table: Table, columns: list[int]) -> Bins:
    """Bin 0 holds missing numbers. Others hold about equally many rows, or one common value."""
    bins = np.empty((len(table), len(columns)), np.uint8)
    for place, index in enumerate(columns):
        values = table.values[index].astype(np.float64, copy=False)
        starts, counts = tally(values)
        if len(starts) >= BINS:
            weights = counts.astype(np.float64)
            for _ in range(10):
                weights = np.minimum(weights, 2 * weights.sum() / (BINS - 1))
            middles = (np.cumsum(weights) - weights / 2) * ((BINS - 1) / weights.sum())
            starts = starts[np.flatnonzero(np.diff(middles.astype(int), prepend=-1))]
        _find_bins(values, np.append(starts, np.full(BINS - len(starts), np.nan)), bins, place)
    return bins


def held_out_probabilities(
    bins: Bins,
    categorical: NDArray[np.bool_],
    labels: Floats,
    held: NDArray[np.bool_],
    fewest_leaves: int = FEWEST_LEAVES,
) -> Floats:
    """Of label 1, for the held-out rows, from trees fitted on the others."""
    known = labels[~held]
    odds = known.mean() / (1 - known.mean())
    forest = _fit(bins.compress(~held, axis=0), categorical, known, odds, fewest_leaves)
    scores = np.full(np.count_nonzero(held), np.log(odds))
    _add_steps(forest, bins.compress(held, axis=0), np.empty(TREES, np.uint32), scores)
    probabilities: Floats = 1 / (1 + np.exp(-scores))
    return probabilities


def _fit(
    bins: Bins, categorical: NDArray[np.bool_], labels: Floats, odds: float, fewest_leaves: int
) -> _Forest:
    size, width = bins.shape
    count = int(np.clip(size // ROWS_PER_LEAF, fewest_leaves, MOST_LEAVES))
    training = _Training(
        bins,
        np.ascontiguousarray(bins.T),
        categorical,
        labels,
        odds=np.full(size, odds),
        gradients=np.empty(size, np.complex128),
        leaf=np.zeros(size, np.uint8),
        rows=np.empty(size, np.uint32),
        spare=np.empty(size, np.uint32),
    )
    leaves = _Leaves(
        np.empty((count, 2), np.int64),
        np.empty((count, width, BINS), np.complex128),
        np.empty(count, np.complex128),
        np.empty(count),
        np.empty(count, np.int64),
        np.empty((count, BINS), np.bool_),
        np.empty(BINS, np.int64),
        np.empty(BINS),
    )
    reachable, steps = np.ones((TREES, width, BINS), np.uint32), np.zeros((TREES, count))
    factors = np.ones(count)
    for tree in range(TREES):
        _start_tree(training, factors)
        totals = leaves.totals[: _grow(training, leaves, reachable[tree])]
        steps[tree, : len(totals)] = LEARNING_RATE * totals.real / (totals.imag + L2_PENALTY)
        factors = np.exp(steps[tree].clip(-_SUREST, _SUREST))
    return _Forest(np.ascontiguousarray(reachable.transpose(1, 2, 0)), steps)


@compiled
def _find_bins(values: Floats, starts: Floats, bins: Bins, column: int) -> None:
    """A binary search with no branch to mispredict. NaN passes no start."""
    for row, value in enumerate(values):
        passed = 0
        for step in (32, 16, 8, 4, 2, 1):
            passed += step * (value >= starts[np.uint64(passed + step - 1)])
        bins[row, column] = passed


@compiled
def _add_steps(forest: _Forest, bins: Bins, possible: Indices, scores: Floats) -> None:
    for row in range(len(bins)):
        for tree in range(len(possible)):
            possible[tree] = 2**32 - 1
        for column in range(bins.shape[1]):
            reachable = forest.reachable[column, bins[row, column]]
            for tree in range(len(possible)):
                possible[tree] &= reachable[tree]
        score = scores[row]
        for tree in range(TREES):
            score += forest.steps[tree, np.uint64(simd.lowest_bit(possible[tree]))]
        scores[row] = score


@compiled
def _start_tree(training: _Training, factors: Floats) -> None:
    """Multiply the odds by the last tree's factors, which spares an exponential for each row."""
    for row in range(len(training.rows)):
        odds = training.odds[row] * factors[training.leaf[row]]
        training.odds[row] = odds = min(max(odds, np.exp(-_SUREST)), np.exp(_SUREST))
        chance = odds / (1 + odds)
        training.gradients[row] = complex(training.labels[row] - chance, chance * (1 - chance))
        training.rows[row] = row


@compiled
def _grow(training: _Training, leaves: _Leaves, reachable: Indices) -> int:
    """Grow one tree, always splitting the leaf that gains most. Returns its number of leaves."""
    spans, rows = leaves.spans, training.rows
    spans[0, 0], spans[0, 1] = 0, len(rows)
    _count(training, rows, leaves.histograms[0])
    _find_split(training.categorical, leaves, 0)
    grown = 1
    while grown < len(spans):
        leaf = 0
        for other in range(grown):
            if leaves.gains[other] > leaves.gains[leaf]:
                leaf = other
        if leaves.gains[leaf] <= 0:
            break
        left_is_new = _split(training, leaves, leaf, grown)
        _record_split(reachable, leaves, leaf, grown, left_is_new)
        # Count the new leaf, which is the smaller; the other is what remains.
        new, remaining = leaves.histograms[grown], leaves.histograms[leaf]
        _count(training, rows[spans[grown, 0] : spans[grown, 1]], new)
        for column in range(len(new)):
            for level in range(BINS):
                remaining[column, level] -= new[column, level]
        _find_split(training.categorical, leaves, leaf)
        _find_split(training.categorical, leaves, grown)
        grown += 1
    for leaf in range(grown):
        for row in rows[spans[leaf, 0] : spans[leaf, 1]]:
            training.leaf[row] = leaf
    return grown


@compiled
def _count(training: _Training, rows: Indices, histogram: Gradients) -> None:
    bins, gradients = training.bins, training.gradients
    for column in range(len(histogram)):
        for level in range(BINS):
            histogram[column, level] = 0
    for place, row in enumerate(rows):
        later = rows[min(place + _AHEAD, len(rows) - 1)]
        simd.prefetch(bins, later)
        simd.prefetch(gradients, later)
        gradient = gradients[row]
        for column in range(bins.shape[1]):
            histogram[column, bins[row, column]] += gradient


@inlined
def _split(training: _Training, leaves: _Leaves, leaf: int, new: int) -> bool:
    """The new leaf takes the smaller side. Returns whether that is the left."""
    spans, spare, goes_left = leaves.spans, training.spare, leaves.goes_left[leaf]
    start, stop, bins = spans[leaf, 0], spans[leaf, 1], training.by_column[leaves.columns[leaf]]
    members = training.rows[start:stop]
    left = right = np.uint64(0)
    for row in members:
        is_left = np.uint64(goes_left[bins[row]])
        members[left] = spare[right] = row
        left += is_left
        right += np.uint64(1) - is_left
    for moved in range(right):
        members[left + moved] = spare[moved]
    first, second = (new, leaf) if left < right else (leaf, new)
    spans[first, 0], spans[first, 1] = start, start + np.int64(left)
    spans[second, 0], spans[second, 1] = start + np.int64(left), stop
    return bool(left < right)


@inlined
def _record_split(
    reachable: Indices, leaves: _Leaves, leaf: int, new: int, left_is_new: bool
) -> None:
    """The new leaf allows what its parent did, and in the split's column each gives up a side."""
    for column in range(len(reachable)):
        for level in range(BINS):
            reachable[column, level] |= (reachable[column, level] >> leaf & 1) << new
    for level in range(BINS):
        barred = leaf if leaves.goes_left[leaf, level] == left_is_new else new
        reachable[leaves.columns[leaf], level] &= ~(1 << barred)


@compiled
def _find_split(categorical: NDArray[np.bool_], leaves: _Leaves, leaf: int) -> None:
    histogram, order = leaves.histograms[leaf], leaves.order
    total = 0j
    for level in range(BINS):
        total += histogram[0, level]
    leaves.totals[leaf], leaves.gains[leaf] = total, 0
    for column in range(len(histogram)):
        used = _order_bins(histogram[column], categorical[column], order, leaves.keys)
        left, cut = 0j, -1
        for place in range(used - 1):
            left += histogram[column, order[place]]
            gain = _leaf_gain(left) + _leaf_gain(total - left) - _leaf_gain(total)
            is_large = min(left.imag, total.imag - left.imag) >= MIN_HESSIAN
            if is_large and gain > leaves.gains[leaf] + 1e-9:
                leaves.gains[leaf], leaves.columns[leaf], cut = gain, column, place
        if cut >= 0:
            for level in range(BINS):
                leaves.goes_left[leaf, level] = not categorical[column] and level <= order[cut]
            for level in order[: cut + 1]:
                leaves.goes_left[leaf, level] = True


@inlined
def _order_bins(
    bins: Gradients, is_categorical: bool, order: NDArray[np.int64], keys: Floats
) -> int:
    """The best split of categories is a cut in their order by mean gradient. Skips empty bins."""
    used = 0
    for level in range(BINS):
        if bins[level].imag > 1e-9:
            key = bins[level].real / (bins[level].imag + L2_PENALTY) if is_categorical else level
            place = used
            while place and keys[place - 1] > key:
                keys[place], order[place] = keys[place - 1], order[place - 1]
                place -= 1
            keys[place], order[place] = key, level
            used += 1
    return used


@inlined
def _leaf_gain(total: complex) -> float:
    return total.real**2 / (total.imag + L2_PENALTY)
