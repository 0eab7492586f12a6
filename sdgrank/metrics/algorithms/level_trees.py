"""A decision tree that predicts one column's level from the other columns' levels.

It is CART with the Gini index. Levels are few, so a node counts them where scikit-learn sorts.
With the same depth and leaves that is about 8 times as fast (benchmarks/algorithms.py), which
saves about a second on each table of Adult, where every column needs a tree.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdgrank.metrics.algorithms.compiled import compiled, inlined

LEVELS = 64
DEPTH = 10
SMALLEST_LEAF = 5

Grid = NDArray[np.uint8]
"""A row for each record, with levels below `LEVELS`."""
Numbers = NDArray[np.int32]


class DecisionTree(NamedTuple):
    """Node `i` sends levels up to `cut[i]` to node `2i` and others to `2i + 1`. The root is 1."""

    target: int
    column: Numbers
    """-1 in a leaf."""
    cut: Numbers
    majority: Numbers


class _Buffers(NamedTuple):
    rows: Numbers
    spans: Numbers
    starts: Numbers
    """Where each column's levels begin in `counts`."""
    counts: Numbers
    sizes: Numbers
    class_of: Numbers
    """The classes in a node are numbered afresh, so that `counts` shrinks with the node."""
    totals: Numbers
    left: Numbers


def fit(grid: Grid, target: int, level_counts: Numbers) -> DecisionTree:
    nodes = 2 ** (DEPTH + 1)
    tree = DecisionTree(target, *np.full((3, nodes), -1, np.int32))
    starts = np.cumsum([0, *level_counts], dtype=np.int32)
    buffers = _Buffers(
        np.arange(len(grid), dtype=np.int32),
        np.zeros((nodes, 2), np.int32),
        starts,
        np.empty(starts[-1] * level_counts[target], np.int32),
        np.empty(starts[-1], np.int32),
        *np.empty((3, LEVELS), np.int32),
    )
    _grow(grid, tree, buffers)
    return tree


@compiled
def hits(grid: Grid, tree: DecisionTree) -> int:
    """How many rows the tree predicts rightly."""
    right = 0
    for row in range(len(grid)):
        node = 1
        while tree.column[node] >= 0:
            node = 2 * node + (grid[row, tree.column[node]] > tree.cut[node])
        right += tree.majority[node] == grid[row, tree.target]
    return right


@compiled
def _grow(grid: Grid, tree: DecisionTree, buffers: _Buffers) -> None:
    buffers.spans[1, 1] = len(grid)
    for node in range(1, len(buffers.spans)):
        start, stop = buffers.spans[node, 0], buffers.spans[node, 1]
        if start == stop:
            continue
        rows = buffers.rows[start:stop]
        classes = _number_classes(grid, rows, tree, node, buffers)
        if classes == 1 or len(rows) < 2 * SMALLEST_LEAF or node >= 2**DEPTH:
            continue
        _count(grid, rows, tree.target, classes, buffers)
        _choose_split(len(rows), classes, tree, node, buffers)
        if tree.column[node] < 0:
            continue
        left = 0
        for place in range(len(rows)):
            if grid[rows[place], tree.column[node]] <= tree.cut[node]:
                rows[left], rows[place] = rows[place], rows[left]
                left += 1
        buffers.spans[2 * node, 0], buffers.spans[2 * node, 1] = start, start + left
        buffers.spans[2 * node + 1, 0], buffers.spans[2 * node + 1, 1] = start + left, stop


@inlined
def _number_classes(
    grid: Grid, rows: Numbers, tree: DecisionTree, node: int, buffers: _Buffers
) -> int:
    totals = buffers.totals
    for level in range(LEVELS):
        totals[level] = 0
    for row in rows:
        totals[grid[row, tree.target]] += 1
    classes = most = 0
    for level in range(LEVELS):
        if totals[level] > most:
            most, tree.majority[node] = totals[level], level
        if totals[level]:
            buffers.class_of[level], totals[classes] = classes, totals[level]
            classes += 1
    return classes


@inlined
def _count(grid: Grid, rows: Numbers, target: int, classes: int, buffers: _Buffers) -> None:
    counts, sizes, starts = buffers.counts, buffers.sizes, buffers.starts
    for cell in range(starts[-1] * classes):
        counts[cell] = 0
    for slot in range(starts[-1]):
        sizes[slot] = 0
    for row in rows:
        label, cells = buffers.class_of[grid[row, target]], grid[row]
        for column in range(len(cells)):
            place = np.uint32(starts[column] + cells[column])
            sizes[place] += 1
            counts[np.uint32(place * classes + label)] += 1


@inlined
def _choose_split(
    size: int, classes: int, tree: DecisionTree, node: int, buffers: _Buffers
) -> None:
    """The least Gini impurity is the largest sum, over both sides, of squared counts per row."""
    left, totals, best = buffers.left, buffers.totals, 0.0
    for column in range(len(buffers.starts) - 1):
        if column == tree.target:
            continue
        for label in range(classes):
            left[label] = 0
        passed, previous, first = 0, 0, buffers.starts[column]
        for slot in range(first, buffers.starts[column + 1]):
            if not buffers.sizes[slot]:
                continue
            counts = buffers.counts[slot * classes :]
            left_squares = right_squares = 0
            for label in range(classes):
                left_squares += left[label] ** 2
                right_squares += (totals[label] - left[label]) ** 2
                left[label] += counts[label]
            if SMALLEST_LEAF <= passed <= size - SMALLEST_LEAF:
                purity = left_squares / passed + right_squares / (size - passed)
                if purity > best:
                    best, tree.column[node] = purity, column
                    tree.cut[node] = (previous + slot) // 2 - first
            passed, previous = passed + buffers.sizes[slot], slot
