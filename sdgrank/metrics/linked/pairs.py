"""Two-way tables across rows: of a value and the next, and of a parent's and a child's column."""

from typing import NamedTuple

import numpy as np

from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.joint import (
    counts_at,
    joined_codes,
    pair_counts,
    tables_across,
    tally_cells,
)
from sdgrank.metrics.encoding.table import Integers, levels
from sdgrank.metrics.fidelity.bivariate import WORST_PAIRS
from sdgrank.metrics.fidelity.dependence import earned_by, earned_by_fresh_rows
from sdgrank.metrics.linked.database import Database
from sdgrank.metrics.linked.joins import Join, joined_levels, joins
from sdgrank.metrics.linked.keys import databases
from sdgrank.metrics.linked.schema import qualified
from sdgrank.metrics.linked.sequences import ordered_tables, steps
from sdgrank.metrics.metric import UndefinedError, Value


class TwoWay(NamedTuple):
    """The cells that hold rows, in order, and their counts."""

    cells: Integers
    counts: Integers

    @classmethod
    def of(cls, first: Integers, second: Integers, height: int, width: int) -> "TwoWay":
        return cls(*tally_cells(joined_codes(first, height, second, width), height * width, None))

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
        for join in joins(real)
        for (names, ours), (_, theirs) in zip(
            _two_way_tables(real, join), _two_way_tables(synthetic, join), strict=True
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


@cached
def _two_way_tables(database: Database, join: Join) -> list[tuple[tuple[str, str], TwoWay]]:
    table, count = joined_levels(database, join)
    found, names = tables_across(table, count), table.names
    return [
        ((names[one], names[other]), TwoWay(*found[one, other])) for one, other in sorted(found)
    ]


def linked_dependence(comparison: Comparison, child: str = "") -> Value:
    """`dependence`, for the pairs of columns that lie on either side of a join."""
    real, synthetic = databases(comparison)
    sums = [_earned(synthetic, real, it) for it in joins(real) if child in ("", it.table)]
    if (possible := sum(it[1] for it in sums)) < 1e-12:
        raise UndefinedError("no two columns of linked real tables are related")
    return Value(sum(it[0] for it in sums) / possible)


@cached
def _earned(synthetic: Database, real: Database, join: Join) -> tuple[float, float]:
    """By the synthetic rows, and by fresh ones."""
    (ours, count), (theirs, _) = _real_join(real, join), joined_levels(synthetic, join)
    earned = possible = 0.0
    for index in range(count if len(ours) else 0):
        across = np.array(pair_counts(ours, index).partners) >= count
        possible += float(earned_by_fresh_rows(ours, index)[across].sum())
        if len(theirs):
            earned += float(earned_by(theirs, ours, index)[across].sum())
    return earned, possible


_real_join = cached(joined_levels)
