"""Linked tables as a study's data set. A person's rows in all of them stay on one side."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import quoted, suggestion
from sdgrank.evaluation.database.evaluator import prepare_database
from sdgrank.evaluation.database.reading import read_real
from sdgrank.metrics.context import ALPHA
from sdgrank.metrics.linked.database import Database
from sdgrank.metrics.linked.lookups import lookup_tables
from sdgrank.metrics.linked.schema import qualified
from sdgrank.spec.model import Columns, Spec
from sdgrank.study.config.model import DatasetEntry, Protocol
from sdgrank.study.data.datasets import Dataset, Loaded, Units, held_out_count, lacking, strata_of
from sdgrank.study.data.plain import KeyColumn, plain_table
from sdgrank.tables.microdata.linked import LinkedData


def load_linked(entry: DatasetEntry, protocol: Protocol, spec: Spec | None) -> Loaded:
    data, schema, _, _ = read_real(entry.place, spec.database if spec else {}, entry.roles)
    if entry.group:
        raise InputError(
            f"{data.origin} holds linked tables, which are split by person. Remove `group`."
        )
    spec = replace(spec or Spec({}, {}), database=schema.tables)
    whole = prepare_database(data.tables, None, entry.roles, protocol.seed, spec, ALPHA)
    database, passed_on = whole.database, _passed_on(entry.pass_on, data)
    # A link that is measured keeps its real codes, so its parent's key must too.
    for link in (it for it in schema.links if it.column in database.tables[it.table].names):
        passed_on[link.parent].add(schema.tables[link.parent].key or "")
    tables = {
        name: plain_table(
            data.tables[name],
            database.tables[name],
            whole.encoders[name].typing,
            replace(database.roles[name], person=None),
            _keys(database, name, passed_on),
            passed_on[name],
        )
        for name in schema.tables
    }
    plain = {
        name: replace(it, columns=Columns(**vars(tables[name].roles)))
        for name, it in schema.tables.items()
    }
    people = database.links.person[schema.person]
    strata = strata_of(database.tables[schema.person], tables[schema.person].roles.target, people)
    held_out = held_out_count(len(people), protocol, data.origin, "group")
    key = qualified(schema.person, schema.tables[schema.person].key or "")
    dataset = Dataset(
        entry.name,
        replace(whole.real, origin=data.origin, sha256=data.sha256),
        tables,
        Units(database.links.person, strata, held_out, key),
        schema.person,
        replace(spec, database=plain, source=None),
        whole.typing,
        lacking(whole),
        lookups=lookup_tables(database),
    )
    return Loaded(dataset, whole)


def _keys(
    database: Database, name: str, passed_on: Mapping[str, Collection[str]]
) -> dict[str, KeyColumn]:
    """A table's own key and its links. A link holds real keys if its parent's key is passed on."""
    schema = database.schema

    def key(table: str, rows: np.ndarray) -> KeyColumn:
        column = schema.tables[table].key
        is_real = column is not None and column in passed_on[table]
        return KeyColumn(
            table, rows, database.tables[table].withheld[column or ""] if is_real else None
        )

    own = schema.tables[name].key
    keys = {own: key(name, np.arange(database.links.sizes[name]))} if own else {}
    links = schema.links_of(name)
    return keys | {it.column: key(it.parent, database.links.parents[it]) for it in links}


def _passed_on(names: Collection[str], data: LinkedData) -> dict[str, set[str]]:
    columns = {
        qualified(table, column): (table, column)
        for table, it in data.tables.items()
        for column in it.table.column_names
    }
    found: dict[str, set[str]] = {table: set() for table in data.tables}
    for name in names:
        if name not in columns:
            raise InputError(
                f"{data.origin} has no column {quoted(name)}. {suggestion(name, columns)}"
            )
        table, column = columns[name]
        found[table].add(column)
    return found
