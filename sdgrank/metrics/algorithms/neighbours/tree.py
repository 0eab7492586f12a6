"""A k-d tree whose splits never separate equal values, so that categories split cleanly."""

from typing import NamedTuple

import numpy as np

from sdgrank.metrics.algorithms.compiled import compiled, inlined
from sdgrank.metrics.algorithms.neighbours.geometry import (
    Floats,
    Geometry,
    Indices,
    Singles,
    cell_weights,
    in_single_precision,
)
from sdgrank.metrics.algorithms.neighbours.simd import LANES

LEAF = LANES
"""The most rows in a leaf."""
_SAMPLE = 16


class KdTree(NamedTuple):
    """Node 0 is the root. A node holds the rows `order[start:stop]`."""

    order: Indices
    start: Indices
    stop: Indices
    left: Indices
    """The child with the values up to `cut`, or 0 in a leaf. The other child follows it."""
    column: Indices
    cut: Floats
    low: Singles
    high: Singles
    cells: Singles
    """Leaf after leaf, and within a leaf column after column."""
    least_weights: Singles
    """By column."""
    extra_weights: Singles
    """Like `cells`: each one's weight beyond its column's least. Empty if all would be 0."""


@inlined
def _best_split(
    rows: Floats, members: Indices, scales: Floats, numbers: int, sample: Floats
) -> tuple[int, float]:
    """The column and cut that put a sample of the rows furthest from the other side."""
    best_gain, best_column, best_cut = -1.0, 0, 0.0
    for column in range(rows.shape[1]):
        for taken in range(_SAMPLE):
            value = rows[members[taken * len(members) // _SAMPLE], column]
            place = taken
            while place and sample[place - 1] > value:
                sample[place] = sample[place - 1]
                place -= 1
            sample[place] = value
        # The boundary between two values that lies nearest the middle.
        for step in range(1, _SAMPLE):
            upper = _SAMPLE // 2 + (step // 2 if step % 2 == 0 else -(step // 2))
            if sample[upper - 1] < sample[upper]:
                gain = 0.0
                for place in range(_SAMPLE):
                    across = sample[upper] if place < upper else sample[upper - 1]
                    apart = min(abs(sample[place] - across), 1.0) if column < numbers else 1.0
                    # Rows on the small side are few, and the large side loses few rivals.
                    gain += apart * (_SAMPLE - upper if place < upper else upper)
                if gain * scales[column] > best_gain:
                    best_gain, best_column = gain * scales[column], column
                    best_cut = sample[upper - 1]
                break
    return best_column, best_cut


@inlined
def _partition(rows: Floats, column: int, members: Indices, cut: float) -> int:
    """Move the members whose value is at most `cut` to the front, and count them."""
    lower = 0
    for place in range(len(members)):
        member = members[place]
        members[place] = members[lower]
        members[lower] = member
        lower += rows[member, column] <= cut
    return lower


@compiled
def _grow(
    rows: Floats,
    scales: Floats,
    numbers: int,
    order: Indices,
    nodes: Indices,
    cuts: Floats,
    sample: Floats,
) -> int:
    """Split until the leaves are small, and count the nodes. Rows must be distinct."""
    start, stop, left, columns = nodes[0], nodes[1], nodes[2], nodes[3]
    stop[0] = len(rows)
    node, count = 0, 1
    while node < count:
        members = order[start[node] : stop[node]]
        if len(members) > LEAF:
            column, cut = _best_split(rows, members, scales, numbers, sample)
            columns[node], cuts[node], left[node] = column, cut, count
            middle = start[node] + _partition(rows, column, members, cut)
            start[count], stop[count] = start[node], middle
            start[count + 1], stop[count + 1] = middle, stop[node]
            count += 2
        node += 1
    return count


@compiled
def _fill(tree: KdTree, rows: Singles, weights: Singles) -> None:
    """Lay out the leaves' cells, and bound every node."""
    width = rows.shape[1]
    for node in range(len(tree.left) - 1, -1, -1):
        child, start = tree.left[node], tree.start[node]
        size = tree.stop[node] - start
        for column in range(width):
            if child:
                low = min(tree.low[child, column], tree.low[child + 1, column])
                high = max(tree.high[child, column], tree.high[child + 1, column])
            else:
                low = high = rows[tree.order[start], column]
                for place in range(size):
                    row, cell = tree.order[start + place], start * width + column * size + place
                    tree.cells[cell] = value = rows[row, column]
                    if len(tree.extra_weights):
                        tree.extra_weights[cell] = weights[row, column] - tree.least_weights[column]
                    low, high = min(low, value), max(high, value)
            tree.low[node, column], tree.high[node, column] = low, high


def build(geometry: Geometry, rows: Floats) -> KdTree:
    """Index distinct rows."""
    (size, width), weights = rows.shape, cell_weights(geometry, rows)
    scales = np.median(weights[:: size // 256 + 1], axis=0).astype(np.float64)
    order = np.random.default_rng(0).permutation(size)
    nodes, cuts = np.zeros((4, 2 * size), np.int64), np.zeros(2 * size)
    count = _grow(rows, scales, geometry.numbers, order, nodes, cuts, np.empty(_SAMPLE))
    start, stop, left, column = nodes[:, :count].copy()
    low, high = np.empty((2, count, width), np.float32)
    # A scan always reads LEAF cells, so it may run past the last leaf.
    cells = np.zeros(size * width + LEAF, np.float32)
    least = weights.min(axis=0)
    extra_weights = np.zeros(len(cells) if (weights != least).any() else 0, np.float32)
    cut = cuts[:count].copy()
    tree = KdTree(order, start, stop, left, column, cut, low, high, cells, least, extra_weights)
    _fill(tree, in_single_precision(rows), weights)
    return tree


@compiled
def leaves_of(tree: KdTree, queries: Floats, leaves: Indices) -> None:
    """Find the leaf in which each query would lie."""
    for query in range(len(queries)):
        node = 0
        while tree.left[node]:
            node = tree.left[node] + (queries[query, tree.column[node]] > tree.cut[node])
        leaves[query] = node
