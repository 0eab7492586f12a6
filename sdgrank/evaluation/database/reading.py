"""The real tables, with their keys and links as declared or as found, and checked."""

from collections.abc import Mapping
from dataclasses import replace
from graphlib import CycleError
from typing import NamedTuple

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import listed, quoted
from sdgrank.evaluation.database.discovery import discover, likeliest_people, owner_of_rows
from sdgrank.evaluation.database.keys import checked_links, keeping_keys
from sdgrank.evaluation.database.roles import places_of, table_roles
from sdgrank.evaluation.database.sdv_metadata import declared_by_sdv
from sdgrank.metrics.linked.links import Links
from sdgrank.metrics.linked.schema import Schema, qualified
from sdgrank.spec.model import LinkedTable
from sdgrank.tables.microdata.linked import AnySource, LinkedData, read_tables
from sdgrank.tables.microdata.roles import Roles


class RealTables(NamedTuple):
    data: LinkedData
    schema: Schema
    links: Links
    roles: Mapping[str, Roles]
    """Each table's, spelled as its columns are. Keys and links are identifiers."""


def read_real(
    source: AnySource, declared: Mapping[str, LinkedTable], roles: Roles | None = None
) -> RealTables:
    """`declared` is a spec's `database`, and may be empty. Each column that `roles` names has its
    role in every table that has it, or in one if it is written as `visits.day`."""
    data = read_tables(source, list(declared) or None, "The real tables")
    data.require_rows(declared if data.tables else data.empty)
    roles = roles or Roles()
    tables = {name: _spelled(it, data) for name, it in (declared or _found(data, roles)).items()}
    each = {name: table_roles(table, roles, data) for name, table in tables.items()}
    tables = {name: replace(it, order=each[name].order) for name, it in tables.items()}
    schema = _schema(tables, data.origin)
    if roles.person and _table_of(roles.person, tables, data) != schema.person:
        raise InputError(
            f"The spec's people are the rows of {quoted(schema.person)}, and "
            f"{quoted(roles.person)} is not their key."
        )
    data = keeping_keys(data, schema, each)
    try:
        return RealTables(data, schema, checked_links(data, schema, each), each)
    except InputError as error:
        if declared:
            raise
        raise InputError(
            f"{error}\nNo spec names the keys and links. If these are wrong, add the table that is "
            "missing, or name the right ones under `database`."
        ) from None


def _schema(tables: Mapping[str, LinkedTable], origin: str) -> Schema:
    person = max(tables.values(), key=lambda it: (it.person, not it.links))
    try:
        return Schema.of(tables, person.name)
    except CycleError as error:
        parent, child = error.args[1][:2]
        column = next(name for name, it in tables[child].links.items() if it == parent)
        raise InputError(
            f"{origin}: the link {quoted(column)} of the table {quoted(child)} leads back to that "
            "table, in a cycle, so its rows belong to no one person. Leave the link out with "
            f"--ignore {qualified(child, column)}."
        ) from None


def _table_of(key: str, tables: Mapping[str, LinkedTable], data: LinkedData) -> str:
    """The table whose key a column holds. Of several, a parent and then the highest."""
    places = [(tables[name], column) for name, column in places_of(key, data)]
    found = [
        it.links.get(column, it.name) for it, column in places if column in (it.key, *it.links)
    ]
    if not found:
        raise InputError(
            f"{data.origin}: {quoted(key)} is no table's key or link. {_add_people(key)}"
        )
    parents = {parent for it in tables.values() for parent in it.links.values()}
    return max(found, key=lambda it: (tables[it].person, it in parents, -len(tables[it].links)))


def _found(data: LinkedData, roles: Roles) -> dict[str, LinkedTable]:
    """What the source declares, or else what the values show."""
    ignored = {place for name in roles.ignore for place in places_of(name, data)}
    if not (tables := declared_by_sdv(data)):
        found = (data.keys, data.links) if data.links else discover(data.tables, ignored)
        tables = {
            it: LinkedTable(it, found[0].get(it), links=found[1].get(it, {})) for it in data.tables
        }
    keys = {name: it.key for name, it in tables.items() if it.key}
    links = {
        name: {column: to for column, to in it.links.items() if (name, column) not in ignored}
        for name, it in tables.items()
    }
    if not any(links.values()):
        raise InputError(
            f"{data.origin}: no link was found among {listed(map(quoted, data.tables))}. One table "
            "needs a row for each person and a key that another table repeats. Say so under "
            "`database` in a spec, or give one table alone."
        )
    for name, own in links.items():
        for column, parent in own.items():
            if parent not in keys:
                raise InputError(
                    f"{data.origin}: column {quoted(column)} of the table {quoted(name)} links to "
                    f"{quoted(parent)}, which has no primary key of one column. Give it one."
                )
    tables = {name: replace(it, links=links[name]) for name, it in tables.items()}
    sizes = {name: len(it.table) for name, it in data.tables.items()}
    if roles.person:
        person = _table_of(roles.person, tables, data)
    else:
        person = likeliest_people(sizes, keys, links)
        taken = {*links[person], *(column for table, column in ignored if table == person)}
        if owner := owner_of_rows(person, keys[person], data.tables[person], taken):
            raise InputError(
                f"{data.origin}: the rows of {quoted(person)} are not people, since "
                f"{quoted(owner)} repeats. {_add_people(owner)} If they are people, say so with "
                f"--person {qualified(person, keys[person])}."
            )
    return {name: replace(it, person=name == person) for name, it in tables.items()}


def _add_people(key: str) -> str:
    return f"Add a table with one row for each {quoted(key)}; it needs no other column."


def _spelled(table: LinkedTable, data: LinkedData) -> LinkedTable:
    spell = data.tables[table.name].spelled
    links = {spell(column): parent for column, parent in table.links.items()}
    return replace(table, key=table.key and spell(table.key), links=links)
