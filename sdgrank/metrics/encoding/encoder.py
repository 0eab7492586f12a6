"""The one encoding: rules learnt from the real table, then applied to every other."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from numpy.typing import NDArray

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import listed, quoted
from sdgrank.metrics.encoding import numeric
from sdgrank.metrics.encoding.leftovers import room_for_records
from sdgrank.metrics.encoding.table import Column, Floats, Table, level_counts
from sdgrank.tables.microdata.categories import Vocabulary
from sdgrank.tables.microdata.data import Data
from sdgrank.tables.microdata.headers import match_names
from sdgrank.tables.microdata.identifiers import FEW
from sdgrank.tables.microdata.inference import Faults, read_columns
from sdgrank.tables.microdata.roles import Kind, Roles, Typing, with_guesses
from sdgrank.tables.microdata.values import bad_rows, read_values, refuse_bad_cells


@dataclass(frozen=True)
class Encoded:
    table: Table
    encoder: "Encoder"
    """The encoder that also knows this table's new categories."""
    extra: tuple[str, ...] = ()
    """The columns that the real table lacks, which are not measured."""
    bad_cells: Mapping[str, int] = field(default_factory=dict)
    """By column, how many cells were no number or date, and so count as above the real range."""

    @property
    def unmatched(self) -> tuple[str, ...]:
        """The columns whose categories seem to be spelled otherwise than the real ones."""
        table = self.table
        shares = {
            column: level_counts(table, index)[-1] / len(table)
            for index, column in enumerate(table.columns)
            if table.unseen.get(column.name)
        }
        # Among many categories, any sample has some that another lacks.
        return tuple(
            it.name for it, share in shares.items() if share > (0.9 if it.labels[FEW:] else 0.2)
        )


@dataclass(frozen=True)
class Encoder:
    typing: tuple[Typing, ...]
    columns: tuple[Column, ...]
    known: tuple[Vocabulary | Floats, ...]
    """For each of `columns`, its categories or its distinct numbers."""
    missing: tuple[str, ...] = ()
    """Further spellings of a missing value, told or guessed."""
    declared_missing: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By column, those that the real file declares. Other tables may hold them undeclared."""

    def encode(self, data: Data, *, strict: bool = False) -> Encoded:
        """Bad cells are a generator's fault and count against it. With `strict` they are errors."""
        found = self._match(data)
        typing = {it.name: it for it in self.typing}
        values, known, bad_cells, faults = [], [], {}, Faults()
        for column, real in zip(self.columns, self.known, strict=True):
            missing = (*self.missing, *self.declared_missing.get(column.name, ()))
            cells = data.cells(found[column.name], missing)
            encoded: NDArray[Any]
            with faults.gathered():
                if isinstance(real, Vocabulary):
                    encoded, real = real.encode(cells)
                else:
                    parsed = read_values(typing[column.name], cells, data, like=real)
                    if strict:
                        refuse_bad_cells(parsed, column.kind, cells)
                    encoded, bad = parsed.values, bad_rows(parsed, cells)
                    if bad.any():
                        encoded = numeric.out_of_range(encoded, bad, column)
                        bad_cells[column.name] = int(bad.sum())
                    if column.kind is Kind.NUMERIC:
                        encoded = numeric.snap(encoded, real)
                values.append(encoded)
                known.append(real)
        faults.raise_any()
        extra = [name for name in data.table.column_names if name not in found.values()]
        others = {name: theirs for name, theirs in found.items() if not typing[name].kind.measured}
        others |= {name: name for name in extra}
        withheld = {name: data.cells(it, self.missing).text() for name, it in others.items()}
        unseen = {
            column.name: vocabulary.labels[len(column.labels) :]
            for column, vocabulary in zip(self.columns, known, strict=True)
            if isinstance(vocabulary, Vocabulary)
        }
        untested = "" if strict else room_for_records(data, extra)
        table = Table(self.columns, tuple(values), withheld, unseen, untested=untested)
        return Encoded(table, replace(self, known=tuple(known)), tuple(extra), bad_cells)

    def _match(self, data: Data) -> dict[str, str]:
        found = match_names([typing.name for typing in self.typing], data.table.column_names)
        if lacking := [column.name for column in self.columns if column.name not in found]:
            raise InputError(
                f"{data.origin} lacks columns that the real table has: "
                f"{listed(map(quoted, lacking))}. Add them, or leave them out of every "
                "table with --ignore or columns.ignore."
            )
        return found


def learn(data: Data, roles: Roles) -> Encoded:
    """Encode the real table. `roles` must spell the columns as it does."""
    readings = read_columns(data, roles)
    missing = with_guesses(roles, [it.typing for it in readings]).missing
    typing, withheld = [], {}
    columns: list[Column] = []
    values: list[NDArray[Any]] = []
    known: list[Vocabulary | Floats] = []
    for reading in readings:
        it = reading.typing
        cells = reading.cells or data.cells(it.name, missing)
        if reading.numbers is not None:
            column, numbers, distinct = numeric.learn_numbers(it.name, it.kind, reading.numbers)
            columns.append(column)
            values.append(numbers)
            known.append(distinct)
        elif it.kind is Kind.CATEGORICAL:
            vocabulary = Vocabulary.learn(cells)
            it = replace(
                it, read_differently=it.read_differently or vocabulary.keeps_spellings_apart
            )
            columns.append(Column(it.name, it.kind, vocabulary.labels, stored=vocabulary.stored))
            values.append(vocabulary.encode(cells)[0])
            known.append(vocabulary)
        else:
            withheld[it.name] = cells.text()
        typing.append(it)
    encoder = Encoder(tuple(typing), tuple(columns), tuple(known), missing, data.missing)
    return Encoded(Table(encoder.columns, tuple(values), withheld), encoder)
