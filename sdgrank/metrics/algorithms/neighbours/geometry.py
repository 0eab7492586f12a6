"""The definition of a distance between two rows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Indices = NDArray[np.int64]

FAR = -1e300
"""Stands for a missing number: at distance 0 from itself and a whole unit from all else."""


class Geometry(NamedTuple):
    """A distance is a sum over the columns of a matrix, whose numbers precede its categories.

    Two numbers add their squared difference, or else their absolute difference up to 1.
    Two different categories add both their weights.
    """

    numbers: int
    squared: bool
    weights: Floats
    """The weights of all categories, column after column, by code."""
    offsets: Indices
    """Where each column's weights start, and the last ends. Later codes take its last weight."""

    @classmethod
    def of(cls, numbers: int, weights: list[Floats], *, squared: bool) -> "Geometry":
        offsets = np.cumsum([0, *map(len, weights)], dtype=np.int64)
        return cls(numbers, squared, np.concatenate([np.empty(0), *weights]), offsets)


def in_single_precision(rows: Floats) -> Singles:
    """The rows, clipped so that no sum of squares overflows. Clipping widens no distance."""
    return np.clip(rows, -1e15, 1e15).astype(np.float32)


def cell_weights(geometry: Geometry, rows: Floats) -> Singles:
    """Each category's weight. A number has 0.5, so that a unit between two of them costs 1."""
    found = np.full(rows.shape, 0.5, np.float32)
    for column, weights in enumerate(np.split(geometry.weights, geometry.offsets[1:])[:-1]):
        if len(weights) == 1:
            found[:, geometry.numbers + column] = weights
        else:
            codes = rows[:, geometry.numbers + column].astype(np.int64)
            found[:, geometry.numbers + column] = weights.take(codes, mode="clip")
    return found
