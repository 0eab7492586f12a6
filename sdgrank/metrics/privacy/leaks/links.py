"""Every distinct row, real or synthetic, linked to its closest rows of each kind."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdgrank.metrics.algorithms.linkage import (
    MARKS,
    Matches,
    Numbers,
    Rows,
    best_matches,
    span_costs,
)
from sdgrank.metrics.algorithms.neighbours.geometry import Singles
from sdgrank.metrics.cache import cached
from sdgrank.metrics.encoding.table import Floats, Integers, Table, person_of
from sdgrank.metrics.privacy.leaks.population import Axis, Population, axis, holders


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


class Links(NamedTuple):
    """Its arrays hold the real records and then the synthetic ones."""

    everyone: Population
    real: Records
    synthetic: Records
    matches: Matches
    copy_cost: Singles
    """The cost between a record and a synthetic copy of it."""
    twin_cost: Singles
    """The cost between two people of one table who share a record."""
    original: Numbers
    """For each synthetic record, the real one that it equals, or -1."""


def link(everyone: Population, synthetic: Table, cells: Mapping[str, Integers], seed: int) -> Links:
    """`cells` has the synthetic levels of the columns to compare."""
    real = _real_records(everyone, tuple(cells))
    theirs = _records(list(cells.values()), person_of(synthetic))
    size, total = len(real.row), len(everyone.person)
    spans = np.empty((size + len(theirs.row), len(cells), 2), np.float32)
    copy_cost, twin_cost = np.zeros((2, len(spans)), np.float32)
    whole = spans.view(np.uint64)[:, :, 0]  # Moves both ends of a span at once.
    for place, name in enumerate(cells):
        column = axis(everyone, name)
        own, made = column.levels[real.row], cells[name][theirs.row]
        narrow, wide = _spans(column, made)
        whole[:size, place] = narrow.view(np.uint64)[own, 0]
        whole[size:, place] = wide.view(np.uint64)[made, 0]
        costs = [span_costs((it[:, 1] - it[:, 0]).clip(1, total)) for it in (narrow, wide)]
        twin_cost[:size] += costs[0][own]
        copy_cost[:size] += costs[1][own]
        copy_cost[size:] += costs[1][made]
    twin_cost[size:] = copy_cost[size:]
    shares = np.array([_shares(everyone, name) for name in cells])
    person = np.concatenate([real.person, real.person.max() + 1 + theirs.person])
    matches = best_matches(Rows(spans, float(total), shares, person, size), seed)
    places = np.searchsorted(real.hashes[:-1], theirs.hashes).astype(np.int32)
    original = np.where(real.hashes[places] == theirs.hashes, places, -1)
    return Links(everyone, real, theirs, matches, copy_cost, twin_cost, original)


@cached
def _shares(everyone: Population, name: str) -> Floats:
    shares = axis(everyone, name).rows / len(everyone.person)
    ends, marks = np.cumsum(shares), np.arange(MARKS) / MARKS
    level = np.searchsorted(ends[:-1], marks + 0.5 / MARKS)
    is_common = (shares[level] > 1 / MARKS)[:, None]
    own = np.column_stack([ends[level] - shares[level], shares[level]])
    return np.where(is_common, own, np.column_stack([marks, np.full(MARKS, 1 / MARKS)]))


def _spans(column: Axis, synthetic: Integers) -> tuple[Singles, Singles]:
    """Each level's span for a real row and for a synthetic one. The last level matches nothing."""
    total = len(column.levels)
    high = np.cumsum(column.rows, dtype=np.float64)
    high[0] -= total
    low = high - column.rows
    # Two real people who agree both count towards their span, so a synthetic one counts too.
    # Otherwise a generator that reuses single real values would seem to copy people.
    widths = column.rows + column.rows / column.people.clip(1)
    # A value that stands for many, such as a rounded or a filled-in one, is worth its own share.
    counts = np.bincount(synthetic, minlength=len(widths) + 1)[:-1]
    scale = total / len(synthetic)
    widths = np.where(counts > 2 * widths / scale + 10, counts * scale, widths)
    margin = np.round(widths - column.rows) / 2
    spans = np.empty((2, len(widths) + 1, 2), np.float32)
    spans[0, :-1, 0], spans[1, :-1, 0] = low, low - margin
    spans[0, :-1, 1], spans[1, :-1, 1] = high, high + margin
    spans[:, -1] = 0, total
    if total > 2**23:  # Past this, single precision could round a span to nothing.
        spans[..., 1] = np.maximum(spans[..., 1], np.nextafter(spans[..., 0], np.inf))
    return spans[0], spans[1]


@cached
def _real_records(everyone: Population, names: tuple[str, ...]) -> Records:
    return _records([axis(everyone, name).levels for name in names], everyone.person)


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
