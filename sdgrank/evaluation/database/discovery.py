"""The keys and links of tables that declare none, from their values and their names.

A link's values lie among its parent's keys. So do ages among the keys 1 to 5,000, but only a link
is spread over them like a random sample (Zhang et al. 2010, "On Multi-Column Foreign Key
Discovery"). Keys that are nearly unique and links that nearly all match are found too, so that
they end in an error and not in a missing link.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdgrank.metrics.encoding.table import Floats, Integers
from sdgrank.tables.microdata.column import Cells, Declared, floats_where, matches
from sdgrank.tables.microdata.data import Data
from sdgrank.tables.microdata.headers import UNNAMED
from sdgrank.tables.microdata.identifiers import FEW
from sdgrank.tables.microdata.keys import as_digits
from sdgrank.tables.microdata.names import Hint, hint_in

_WHOLE = r"-?\d{1,15}(\.0*)?"
_MEASUREMENT = (
    r"-?\d*[.,]\d*[1-9]\d*(e[-+]?\d+)?|\d{4}-\d\d-\d\d([ T].*)?|\d\d?[./]\d\d?[./]\d{4}.*"
)
_PLAIN_KEYS = {"id", "key", "uid", "uuid", "no", "nr", "number", "code", "index", "row"}


@dataclass(frozen=True, eq=False)
class _Column:
    """The distinct values of a column that holds whole numbers or codes."""

    table: str
    name: str
    rows: int
    values: pa.Array
    counts: Integers
    numbers: Floats | None

    @classmethod
    def of(cls, table: str, cells: Cells) -> "_Column | None":
        if cells.name.startswith(UNNAMED) or cells.declared is Declared.NESTED:
            return None
        first = as_digits(cells.head(1000).present)
        if len(first) and matches(first, _MEASUREMENT).mean() > 0.5:
            return None
        if not len(values := as_digits(cells.present)):
            return None
        is_whole = matches(values, _WHOLE)
        numbers = floats_where(values, is_whole) if is_whole.all() else None
        counts = cells.counts[~cells.is_missing]
        return cls(table, cells.name, len(cells.array), values, counts, numbers)

    @property
    def is_unique(self) -> bool:
        return len(self.values) == self.rows

    @property
    def is_named_as_key(self) -> bool:
        return hint_in(self.name) in (Hint.KEY, Hint.PERSON_KEY)

    @property
    def may_be_key(self) -> bool:
        return len(self.values) >= self.rows * (0.8 if self.is_named_as_key else 0.98)

    @cached_property
    def in_order(self) -> Floats:
        return np.sort(self.numbers if self.numbers is not None else np.empty(0))


class _Naming(IntEnum):
    """What a column's name says of a link, from least to most."""

    NOTHING = 0
    SAME_AS_KEY = 1
    AFTER_TABLE = 2


class _Candidate(NamedTuple):
    child: _Column
    key: _Column
    naming: _Naming
    found: int
    """How many of the child's values are keys."""

    def strength(self) -> tuple[object, ...]:
        child, key = self.child, self.key
        matched, with_children = self.found / len(child.values), self.found / len(key.values)
        names = key.table, key.name, child.table, child.name
        is_person = _names_people(key.table, None)
        return (
            self.naming,
            round(matched, 1),
            key.is_unique,
            matched,
            with_children,
            is_person,
            names,
        )


def discover(
    tables: Mapping[str, Data], ignored: set[tuple[str, str]]
) -> tuple[dict[str, str], dict[str, dict[str, str]]]:
    """By table, its key, and the parent that each of its links leads to."""
    columns = [
        column
        for table, data in tables.items()
        for name in data.table.column_names
        if (table, name) not in ignored and (column := _Column.of(table, data.cells(name)))
    ]
    keys: dict[str, str] = {}
    links: dict[str, dict[str, str]] = {name: {} for name in tables}
    for it in sorted(_candidates(columns), key=_Candidate.strength, reverse=True):
        child, parent = it.child.table, it.key.table
        # A table's own row numbers may equal another's by chance. They link it as a last resort.
        is_row_number = it.child.is_unique and _words(it.child.name) <= _PLAIN_KEYS
        is_needless = is_row_number and (links[child] or child in keys)
        if it.child.name in links[child] or is_needless or _leads_to(links, parent, child):
            continue
        if keys.setdefault(parent, it.key.name) == it.key.name:
            links[child][it.child.name] = parent
    for column in columns:
        if column.is_unique and column.is_named_as_key and column.name not in links[column.table]:
            keys.setdefault(column.table, column.name)
    return keys, links


