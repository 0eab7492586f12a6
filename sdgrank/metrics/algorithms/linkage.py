"""Record linkage by sorted neighbourhoods, in time that grows in step with the rows.

Each cell is a span of ranks. Two rows cost the sum, over the columns, of the logarithm of the span
that covers both their cells. So agreeing on a rare value counts for much, and differing costs
no more than agreeing on a value that everyone has.

A small table is compared in full. A large one is sorted several times, each time by another random
key, and every row is compared with the rows that follow it. The search treats real and synthetic
rows alike, so a pair that it overlooks is as likely to be of either kind.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdgrank.metrics.algorithms.compiled import compiled, inlined
from sdgrank.metrics.algorithms.neighbours import simd
from sdgrank.metrics.algorithms.neighbours.geometry import Floats, Indices, Singles
from sdgrank.metrics.algorithms.neighbours.simd import LANES

Numbers = NDArray[np.int32]

REAL, SYNTHETIC = 0, 1
NO_MATCH = 2.0**24
"""The cost of a match that was not found."""

MARKS = 1024
"""The sort keys tell so many places in a column apart."""

_COMPARED_IN_FULL = 8192
_BLOCK = 256


class Rows(NamedTuple):
    """The real rows and then the synthetic ones."""

    spans: Singles
    """By row and column, the two ends of a span of ranks."""
    total: float
    """The span of a whole column. No wider span costs more."""
    marks: NDArray[np.uint16]
    """By row and column, the share of real rows below the cell, in `MARKS`."""
    shares: Floats
    """By column and mark, the share of real rows that have it."""
    person: Numbers
    """Rows of one person are not compared."""
    real: int


class Matches(NamedTuple):
    """Each row's best match among the real rows, and among the synthetic ones."""

    cost: Singles
    """By row and kind: that of the best match, and of the best with another person than that."""
    partner: Numbers
    """By row and kind. -1 if there is none."""
    person: Numbers
    """The partner's person."""


class _Block(NamedTuple):
    """Consecutive rows of a sorted order, laid out for vector loads."""

    low: Singles
    high: Singles
    kind: Singles
    limits: Singles
    """By kind of partner, the highest cost at which a match is among a row's best two."""
    row: Numbers
    person: Numbers
    best: Matches
    costs: Singles


def span_costs(spans: Singles) -> Singles:
    """What `simd.log2` gives: 256 for each doubling."""
    bits = spans.astype(np.float32).view(np.int32) >> simd.LOG_SHIFT
    return bits.astype(np.float32) - simd.LOG_OF_ONE


def best_matches(rows: Rows, passes: Sequence[int], seed: int) -> Matches:
    """Each pass sorts by so many bins a column.

    Few bins keep a noisy copy near its original; many, a copy with some cells changed.
    """
    size, width, _ = rows.spans.shape
    matches = _no_matches(size)
    in_full = size <= _COMPARED_IN_FULL
    window, step = (size, size) if in_full else (LANES, _BLOCK)
    length = step + window + LANES + 1
    block = _Block(
        low=np.zeros((width, length), np.float32),
        high=np.zeros((width, length), np.float32),
        kind=np.zeros(length, np.float32),
        limits=np.zeros((2, length), np.float32),
        row=np.zeros(length, np.int32),
        person=np.zeros(length, np.int32),
        best=_no_matches(length),
        costs=np.zeros(LANES, np.float32),
    )
    if in_full:
        _compare(rows, np.arange(size), window, step, block, matches)
        return matches
    random, keys = np.random.default_rng([seed, *passes]), np.empty(size, np.uint64)
    row_bits = size.bit_length()
    for bins in passes:
        columns = random.permutation(width)
        _sort_keys(rows.marks, columns, _codes(rows.shares[columns], bins, random), row_bits, keys)
        keys.sort()
        keys &= np.uint64(2**row_bits - 1)
        _compare(rows, keys.view(np.int64), window, step, block, matches)
    return matches


def _no_matches(size: int) -> Matches:
    return Matches(
        np.full((size, 2, 2), NO_MATCH, np.float32), *np.full((2, size, 2), -1, np.int32)
    )


def _codes(shares: Floats, bins: int, random: np.random.Generator) -> Floats:
    """By column and mark, the start and the width of its part of the unit interval.

    The columns come twice: first with rare values in bins, and then with each value by itself.
    """
    starts, shifts = np.arange(MARKS) / MARKS, random.random((len(shares), 1))
    bin_starts = (np.floor(starts * bins + shifts) - shifts) / bins
    # The outer bins are cut short, and a common value ends the bin before it.
    is_common = shares * bins >= 1
    after = np.maximum.accumulate(np.where(is_common, starts + shares, 0), axis=1)
    before = np.minimum.accumulate(np.where(is_common, starts, 1)[:, ::-1], axis=1)[:, ::-1]
    low = np.maximum(bin_starts, np.minimum(after, starts))
    high = np.minimum(bin_starts + 1 / bins, before)
    own = np.stack(np.broadcast_arrays(starts, np.maximum(shares, 1 / MARKS)), axis=2)
    binned = np.where(is_common[..., None], own, np.stack([low, high - low], axis=2))
    return np.concatenate([binned, own])


