"""Searches of one table's rows, in memory that grows with the rows and not with their square."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sdgrank.metrics.algorithms.neighbours import tree
from sdgrank.metrics.algorithms.neighbours.geometry import (
    FAR,
    Floats,
    Geometry,
    Indices,
    cell_weights,
    in_single_precision,
)
from sdgrank.metrics.algorithms.neighbours.search import TIE, Found, Queries, Scratch, search
from sdgrank.metrics.algorithms.neighbours.simd import LANES

_BLOCK = 16_384
_PAIRS = 2_000_000
_SINGLE_ROUNDING = 2.0**-22


class Distinct(NamedTuple):
    """A matrix is `rows[which]`, and holds each of `rows` `copies` times."""

    rows: Floats
    which: Indices
    copies: Indices


def distinct(matrix: Floats) -> Distinct:
    """Group equal rows by hashing their bytes; so the matrix must hold no NaN and no -0.0."""
    matrix = np.ascontiguousarray(matrix)
    record = pa.binary(matrix.shape[1] * matrix.itemsize)
    records = pa.Array.from_buffers(record, len(matrix), [None, pa.py_buffer(matrix)])
    # Arrow keeps its table of records in at most 2 GB.
    if matrix.nbytes < 2**31 - 1:
        which = records.dictionary_encode().indices.to_numpy().astype(np.int64)
    else:
        which = np.unique(matrix.view(f"V{record.byte_width}").ravel(), return_inverse=True)[1]
    copies = np.bincount(which)
    if len(copies) == len(matrix):
        return Distinct(matrix, np.arange(len(matrix)), copies)
    example = np.empty_like(copies)
    example[which] = np.arange(len(matrix))
    return Distinct(matrix[example], which, copies)


class Nearest(NamedTuple):
    distances: Floats
    """Each query's k least distances, in order; infinite where the table has too few rows."""
    ties: Indices
    """How many rows lie at the least distance."""


class Neighbourhoods(NamedTuple):
    """Each query's k nearest rows, as pairs of a query and a distinct row, sorted by query."""

    query: Indices
    row: Indices
    chance: Floats
    """That one copy of the row is among the k, if ties for the last places are broken at random."""
    least: Floats
    """Each query's least distance."""
    distance: Floats


class TooManyTiesError(Exception):
    """These queries have too many tied neighbours to hold in memory. A single query never has."""


class Index:
    """A table prepared for searches. No result depends on the order of its rows."""

    def __init__(self, geometry: Geometry, matrix: Floats) -> None:
        self.geometry = geometry
        self.table = distinct(matrix)
        rows, numbers = self.table.rows, self.table.rows[:, : geometry.numbers]
        self._extent = np.abs(numbers).max(axis=0, where=numbers != FAR, initial=0) + 1
        self._tree = tree.build(geometry, rows)

    def nearest(self, matrix: Floats, k: int = 1) -> Nearest:
        queries = distinct(matrix)
        distances, ties = np.empty((len(queries.rows), k)), np.empty(len(queries.rows), np.int64)
        order, leaves = self._by_leaf(queries.rows)
        for first in range(0, len(order), _BLOCK):
            block = order[first : first + _BLOCK]
            found = self._search(queries.rows[block], leaves[block], k, room=0)[0]
            distances[block], ties[block] = found.nearest, found.ties
        return Nearest(distances[queries.which], ties[queries.which])

    def neighbourhoods(self, rows: Floats, k: int) -> Neighbourhoods:
        """Pass distinct rows, and fewer of them after a `TooManyTiesError`."""
        k = min(k, len(self.table.which))
        order, leaves = self._by_leaf(rows)
        room = max(_PAIRS, 8 * len(self.table.rows))
        found, pairs = self._search(rows[order], leaves[order], k, room)
        if pairs > room:
            raise TooManyTiesError
        nearest = np.empty_like(found.nearest)
        nearest[order] = found.nearest
        query, row, distance = found.pairs[:pairs].T
        query = order[query.astype(np.int64)]
        kept = np.flatnonzero(distance <= nearest[query, -1] * (1 + TIE))
        narrow = query[kept].astype(np.min_scalar_type(len(rows)))  # For a radix sort.
        kept = kept[np.argsort(narrow, kind="stable")]
        query, row = query[kept], row[kept].astype(np.int64)
        is_sure = distance[kept] * (1 + TIE) < nearest[query, -1]
        copies = self.table.copies[row]
        places_left = k - np.bincount(query, copies * is_sure)
        rivals = np.bincount(query, copies * ~is_sure)
        chance = np.where(is_sure, 1.0, (places_left / rivals)[query])
        return Neighbourhoods(query, row, chance, nearest[:, 0], distance[kept])

    def nearest_other(self, matrix: Floats, owner: Indices) -> Floats:
        """Each query's least distance to a row of another owner than its closest row's.

        `owner` is by distinct row, and negative for one that several owners share.
        """
        queries = distinct(matrix)
        found = np.full(len(queries.rows), np.inf)
        waiting = [
            (it, 4) for it in np.array_split(np.arange(len(found)), len(found) // _BLOCK + 1)
        ]
        while waiting:
            block, k = waiting.pop()
            try:
                near = self.neighbourhoods(queries.rows[block], k)
            except TooManyTiesError:
                waiting += [(it, k) for it in np.array_split(block, 2)]
                continue
            first, is_first = (
                np.empty(len(block), np.int64),
                near.distance == near.least[near.query],
            )
            first[near.query[is_first]] = owner[near.row[is_first]]
            is_other = (owner[near.row] != first[near.query]) | (owner[near.row] < 0)
            np.minimum.at(found, block[near.query[is_other]], near.distance[is_other])
            if len(left := block[np.isinf(found[block])]) and k < len(self.table.which):
                waiting.append((left, 4 * k))
        return found[queries.which]

    def _by_leaf(self, rows: Floats) -> tuple[Indices, Indices]:
        leaves = np.empty(len(rows), np.int64)
        tree.leaves_of(self._tree, rows, leaves)
        return np.argsort(self._tree.start[leaves]), leaves

    def _search(self, rows: Floats, leaves: Indices, k: int, room: int) -> tuple[Found, int]:
        geometry, numbers = self.geometry, rows[:, : self.geometry.numbers]
        # Beyond the table's extent, rounding is small beside the distance itself.
        size = np.minimum(np.abs(numbers), self._extent).sum(axis=1, where=numbers != FAR)
        penalties = cell_weights(geometry, rows) + self._tree.least_weights
        rounding = (size + 1) * _SINGLE_ROUNDING
        queries = Queries(rows, in_single_precision(rows), penalties, rounding, leaves)
        found = Found(
            np.full((len(rows), k), np.inf), np.zeros(len(rows), np.int64), np.empty((room, 3))
        )
        scratch = Scratch(
            cells=np.zeros((rows.shape[1], LANES), np.float32),
            penalties=np.zeros((rows.shape[1], LANES), np.float32),
            limits=np.empty(LANES, np.float32),
            stack=np.empty(len(self._tree.left) + 1, np.int64),
        )
        table = self.table
        return found, search(
            geometry, self._tree, table.rows, table.copies, queries, found, scratch
        )
