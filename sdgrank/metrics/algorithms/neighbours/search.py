"""The nearest-neighbour search.

Similar queries walk the tree together, so that a node is bounded for all of them at once and a leaf
is read from memory once. Where the tree cannot prune, as with hundreds of columns, that amounts
to a blocked scan. Single precision only rules rows out, with a margin for its rounding; every
distance that counts is worked out again in double precision.
"""

from typing import Any, NamedTuple

import numpy as np

from sdgrank.metrics.algorithms.compiled import compiled, inlined
from sdgrank.metrics.algorithms.neighbours import simd
from sdgrank.metrics.algorithms.neighbours.geometry import Floats, Geometry, Indices, Singles
from sdgrank.metrics.algorithms.neighbours.simd import LANES
from sdgrank.metrics.algorithms.neighbours.tree import KdTree

TIE = 1e-9
"""Distances within this share of each other are equal: 0.1 + 0.2 ties with 0.3."""


class Queries(NamedTuple):
    """In the order of their leaves, so that each group of `LANES` is alike."""

    rows: Floats
    singles: Singles
    penalties: Singles
    """The least that it costs to differ from each cell by a whole unit."""
    rounding: Floats
    """How far single precision may move each row's numbers, in all."""
    leaves: Indices


class Found(NamedTuple):
    nearest: Floats
    """Each query's k least distances so far, in order."""
    ties: Indices
    """How many rows lie at the least."""
    pairs: Floats
    """The query, row and distance of whatever was once among the k nearest, as room allows."""


class Scratch(NamedTuple):
    """One group's cells and penalties by column, the distances past which rows cease to matter,
    and the nodes still to visit."""

    cells: Singles
    penalties: Singles
    limits: Singles
    stack: Indices


# Each kind of column has its own loop. A branch inside one would push the sums out of the
# registers, which takes up to twice the time.
@inlined
def _add_square(total: Any, apart: Any) -> Any:
    return simd.add(total, simd.multiply(apart, apart))


@inlined
def _add_capped(total: Any, apart: Any, penalty: Any) -> Any:
    """Different codes are at least 1 apart."""
    return simd.add(total, simd.multiply(simd.minimum(apart, simd.repeat(1.0)), penalty))


@inlined
def _outside_box(tree: KdTree, node: int, scratch: Scratch, column: int) -> Any:
    cells = simd.load(scratch.cells, column * LANES)
    low, high = simd.repeat(tree.low[node, column]), simd.repeat(tree.high[node, column])
    return simd.absolute(simd.subtract(cells, simd.minimum(simd.maximum(cells, low), high)))


@inlined
def _members_near(geometry: Geometry, tree: KdTree, node: int, scratch: Scratch) -> int:
    """A bit for each query of the group that the node's box may hold a neighbour of."""
    total, squares = simd.repeat(0.0), geometry.numbers * geometry.squared
    for column in range(squares):
        total = _add_square(total, _outside_box(tree, node, scratch, column))
    for column in range(squares, tree.low.shape[1]):
        apart = _outside_box(tree, node, scratch, column)
        total = _add_capped(total, apart, simd.load(scratch.penalties, column * LANES))
    near: int = simd.at_most(total, simd.load(scratch.limits, 0))
    return near


@inlined
def _apart(tree: KdTree, first_cell: int, value: float) -> Any:
    return simd.absolute(simd.subtract(simd.repeat(value), simd.load(tree.cells, first_cell)))


@inlined
def _rough_distances(
    geometry: Geometry, tree: KdTree, leaf: int, queries: Queries, query: int
) -> Any:
    """From one query to each row of a leaf. The lanes past its last row mean nothing."""
    width, size = tree.low.shape[1], tree.stop[leaf] - tree.start[leaf]
    total, first = simd.repeat(0.0), tree.start[leaf] * width
    squares = geometry.numbers * geometry.squared
    unweighted = geometry.numbers if len(tree.extra_weights) else width
    cells, penalties = queries.singles[query], queries.penalties[query]
    for column in range(squares):
        total = _add_square(total, _apart(tree, first + column * size, cells[column]))
    for column in range(squares, unweighted):
        apart = _apart(tree, first + column * size, cells[column])
        total = _add_capped(total, apart, simd.repeat(penalties[column]))
    for column in range(unweighted, width):
        extra = simd.load(tree.extra_weights, first + column * size)
        penalty = simd.add(simd.repeat(penalties[column]), extra)
        total = _add_capped(total, _apart(tree, first + column * size, cells[column]), penalty)
    return total


