"""Linked tables as the engine sees them: a table of people that carries all their rows."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdgrank.metrics.cache import Cache, cached
from sdgrank.metrics.encoding.table import (
    MISSING,
    Column,
    Floats,
    Integers,
    Table,
    person_of,
    row_hashes,
    row_lots,
)
from sdgrank.metrics.linked.links import Links, looked_up
from sdgrank.metrics.linked.schema import Link, Route, Schema, qualified
from sdgrank.spec.model import LinkedTable
from sdgrank.tables.microdata.roles import Kind, Roles

Hashes = NDArray[np.uint64]
_PEOPLE = "people"


@dataclass(frozen=True, eq=False)
class Database:
    """A table may have no rows, and one that holds only keys has no columns."""

    tables: Mapping[str, Table]
    links: Links
    roles: Mapping[str, Roles]
    cache: Cache = field(default_factory=Cache, init=False, repr=False)

    @property
    def schema(self) -> Schema:
        return self.links.schema

    def take(self, people: Integers) -> "Database":
        links, rows = self.links.take(people)
        tables = {
            name: it.take(rows[name]) if name in rows else it for name, it in self.tables.items()
        }
        return Database(tables, links, self.roles)

    def person_lots(self, seed: int) -> Hashes:
        return self._summed(row_lots, seed)

    def fingerprints(self) -> Hashes:
        """A number that people with equal rows share, in whichever database."""
        return self._summed(row_hashes, 0)

    def _summed(self, of_rows: Callable[[Table, int], Hashes], seed: int) -> Hashes:
        sums = np.zeros(self.links.people + 1, np.uint64)  # The last takes the orphans.
        for name, person in self.links.person.items():
            np.add.at(sums, np.minimum(person, len(sums) - 1), of_rows(self.tables[name], seed))
        return sums[:-1]

    def joined(self, route: Route, index: int) -> NDArray[Any]:
        """One column of an ancestor, for each row where the route starts."""
        ancestor = self.tables[route[-1].parent]
        missing = np.nan if ancestor.columns[index].is_numeric else MISSING
        return looked_up(ancestor.values[index], ancestor_rows(self, route), missing)

    def rows_per_person(self) -> Iterator[tuple[Column, Floats]]:
        for name, person in self.links.person.items():
            if name != self.schema.person:
                counts = np.bincount(person, minlength=self.links.people)[: self.links.people]
                label = f"rows of {name} per person" if name else "rows per person"
                yield Column(label, Kind.NUMERIC), counts.astype(np.float64)


@cached
def ancestor_rows(database: Database, route: Route) -> Integers:
    return database.links.follow(route)


def table_of_people(database: Database) -> Table:
    """Each person's own columns and numbers of rows. Taking people from it takes all their rows."""
    name = database.schema.person
    own = database.tables[name]
    named = (replace(it, name=qualified(name, it.name)) for it in own.columns)
    columns, values = zip(
        *zip(named, own.values, strict=True), *database.rows_per_person(), strict=True
    )
    return Table(columns, values, database=database)


def as_database(table: Table, roles: Roles) -> Database:
    """One table with several rows a person is the child of a table of people with no columns."""
    return table.database or _as_child(table, roles.person or "", roles.order)


@cached
def _as_child(table: Table, key: str, order: str | None) -> Database:
    rows = LinkedTable("", links={key: _PEOPLE})
    schema = Schema({_PEOPLE: LinkedTable(_PEOPLE, key), "": rows}, _PEOPLE)
    person = {_PEOPLE: np.arange(table.people), "": person_of(table)}
    sizes = {name: len(it) for name, it in person.items()}
    links = Links(schema, sizes, {Link("", key, _PEOPLE): person[""]}, person, {})
    # A copy, since a table that its own cache refers to would not be freed at once.
    return Database(
        {_PEOPLE: Table((), (), person=person[_PEOPLE]), "": replace(table)},
        links,
        {"": Roles(order=order)},
    )
