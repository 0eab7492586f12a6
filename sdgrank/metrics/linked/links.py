"""Which row each link leads to, and whose each row is. Joins are lookups in these arrays."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdgrank.metrics.encoding.table import Integers
from sdgrank.metrics.linked.schema import Link, Route, Schema
from sdgrank.tables.microdata.keys import unpadded

Mask = NDArray[np.bool_]

EMPTY = -1
LEFT_OUT = -2
"""The parent exists, but is another person's, who is not in this sample."""
BROKEN = -3
"""This and all below: the key finds no parent, or several. Equal keys have equal numbers."""


@dataclass(frozen=True, eq=False)
class Links:
    schema: Schema
    sizes: Mapping[str, int]
    parents: Mapping[Link, Integers]
    """For each row the row of its parent, or one of the negative numbers above."""
    person: Mapping[str, Integers]
    """For each row of a personal table, its row in the table of people. Orphans have higher
    numbers, one for each key that they hold, so that a history stays whole without its parent."""
    bad_keys: Mapping[str, Mask]
    """Rows whose own key is empty or not unique, and that no broken link stands for already."""

    @property
    def people(self) -> int:
        return self.sizes[self.schema.person]

    def follow(self, route: Route) -> Integers:
        """For each row where the route starts, the row where it ends, or a negative number."""
        rows = self.parents[route[0]]
        for link in route[1:]:
            rows = looked_up(self.parents[link], rows, rows)
        return rows

    def take(self, people: Integers) -> tuple["Links", dict[str, Integers]]:
        """These people, and the rows that each personal table keeps. Other tables stay whole.

        Each family of orphans goes with some person, so that a sample has its share of them.
        """
        place = {self.schema.person: _places(people, self.people)}
        rows, person = {self.schema.person: people}, {self.schema.person: np.arange(len(people))}
        for name, old in self.person.items():
            if name not in rows:
                rows[name] = np.flatnonzero((place[self.schema.person] >= 0).take(old, mode="wrap"))
                place[name], old = _places(rows[name], len(old)), old[rows[name]]
                kept = place[self.schema.person].take(old, mode="clip")
                person[name] = np.where(old < self.people, kept, old - self.people + len(people))
        parents = {}
        for link, found in self.parents.items():
            found = found[rows[link.table]] if link.table in rows else found
            is_sampled = link.parent in place
            parents[link] = looked_up(place[link.parent], found, found) if is_sampled else found
        sizes = {**self.sizes, **{name: len(it) for name, it in rows.items()}}
        bad_keys = {name: it[rows.get(name, slice(None))] for name, it in self.bad_keys.items()}
        return Links(self.schema, sizes, parents, person, bad_keys), rows


def looked_up(values: NDArray[np.generic], rows: Integers, otherwise: object) -> NDArray:  # type: ignore[type-arg]
    """The value of each row, and `otherwise` where the row is negative."""
    if len(rows) and rows.min() >= 0:
        return values.take(rows)
    found = values.take(rows, mode="clip") if len(values) else np.zeros(len(rows), values.dtype)
    return np.where(rows >= 0, found, otherwise)  # type: ignore[call-overload,no-any-return]


def _places(rows: Integers, size: int) -> Integers:
    places = np.full(size, LEFT_OUT, np.int32)
    places[rows] = np.arange(len(rows))
    return places


class Keys(NamedTuple):
    """A column of keys."""

    distinct: pa.Array
    positions: Integers
    """Each row's place in `distinct`, or `EMPTY`."""

    @classmethod
    def of(cls, text: pa.Array) -> "Keys":
        encoded = pc.dictionary_encode(text)
        return cls(encoded.dictionary, encoded.indices.fill_null(EMPTY).to_numpy())

    @property
    def is_unique(self) -> Mask:
        """For each row, whether it has a key that no other row has."""
        counts = np.bincount(self.positions + 1, minlength=len(self.distinct) + 1)[1:]
        return looked_up(counts == 1, self.positions, False)

    def find(self, wanted: pa.Array) -> Integers:
        """The place of each in `distinct`, or -1. Programs write the key 7 as 7.0 and 007 too."""
        found: Integers = pc.index_in(wanted, self.distinct).fill_null(-1).to_numpy()
        if (found < 0).any():
            loosely = pc.index_in(unpadded(wanted), unpadded(self.distinct))
            found = np.where(found < 0, loosely.fill_null(-1).to_numpy(), found)
        return found


def link_rows(
    schema: Schema, sizes: Mapping[str, int], column: Callable[[str, str], Keys]
) -> Links:
    """`column` takes the names of a table and of one of its columns."""
    keys = {name: column(name, it.key) for name, it in schema.tables.items() if it.key}
    is_unique = {name: it.is_unique for name, it in keys.items()}
    bad_keys = {name: ~it for name, it in is_unique.items()}
    parents = {}
    for link in schema.links:
        theirs, ours = keys[link.parent], column(link.table, link.column)
        found = theirs.find(ours.distinct)
        unique = np.flatnonzero(is_unique[link.parent])
        row_of = np.full(len(theirs.distinct), -1, np.int32)
        row_of[theirs.positions[unique]] = unique
        rows = looked_up(row_of, found, -1)
        rows = np.where(rows >= 0, rows, BROKEN - np.arange(len(rows), dtype=np.int32))
        parents[link] = looked_up(rows, ours.positions, EMPTY)
        if bad_keys[link.parent].any():
            bad_keys[link.parent] &= ~np.isin(theirs.positions, found[found >= 0])
    return with_people(schema, sizes, parents, bad_keys)


def with_people(
    schema: Schema,
    sizes: Mapping[str, int],
    parents: Mapping[Link, Integers],
    bad_keys: Mapping[str, Mask],
) -> Links:
    person: dict[str, Integers] = {schema.person: np.arange(sizes[schema.person], dtype=np.int32)}
    unused = sizes[schema.person]
    for name in list(schema.personal)[1:]:
        owner = np.full(sizes[name], -1, np.int32)
        links = schema.owning_links(name)
        for link in links:
            owner = np.where(owner < 0, looked_up(person[link.parent], parents[link], -1), owner)
        for link in links:
            orphans = np.flatnonzero((owner < 0) & (parents[link] <= BROKEN))
            keys, families = np.unique(parents[link][orphans], return_inverse=True)
            owner[orphans], unused = unused + families, unused + len(keys)
        alone = np.flatnonzero(owner < 0)
        owner[alone], unused = unused + np.arange(len(alone)), unused + len(alone)
        person[name] = owner
    return Links(schema, sizes, parents, person, bad_keys)
