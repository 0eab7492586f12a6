"""The search for predicates that fit one synthetic person alone."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from sdgrank.metrics.algorithms.neighbours.geometry import FAR, Floats, Indices
from sdgrank.metrics.algorithms.neighbours.index import distinct
from sdgrank.metrics.encoding.table import Table
from sdgrank.metrics.privacy.people import owners
from sdgrank.metrics.privacy.predicates import PredicateCounter, Predicates, predicates_from

_TRIES_PER_ATTACK = 250
_ROWS_PER_TRY = 250
_BATCH = 5_000


def cells_of(table: Table) -> Floats:
    """With the columns in the order of their names."""
    cells = np.array(table.select(sorted(table.names)).values, np.float64).T
    return np.where(np.isnan(cells), FAR, np.clip(cells, FAR / 2, None) + 0.0)


def record_owners(record: Indices, table: Table) -> Indices:
    """For each distinct row its person, numbered with none left out."""
    if table.person is None:
        return np.arange(record.max() + 1)
    return np.unique(owners(record, table.person), return_inverse=True)[1]


class Attacker:
    def __init__(self, synthetic: Table, seed: int) -> None:
        rows, which, _ = distinct(cells_of(synthetic))
        ordered = synthetic.select(sorted(synthetic.names))
        self._medians = np.full(rows.shape[1], np.nan)
        keys = list(rows.T)
        for index in ordered.numeric:
            present = rows[rows[:, index] != FAR, index]
            self._medians[index] = np.median(present) if len(present) else np.nan
        for index in ordered.categorical:
            codes = rows[:, index].astype(np.int64)
            keys[index] = np.bincount(codes)[codes]
        # An order that survives shuffling the rows, renaming categories and changing units.
        order = np.lexsort([*rows.T, *keys])
        self.rows, self.owner = rows[order], record_owners(which, synthetic)[order]
        # Most predicates fit two rows even of a small part of the table, which is quick to see.
        strides = [stride for stride in (256, 16) if len(rows) >= 500 * stride]
        self._counters = [
            PredicateCounter(self.rows[::stride].copy(), self.owner[::stride].copy())
            for stride in (*strides, 1)
        ]
        self._seed = seed

    def isolating(self, size: int, wanted: int) -> tuple[Indices, Predicates]:
        """Up to `wanted` different predicates that each fit one person alone, and those people."""
        ones = np.ones((len(self.rows), 1))
        # The larger the table, the smaller the share of predicates that isolate a row.
        most = wanted * max(_TRIES_PER_ATTACK, len(self.rows) // _ROWS_PER_TRY)
        found = np.empty((0, size + 1), np.int64)
        for tries in self._tries(size, most):
            predicates = self._predicates(tries)
            for counter in self._counters:
                kept = np.flatnonzero(counter.tally(predicates, ones, enough=2)[:, 0] < 2)
                tries, predicates = tries[kept], predicates.take(kept)
            found = np.concatenate([found, tries])
            if len(found) >= wanted and len(found := _first_of_each(found)) >= wanted:
                break
        found = _first_of_each(found)[:wanted]
        return self.owner[found[:, 0]], self._predicates(found)

    def _predicates(self, tries: Indices) -> Predicates:
        columns = np.ascontiguousarray(tries[:, 1:])
        return predicates_from(self.rows[tries[:, :1], columns], columns, self._medians)

    def _tries(self, size: int, most: int) -> Iterator[Indices]:
        """Batches of a row followed by `size` columns: every choice if there are few enough."""
        random, (height, width) = np.random.default_rng(self._seed), self.rows.shape
        if height * math.comb(width, size) <= most:
            subsets = np.array(list(itertools.combinations(range(width), size)))
            choices = random.permutation(height * len(subsets))
            for batch in np.array_split(choices, len(choices) // _BATCH + 1):
                yield np.column_stack([batch % height, subsets[batch // height]])
            return
        for _ in range(0, most, _BATCH):
            columns = np.empty((_BATCH, size), np.int64)
            for part, top in enumerate(range(width - size, width)):  # Floyd's sampling
                drawn = random.integers(top + 1, size=_BATCH)
                is_taken = (columns[:, :part] == drawn[:, None]).any(axis=1)
                columns[:, part] = np.where(is_taken, top, drawn)
            yield np.column_stack([random.integers(height, size=_BATCH), np.sort(columns)])


def _first_of_each(rows: Indices) -> Indices:
    return rows[np.sort(np.unique(rows, axis=0, return_index=True)[1])]