@compiled
def _sort_keys(
    marks: NDArray[np.uint16],
    columns: Indices,
    codes: Floats,
    row_bits: int,
    keys: NDArray[np.uint64],
) -> None:
    """Each row's arithmetic code, with the row's number in the last bits.

    Each column narrows an interval by its share, so a column that tells little uses few digits.
    """
    for row in range(len(keys)):
        key, width = 0.0, 2.0 ** (62 - row_bits)
        for place in range(len(codes)):
            mark = marks[row, columns[place if place < len(columns) else place - len(columns)]]
            key += width * codes[place, mark, 0]
            width *= codes[place, mark, 1]
            if width < 1:
                break
        keys[row] = np.int64(key) << row_bits | row


@compiled
def _compare(
    rows: Rows, order: Indices, window: int, step: int, block: _Block, matches: Matches
) -> None:
    for first in range(0, len(order), step):
        members = order[first : first + step + window]
        _lay_out(rows, members, block, matches)
        for place in range(min(step, len(members))):
            _prefetch(rows, matches, order[min(first + step + window + place, len(order) - 1)])
            for start in range(place + 1, min(place + 1 + window, len(members)), LANES):
                _compare_lanes(block, place, start, len(members) - start, rows.total)
        for place in range(len(members)):
            _move(block.best, place, matches, members[place])


@inlined
def _compare_lanes(block: _Block, place: int, start: int, count: int, total: float) -> None:
    """One row with `count` rows from `start` on, or `LANES` of them if there are more."""
    width, length = block.low.shape
    costs = simd.repeat(-simd.LOG_OF_ONE * width)
    for column in range(width):
        at = column * length + start
        low = simd.minimum(simd.load(block.low, at), simd.repeat(block.low[column, place]))
        high = simd.maximum(simd.load(block.high, at), simd.repeat(block.high[column, place]))
        span = simd.minimum(simd.subtract(high, low), simd.repeat(total))
        costs = simd.add(costs, simd.log2(span))
    simd.store(block.costs, costs)

    there = -1 if count >= LANES else (1 << count) - 1
    is_real = simd.at_most(simd.load(block.kind, start), simd.repeat(0.0))
    for side in range(2):
        lanes = there & (is_real if side == REAL else ~is_real)
        while lanes := lanes & simd.at_most(costs, simd.repeat(block.limits[side, place])):
            lane = simd.lowest_bit(lanes)
            lanes ^= 1 << lane
            _offer(block, place, start + lane, side, block.costs[lane])

    kind = int(block.kind[place])
    lanes = there & simd.at_most(costs, simd.load(block.limits, kind * length + start))
    while lanes:
        lane = simd.lowest_bit(lanes)
        lanes ^= 1 << lane
        _offer(block, start + lane, place, kind, block.costs[lane])


@inlined
def _prefetch(rows: Rows, matches: Matches, row: int) -> None:
    """The rows lie scattered, and waiting for them would take longer than comparing them."""
    simd.prefetch(rows.spans, row)
    simd.prefetch(rows.person, row)
    simd.prefetch(matches.cost, row)
    simd.prefetch(matches.partner, row)
    simd.prefetch(matches.person, row)


@inlined
def _move(source: Matches, row: int, target: Matches, place: int) -> None:
    for side in range(2):
        target.cost[place, side, 0] = source.cost[row, side, 0]
        target.cost[place, side, 1] = source.cost[row, side, 1]
        target.partner[place, side] = source.partner[row, side]
        target.person[place, side] = source.person[row, side]


@inlined
def _lay_out(rows: Rows, members: Indices, block: _Block, matches: Matches) -> None:
    for place, row in enumerate(members):
        block.row[place], block.kind[place] = row, row >= rows.real
        block.person[place] = rows.person[row]
    for place, row in enumerate(members):
        _move(matches, row, block.best, place)
    for side in range(2):
        for place in range(len(members)):
            block.limits[side, place] = block.best.cost[place, side, 1] - 1
    for column in range(rows.spans.shape[1]):
        for place, row in enumerate(members):
            block.low[column, place] = rows.spans[np.uint64(row), column, 0]
            block.high[column, place] = rows.spans[np.uint64(row), column, 1]


@inlined
def _offer(block: _Block, place: int, other: int, side: int, cost: float) -> None:
    """For a match that is within the limit."""
    person, best_cost = block.person[other], block.best.cost[place, side, 0]
    if person == block.person[place]:
        return
    is_best = cost < best_cost
    if person != block.best.person[place, side]:
        block.best.cost[place, side, 1] = max(cost, best_cost)
        block.limits[side, place] = max(cost, best_cost) - 1
    block.best.cost[place, side, 0] = min(cost, best_cost)
    block.best.partner[place, side] = (
        block.row[other] if is_best else block.best.partner[place, side]
    )
    block.best.person[place, side] = person if is_best else block.best.person[place, side]
