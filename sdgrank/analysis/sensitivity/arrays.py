"""What the analyses that use NumPy share."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from sdgrank.core.errors import InputError
from sdgrank.ranking.result import Result
from sdgrank.spec.model import Ties

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

# Shares of each place, removals and agreement all look at every pair of generators.
MAX_GENERATORS = 2000
# Sums of floats that differ by less than this share of the largest are one sum, rounded two ways.
ROUNDING_NOISE = 1e-13
_CELLS_IN_A_BATCH = 2**16


def check_size(result: Result) -> None:
    if (size := len(result.ranked.generators)) > MAX_GENERATORS:
        raise InputError(
            f"The table has {size:,} generators; this analysis has a limit of {MAX_GENERATORS:,}."
        )


def batches(rows: int, width: int) -> Iterator[slice]:
    """Slices of `rows` that are small enough to stay in the processor's cache."""
    step = max(_CELLS_IN_A_BATCH // width, 1)
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def half_points(merits: Floats, ties: Ties, noise: float = 0) -> Integers:
    """`ranking.points.half_points` for each row at once. Merits within `noise` are equal."""
    size = merits.shape[1]
    order = np.argsort(merits, axis=1)
    ordered = np.take_along_axis(merits, order, axis=1)
    is_step = ordered[:, 1:] > ordered[:, :-1] + noise
    if is_step.all():
        earned = np.broadcast_to(np.arange(2, 2 * size + 1, 2), merits.shape)
    else:
        last, first = np.full(merits.shape, size), np.ones(merits.shape, np.int64)
        last[:, :-1] = np.where(is_step, np.arange(1, size), size)
        last = np.minimum.accumulate(last[:, ::-1], axis=1)[:, ::-1]
        if ties is Ties.MIN:
            earned = 2 * last
        else:
            first[:, 1:] = np.where(is_step, np.arange(2, size + 1), 1)
            earned = np.maximum.accumulate(first, axis=1) + last
    points = np.empty(merits.shape, np.int64)
    np.put_along_axis(points, order, earned, axis=1)
    return points


def places(scores: Floats) -> Integers:
    """Each row's places, the highest score first and equal scores sharing the best place."""
    noise = ROUNDING_NOISE * max(float(np.abs(scores).max()), 1)
    ranks: Integers = scores.shape[1] + 1 - half_points(scores, Ties.MIN, noise) // 2
    return ranks
