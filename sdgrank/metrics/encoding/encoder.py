"""The one encoding: rules learnt from the real table, then applied to every other."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import listed, quoted
from sdgrank.metrics.encoding import numeric
from sdgrank.metrics.encoding.table import Column, Floats, Table
from sdgrank.tables.microdata.categories import Vocabulary
from sdgrank.tables.microdata.column import Cells
from sdgrank.tables.microdata.data import Data
from sdgrank.tables.microdata.headers import UNNAMED, match_names
from sdgrank.tables.microdata.kinds import Reading, infer, read_as
from sdgrank.tables.microdata.roles import Kind, Roles, Typing


@dataclass(frozen=True)
class Encoded:
    table: Table
    encoder: "Encoder"
    """The encoder that also knows this table's new categories."""
    extra: tuple[str, ...] = ()
    """The columns that the real table lacks, which are not measured."""


@dataclass(frozen=True)
class Encoder:
    typing: tuple[Typing, ...]
    columns: tuple[Column, ...]
    known: tuple[Vocabulary | Floats, ...]
    """For each of `columns`, its categories or its distinct numbers."""
    identifiers: Mapping[str, pa.ChunkedArray]

    def encode(self, data: Data) -> Encoded:
        found = match_names([typing.name for typing in self.typing], data.table.column_names)
        missing = [column.name for column in self.columns if column.name not in found]
        if missing:
            raise InputError(
                f"{data.origin} lacks columns that the real table has: "
                f"{listed(map(quoted, missing))}. Add them, or leave them out of every "
                "table with --ignore or columns.ignore."
            )
        values, known = [], []
        for column, real in zip(self.columns, self.known, strict=True):
            cells = data.cells(found[column.name])
            encoded: NDArray[Any]
            if isinstance(real, Vocabulary):
                encoded, real = real.encode(cells)
            else:
                encoded = read_as(column.kind, cells, data)
                if column.kind is Kind.NUMERIC:
                    encoded = numeric.snap(encoded, real)
            values.append(encoded)
            known.append(real)
        extra = [name for name in data.table.column_names if name not in found.values()]
        measured = {column.name for column in self.columns}
        others = {name: theirs for name, theirs in found.items() if name not in measured}
        others |= {name: name for name in extra}
        withheld = {name: _as_text(data.cells(theirs)) for name, theirs in others.items()}
        unseen = {
            column.name: vocabulary.labels[len(column.labels) :]
            for column, vocabulary in zip(self.columns, known, strict=True)
            if isinstance(vocabulary, Vocabulary)
        }
        table = Table(self.columns, tuple(values), withheld, unseen)
        return Encoded(table, replace(self, known=tuple(known)), tuple(extra))

    def leaked_identifiers(self, data: Data) -> dict[str, int]:
        """For each identifier or text column, how many of its real values reappear."""
        leaked = {}
        for name, theirs in match_names(list(self.identifiers), data.table.column_names).items():
            real = _identifier_values(Cells("", name, self.identifiers[name]))
            reappear = pc.is_in(real, _identifier_values(data.cells(theirs)))
            leaked[name] = reappear.true_count
        return {name: count for name, count in leaked.items() if count}


def learn(data: Data, roles: Roles) -> Encoded:
    """Encode the real table. `roles` must spell the columns as it does."""
    typing, identifiers = [], {}
    columns: list[Column] = []
    values: list[NDArray[Any]] = []
    known: list[Vocabulary | Floats] = []
    for name in data.table.column_names:
        cells = data.cells(name)
        reading = _read(cells, data, roles)
        typing.append(Typing(name, reading.kind, reading.why))
        if reading.numbers is not None:
            column, numbers, distinct = numeric.learn_numbers(name, reading.kind, reading.numbers)
            columns.append(column)
            values.append(numbers)
            known.append(distinct)
        elif reading.kind is Kind.CATEGORICAL:
            vocabulary = Vocabulary.learn(cells)
            columns.append(Column(name, reading.kind, vocabulary.labels))
            values.append(vocabulary.encode(cells)[0])
            known.append(vocabulary)
        elif reading.kind is not Kind.IGNORED and not name.startswith(UNNAMED):
            identifiers[name] = cells.array
    if not columns:
        raise InputError(
            f"{data.origin} has no column to measure: each is an identifier, free text or "
            "ignored. Say what they hold with --type or columns.types."
        )
    encoder = Encoder(tuple(typing), tuple(columns), tuple(known), identifiers)
    withheld = {it.name: _as_text(data.cells(it.name)) for it in typing if not it.kind.measured}
    return Encoded(Table(encoder.columns, tuple(values), withheld), encoder)


def _as_text(cells: Cells) -> pa.Array:
    return pc.if_else(cells.is_gap, None, cells.distinct).take(cells.positions)


def _read(cells: Cells, data: Data, roles: Roles) -> Reading:
    name = cells.name
    if name in roles.ignore:
        return Reading(Kind.IGNORED, "as told")
    if name not in roles.types:
        return infer(cells, data, is_target=name == roles.target, is_named=name in roles.measured)
    kind = Kind(roles.types[name])
    is_number = kind in (Kind.NUMERIC, Kind.DATE)
    return Reading(kind, "as told", read_as(kind, cells, data) if is_number else None)


def _identifier_values(cells: Cells) -> pa.StringArray:
    present = cells.distinct.filter(~cells.is_gap)
    return pc.unique(pc.replace_substring_regex(present, r"^0*(\d+?)(\.0*)?$", r"\1"))
