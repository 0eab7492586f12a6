"""The two-way tables of every pair of columns, keeping only the cells that hold rows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdgrank.metrics.cache import cached
from sdgrank.metrics.encoding.table import Floats, Integers, Table, levels
from sdgrank.metrics.encoding.weights import level_totals, scaled_weights

_LARGEST_BUNDLE = 400
_TwoWay = tuple[int, Integers, Integers]
"""A partner, the cells that hold rows, and their counts."""


@dataclass(frozen=True)
class PairCounts:
    """The two-way tables between one column and its `partners`, one after another.

    A cell's number is the partner's level, counted on from the partners before it, times the
    column's level count, plus the column's level. The same cell has one number in every table.
    """

    partners: list[int]
    cells: Integers
    counts: NDArray[Any]
    """The number of rows in each cell, or the sum of their survey weights."""
    starts: Integers
    """Where each partner's cells begin."""

    def sums(self, per_cell: NDArray[Any]) -> Floats:
        """The sum over each partner's cells."""
        return np.add.reduceat(per_cell, self.starts)


@dataclass(frozen=True)
class Bundle:
    """Columns packed into one, so that a single pass over the rows counts for all of them."""

    columns: tuple[int, ...]
    shape: tuple[int, ...]
    codes: Integers

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def margin(self, totals: NDArray[Any], column: int) -> NDArray[Any]:
        """From totals for each of the bundle's codes, along the first axis, to one column's."""
        if len(self.columns) == 1:
            return totals
        others = tuple(axis for axis, index in enumerate(self.columns) if index != column)
        summed: NDArray[Any] = totals.reshape(*self.shape, -1).sum(axis=others)
        return summed


def pair_order(table: Table) -> list[int]:
    """A column's partners are those after it, so a categorical one has only its own kind."""
    return table.numeric + table.categorical


def pack(table: Table, columns: list[int], largest: int) -> list[Bundle]:
    """The columns in order, in bundles of up to `largest` codes or of one column."""
    packed: list[Bundle] = []
    for index in columns:
        count, codes = table.columns[index].level_count, levels(table, index)
        if packed and packed[-1].size * count <= largest:
            last = packed.pop()
            codes = joined_codes(last.codes, last.size, codes, count)
            packed.append(Bundle((*last.columns, index), (*last.shape, count), codes))
        else:
            packed.append(Bundle((index,), (count,), codes))
    return packed


def _pack_for_pairs(table: Table, columns: list[int]) -> list[Bundle]:
    """The table of two bundles must stay much smaller than the rows that it counts."""
    return pack(table, columns, min(math.isqrt(len(table) // 4), _LARGEST_BUNDLE))


@cached
def _bundles(table: Table) -> list[Bundle]:
    return _pack_for_pairs(table, table.numeric) + _pack_for_pairs(table, table.categorical)


def tables_across(table: Table, count: int) -> dict[tuple[int, int], tuple[Integers, Integers]]:
    """For each of the first `count` columns with each later one, the cells and their counts."""
    columns = list(range(len(table.columns)))
    sides = _pack_for_pairs(table, columns[:count]), _pack_for_pairs(table, columns[count:])
    return {
        (partner, index): (cells, counts)
        for first, second in product(*sides)
        for index, (partner, cells, counts) in _two_way_tables(second, first, None)
    }


def pair_counts(table: Table, index: int) -> PairCounts:
    place = next(i for i, bundle in enumerate(_bundles(table)) if index in bundle.columns)
    return _bundle_pair_counts(table, place)[index]


@cached
def _bundle_pair_counts(table: Table, place: int) -> dict[int, PairCounts]:
    own, *later = _bundles(table)[place:]
    found: dict[int, list[_TwoWay]] = {index: [] for index in own.columns}
    for other in [own, *later] if len(own.columns) > 1 else later:
        for index, two_way in _two_way_tables(own, other, scaled_weights(table)):
            found[index].append(two_way)
    return {index: _in_line(table, index, tables) for index, tables in found.items() if tables}


def tally_cells(
    codes: Integers, size: int, weights: Floats | None
) -> tuple[Integers, NDArray[Any]]:
    """The codes that occur, in order, and the number or the weight of each one's rows."""
    if size <= 4 * len(codes):
        counts = np.bincount(codes.astype(np.intp), weights)
        cells = counts.nonzero()[0]
        return cells, counts[cells]
    if weights is None:
        return np.unique(codes, return_counts=True)
    cells, places = np.unique(codes[weights > 0], return_inverse=True)
    return cells, np.bincount(places, weights[weights > 0])


def _two_way_tables(
    own: Bundle, other: Bundle, weights: Floats | None
) -> Iterator[tuple[int, _TwoWay]]:
    joined, size = joined_codes(other.codes, other.size, own.codes, own.size), own.size * other.size
    if len(own.columns) == len(other.columns) == 1:
        yield own.columns[0], (other.columns[0], *tally_cells(joined, size, weights))
        return
    counts = np.bincount(joined.astype(np.intp), weights, size)
    counts = counts.reshape(other.size, own.size)
    for position, partner in enumerate(other.columns):
        by_partner = other.margin(counts, partner).T
        for index in own.columns[:position] if other is own else own.columns:
            cells = own.margin(by_partner, index).T.ravel()
            filled = cells.nonzero()[0]
            yield index, (partner, filled, cells[filled])


def _in_line(table: Table, index: int, tables: list[_TwoWay]) -> PairCounts:
    partners, cells, counts = zip(*tables, strict=True)
    sizes = [table.columns[p].level_count * table.columns[index].level_count for p in partners]
    lengths = list(map(len, cells))
    offsets = np.repeat(np.cumsum([0, *sizes[:-1]]), lengths)
    return PairCounts(
        list(partners),
        np.concatenate(cells, dtype=np.int64) + offsets,
        np.concatenate(counts),
        np.cumsum([0, *lengths[:-1]]),
    )


def joined_codes(major: Integers, major_size: int, minor: Integers, minor_size: int) -> Integers:
    joined: Integers = np.multiply(
        major, minor_size, dtype=np.min_scalar_type(major_size * minor_size)
    )
    joined += minor
    return joined


def margins_at(table: Table, index: int, cells: Integers) -> tuple[Integers, Integers]:
    """For cells numbered as in `pair_counts`, how many rows have the column's level, and how many
    the partner's."""
    theirs, own = np.divmod(cells, table.columns[index].level_count)
    partners = pair_counts(table, index).partners
    margins = np.concatenate([level_totals(table, partner) for partner in partners])
    return level_totals(table, index)[own], margins[theirs]


def counts_if_independent(table: Table, index: int, cells: Integers | None = None) -> Floats:
    """What the cells, or those of `pair_counts`, would hold if the two columns were unrelated."""
    own, theirs = margins_at(
        table, index, pair_counts(table, index).cells if cells is None else cells
    )
    expected: Floats = theirs * (own / len(table))
    return expected


def counts_at(wanted: Integers, cells: Integers, counts: NDArray[Any]) -> NDArray[Any]:
    """The count of each wanted cell, which is 0 where the sorted `cells` lack it."""
    place = np.searchsorted(cells[:-1], wanted)
    return np.where(cells[place] == wanted, counts[place], 0)
