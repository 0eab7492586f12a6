"""The real tables, read and encoded once for any number of synthetic databases."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import listed, quoted
from sdgrank.evaluation.database.keys import checked_links, keeping_keys, links_of
from sdgrank.evaluation.database.reading import read_real
from sdgrank.evaluation.evaluator import Evaluator
from sdgrank.evaluation.holdout import holdout_fault
from sdgrank.evaluation.result import Row, Source, holdout_notes, unmatched_notes
from sdgrank.evaluation.units import check_units, with_units
from sdgrank.metrics.context import RealData
from sdgrank.metrics.encoding.encoder import Encoded, Encoder, learn
from sdgrank.metrics.encoding.table import Table, renumbered
from sdgrank.metrics.linked.database import Database, table_of_people
from sdgrank.metrics.linked.links import Links, looked_up
from sdgrank.metrics.linked.schema import Schema, qualified
from sdgrank.spec.model import Spec
from sdgrank.tables.microdata.linked import AnySource, LinkedData, read_tables
from sdgrank.tables.microdata.roles import Roles, Typing, with_guesses

T = TypeVar("T")


@dataclass(frozen=True)
class DatabaseEvaluator(Evaluator):
    """Its `encoder` is that of the table of people."""

    encoders: Mapping[str, Encoder] = field(default_factory=dict)

    @property
    def database(self) -> Database:
        assert self.real_data.real.database
        return self.real_data.real.database

    @property
    def typing(self) -> tuple[Typing, ...]:
        return tuple(
            replace(it, name=qualified(name, it.name))
            for name, encoder in self.encoders.items()
            for it in encoder.typing
        )

    def read(self, name: str, source: Any, origin: str) -> tuple[Row, Table]:
        """A table that is absent has no rows, which counts against the generator."""
        real, schema = self.database, self.database.schema
        optional = set(schema.tables) - {schema.person}
        data = read_tables(source, schema.tables, origin, optional=optional)
        data = keeping_keys(data, schema, real.roles)
        data.require_rows([schema.person])
        encoded = {table: self.encoders[table].encode(it) for table, it in data.tables.items()}
        tables = _or_empty(encoded, real)
        people = _assembled(tables, links_of(data, schema, real.roles), real.roles)
        people = replace(people, untested=next(_untested(data, tables), ""))
        notes = [
            f"it has no rows in the table {quoted(it)}, which counts against it"
            for it in schema.tables
            if it not in encoded
        ]
        if others := listed(map(quoted, data.others)):
            notes.append(f"it holds {others}, which is no table of the real database")
        row = Row(
            name,
            _describe(data, people),
            {},
            notes=(*notes, *unmatched_notes(_unmatched(encoded))),
            bad_cells=_by_column({table: it.bad_cells for table, it in encoded.items()}),
            extra_columns=_extra(encoded),
        )
        return row, people


def prepare_database(
    real: AnySource,
    holdout: "AnySource | None",
    common: Roles,
    seed: int,
    spec: Spec | None,
    alpha: float,
) -> DatabaseEvaluator:
    data, schema, links, told = read_real(real, spec.database if spec else {}, common)
    learnt = {
        name: learn(data.tables[name], _for_typing(told[name], schema, name))
        for name in schema.tables
    }
    if not any(it.table.columns for it in learnt.values()):
        raise InputError(f"{data.origin} has no column to measure: each is a key or is left out.")
    roles = {}
    for name, it in learnt.items():
        check_units(it.table, told[name], data.tables[name].origin)
        # Links say whose a row is. Only a table that has none may have a key of its own for it.
        is_linked = name in schema.personal or name in schema.shared
        person = None if is_linked else with_guesses(told[name], it.encoder.typing).person
        roles[name] = replace(told[name], person=person)
    people = _assembled({name: it.table for name, it in learnt.items()}, links, roles)
    real_data = RealData(people, None, _summed_up(roles), seed, spec=spec, alpha=alpha)
    encoders = {name: it.encoder for name, it in learnt.items()}
    evaluator = DatabaseEvaluator(
        real_data, encoders[schema.person], _describe(data, people), None, (), encoders
    )
    return evaluator if holdout is None else _with_holdout(evaluator, holdout, data)


def _with_holdout(
    evaluator: DatabaseEvaluator, source: AnySource, data: LinkedData
) -> DatabaseEvaluator:
    """A holdout need not repeat the tables that are nobody's, and a rare table may be empty."""
    real_data, real, schema = evaluator.real_data, evaluator.database, evaluator.database.schema
    shared = {name: it for name, it in data.tables.items() if name not in schema.personal}
    held = read_tables(source, schema.tables, "The holdout", optional=shared)
    held.require_rows([schema.person])
    held = keeping_keys(replace(held, tables={**shared, **held.tables}), schema, real.roles)
    encoded = {
        name: evaluator.encoders[name].encode(it, strict=True) for name, it in held.tables.items()
    }
    for name, it in encoded.items():
        check_units(it.table, replace(real.roles[name], person=None), held.tables[name].origin)
    people = _assembled(
        _or_empty(encoded, real), checked_links(held, schema, real.roles), real.roles
    )
    notes = holdout_notes(held.origin, _extra(encoded), _unmatched(encoded))
    if fault := holdout_fault(real_data.real, people):
        real_data = replace(real_data, holdout_fault=fault)
        notes.append(f"{held.origin} is not used: {fault}. Hold people out before generating.")
    else:
        real_data = replace(real_data, held_out=people)
    encoders = {**evaluator.encoders, **{name: it.encoder for name, it in encoded.items()}}
    return DatabaseEvaluator(
        real_data,
        encoders[schema.person],
        evaluator.real,
        _describe(held, people),
        tuple(notes),
        encoders,
    )


