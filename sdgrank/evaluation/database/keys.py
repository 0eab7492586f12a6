"""From the key columns as they were read to links between rows, and the faults of real keys."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import counted, quoted
from sdgrank.metrics.linked.links import BROKEN, Keys, Links, Mask, link_rows
from sdgrank.metrics.linked.schema import Schema
from sdgrank.tables.microdata.headers import match_names
from sdgrank.tables.microdata.linked import LinkedData
from sdgrank.tables.microdata.roles import Roles


def keeping_keys(data: LinkedData, schema: Schema, roles: Mapping[str, Roles]) -> LinkedData:
    """Keys and links are read twice, to be followed and as identifiers."""
    tables = {}
    for name, own in data.tables.items():
        wanted = filter(None, (schema.tables[name].key, *schema.tables[name].links))
        found = match_names(list(wanted), own.table.column_names)
        tables[name] = own.keeping(found.values(), roles[name].missing)
    return replace(data, tables=tables)


def _keys(data: LinkedData, roles: Mapping[str, Roles], table: str, column: str) -> Keys:
    """A key that a table lacks is empty throughout."""
    found = data.tables.get(table)
    if found and (theirs := match_names([column], found.table.column_names).get(column)):
        cells = found.cells(theirs, roles[table].missing)
        if cells.is_tidy:
            return Keys(cells.distinct, cells.positions)
        keys = Keys.of(pc.if_else(cells.is_missing, None, cells.distinct))
        return Keys(keys.distinct, keys.positions[cells.positions])
    return Keys.of(pa.nulls(len(found.table) if found else 0, pa.string()))


def links_of(data: LinkedData, schema: Schema, roles: Mapping[str, Roles]) -> Links:
    sizes = dict.fromkeys(schema.tables, 0) | {n: len(it.table) for n, it in data.tables.items()}
    return link_rows(schema, sizes, partial(_keys, data, roles))


def checked_links(data: LinkedData, schema: Schema, roles: Mapping[str, Roles]) -> Links:
    """Real rows must have sound keys. Only the first kind of fault is told, as it causes others."""
    links = links_of(data, schema, roles)
    for faults in (_in_keys(data, links, roles), _orphans(data, links), _nobodys(data, links)):
        if messages := list(faults):
            raise InputError("\n".join(messages))
    return links


def _in_keys(data: LinkedData, links: Links, roles: Mapping[str, Roles]) -> Iterator[str]:
    has_orphans = any(it.min(initial=0) <= BROKEN for it in links.parents.values())
    for name, own in data.tables.items():
        key = links.schema.tables[name].key
        if key and (has_orphans or links.bad_keys[name].any()):
            keys = _keys(data, roles, name, own.spelled(key))
            is_empty = keys.positions < 0
            for place, rows in _where(data, name, key, is_empty):
                yield f"{place} is its key, but is empty in {rows}. Fill it in."
            for place, rows in _where(data, name, key, ~keys.is_unique & ~is_empty):
                yield f"{place} is its key, but has duplicates in {rows}. Give each row its own."


def _orphans(data: LinkedData, links: Links) -> Iterator[str]:
    for link in (it for it in links.schema.links if it.table in data.tables):
        column = data.tables[link.table].spelled(link.column)
        for place, rows in _where(data, link.table, column, links.parents[link] <= BROKEN):
            yield f"{place} has orphans in {rows}. Add their parents to {quoted(link.parent)}."


def _nobodys(data: LinkedData, links: Links) -> Iterator[str]:
    """The rows that belong to no person, in the highest table that has any."""
    for name in list(links.schema.personal)[1:]:
        column = links.schema.owning_links(name)[0].column
        for place, rows in _where(data, name, column, links.person[name] >= links.people):
            yield f"{place} says whose row each is, but is empty in {rows}. Fill it in."
            return


def _where(data: LinkedData, table: str, column: str, rows: Mask) -> Iterator[tuple[str, str]]:
    """The column and the rows in words, if there are any. A key itself may name a person."""
    if len(found := np.flatnonzero(rows)):
        first = data.tables[table].row_numbers()[found[0]]
        place = f"{data.origin}: column {quoted(column)} of {quoted(table)}"
        yield place, f"{counted(len(found), 'row')}, first in row {first:,}"
