"""Every distinct row, real or synthetic, linked to its closest rows of each kind."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdgrank.metrics.algorithms.linkage import (
    MARKS,
    REAL,
    Matches,
    Numbers,
    Rows,
    best_matches,
    span_costs,
)
from sdgrank.metrics.algorithms.neighbours.geometry import Singles
from sdgrank.metrics.cache import cached
from sdgrank.metrics.encoding.labels import FEWEST_PEOPLE
from sdgrank.metrics.encoding.table import Floats, Integers, Table, person_of
from sdgrank.metrics.privacy.leaks.alignment import Field
from sdgrank.metrics.privacy.leaks.population import Population, RankedColumn, attributes, axis
from sdgrank.metrics.privacy.people import holders

_CATEGORY_GAP = 8
"""Two categories lie this many times their size apart, so that differing earns next to nothing."""
_REPEATED_SHARE = 0.25
_REPEATED_LEAD = 6 * 256
"""Six doublings, which is more than any one column of categories can give."""


class Search(NamedTuple):
    blur: float
    """Measurements within so many standard deviations of each other count as equal."""
    passes: tuple[int, ...]


class Records(NamedTuple):
    """A table's distinct rows, in an order that does not depend on the table's."""

    hashes: NDArray[np.uint64]
    """In ascending order."""
    row: Numbers
    """The first row that equals each record."""
    of_row: Numbers
    holders: Numbers
    """How many people have it."""
    person: Numbers
    """Who has it. A record that several share counts as a further person."""


class Linkage(NamedTuple):
    """Its arrays hold the real records and then the synthetic ones."""

    everyone: Population
    fields: Sequence[Field]
    real: Records
    synthetic: Records
    matches: Matches
    copy_cost: Singles
    """The cost between a record and a synthetic copy of it."""
    twin_cost: Singles
    """The cost between two people of one table who share a record."""
    original: Numbers
    """For each synthetic record, the real one that it equals, or -1."""
    is_moved: NDArray[np.bool_]
    """For each synthetic record, whether one of its numbers is only near the real one."""
    members: float
    """The members' share of the real people."""


def link(
    everyone: Population, synthetic: Table, fields: Sequence[Field], search: Search, seed: int
) -> Linkage:
    axes = [field.axis for field in fields]
    if axes == [axis(everyone, name) for name in attributes(everyone)]:
        real = _whole_records(everyone)
    else:
        real = _records([it.levels for it in axes], everyone.person)
    theirs = _records([field.levels for field in fields], person_of(synthetic))
    rows, copy_cost, twin_cost = _as_rows(everyone, fields, real, theirs, search.blur)
    matches = best_matches(rows, search.passes, seed)
    places = np.searchsorted(real.hashes[:-1], theirs.hashes).astype(np.int32)
    original = np.where(real.hashes[places] == theirs.hashes, places, -1)
    is_moved = np.zeros(len(theirs.row), bool)
    for field in fields:
        if field.is_moved is not None:
            is_moved[theirs.of_row[field.is_moved]] = True
    members = everyone.members / everyone.people
    if _are_repeats(real, matches.cost[: rows.real, REAL, 0] - copy_cost[: rows.real]):
        real, theirs = _once(real, everyone.person), _once(theirs, person_of(synthetic))
        members = max(members, float(np.mean(real.person < everyone.members)))
    return Linkage(
        everyone, fields, real, theirs, matches, copy_cost, twin_cost, original, is_moved, members
    )


def _are_repeats(real: Records, leads: Singles) -> bool:
    """Whether equal rows are one person listed again, as after a join or oversampling.

    Where different people often share a record, there are also records that nearly equal it.
    """
    is_shared = (real.holders > 1) & (real.holders < FEWEST_PEOPLE)
    return bool(
        is_shared.sum() > max(_REPEATED_SHARE * len(leads), FEWEST_PEOPLE)
        and np.median(leads[is_shared]) > _REPEATED_LEAD
    )


def _once(records: Records, person: Integers) -> Records:
    """Each record as its first holder's alone."""
    first = person[records.row].astype(np.int32)
    return records._replace(holders=np.ones_like(records.holders), person=first)


def _as_rows(
    everyone: Population, fields: Sequence[Field], real: Records, theirs: Records, blur: float
) -> tuple[Rows, Singles, Singles]:
    """The records laid out for the search, and their costs beside a copy and beside a twin."""
    size, total = len(real.row), len(real.of_row)
    spans = np.empty((size + len(theirs.row), len(fields), 2), np.float32)
    marks, shares = np.empty(spans.shape[:2], np.uint16), np.empty((len(fields), MARKS))
    copy_cost, twin_cost = np.zeros((2, len(spans)), np.float32)
    whole = spans.view(np.uint64)[:, :, 0]  # Moves both ends of a span at once.
    for place, field in enumerate(fields):
        levels = np.concatenate([field.axis.levels[real.row], field.levels[theirs.row]])
        narrow, wide = _spans(everyone, field.axis, levels[size:], blur)
        by_level, shares[place] = _marks(field.axis)
        whole[:size, place] = narrow.view(np.uint64).take(levels[:size])
        whole[size:, place] = wide.view(np.uint64).take(levels[size:])
        marks[:, place] = by_level.take(levels)
        twin_cost[:size] += _costs(narrow, total).take(levels[:size])
        copy_cost += _costs(wide, total).take(levels)
    twin_cost[size:] = copy_cost[size:]
    person = np.concatenate([real.person, real.person.max() + 1 + theirs.person])
    return Rows(spans, float(total), marks, shares, person, size), copy_cost, twin_cost


