"""Two-way tables across rows: of a value and the next, and of a parent's and a child's column."""

from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.joint import counts_at
from sdgrank.metrics.encoding.table import Integers, levels
from sdgrank.metrics.fidelity.bivariate import WORST_PAIRS
from sdgrank.metrics.linked.database import Database, ancestor_rows
from sdgrank.metrics.linked.keys import databases
from sdgrank.metrics.linked.links import LEFT_OUT, looked_up
from sdgrank.metrics.linked.schema import Route, qualified
from sdgrank.metrics.linked.sequences import ordered_tables, steps
from sdgrank.metrics.metric import UndefinedError, Value

_DENSE_CELLS = 2**16


class TwoWay(NamedTuple):
    """The cells that hold rows, in order, and their counts."""

    cells: Integers
    counts: Integers

    @classmethod
    def of(cls, first: Integers, second: Integers, height: int, width: int) -> "TwoWay":
        cells = np.multiply(first, width, dtype=np.intp)
        cells += second
        if height * width > max(_DENSE_CELLS, len(cells)):
            return cls(*np.unique(cells, return_counts=True))
        counts = np.bincount(cells)
        filled = np.flatnonzero(counts)
        return cls(filled, counts[filled])

    def distance(self, other: "TwoWay") -> float:
        """The total variation distance."""
        if not len(other.cells):
            return 1.0
        matched = counts_at(self.cells, other.cells, other.counts) / other.counts.sum()
        return min(float(np.maximum(self.counts / self.counts.sum() - matched, 0).sum()), 1.0)


def transitions(comparison: Comparison) -> Value:
    real, synthetic = databases(comparison)
    distances = {
        qualified(name, column.name): ours.distance(theirs)
        for name in ordered_tables(real)
        if len(steps(real, name).later)
        for column, ours, theirs in zip(
            real.tables[name].columns,
            _transitions(real, name),
            _transitions(synthetic, name),
            strict=True,
        )
    }
    if not distances:
        raise UndefinedError("no real row follows another")
    details = {"columns": distances, "worst": max(sorted(distances), key=distances.__getitem__)}
    return Value(float(np.mean(list(distances.values()))), details)


@cached
def _transitions(database: Database, name: str) -> list[TwoWay]:
    table, (earlier, later) = database.tables[name], steps(database, name)
    return [
        TwoWay.of(values[earlier], values[later], column.level_count, column.level_count)
        for index, column in enumerate(table.columns)
        for values in [levels(table, index)]
    ]


def linked_pairs(comparison: Comparison) -> Value:
    real, synthetic = databases(comparison)
    pairs = [
        (ours.distance(theirs), names)
        for join in _joins(real)
        for (names, ours), (_, theirs) in zip(
            _two_way_tables(real, *join), _two_way_tables(synthetic, *join), strict=True
        )
        if len(ours.cells)
    ]
    if not pairs:
        raise UndefinedError("no two linked tables both have a column to measure")
    worst = sorted(pairs, key=lambda pair: (-pair[0], pair[1]))[:WORST_PAIRS]
    return Value(
        float(np.mean([distance for distance, _ in pairs])),
        {"worst_pairs": [{"columns": list(names), "value": it} for it, names in worst]},
    )


def _joins(database: Database) -> Iterator[tuple[str, Route, Route]]:
    """Each table with each ancestor. A table that only holds links joins its parents instead."""
    for name, table in database.tables.items():
        routes = list(database.schema.routes(name))
        if table.columns:
            yield from ((name, route, ()) for route in routes)
        else:
            yield from ((name, *two) for two in combinations(routes, 2) if two[0][0] != two[1][0])


@cached
def _two_way_tables(
    database: Database, name: str, first: Route, second: Route
) -> list[tuple[tuple[str, str], TwoWay]]:
    """Only the levels are joined, which take a byte or two a cell, and one join at a time."""
    known = np.ones(len(database.tables[name]), bool)
    for route in filter(None, (first, second)):
        known &= ancestor_rows(database, route) != LEFT_OUT
    rows = slice(None) if known.all() else known

    def columns(route: Route) -> Iterator[tuple[str, Integers, int]]:
        table = database.tables[holder := route[-1].parent if route else name]
        for index, column in enumerate(table.columns):
            values = levels(table, index)
            if route:  # An orphan's parent has a level that no real parent has.
                values = looked_up(values, ancestor_rows(database, route), column.level_count)
            yield qualified(holder, column.name), values[rows], column.level_count + 1

    return [
        ((one, other), TwoWay.of(ours, theirs, height, width))
        for (one, ours, height), (other, theirs, width) in product(columns(first), columns(second))
    ]
