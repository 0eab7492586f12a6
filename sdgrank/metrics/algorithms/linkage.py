"""Record linkage by sorted neighbourhoods, in time that grows in step with the rows.

Each cell is a span of ranks. Two rows cost the sum, over the columns, of the logarithm of the span
that covers both their cells. So agreeing on a rare value counts for much, and differing costs
no more than agreeing on a value that everyone has.

A small table is compared in full. A large one is sorted several times, each time by another random
key, and every row is compared with the rows that follow it. The search treats real and synthetic
rows alike, so a pair that it overlooks is as likely to be of either kind.
"""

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

_COMPARED_IN_FULL = 8192
_PASSES = 8
_WINDOW = 2 * LANES
_BLOCK = 512
_KEY_BINS = (4, 16, 8, 64)
"""Few bins a column keep a noisy copy near its original; many, a copy with some cells changed."""


class Rows(NamedTuple):
    """The real rows and then the synthetic ones."""

    spans: Singles
    """By row and column, the two ends of a span of ranks. Missing values lie `total` lower."""
    total: float
    """The span of a whole column. No wider span costs more."""
    shares: Floats
    """By column, at `MARKS` even steps: the share of real rows below the value there, and at it."""
    person: Numbers
    """Rows of one person are not compared."""
    real: int


class Matches(NamedTuple):
    """By row and kind of partner, the best match and the best one with another person."""

    cost: Singles
    partner: Numbers


class _Block(NamedTuple):
    """Consecutive rows of a sorted order, laid out for vector loads."""

    low: Singles
    high: Singles
    kind: Singles
    limits: Singles
    """By kind of partner, the cost that a match must undercut to be among a row's best two."""
    costs: Singles


def span_costs(spans: Singles) -> Singles:
    """What `simd.log2` gives: 256 for each doubling."""
    return (spans.astype(np.float32).view(np.int32) >> simd.LOG_SHIFT).astype(
        np.float32
    ) - simd.LOG_OF_ONE


def best_matches(rows: Rows, seed: int) -> Matches:
    size, width, _ = rows.spans.shape
    matches = Matches(
        np.full((size, 2, 2), NO_MATCH, np.float32), np.full((size, 2, 2), -1, np.int32)
    )
    in_full = size <= _COMPARED_IN_FULL
    window, step = (size, size) if in_full else (_WINDOW, _BLOCK)
    length = step + window + LANES + 1
    block = _Block(
        *np.zeros((2, width, length), np.float32),
        np.zeros(length, np.float32),
        np.zeros((2, length), np.float32),
        np.zeros(LANES, np.float32),
    )
    random, keys = np.random.default_rng(seed), np.empty(size)
    for turn in range(1 if in_full else _PASSES):
        bins = _KEY_BINS[turn % len(_KEY_BINS)]
        _sort_keys(rows, random.permutation(width), random.random(width), bins, keys)
        _compare(rows, np.argsort(keys), window, step, block, matches)
    return matches


@compiled
def _sort_keys(rows: Rows, columns: Indices, shifts: Floats, bins: int, keys: Floats) -> None:
    """Arithmetic codes of the rows: first of their cells in bins, and then of the cells themselves.

    Each column narrows an interval by its share, so a column that tells little uses few digits.
    """
    step, scale = 1 / bins, MARKS / rows.total / 2
    for row in range(len(keys)):
        key, width = 0.0, 1.0
        for place in range(2 * len(columns)):
            column = columns[place if place < len(columns) else place - len(columns)]
            middle = (np.float64(rows.spans[row, column, 0]) + rows.spans[row, column, 1]) * scale
            mark = min(int(middle + MARKS * (middle < 0)), MARKS - 1)
            start, share = rows.shares[column, mark, 0], rows.shares[column, mark, 1]
            if place < len(columns) and share < step:
                start = (np.floor(start * bins + shifts[column]) - shifts[column]) * step
                share = step
            key += width * start
            width *= share
            if width < 1e-12:
                break
        keys[row] = key


@compiled
def _compare(
    rows: Rows, order: Indices, window: int, step: int, block: _Block, matches: Matches
) -> None:
    length, width = len(block.kind), rows.spans.shape[1]
    for first in range(0, len(order), step):
        members = order[first : first + step + window]
        _lay_out(rows, members, block, matches)
        for place in range(min(step, len(members))):
            row = members[place]
            kind = int(row >= rows.real)
            for start in range(place + 1, min(place + 1 + window, len(members)), LANES):
                costs = simd.repeat(-simd.LOG_OF_ONE * width)
                for column in range(width):
                    at = column * length + start
                    low = simd.minimum(
                        simd.load(block.low, at), simd.repeat(block.low[column, place])
                    )
                    high = simd.maximum(
                        simd.load(block.high, at), simd.repeat(block.high[column, place])
                    )
                    span = simd.minimum(simd.subtract(high, low), simd.repeat(rows.total))
                    costs = simd.add(costs, simd.log2(span))
                is_real = simd.at_most(simd.load(block.kind, start), simd.repeat(0.0))
                better = (
                    simd.at_most(costs, simd.load(block.limits, kind * length + start))
                    | simd.at_most(costs, simd.repeat(block.limits[REAL, place])) & is_real
                    | simd.at_most(costs, simd.repeat(block.limits[SYNTHETIC, place])) & ~is_real
                )
                simd.store(block.costs, costs)
                while better:
                    lane = simd.lowest_bit(better)
                    better ^= 1 << lane
                    if start + lane >= len(members):
                        break
                    other = members[start + lane]
                    if rows.person[row] != rows.person[other]:
                        _offer(rows, block, matches, place, row, other, block.costs[lane])
                        _offer(rows, block, matches, start + lane, other, row, block.costs[lane])


@inlined
def _lay_out(rows: Rows, members: Indices, block: _Block, matches: Matches) -> None:
    for place in range(len(members)):
        row = members[place]
        block.kind[place] = row >= rows.real
        for side in (REAL, SYNTHETIC):
            block.limits[side, place] = matches.cost[row, side, 1] - 1
        for column in range(rows.spans.shape[1]):
            block.low[column, place] = rows.spans[row, column, 0]
            block.high[column, place] = rows.spans[row, column, 1]


@inlined
def _offer(
    rows: Rows, block: _Block, matches: Matches, place: int, row: int, other: int, cost: float
) -> None:
    side = int(other >= rows.real)
    if cost > block.limits[side, place]:
        return
    best, best_cost = matches.partner[row, side, 0], matches.cost[row, side, 0]
    if cost < best_cost:
        matches.partner[row, side, 0], matches.cost[row, side, 0] = other, cost
    if best >= 0 and rows.person[best] != rows.person[other]:
        matches.partner[row, side, 1] = best if cost < best_cost else other
        matches.cost[row, side, 1] = max(cost, best_cost)
        block.limits[side, place] = max(cost, best_cost) - 1
