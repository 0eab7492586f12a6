"""A data table as every metric sees it: one array a column, encoded by the real table's rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sdgrank.metrics.cache import Cache, cached
from sdgrank.tables.microdata.roles import Kind

if TYPE_CHECKING:
    from sdgrank.metrics.linked.database import Database

Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]

MISSING = 0
"""The code, and the level, of a missing value."""


@dataclass(frozen=True, eq=False)
class Column:
    """What the real table says about one column. Labels, ends and edges are real data."""

    name: str
    kind: Kind
    labels: tuple[str, ...] = ()
    """The real table's categories, commonest first; `labels[i]` has the code `i + 1`."""
    low: float = np.nan
    high: float = np.nan
    edges: Floats = field(default_factory=lambda: np.empty(0))
    """Level `i + 2` of a numeric column starts at `edges[i]`; level 1 lies below `low`."""
    stored: tuple[float, ...] = ()
    """The number that a SAS, SPSS or Stata file stores for each of `labels`, if it has them."""

    @property
    def is_numeric(self) -> bool:
        """True for dates too, which are seconds since 1970."""
        return self.kind is not Kind.CATEGORICAL

    @cached_property
    def level_count(self) -> int:
        """With "missing", which is first, and "unseen" or "above the range", which is last."""
        return (len(self.edges) if self.is_numeric else len(self.labels)) + 2


@dataclass(frozen=True, eq=False)
class Table:
    """Numbers and dates are float64, with NaN where missing. Categories are int32 codes.

    A category that the real table lacks has a code above `len(labels)`. Equal codes mean equal
    categories among the real table, the holdout and any one synthetic table.
    """

    columns: tuple[Column, ...]
    values: tuple[NDArray[Any], ...]
    withheld: Mapping[str, pa.Array] = field(default_factory=dict)
    """The columns whose fidelity is not measured, as trimmed text with nulls: identifiers,
    free text, ignored columns, and any that the real table lacks."""
    unseen: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By column, the labels of the codes above the real table's."""
    person: Integers | None = None
    """For each row its person, numbered from 0 with none left out. None if each row is one."""
    weights: Floats | None = None
    """Survey weights."""
    database: "Database | None" = None
    """The linked tables, if this is their table of people."""
    untested: str = ""
    """Why no leak test can clear the file that this came from, if it holds more than the table."""
    cache: Cache = field(default_factory=Cache, init=False, repr=False)

    def __len__(self) -> int:
        """A table of a database may hold nothing but keys."""
        return len(next(iter((*self.values, *self.withheld.values(), self.person))))  # type: ignore[arg-type]

    @cached_property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def numeric(self) -> list[int]:
        return [index for index, column in enumerate(self.columns) if column.is_numeric]

    @cached_property
    def categorical(self) -> list[int]:
        return [index for index, column in enumerate(self.columns) if not column.is_numeric]

    @cached_property
    def people(self) -> int:
        return len(self) if self.person is None else int(self.person.max(initial=-1)) + 1

    def take(self, rows: Integers | NDArray[np.bool_]) -> "Table":
        rows = np.flatnonzero(rows) if rows.dtype == np.bool_ else rows
        return replace(
            self,
            values=tuple(values[rows] for values in self.values),
            withheld={name: text.take(rows) for name, text in self.withheld.items()},
            person=None if self.person is None else renumbered(self.person[rows]),
            weights=None if self.weights is None else self.weights[rows],
            database=self.database and self.database.take(rows.astype(np.intp)),
        )

    def take_people(self, chosen: NDArray[np.bool_]) -> "Table":
        """All the rows of the people chosen."""
        return self.take(chosen if self.person is None else chosen[self.person])

    def select(self, names: Sequence[str]) -> "Table":
        chosen = [self.names.index(name) for name in names]
        columns = tuple(self.columns[i] for i in chosen)
        values = tuple(self.values[i] for i in chosen)
        return replace(self, columns=columns, values=values, withheld={}, database=None)


def renumbered(keys: Integers) -> Integers:
    """From 0 with none left out, in the same order."""
    numbers: Integers = np.cumsum(np.bincount(keys) > 0, dtype=np.int32) - 1
    return numbers[keys]


def by_name(table: Table, without: int | None = None) -> list[int]:
    """The columns in an order that does not depend on the file's."""
    return sorted(set(range(len(table.columns))) - {without}, key=table.names.__getitem__)


