"""The type of every column of the real table: as the user says, or else as guessed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import numpy as np

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import quoted
from sdgrank.tables.microdata.column import Cells
from sdgrank.tables.microdata.data import Data
from sdgrank.tables.microdata.guess import Guess, Reading
from sdgrank.tables.microdata.names import Hint, hint_in
from sdgrank.tables.microdata.roles import Kind, Roles, Typing
from sdgrank.tables.microdata.values import kind_of_format, read_values

AS_TOLD = "as told"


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


def read_columns(data: Data, roles: Roles) -> list[Reading]:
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
                readings[at] = replace(it, typing=replace(it.typing, missing=found, mended=True))
    faults.raise_any()
    return _with_person(readings, data, roles)


def _read_all(data: Data, roles: Roles) -> tuple[list[Reading], Faults]:
    readings, faults = [], Faults()
    for name in data.table.column_names:
        with faults.gathered():
            readings.append(_read(data.cells(name, roles.missing), data, roles))
    return readings, faults


def _read(cells: Cells, data: Data, roles: Roles) -> Reading:
    name, format_ = cells.name, roles.formats.get(cells.name)
    kind = _told_kind(name, roles)
    if kind is None:
        return Guess(cells, data, roles).reading()
    typing = Typing(name, kind, AS_TOLD)
    if kind in (Kind.NUMERIC, Kind.DATE):
        if format_ and kind_of_format(format_) is not kind:
            raise InputError(f"{cells.place} is {kind}, so its format cannot be {quoted(format_)}.")
        typing = replace(typing, format=format_, latest_year=roles.latest_year.get(name))
        return Reading.of(typing, read_values(typing, cells, data), cells)
    if kind in (Kind.IDENTIFIER, Kind.IGNORED) and not roles.person:
        # An ignored column may be one that cannot be read at all.
        with suppress(InputError):
            typing = replace(typing, is_key=Guess(cells, data, Roles()).reading().typing.is_key)
    return Reading(typing)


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


def _with_person(readings: list[Reading], data: Data, roles: Roles) -> list[Reading]:
    """Settle which keys are keys, and mark the one that tells people apart."""
    keys = [it for it in readings if it.typing.is_key or it.typing.name == roles.person]
    cells = {it.typing.name: data.cells(it.typing.name, roles.missing) for it in keys}
    sizes = {name: len(it.present) for name, it in cells.items()}
    repeating = {name for name, it in cells.items() if (it.counts[~it.is_missing] > 1).any()}
    weak = {it.typing.name: it for it in keys if it.sign and it.sign.is_weak}

    def preference(name: str) -> tuple[bool, bool, int, float, str]:
        numbers = weak[name].numbers if name in weak else None
        span = 0.0 if numbers is None else float(np.nanmax(numbers) - np.nanmin(numbers))
        return name == roles.person, hint_in(name) is Hint.PERSON_KEY, sizes[name], -span, name

    best = max(repeating, key=preference, default=None)
    # A person's salary groups the rows nearly as their id does, and stays a measurement.
    measured = {it for it in weak if best and it != best and 0.6 < sizes[it] / sizes[best] <= 1}
    # Beside a key that never repeats, one that does may be a ward's or a household's.
    is_person = best and (len(repeating) == len(keys) or hint_in(best) is Hint.PERSON_KEY)
    person = roles.person or (best if is_person else None)
    settled = []
    for reading in readings:
        name = reading.typing.name
        if name in measured:
            reading = Reading(Typing(name, Kind.NUMERIC, "numbers"), reading.numbers)
        elif not reading.typing.kind.measured:
            is_key = reading.typing.is_key or name == person
            reading = Reading(replace(reading.typing, is_key=is_key, is_person=name == person))
        settled.append(reading)
    return settled
