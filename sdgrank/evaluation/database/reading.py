"""The real tables, with their keys and links as declared or as found, and checked."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from graphlib import CycleError
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import counted, listed, quoted, suggestion
from sdgrank.evaluation.database.discovery import discover, table_of_people
from sdgrank.evaluation.database.sdv_metadata import declared_by_sdv
from sdgrank.evaluation.units import with_unit_types
from sdgrank.metrics.linked.links import BROKEN, Keys, Links, link_rows
from sdgrank.metrics.linked.schema import Schema, qualified
from sdgrank.spec.model import LinkedTable
from sdgrank.tables.microdata.headers import match_names
from sdgrank.tables.microdata.inference import Faults
from sdgrank.tables.microdata.linked import AnySource, LinkedData, read_tables
from sdgrank.tables.microdata.roles import Kind, Roles

_ONE = ("target", "order", "weight")
_SEVERAL = ("quasi_identifiers", "sensitive", "protected", "ignore")
_BY_COLUMN = ("types", "formats", "latest_year")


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
    each = {name: _table_roles(table, roles, data) for name, table in tables.items()}
    tables = {name: replace(it, order=each[name].order) for name, it in tables.items()}
    marked = [it for it in tables if tables[it].person] or [
        it for it in tables if not tables[it].links
    ]
    try:
        schema = Schema.of(tables, marked[0])
    except CycleError as error:
        parent, child = error.args[1][:2]
        column = next(name for name, it in tables[child].links.items() if it == parent)
        raise InputError(
            f"{data.origin}: the link {quoted(column)} of the table {quoted(child)} leads back to "
            f"that table, so its rows belong to no one person. Leave the link out with "
            f"--ignore {qualified(child, column)}."
        ) from None
    data = with_hashed_links(data, schema)
    try:
        return RealTables(data, schema, checked_links(data, schema, each), each)
    except InputError as error:
        if declared:
            raise
        raise InputError(
            f"{error}\nNo spec names the keys and links. If these are wrong, add the table that is "
            "missing, or name the right ones under `database`."
        ) from None


def _found(data: LinkedData, roles: Roles) -> dict[str, LinkedTable]:
    """What the source declares, or else what the values show."""
    ignored = {place for name in roles.ignore for place in _places(name, data)}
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
    if roles.person:
        places = _places(roles.person, data)
        owners = [it for it, column in places if keys.get(it) == column]
        owners += [links[it][column] for it, column in places if column in links[it]]
        if not owners:
            raise InputError(f"{data.origin}: {quoted(roles.person)} is no table's key or link.")
        person = owners[0]
    else:
        person = table_of_people({n: len(it.table) for n, it in data.tables.items()}, keys, links)
    return {
        name: replace(it, person=name == person, links=links[name]) for name, it in tables.items()
    }


def _spelled(table: LinkedTable, data: LinkedData) -> LinkedTable:
    spell = data.tables[table.name].spelled
    links = {spell(column): parent for column, parent in table.links.items()}
    return replace(table, key=table.key and spell(table.key), links=links)


def _places(name: str, data: LinkedData) -> list[tuple[str, str]]:
    """The tables that have a column, each with its spelling."""
    columns = {table: it.table.column_names for table, it in data.tables.items()}
    places = []
    for table, names in columns.items():
        wanted = [name, name.removeprefix(f"{table}.")]
        places += [(table, it) for it in match_names(wanted, names).values()][:1]
    if not places:
        hint = suggestion(name, {it: None for names in columns.values() for it in names})
        raise InputError(f"No table of {data.origin} has a column {quoted(name)}. {hint}")
    return places


def _table_roles(table: LinkedTable, common: Roles, data: LinkedData) -> Roles:
    def here(names: Iterable[str]) -> dict[str, str]:
        return {it: own for it in names for at, own in _places(it, data) if at == table.name}

    own = vars(replace(table.columns, order=table.order or table.columns.order))
    changes: dict[str, Any] = {"missing": (*own["missing"], *common.missing)}
    for key in _ONE:
        changes[key] = next(iter(here(filter(None, [getattr(common, key)])).values()), own[key])
    for key in _SEVERAL:
        changes[key] = (*own[key], *here(getattr(common, key)).values())
    for key in _BY_COLUMN:
        settings = getattr(common, key)
        changes[key] = {**own[key], **{it: settings[name] for name, it in here(settings).items()}}
    roles = Roles(**(own | changes)).spelled(data.tables[table.name].spelled)
    keys = dict.fromkeys(filter(None, (table.key, *table.links)), str(Kind.IDENTIFIER))
    # A link to a list of diagnoses is a diagnosis too, if the spec says so.
    keys |= {it: kind for it in table.links if (kind := roles.types.get(it)) == Kind.CATEGORICAL}
    # A visit's number may well be its key too.
    order = roles.order if table.links or roles.person else None
    roles = with_unit_types(replace(roles, order=None if order in keys else order))
    return replace(roles, order=order, types={**roles.types, **keys}).spelled(str)


def with_hashed_links(data: LinkedData, schema: Schema) -> LinkedData:
    """Links are read twice, to be followed and as identifiers. This hashes their text once."""
    tables = dict(data.tables)
    for link in (it for it in schema.links if it.table in tables):
        own = tables[link.table]
        if link.column in own.table.column_names and own.cells(link.column).is_text:
            place, hashed = (
                own.table.column_names.index(link.column),
                own.table[link.column].dictionary_encode(),
            )
            tables[link.table] = replace(
                own, table=own.table.set_column(place, link.column, hashed)
            )
    return replace(data, tables=tables)


def _keys(data: LinkedData, roles: Mapping[str, Roles], table: str, column: str) -> Keys:
    """A key that a table lacks is empty throughout."""
    found = data.tables.get(table)
    if found and (theirs := match_names([column], found.table.column_names).get(column)):
        cells = found.cells(theirs, roles[table].missing)
        keys = Keys.of(pc.if_else(cells.is_missing, None, cells.distinct))
        return Keys(keys.distinct, keys.positions[cells.positions])
    return Keys.of(pa.nulls(len(found.table) if found else 0, pa.string()))


def links_of(data: LinkedData, schema: Schema, roles: Mapping[str, Roles]) -> Links:
    sizes = dict.fromkeys(schema.tables, 0) | {n: len(it.table) for n, it in data.tables.items()}
    return link_rows(schema, sizes, partial(_keys, data, roles))


def checked_links(data: LinkedData, schema: Schema, roles: Mapping[str, Roles]) -> Links:
    """Real rows must have sound keys. The errors give rows by number, since keys name people."""
    links, faults = links_of(data, schema, roles), Faults()

    def refuse(table: str, column: str, rows: np.ndarray, fault: str) -> None:
        with faults.gathered():
            if len(found := np.flatnonzero(rows)):
                first = data.tables[table].row_numbers()[found[0]]
                place = f"{data.origin}: column {quoted(column)} of {quoted(table)}"
                where = f"{counted(len(found), 'row')}, first in row {first:,}"
                raise InputError(f"{place} {fault.replace('ROWS', where, 1)}")

    has_faults = any(it.any() for it in links.bad_keys.values()) or any(
        it.min(initial=0) <= BROKEN for it in links.parents.values()
    )
    for name, table in schema.tables.items():
        if table.key and has_faults and name in data.tables:
            keys = _keys(data, roles, name, data.tables[name].spelled(table.key))
            empty = keys.positions < 0
            refuse(name, table.key, empty, "is its key, but is empty in ROWS. Fill it in.")
            repeated = "is its key, but has duplicates in ROWS. Give each row a key of its own."
            refuse(name, table.key, ~keys.is_unique & ~empty, repeated)
    faults.raise_any()
    for link, parents in links.parents.items():
        if len(parents):
            data.tables[link.table].spelled(link.column)
        orphans = f"has orphans in ROWS: {quoted(link.parent)} has no such key. Add it there."
        refuse(link.table, link.column, parents <= BROKEN, orphans)
    faults.raise_any()
    for name in list(schema.personal)[1:]:
        nobody = "says whose row each is, but is empty in ROWS. Fill it in, or remove those rows."
        refuse(
            name, schema.owning_links(name)[0].column, links.person[name] >= links.people, nobody
        )
        faults.raise_any()
    return links