@inlined
def _distance(geometry: Geometry, queries: Floats, query: int, rows: Floats, row: int) -> float:
    total = 0.0
    for column in range(geometry.numbers):
        apart = abs(queries[query, column] - rows[row, column])
        total += apart * apart if geometry.squared else min(apart, 1.0)
    for column in range(geometry.numbers, rows.shape[1]):
        if queries[query, column] != rows[row, column]:
            first = geometry.offsets[column - geometry.numbers]
            last = geometry.offsets[column - geometry.numbers + 1] - 1
            total += (
                geometry.weights[min(first + int(queries[query, column]), last)]
                + geometry.weights[min(first + int(rows[row, column]), last)]
            )
    return total


@inlined
def _keep(found: Found, query: int, distance: float, copies: int) -> None:
    nearest, k = found.nearest, found.nearest.shape[1]
    if distance * (1 + TIE) < nearest[query, 0]:
        found.ties[query] = 0
    if distance <= nearest[query, 0] * (1 + TIE):
        found.ties[query] += copies
    for slot in range(k - 1, -1, -1):
        if nearest[query, slot] <= distance:
            break
        displaced = nearest[query, slot - copies] if slot >= copies else 0.0
        nearest[query, slot] = max(displaced, distance)


@compiled
def search(
    geometry: Geometry,
    tree: KdTree,
    rows: Floats,
    copies: Indices,
    queries: Queries,
    found: Found,
    scratch: Scratch,
) -> int:
    """Fill in `found`, and count the pairs, also those for which it has no room."""
    limits, stack, pairs = scratch.limits, scratch.stack, 0
    for first in range(0, len(queries.rows), LANES):
        members = min(LANES, len(queries.rows) - first)
        for member in range(LANES):
            limits[member] = np.inf if member < members else -1.0
        for member in range(members):
            for column in range(rows.shape[1]):
                scratch.cells[column, member] = queries.singles[first + member, column]
                scratch.penalties[column, member] = queries.penalties[first + member, column]
        guide = first + members // 2
        stack[0], depth, started = 0, 1, 0
        while depth:
            # Each query starts in its own leaf, which gives it a limit to prune by.
            at_home = started < members
            if at_home:
                node, near = queries.leaves[first + started], 1 << started
                started += 1
            else:
                depth -= 1
                node = stack[depth]
                near = _members_near(geometry, tree, node, scratch)
            if near and tree.left[node]:
                right = queries.rows[guide, tree.column[node]] > tree.cut[node]
                stack[depth], stack[depth + 1] = (
                    tree.left[node] + 1 - right,
                    tree.left[node] + right,
                )
                depth += 2
                continue
            while near:
                member = simd.lowest_bit(near)
                near ^= 1 << member
                query = first + member
                if (queries.leaves[query] == node) != at_home:
                    continue
                rough = _rough_distances(geometry, tree, node, queries, query)
                places = simd.at_most(rough, simd.repeat(limits[member]))
                while places:
                    place = simd.lowest_bit(places)
                    if tree.start[node] + place >= tree.stop[node]:
                        break
                    row = tree.order[tree.start[node] + place]
                    distance = _distance(geometry, queries.rows, query, rows, row)
                    if distance <= found.nearest[query, -1] * (1 + TIE):
                        _keep(found, query, distance, copies[row])
                        if pairs < len(found.pairs):
                            found.pairs[pairs, 0], found.pairs[pairs, 1] = query, row
                            found.pairs[pairs, 2] = distance
                        pairs += 1
                        reach, error = found.nearest[query, -1], queries.rounding[query]
                        limits[member] = 1.001 * (reach + error * (1 + 2 * np.sqrt(reach) + error))
                    places ^= 1 << place
                    places &= simd.at_most(rough, simd.repeat(limits[member]))
    return pairs
