"""Tables as matrices for fitted models, scaled by the real table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sdgrank.metrics.cache import cached
from sdgrank.metrics.encoding.table import MISSING, Floats, Table, levels, sorted_numbers

Matrix = NDArray[Any] | csr_array

# Far enough to count as far, and near enough that its square is still a single-precision number.
_FARTHEST = 1e9
DENSE_WIDTH = 250
_DENSE_CELLS = 5 * 10**7


@cached
def centre_and_spread(real: Table, index: int) -> tuple[float, float]:
    numbers = sorted_numbers(real, index)
    if not len(numbers):
        return 0.0, 1.0
    if numbers[0] == numbers[-1]:
        return float(numbers[0]), abs(float(numbers[0])) or 1.0
    return float(numbers.mean()), float(numbers.std()) or 1.0


def standardised(table: Table, real: Table, index: int) -> Floats:
    centre, spread = centre_and_spread(real, index)
    scaled: Floats = np.clip((table.values[index] - centre) / spread, -_FARTHEST, _FARTHEST)
    return scaled


def ordinal(table: Table, real: Table, columns: Sequence[int]) -> NDArray[np.float32]:
    """For trees: a missing number stays NaN, and a category is its rank by frequency."""
    matrix = np.empty((len(table), len(columns)), np.float32, order="F")
    for place, index in enumerate(columns):
        is_numeric = table.columns[index].is_numeric
        matrix[:, place] = standardised(table, real, index) if is_numeric else levels(table, index)
    return matrix


def one_hot(table: Table, real: Table, columns: Sequence[int]) -> csr_array:
    """A column for each category. A missing number is the real mean and an indicator."""
    places = np.empty((len(table), len(columns)), np.int32)
    entries = np.ones(places.shape)
    width = 0
    for place, index in enumerate(columns):
        if table.columns[index].is_numeric:
            missing = levels(table, index) == MISSING
            places[:, place] = width + missing
            entries[:, place] = np.where(missing, 1, standardised(table, real, index))
            width += 2
        else:
            places[:, place] = width + levels(table, index).astype(np.int32)
            width += table.columns[index].level_count
    # scikit-learn takes only 32-bit indices.
    starts = np.arange(0, places.size + 1, len(columns), dtype=np.int32)
    return csr_array((entries.ravel(), places.ravel(), starts), shape=(len(table), width))


def used_columns(matrix: csr_array) -> NDArray[np.intp]:
    return np.flatnonzero(np.bincount(matrix.indices, minlength=matrix.shape[1]))


def dense_if_narrow(matrix: csr_array) -> Matrix:
    """Dense products are faster until most entries are zero."""
    rows, width = matrix.shape
    mostly_filled = matrix.nnz > rows * width / 2
    fits = width <= DENSE_WIDTH and rows * width <= _DENSE_CELLS
    return matrix.toarray() if fits or mostly_filled else matrix