def _costs(spans: Singles, total: int) -> Singles:
    return span_costs((spans[:, 1] - spans[:, 0]).clip(1, total))


def _marks(column: RankedColumn) -> tuple[NDArray[np.uint16], Floats]:
    """Each level's mark, and each mark's share. A common value has a mark to itself."""
    shares = np.append(column.rows, 0) / len(column.levels)
    marks = np.minimum((np.cumsum(shares) - shares) * MARKS + 0.5, MARKS - 1).astype(np.uint16)
    return marks, np.bincount(marks, shares, MARKS).astype(np.float64)


def _spans(
    everyone: Population, column: RankedColumn, synthetic: Integers, blur: float
) -> tuple[Singles, Singles]:
    """Each level's span for a real row and for a synthetic one. The last level matches nothing."""
    total, rows = len(column.levels), column.rows.astype(np.float64)
    gaps = np.minimum(rows * _CATEGORY_GAP, total) if column.numbers is None else 0
    high = np.cumsum(rows + gaps) - gaps
    high[0] -= total  # A missing value is near no other.
    low, per_person = high - rows, rows / column.people.clip(1)
    if blur and column.numbers is not None and column.is_measurement:
        scaled = column.numbers / np.abs(column.numbers).max()
        mean = np.average(scaled, weights=rows[1:])
        reach = blur * np.sqrt(np.average((scaled - mean) ** 2, weights=rows[1:]))
        first = np.append(0, np.searchsorted(scaled, scaled - reach) + 1)
        last = np.append(0, np.searchsorted(scaled, scaled + reach, "right"))
        low, high = low[first], high[last]
        if everyone.people < total:
            per_person = _rows_per_person(column, everyone.person, first, last)
    # Two real people who agree both count towards their span, so a synthetic one counts too.
    # Otherwise a generator that reuses single real values would seem to copy people.
    widths = high - low + per_person
    # A value that stands for many, such as a rounded or a filled-in one, is worth its own share.
    counts = np.bincount(synthetic, minlength=len(widths) + 1)[:-1]
    scale = total / len(synthetic)
    widths = np.where(counts > 2 * widths / scale + 10, counts * scale, widths)
    margin = np.round(widths - (high - low)) / 2
    spans = np.empty((2, len(widths) + 1, 2), np.float32)
    spans[0, :-1, 0], spans[1, :-1, 0] = low, low - margin
    spans[0, :-1, 1], spans[1, :-1, 1] = high, high + margin
    spans[:, -1] = 0, total
    if high[-1] > 2**23:  # Past this, single precision could round a span to nothing.
        spans[..., 1] = np.maximum(spans[..., 1], np.nextafter(spans[..., 0], np.inf))
    return spans[0], spans[1]


def _rows_per_person(
    column: RankedColumn, person: Integers, first: Integers, last: Integers
) -> Floats:
    """By level, how many rows one of its people has from the `first` level to the `last`."""
    keys = np.sort(person.astype(np.int64) * len(first) + column.levels)
    levels = keys % len(first)
    starts = keys - levels
    own = np.searchsorted(keys, starts + last[levels], "right")
    own -= np.searchsorted(keys, starts + first[levels])
    people = np.bincount(levels, 1 / own, len(first))
    return np.divide(column.rows, people, out=np.zeros(len(first)), where=people > 0)


@cached
def _whole_records(everyone: Population) -> Records:
    return _records([axis(everyone, it).levels for it in attributes(everyone)], everyone.person)


def _records(columns: list[Integers], person: Integers) -> Records:
    hashes = np.zeros(len(person), np.uint64)
    for levels in columns:
        hashes += levels
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
    order = np.argsort(hashes)
    is_first = np.append(True, np.diff(hashes[order]) != 0)
    of_row = np.empty(len(order), np.int32)
    of_row[order] = np.cumsum(is_first) - 1
    row = np.minimum.reduceat(order, np.flatnonzero(is_first)).astype(np.int32)
    people = int(person.max()) + 1
    shared = holders(of_row, person, len(row)) if people < len(person) else np.bincount(of_row)
    own = np.where(shared > 1, people + np.arange(len(row)), person[row]).astype(np.int32)
    return Records(hashes[row], row, of_row, shared.astype(np.int32), own)
