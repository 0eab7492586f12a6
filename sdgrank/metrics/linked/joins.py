"""Two linked tables side by side. Only levels are joined, which take a byte or two a cell."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from sdgrank.metrics.encoding.table import Column, Table, levels
from sdgrank.metrics.linked.database import Database, ancestor_rows
from sdgrank.metrics.linked.links import LEFT_OUT, looked_up
from sdgrank.metrics.linked.schema import Route, qualified
from sdgrank.tables.microdata.roles import Kind


class Join(NamedTuple):
    """For each row of `table`, the rows where two routes end. An empty route stays at the row."""

    table: str
    first: Route
    second: Route

    def end(self, route: Route) -> str:
        return route[-1].parent if route else self.table


def joins(database: Database) -> Iterator[Join]:
    """Each table with each ancestor. A table that only holds links joins its parents instead."""
    for name, table in database.tables.items():
        routes = [
            it for it in database.schema.routes(name) if database.tables[it[-1].parent].columns
        ]
        if table.columns:
            yield from (Join(name, route, ()) for route in routes)
        else:
            pairs = combinations(routes, 2)
            yield from (Join(name, one, other) for one, other in pairs if one[0] != other[0])


def joined_levels(database: Database, join: Join) -> tuple[Table, int]:
    """The levels as categories, and how many of the columns are the first side's.

    An orphan's parent has a level that no real parent has.
    """
    own = database.tables[join.table]
    columns, values, known = [], [], np.ones(len(own), bool)
    for route in (join.first, join.second):
        table = database.tables[join.end(route)]
        if route:
            known &= ancestor_rows(database, route) != LEFT_OUT
        for index, column in enumerate(table.columns):
            name, cells = qualified(join.end(route), column.name), levels(table, index)
            columns.append(Column(name, Kind.CATEGORICAL, ("",) * (column.level_count - 1)))
            values.append(
                looked_up(cells, ancestor_rows(database, route), column.level_count)
                if route
                else cells
            )
    joined = Table(tuple(columns), tuple(values), person=own.person)
    first_side = len(database.tables[join.end(join.first)].columns)
    return joined if known.all() else joined.take(known), first_side
