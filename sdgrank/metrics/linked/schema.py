"""How the tables of a database link to each other. Loads no NumPy."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from graphlib import TopologicalSorter
from typing import NamedTuple

from sdgrank.spec.model import LinkedTable


class Link(NamedTuple):
    """A foreign key: `column` of `table` holds the key of a row of `parent`."""

    table: str
    column: str
    parent: str

    def __str__(self) -> str:
        return qualified(self.table, self.column)


Route = tuple[Link, ...]
"""From a table up to one of its ancestors."""


def qualified(table: str, column: str) -> str:
    """A table that stands alone has no name."""
    return f"{table}.{column}" if table else column


@dataclass(frozen=True)
class Schema:
    """Nothing here depends on the order in which a spec lists tables and links."""

    tables: Mapping[str, LinkedTable]
    """Parents first."""
    person: str
    """The table with a row for each person."""

    @classmethod
    def of(cls, tables: Mapping[str, LinkedTable], person: str) -> "Schema":
        parents = {name: sorted(it.links.values()) for name, it in sorted(tables.items())}
        return cls({it: tables[it] for it in TopologicalSorter(parents).static_order()}, person)

    @cached_property
    def links(self) -> tuple[Link, ...]:
        return tuple(link for name in self.tables for link in self.links_of(name))

    def links_of(self, table: str) -> list[Link]:
        return [Link(table, *link) for link in sorted(self.tables[table].links.items())]

    @cached_property
    def personal(self) -> dict[str, int]:
        """The tables whose rows belong to people, each with the fewest links to its person."""
        depths = {self.person: 0}
        for name, table in self.tables.items():
            if above := [depths[it] for it in table.links.values() if it in depths]:
                depths[name] = min(above) + 1
        return depths

    def owning_links(self, table: str) -> list[Link]:
        """A row belongs to whom the first of these leads to: the shortest way, then by name."""
        links = [it for it in self.links_of(table) if it.parent in self.personal]
        return sorted(links, key=lambda link: self.personal[link.parent])

    def routes(self, table: str) -> Iterator[Route]:
        """Through each of the table's links, the shortest route to each ancestor beyond it."""
        for first in self.links_of(table):
            found: dict[str, Route] = {first.parent: (first,)}
            queue = [first.parent]
            for name in queue:
                for link in self.links_of(name):
                    if link.parent not in found:
                        found[link.parent] = (*found[name], link)
                        queue.append(link.parent)
            yield from found.values()

    @cached_property
    def shared(self) -> frozenset[str]:
        """Tables such as drugs or clinics, which people's rows link to but which are nobody's."""
        joined = set(self.personal)
        for _ in self.tables:
            ends = [(it.table, it.parent) for it in self.links]
            joined.update(*(pair for pair in ends if not joined.isdisjoint(pair)))
        return frozenset(joined - set(self.personal))
