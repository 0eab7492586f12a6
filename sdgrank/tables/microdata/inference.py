"""The type of every column of the real table: as the user says, or else as guessed."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import numpy as np

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import listed, quoted
from sdgrank.tables.microdata.column import Cells
from sdgrank.tables.microdata.data import Data
from sdgrank.tables.microdata.guess import Guess, TypedColumn
from sdgrank.tables.microdata.identifiers import has_traits
from sdgrank.tables.microdata.names import Hint, hint_in
from sdgrank.tables.microdata.roles import (
    AS_TOLD,
    Kind,
    Roles,
    Typing,
)
from sdgrank.tables.microdata.values import kind_of_format, read_values

_ONE_A_PERSON = "one number a person; make it an identifier if it is one"


class Faults:
    """Gathers the error of each column, so that one run reports them all."""

    def __init__(self) -> None:
        self._messages: list[str] = []

    @contextmanager
    def gathered(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._messages.append(str(error))

    def raise_any(self) -> None:
        if self._messages:
            raise InputError("\n".join(self._messages))


def read_columns(data: Data, roles: Roles) -> list[TypedColumn]:
    """`roles` must spell the columns as the table does."""
    readings, faults = _read_all(data, roles)
    guessed = {it.typing.name: it.typing.missing for it in readings if it.typing.missing}
    if guessed:
        # A spelling that one column shows to be missing is missing in the others too.
        del readings
        spellings = (spelling for found in guessed.values() for spelling in found)
        readings, faults = _read_all(data, replace(roles, missing=(*roles.missing, *spellings)))
        for at, it in enumerate(readings):
            if found := guessed.get(it.typing.name):
                why = f"{it.typing.why}, with {listed(map(quoted, found))} as missing"
                typing = replace(it.typing, why=why, missing=found, read_differently=True)
                readings[at] = replace(it, typing=typing)
    faults.raise_any()
    return _with_person(readings, data, roles)


def _read_all(data: Data, roles: Roles) -> tuple[list[TypedColumn], Faults]:
    readings, faults = [], Faults()
    for name in data.table.column_names:
        with faults.gathered():
            cells = data.cells(name, roles.missing)
            reading = _read(cells, data, roles)
            is_number = reading.typing.kind in (Kind.NUMERIC, Kind.DATE)
            readings.append(reading if is_number else replace(reading, cells=cells))
    return readings, faults


def _read(cells: Cells, data: Data, roles: Roles) -> TypedColumn:
    name, format_ = cells.name, roles.formats.get(cells.name)
    kind = _told_kind(name, roles)
    if kind is None:
        return Guess(cells, data, roles).reading()
    typing = Typing(name, kind, AS_TOLD)
    if kind in (Kind.NUMERIC, Kind.DATE):
        if format_ and kind_of_format(format_) is not kind:
            raise InputError(f"{cells.place} is {kind}, so its format cannot be {quoted(format_)}.")
        typing = replace(typing, format=format_, latest_year=roles.latest_year.get(name))
        return TypedColumn.of(typing, read_values(typing, cells, data), cells)
    if kind in (Kind.IDENTIFIER, Kind.IGNORED) and not roles.person:
        # An ignored column may be one that cannot be read at all.
        with suppress(InputError):
            typing = replace(typing, is_key=Guess(cells, data, Roles()).reading().typing.is_key)
    return TypedColumn(typing)


def _told_kind(name: str, roles: Roles) -> Kind | None:
    if name in roles.ignore:
        return Kind.IGNORED
    if name == roles.person:
        return Kind.IDENTIFIER
    if name == roles.weight:
        return Kind.NUMERIC
    if name in roles.types:
        return Kind(roles.types[name])
    return kind_of_format(roles.formats[name]) if name in roles.formats else None


def _with_person(readings: list[TypedColumn], data: Data, roles: Roles) -> list[TypedColumn]:
    """Settle which keys are keys, and mark the one that tells people apart."""
    keys = {
        it.typing.name: it.cells
        for it in readings
        if it.cells and (it.typing.is_key or it.typing.name == roles.person)
    }
    sizes = {name: len(it.present) for name, it in keys.items()}
    unique = {name for name, it in keys.items() if (it.counts[~it.is_missing] == 1).all()}
    weak = {it.typing.name: it.numbers for it in readings if it.sign and it.sign.is_weak}

    def preference(name: str) -> tuple[bool, bool, int, float, str]:
        numbers = weak.get(name)
        span = 0.0 if numbers is None else float(np.nanmax(numbers) - np.nanmin(numbers))
        return name == roles.person, _names_a_person(name), sizes[name], -span, name

    filled = {name for name, it in keys.items() if it.is_missing @ it.counts < len(data.table) / 10}
    best = max(filled - unique, key=preference, default=None)
    # A person's salary groups the rows nearly as their id does, and stays a measurement.
    measured = {it for it in weak if best and it != best and 0.6 < sizes[it] / sizes[best] <= 1}
    person = roles.person or (best if best and _is_person(keys[best], unique, data) else None)
    settled = []
    for reading in readings:
        name = reading.typing.name
        if name in measured:
            reading = TypedColumn(Typing(name, Kind.NUMERIC, _ONE_A_PERSON), reading.numbers)
        elif not reading.typing.kind.measured:
            is_key = reading.typing.is_key or name == person
            typing = replace(reading.typing, is_key=is_key, is_person=name == person)
            reading = TypedColumn(typing, cells=reading.cells)
        settled.append(reading)
    return settled


def _names_a_person(name: str) -> bool:
    return hint_in(name) is Hint.PERSON_KEY


def _is_person(repeating: Cells, unique: Collection[str], data: Data) -> bool:
    """Beside a key that never repeats, one that does may be a ward's or a household's."""
    if not unique or _names_a_person(repeating.name):
        return True
    people = np.where(repeating.is_missing[repeating.positions], np.nan, repeating.positions)
    return not any(map(_names_a_person, unique)) and has_traits(people, data)