def _or_empty(encoded: Mapping[str, Encoded], real: Database) -> dict[str, Table]:
    nothing = np.arange(0)
    return {
        name: encoded[name].table if name in encoded else it.take(nothing)
        for name, it in real.tables.items()
    }


def _for_typing(roles: Roles, schema: Schema, name: str) -> Roles:
    """Told what groups the rows, typing need not search for it."""
    owners = [it.column for it in schema.owning_links(name)]
    key = schema.tables[name].key if name == schema.person else next(iter(owners), None)
    return replace(roles, person=key or roles.person)


def _untested(data: LinkedData, tables: Mapping[str, Table]) -> Iterator[str]:
    if data.others:
        yield f"no test covers {listed(map(quoted, data.others))}, which the real database lacks"
    yield from (f"in {quoted(name)}, {it.untested}" for name, it in tables.items() if it.untested)


def _assembled(tables: Mapping[str, Table], links: Links, roles: Mapping[str, Roles]) -> Table:
    """Every row knows its person, and has that person's survey weight unless it has its own."""
    schema = links.schema
    found = {name: with_units(tables[name], roles[name]) for name in schema.tables}
    weights = found[schema.person].weights
    for name in list(schema.personal)[1:]:
        table, person = found[name], links.person[name]
        if table.weights is None and weights is not None:
            owner = np.where(person < links.people, person, -1)
            table = replace(table, weights=looked_up(weights, owner, weights.mean()))
        found[name] = replace(table, person=renumbered(person))
    return table_of_people(Database(found, links, roles))


def _summed_up(roles: Mapping[str, Roles]) -> Roles:
    """What reports say of the whole. Each table is measured with its own roles."""

    def named(role: str) -> tuple[str, ...]:
        found = ((table, getattr(it, role) or ()) for table, it in roles.items())
        return tuple(
            qualified(table, column)
            for table, columns in found
            for column in ([columns] if isinstance(columns, str) else columns)
        )

    return Roles(
        ", ".join(named("target")) or None,
        named("quasi_identifiers"),
        named("sensitive"),
        named("protected"),
        weight=", ".join(named("weight")) or None,
    )


def _describe(data: LinkedData, people: Table) -> Source:
    rows = sum(len(it.table) for it in data.tables.values())
    return Source(data.origin, rows, data.sha256, len(people))


def _extra(encoded: Mapping[str, Encoded]) -> tuple[str, ...]:
    return tuple(qualified(table, name) for table, it in encoded.items() for name in it.extra)


def _unmatched(encoded: Mapping[str, Encoded]) -> list[str]:
    return [qualified(table, name) for table, it in encoded.items() for name in it.unmatched]


def _by_column(by_table: Mapping[str, Mapping[str, T]]) -> dict[str, T]:
    return {
        qualified(table, name): it
        for table, found in by_table.items()
        for name, it in found.items()
    }
