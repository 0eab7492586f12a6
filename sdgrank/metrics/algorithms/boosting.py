"""Gradient-boosted trees for two classes, over binned columns.

The method is that of LightGBM and of scikit-learn's histogram boosting. Here the table is binned
once for all folds, and held-out rows are sent down each tree as it grows, so no model is kept.
With the same trees, leaves and bins, that is about 3 times as fast as LightGBM and 6 times as fast
as scikit-learn (benchmarks/algorithms.py). It saves over half a second on each table of Adult.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdgrank.metrics.algorithms.compiled import compiled, inlined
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

Bins = NDArray[np.uint8]
Indices = NDArray[np.uint32]
Gradients = NDArray[np.complex128]
"""A gradient and a Hessian as one complex number, so that one instruction adds both."""


class _Leaves(NamedTuple):
    """Buffers for the leaves of one tree, and the best split that each has."""

    spans: NDArray[np.int64]
    """Where its training rows start and stop, and where its held-out rows do."""
    histograms: Gradients
    totals: Gradients
    gains: Floats
    columns: NDArray[np.int64]
    goes_left: NDArray[np.bool_]
    order: NDArray[np.int64]
    keys: Floats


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
        bins[:, place] = sum((values >= start).view(np.uint8) for start in starts)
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
    bins = np.concatenate([bins[~held], bins[held]])
    scores = np.full(len(bins), np.log(known.mean() / (1 - known.mean())))
    count = int(np.clip(len(known) // ROWS_PER_LEAF, fewest_leaves, MOST_LEAVES))
    leaves = _Leaves(
        np.empty((count, 4), np.int64),
        np.empty((count, bins.shape[1], BINS), np.complex128),
        np.empty(count, np.complex128),
        np.empty(count),
        np.empty(count, np.int64),
        np.empty((count, BINS), np.bool_),
        np.empty(BINS, np.int64),
        np.empty(BINS),
    )
    gradients = np.empty(len(known), np.complex128)
    rows, spare = np.empty((2, len(bins)), np.uint32)
    for _ in range(TREES):
        probabilities = _logistic(scores[: len(known)])
        gradients.real, gradients.imag = known - probabilities, probabilities * (1 - probabilities)
        _add_tree(bins, categorical, gradients, scores, rows, spare, leaves)
    return _logistic(scores[len(known) :])


def _logistic(scores: Floats) -> Floats:
    probabilities: Floats = 1 / (1 + np.exp(-scores))
    return probabilities


@compiled
def _add_tree(
    bins: Bins,
    categorical: NDArray[np.bool_],
    gradients: Gradients,
    scores: Floats,
    rows: Indices,
    spare: Indices,
    leaves: _Leaves,
) -> None:
    """Grow one tree, always splitting the leaf that gains most, and add it to the scores."""
    for row in range(len(rows)):
        rows[row] = row
    spans = leaves.spans
    spans[0, 0], spans[0, 1], spans[0, 2], spans[0, 3] = (
        0,
        len(gradients),
        len(gradients),
        len(rows),
    )
    _count(bins, gradients, rows[: len(gradients)], leaves.histograms[0])
    _find_split(categorical, leaves, 0)
    grown = 1
    while grown < len(spans):
        leaf = 0
        for other in range(grown):
            if leaves.gains[other] > leaves.gains[leaf]:
                leaf = other
        if leaves.gains[leaf] <= 0:
            break
        _split(bins, rows, spare, leaves, leaf, grown)
        # Count the new leaf, which is the smaller; the other is what remains.
        new, remaining = leaves.histograms[grown], leaves.histograms[leaf]
        _count(bins, gradients, rows[spans[grown, 0] : spans[grown, 1]], new)
        for column in range(len(new)):
            for level in range(BINS):
                remaining[column, level] -= new[column, level]
        _find_split(categorical, leaves, leaf)
        _find_split(categorical, leaves, grown)
        grown += 1
    for leaf in range(grown):
        step = LEARNING_RATE * leaves.totals[leaf].real / (leaves.totals[leaf].imag + L2_PENALTY)
        for side in (0, 2):
            for row in rows[spans[leaf, side] : spans[leaf, side + 1]]:
                scores[row] += step


@compiled
def _count(bins: Bins, gradients: Gradients, rows: Indices, histogram: Gradients) -> None:
    for column in range(len(histogram)):
        for level in range(BINS):
            histogram[column, level] = 0
    for row in rows:
        gradient = gradients[row]
        for column in range(bins.shape[1]):
            histogram[column, bins[row, column]] += gradient


@inlined
def _split(bins: Bins, rows: Indices, spare: Indices, leaves: _Leaves, leaf: int, new: int) -> None:
    spans, column, goes_left = leaves.spans, leaves.columns[leaf], leaves.goes_left[leaf]
    left_is_new = False
    for side in (0, 2):
        start, stop = spans[leaf, side], spans[leaf, side + 1]
        members = rows[start:stop]
        left = right = np.uint64(0)
        for row in members:
            is_left = np.uint64(goes_left[bins[row, column]])
            members[left] = spare[right] = row
            left += is_left
            right += np.uint64(1) - is_left
        for moved in range(right):
            members[left + moved] = spare[moved]
        if side == 0:
            left_is_new = bool(left < right)
        first, second = (new, leaf) if left_is_new else (leaf, new)
        spans[first, side], spans[first, side + 1] = start, start + np.int64(left)
        spans[second, side], spans[second, side + 1] = start + np.int64(left), stop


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
