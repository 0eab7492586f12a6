"""Each person as one row, with aggregates of all their rows, and how well those pass for real."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison, RealData
from sdgrank.metrics.encoding.table import Column, Floats, Integers, Table
from sdgrank.metrics.fidelity import propensity
from sdgrank.metrics.linked.database import Database, as_database, table_of_people
from sdgrank.metrics.linked.keys import databases
from sdgrank.metrics.linked.schema import qualified
from sdgrank.metrics.linked.sequences import Steps, ordered_tables, steps
from sdgrank.metrics.metric import Cause, UndefinedError, Value
from sdgrank.tables.microdata.roles import Kind, Roles

COMMONEST = 8
"""So many of a column's categories get an aggregate of their own."""
_LARGEST = float(np.finfo(np.float32).max)

Aggregates = Iterator[tuple[str, Floats]]


def linked_pmse(comparison: Comparison, *, folds: int) -> Value:
    return propensity.pmse(_of_people(comparison), folds=folds)


def linked_detection(comparison: Comparison, *, folds: int) -> Value:
    return propensity.detection(_of_people(comparison), folds=folds)


@cached
def _of_people(comparison: Comparison) -> Comparison:
    if min(comparison.real.people, comparison.synthetic.people) < propensity.FEWEST_ROWS:
        reason = f"needs at least {propensity.FEWEST_ROWS} people on each side"
        raise UndefinedError(reason, Cause.TOO_SMALL)
    return Comparison(_real_people(comparison.real_data), histories(databases(comparison)[1]))


@cached
def _real_people(real_data: RealData) -> RealData:
    people = histories(as_database(real_data.real, real_data.roles))
    return RealData(people, None, Roles(), real_data.seed)


@cached
def histories(database: Database) -> Table:
    """For the trees alone, which need only each column's order."""
    people = table_of_people(database)
    columns, values = list(people.columns), list(people.values)
    for name, person in database.links.person.items():
        # Orphans are summed up in one more person, who is then dropped.
        groups = _Groups(np.minimum(person, len(people)), len(people) + 1)
        in_order = steps(database, name) if name in ordered_tables(database) else None
        for column, cells in _described(database, name):
            summed_up = _of_numbers if column.is_numeric else _of_categories
            for label, found in summed_up(column, cells, groups, in_order):
                columns.append(Column(f"{label} of {column.name}", Kind.NUMERIC))
                # Single precision halves a wide table, and drops the digits of a sum that depend
                # on the order of the rows.
                values.append(found[:-1].clip(-_LARGEST, _LARGEST).astype(np.float32))
    return Table(tuple(columns), tuple(values))


def _described(database: Database, name: str) -> Iterator[tuple[Column, NDArray[Any]]]:
    """A child table's columns, and those of the shared tables that its rows link to."""
    table, schema = database.tables[name], database.schema
    if name != schema.person:
        for column, cells in zip(table.columns, table.values, strict=True):
            yield replace(column, name=qualified(name, column.name)), cells
    for route in (it for it in schema.routes(name) if it[0].parent in schema.shared):
        for index, column in enumerate(database.tables[route[-1].parent].columns):
            label = f"{qualified(route[-1].parent, column.name)} by {route[0]}"
            yield replace(column, name=label), database.joined(route, index)


class _Groups:
    def __init__(self, person: Integers, count: int) -> None:
        self.person, self.count = person.astype(np.intp), count

    def mean(self, values: NDArray[Any], rows: Integers | slice = slice(None)) -> Floats:
        """Of each person's values that are not missing. `rows` says whose they are."""
        person, present = self.person[rows], ~np.isnan(values)
        if not present.all():
            person, values = person[present], values[present]
        with np.errstate(invalid="ignore"):
            sums = np.bincount(person, values, self.count)
            return sums / np.bincount(person, minlength=self.count)

    def extreme(self, pick: np.ufunc, values: Floats) -> Floats:
        found = np.full(self.count, np.nan)
        pick.at(found, self.person, values)
        return found


def _of_numbers(_: Column, cells: Floats, groups: _Groups, in_order: Steps | None) -> Aggregates:
    low, high = groups.extreme(np.fmin, cells), groups.extreme(np.fmax, cells)
    yield from (("mean", groups.mean(cells)), ("lowest", low), ("highest", high))
    yield "range", high - low
    yield "missing share", groups.mean(np.isnan(cells))
    if in_order:
        changes = cells[in_order.later] - cells[in_order.earlier]
        yield "mean change", groups.mean(changes, in_order.later)
        yield "mean size of change", groups.mean(np.abs(changes), in_order.later)


def _of_categories(
    column: Column, cells: Integers, groups: _Groups, in_order: Steps | None
) -> Aggregates:
    width = min(len(column.labels), COMMONEST) + 2
    counts = np.bincount(
        groups.person * width + np.minimum(cells, width - 1), minlength=groups.count * width
    ).reshape(groups.count, width)
    with np.errstate(invalid="ignore"):
        shares = counts / counts.sum(axis=1, keepdims=True)
    yield from ((f"share of level {code}", shares[:, code]) for code in range(width))
    held = np.sort(groups.person << 32 | cells)
    firsts = held[np.flatnonzero(np.diff(held, prepend=-1))]
    yield "distinct values", np.bincount(firsts >> 32, minlength=groups.count).astype(np.float64)
    if in_order:
        changes = cells[in_order.later] != cells[in_order.earlier]
        yield "share of changes", groups.mean(changes, in_order.later)
