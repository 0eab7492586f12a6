"""The real people, members and holdout together, as ranks that do not show who is which."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdgrank.metrics.algorithms.linkage import Numbers
from sdgrank.metrics.algorithms.neighbours.geometry import Singles
from sdgrank.metrics.cache import Cache, cached
from sdgrank.metrics.context import RealData
from sdgrank.metrics.encoding.table import Floats, Integers, Table, person_of
from sdgrank.metrics.privacy.leaks.bounds import sampling_margin
from sdgrank.metrics.privacy.leaks.text import (
    as_numbers,
    dictionary,
    has_column,
    is_numeric,
    numbers_of,
)
from sdgrank.metrics.privacy.people import holders
from sdgrank.tables.microdata.column import has_fractions
from sdgrank.tables.microdata.roles import Kind

RUNNING_DENSITY = 0.05
"""Distinct whole numbers that fill this share of their range are running numbers."""
_FEW_NUMBERS = 10
_OWN_TEXTS = 0.9
_KEY_DIGITS = 5
_DRIFT_LEVEL = 0.001


@dataclass(frozen=True, eq=False)
class RankedColumn:
    """One column's distinct real values in order. Level 0 is the missing value."""

    numbers: Floats | None
    """Those of levels 1 and up, if the column holds numbers or dates."""
    texts: pa.Array | None
    """Otherwise the texts of all levels, commonest first."""
    rows: Numbers
    """By level."""
    people: Numbers
    levels: Integers
    """By row."""

    @classmethod
    def of(
        cls, values: Floats | pa.Array, levels: Integers, everyone: "Population"
    ) -> "RankedColumn":
        numbers, texts = (values, None) if isinstance(values, np.ndarray) else (None, values)
        size = len(values) + (texts is None)
        rows = people = np.bincount(levels, minlength=size).astype(np.int32)
        if everyone.people < len(levels):
            people = holders(levels, everyone.person, size)
        return cls(numbers, texts, rows, people, levels.astype(np.min_scalar_type(size)))

    @property
    def is_measurement(self) -> bool:
        return self.numbers is not None and len(self.numbers) > _FEW_NUMBERS


@dataclass(frozen=True, eq=False)
class Population:
    """Members come first, both among the rows and among the people."""

    tables: tuple[Table, ...]
    names: tuple[str, ...]
    """The columns that each of the tables has, measured or not, but for the person's key."""
    person: Numbers
    members: int
    people: int
    cache: Cache = field(default_factory=Cache, init=False, repr=False)

    @property
    def strangers(self) -> int:
        """The people of the holdout."""
        return self.people - self.members

    def person_means(self, by_row: Floats | Singles) -> Floats:
        means: Floats = np.bincount(self.person, by_row) / np.bincount(self.person)
        return means.round(9)  # The order of a sum must not break a tie.


@cached
def population(real_data: RealData) -> Population:
    real, holdout = real_data.real, real_data.held_out
    tables = (real,) if holdout is None else (real, holdout)
    names = tuple(
        name
        for name in (*real.names, *real.withheld)
        if name != real_data.roles.person and has_column(tables[-1], name)
    )
    person = [first + person_of(it) for first, it in zip((0, real.people), tables, strict=False)]
    people = sum(table.people for table in tables)
    return Population(tables, names, np.concatenate(person, dtype=np.int32), real.people, people)


@cached
def axis(everyone: Population, name: str) -> RankedColumn:
    if _holds_numbers(everyone.tables, name):
        values = np.concatenate([numbers_of(table, name) for table in everyone.tables])
        return RankedColumn.of(*_by_size(values), everyone)
    return RankedColumn.of(
        *_by_frequency([dictionary(it, name) for it in everyone.tables]), everyone
    )


@cached
def attributes(everyone: Population) -> tuple[str, ...]:
    """The columns that describe people: those that vary and are no keys.

    Their order follows their contents, so that neither names nor the file's order move a search.
    """
    levels = {
        name: axis(everyone, name).levels
        for name in everyone.names
        if np.count_nonzero(axis(everyone, name).rows) > 1 and not is_key(everyone, name)
    }
    sums = np.zeros(len(everyone.person), np.int64)
    for column in levels.values():
        sums += column
    return tuple(sorted(levels, key=lambda name: (int(levels[name] @ sums), name)))


def is_key(everyone: Population, name: str) -> bool:
    """Whether, by its values, a column names people: texts or serial numbers that none share."""
    column, real = axis(everyone, name), everyone.tables[0]
    people = column.people[1:]
    if column.numbers is None:
        return bool(np.count_nonzero(people == 1) > _OWN_TEXTS * people.sum() > everyone.people / 4)
    is_date = name in real.names and real.columns[real.names.index(name)].kind is Kind.DATE
    if is_date or len(people) < everyone.people / 2 or people.max() > len(everyone.tables):
        return False
    first, last = column.numbers[[0, -1]]
    if first < 0 or has_fractions(column.numbers):
        return False
    if len(people) >= RUNNING_DENSITY * (last - first):
        # The holdout may be numbered from 1 again, but no table gives a number to two people.
        own = column.levels[: len(real)]
        return bool(holders(own, person_of(real), len(column.rows))[1:].max() == 1)
    return people.max() == 1 and len(f"{first:.0f}") == len(f"{last:.0f}") >= _KEY_DIGITS


@cached
def drifted(everyone: Population) -> frozenset[str]:
    """The columns in which the holdout is no random part of the people, such as a later year."""
    if not everyone.strangers:
        return frozenset()
    names, size = attributes(everyone), len(everyone.tables[0])
    spread = 1 / everyone.members + 1 / everyone.strangers
    limit = sampling_margin(spread, _DRIFT_LEVEL / (2 * max(len(names), 1)))
    # Each person weighs the same, however many rows they have.
    weights = 1 / np.bincount(everyone.person)[everyone.person]
    weights[:size] /= everyone.members
    weights[size:] /= -everyone.strangers
    return frozenset(
        name
        for name in names
        if np.abs(np.bincount(axis(everyone, name).levels, weights).cumsum()).max() > limit
    )


def _holds_numbers(tables: tuple[Table, ...], name: str) -> bool:
    """By its values, since a column of numbers may have been typed as anything."""
    if is_numeric(tables[0], name):
        return True
    texts = pa.concat_arrays([dictionary(table, name)[0] for table in tables]).drop_null()
    return len(texts) > 0 and not any(np.isnan(as_numbers(it)).any() for it in (texts[:9], texts))


def _by_size(values: Floats) -> tuple[Floats, Integers]:
    present = ~np.isnan(values)
    numbers, places = np.unique(values[present], return_inverse=True)
    levels = np.zeros(len(values), np.intp)
    levels[present] = places + 1
    return numbers, levels


def _by_frequency(columns: list[tuple[pa.Array, Integers]]) -> tuple[pa.Array, Integers]:
    texts = pc.unique(pa.concat_arrays([own for own, _ in columns]))  # The null is first.
    codes = np.concatenate([pc.index_in(own, texts).to_numpy()[places] for own, places in columns])
    counts = np.bincount(codes, minlength=len(texts))
    by_text = pc.array_sort_indices(texts[1:]).to_numpy().astype(np.intp) + 1
    by_text = by_text[counts[by_text] > 0]
    order = np.append(0, by_text[np.argsort(-counts[by_text], kind="stable")])
    level_of = np.zeros(len(texts), np.intp)
    level_of[order] = np.arange(len(order))
    return texts.take(order), level_of[codes]