def _candidates(columns: list[_Column]) -> Iterator[_Candidate]:
    for key in (it for it in columns if it.may_be_key):
        for child in columns:
            if child.table == key.table or (child.numbers is None) != (key.numbers is None):
                continue
            if len(child.values) > len(key.values) * 2:
                continue
            naming, found = _naming(child, key), _found(child, key)
            if found < len(child.values) * (0.5 if naming else 0.9):
                continue
            if naming or _is_no_accident(child, key):
                yield _Candidate(child, key, naming, found)


def _found(child: _Column, key: _Column) -> int:
    if child.numbers is None:
        return int(pc.is_in(key.values, child.values).true_count)
    nearest = key.in_order.take(np.searchsorted(key.in_order, child.in_order), mode="clip")
    return int(np.count_nonzero(nearest == child.in_order))


def _is_no_accident(child: _Column, key: _Column) -> bool:
    if child.numbers is None:
        return len(child.values) > FEW or len(child.values) > max(2, len(key.values) / 2)
    ordered = key.in_order
    if len(child.values) <= FEW:
        return False
    if ordered[-1] - ordered[0] > 10 * len(ordered):
        return True
    if child.is_unique:
        return child.name == key.name and _is_spread_over(child, ordered)
    return _is_spread_over(child, ordered)


def _is_spread_over(child: _Column, keys: Floats) -> bool:
    """Whether the values, and their rows, are spread over the keys about evenly."""
    assert child.numbers is not None
    places = np.searchsorted(keys, child.in_order) / len(keys)
    apart = np.abs(places - np.arange(len(places)) / len(places)).max()
    by_chance = 2 * np.sqrt(max(1 / len(places) - 1 / len(keys), 0))
    fifth = np.minimum(np.searchsorted(keys, child.numbers) * 5 // len(keys), 4)
    rows = np.bincount(fifth, child.counts, 5)
    return bool(apart <= by_chance + 0.05 and rows.min() > rows.sum() / 20)


def _naming(child: _Column, key: _Column) -> _Naming:
    words = _words(child.name)
    stem = "".join(sorted(words - _PLAIN_KEYS)).rstrip("sy")
    table_words = {*_words(key.table), "".join(sorted(_words(key.table)))}
    is_key_like = words & _PLAIN_KEYS or child.numbers is None or words == _words(key.name)
    # `ward` beside `wards` needs no `id`, unlike `visits`, which may count them.
    is_key_like = is_key_like or key.table.casefold() == f"{child.name.casefold()}s"
    if is_key_like and len(stem) > 2 and any(it.startswith(stem) for it in table_words):
        return _Naming.AFTER_TABLE
    # Any table may call its own row numbers `id`.
    is_own_key = words <= _PLAIN_KEYS and child.is_unique
    return _Naming(words == _words(key.name) and not is_own_key)


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def _leads_to(links: Mapping[str, Mapping[str, str]], start: str, end: str) -> bool:
    reached = [start]
    for table in reached:
        reached += {*links[table].values()} - {*reached}
    return end in reached


def _names_people(table: str, key: str | None) -> bool:
    singular = table.casefold().replace("people", "person").removesuffix("s")
    return Hint.PERSON_KEY in (hint_in(f"{singular} id"), hint_in(key or ""))


def likeliest_people(
    sizes: Mapping[str, int], keys: Mapping[str, str], links: Mapping[str, Mapping[str, str]]
) -> str:
    """The parent whose name says so. Or else the one above most tables, and then the largest.

    A table with few rows beside a parent below it, as clinics beside patients, only groups people.
    """
    parents = {parent for found in links.values() for parent in found.values()}

    def preference(name: str) -> tuple[object, ...]:
        below = [it for it in sizes if it != name and _leads_to(links, it, name)]
        is_grouping = sizes[name] <= FEW or any(
            sizes[it] > 10 * sizes[name] and sizes[name] < 100 for it in parents.intersection(below)
        )
        return _names_people(name, keys[name]), not is_grouping, len(below), sizes[name], name

    return max(parents, key=preference)


def owner_of_rows(name: str, key: str, data: Data, taken: Collection[str]) -> str | None:
    """A person's key that repeats, in a table that is not named as one of people."""
    if _names_people(name, None if key.casefold() in _PLAIN_KEYS else key):
        return None
    named = (it for it in data.table.column_names if hint_in(it) is Hint.PERSON_KEY)
    columns = (_Column.of(name, data.cells(it)) for it in named if it not in taken)
    repeating = (it for it in columns if it and FEW < len(it.values) < 0.9 * it.counts.sum())
    return next((it.name for it in repeating), None)
