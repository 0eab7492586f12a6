"""An attacker's look-up: from some of a person's columns to the closest synthetic rows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sdgrank.metrics.algorithms.neighbours.geometry import Indices
from sdgrank.metrics.algorithms.neighbours.index import TooManyTiesError, distinct
from sdgrank.metrics.encoding.spaces import gower_index, gower_points
from sdgrank.metrics.encoding.table import Integers, Table

Matrix = sparse.csr_array[np.float64, tuple[int, int]]

_BLOCK = 16_384


class LookUps(NamedTuple):
    chances: Matrix
    """By look-up and by group of synthetic rows: the chance that one row of the group is chosen."""
    look_up: Indices
    """Each person's. People who agree in the known columns share one."""
    unmatched: int
    """People who differ from every synthetic row in every known column, as far as can be."""


class Matcher:
    """Synthetic rows that agree in the known columns form a group."""

    def __init__(self, synthetic: Table, known: Sequence[str], neighbours: int) -> None:
        self._known, self._neighbours = known, neighbours
        self._table = synthetic.select(known)
        self._index = gower_index(self._table)
        self.groups = self._index.table.which

    def match(self, people: Table) -> LookUps:
        queries = distinct(gower_points(self._as_seen(people)))
        query, row, chance, least, _ = self._index.neighbourhoods(queries.rows, self._neighbours)
        starts = np.searchsorted(query, np.arange(len(queries.rows) + 1))
        shape = (len(queries.rows), len(self._index.table.rows))
        unmatched = int(queries.copies[least >= len(self._known)].sum())
        return LookUps(sparse.csr_array((chance, row, starts), shape), queries.which, unmatched)

    def _as_seen(self, people: Table) -> Table:
        """Categories that no synthetic row has are equally far from all, so one code will do.

        Each would otherwise have a look-up of its own that ties with most of the table.
        """
        values = list(people.select(self._known).values)
        for index in self._table.categorical:
            seen = self._table.values[index]
            values[index] = np.where(np.isin(values[index], seen), values[index], seen.max() + 1)
        return Table(self._table.columns, tuple(values))


def matched(people: Table, *matchers: Matcher) -> Iterator[tuple[Table, list[LookUps]]]:
    """Blocks of people, so small that their ties fit in memory, with each matcher's matches."""
    first, size = 0, _BLOCK
    while first < len(people):
        block = people.take(np.arange(first, min(first + size, len(people))))
        try:
            matches = [matcher.match(block) for matcher in matchers]
        except TooManyTiesError:
            size = max(len(block) // 4, 1)
        else:
            yield block, matches
            first += len(block)


def cross_table(rows: Integers, columns: Integers, width: int) -> Matrix:
    shape = (int(rows.max()) + 1, width)
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape)