def stack(*tables: Table) -> Table:
    """The rows of several tables, one table after another. No two tables share a person."""
    parts = zip(*(table.values for table in tables), strict=True)
    stacked = Table(tables[0].columns, tuple(np.concatenate(part) for part in parts))
    if all(table.person is None for table in tables):
        return stacked
    firsts = np.cumsum([0, *(table.people for table in tables[:-1])])
    person = [first + person_of(table) for first, table in zip(firsts, tables, strict=True)]
    return replace(stacked, person=np.concatenate(person))


def person_of(table: Table) -> Integers:
    return np.arange(len(table)) if table.person is None else table.person


@cached
def levels(table: Table, index: int) -> Integers:
    """Each row's level in one column, from 0 to `level_count - 1`."""
    column, values = table.columns[index], table.values[index]
    if not column.is_numeric:
        narrowest = np.min_scalar_type(column.level_count)
        clipped: Integers = np.minimum(values, column.level_count - 1).astype(narrowest)
        return clipped
    # With so few edges, a pass for each beats a binary search for each row. NaN passes none.
    found = (values >= -np.inf).view(np.uint8)
    for edge in column.edges:
        found += (values >= edge).view(np.uint8)
    return found


@cached
def level_counts(table: Table, index: int) -> Integers:
    column = table.columns[index]
    if not column.is_numeric:
        return np.bincount(levels(table, index), minlength=column.level_count)
    numbers = sorted_numbers(table, index)
    between = np.diff(np.searchsorted(numbers, column.edges), prepend=0, append=len(numbers))
    return np.concatenate([[len(table) - len(numbers)], between])


@cached
def sorted_numbers(table: Table, index: int) -> Floats:
    """A numeric column in order, without its missing values."""
    ordered: Floats = np.sort(table.values[index])
    return ordered[: np.searchsorted(ordered, np.nan)]


@cached
def row_hashes(table: Table, seed: int) -> NDArray[np.uint64]:
    """A random number for each row that depends on its cells alone, in whichever table."""
    hashes = np.full(len(table), seed % 2**64, np.uint64)
    for index in by_name(table):
        values = table.values[index]
        if table.columns[index].is_numeric:
            # NaN and zero each have several bit patterns.
            values = np.where(np.isnan(values), np.inf, values + 0.0).view(np.uint64)
        hashes += values.astype(np.uint64, copy=False)
        for multiplier in (0x9E3779B97F4A7C15, 0xD1342543DE82EF95):
            hashes ^= hashes >> np.uint64(32)
            hashes *= np.uint64(multiplier)
    return hashes ^ (hashes >> np.uint64(32))


@cached
def row_lots(table: Table, seed: int) -> NDArray[np.uint64]:
    """A random number that equal rows of this table share, for drawing folds and samples.

    It depends neither on the order of rows and columns nor on the units of the numbers.
    """
    ranks = (
        np.unique(values, return_inverse=True)[1].astype(float) if column.is_numeric else values
        for column, values in zip(table.columns, table.values, strict=True)
    )
    return row_hashes(replace(table, values=tuple(ranks)), seed)


@cached
def shuffled(table: Table, seed: int) -> Table:
    """A person's rows stay together, so that a cut parts people."""
    rows = shuffled_order(table, seed)
    if table.person is not None:
        rows = rows[np.argsort(person_ranks(table, seed)[table.person[rows]], kind="stable")]
    return table.take(rows)


def shuffled_order(table: Table, seed: int) -> Integers:
    """The rows in a random order that does not depend on the order they came in."""
    return _by_lot(row_lots(table, seed), seed)


def person_lots(table: Table, seed: int) -> NDArray[np.uint64]:
    """Like `row_lots`, for each person: people with equal rows share one."""
    if table.database:
        return table.database.person_lots(seed)
    if table.person is None:
        return row_lots(table, seed)
    lots = np.zeros(table.people, np.uint64)
    np.add.at(lots, table.person, row_lots(table, seed))
    return lots


@cached
def person_ranks(table: Table, seed: int) -> Integers:
    """Each person's place in a random order that does not depend on the order of the rows."""
    ranks = np.empty(table.people, np.int32)
    ranks[_by_lot(person_lots(table, seed), seed)] = np.arange(table.people)
    return ranks


def _by_lot(lots: NDArray[np.uint64], seed: int) -> Integers:
    return np.argsort(lots)[np.random.default_rng(seed).permutation(len(lots))]
