"""Tables as points, for the Gower and the Euclidean distance. Scales come from the real table."""

from typing import NamedTuple

import numpy as np

from sdgrank.metrics.algorithms.neighbours.geometry import FAR, Floats, Geometry
from sdgrank.metrics.algorithms.neighbours.index import Index, Nearest
from sdgrank.metrics.cache import cached
from sdgrank.metrics.encoding.table import Table, level_counts


def _matrix(columns: list[Floats]) -> Floats:
    matrix = np.ascontiguousarray(np.array(columns, np.float64).T)
    matrix += 0.0  # Turns -0.0 into 0.0, so that equal rows have equal bytes.
    return matrix


def _scaled(values: Floats, origin: float, unit: float) -> Floats:
    """A column with no spread has no unit: a value is the real one, at 0, or another, at 1."""
    if unit > 0:
        with np.errstate(over="ignore"):
            return np.clip((values - origin) / unit, -1e100, 1e100)
    return np.where(np.isnan(values), np.nan, values != origin)


def gower_points(table: Table) -> Floats:
    numbers = []
    for index in table.numeric:
        column = table.columns[index]
        scaled = _scaled(table.values[index], column.low, column.high - column.low)
        numbers.append(np.where(np.isnan(scaled), FAR, scaled))
    return _matrix(numbers + [table.values[index] for index in table.categorical])


@cached
def gower_index(table: Table) -> Index:
    """Its distances are sums over the columns: each adds at most 1."""
    halves = [np.array([0.5])] * len(table.categorical)
    return Index(Geometry.of(len(table.numeric), halves, squared=False), gower_points(table))


def gower_nearest(queries: Table, among: Table, k: int = 1) -> Nearest:
    """Gower distances: the mean over columns of a mismatch, or of a difference in ranges."""
    sums, ties = gower_index(among).nearest(gower_points(queries), k)
    return Nearest(sums / len(among.columns), ties)


class _Standard(NamedTuple):
    """The real table's numeric columns: means, deviations, and which have missing values."""

    means: dict[int, float]
    deviations: dict[int, float]
    with_missing: list[int]


@cached
def _standard(real: Table) -> _Standard:
    standard = _Standard({}, {}, [])
    for index in real.numeric:
        column, values = real.columns[index], real.values[index]
        present = values[~np.isnan(values)]
        varies = column.high > column.low
        standard.means[index] = present.mean() if varies else column.low
        # A missing value is imputed by the mean, so it adds a row and no spread.
        standard.deviations[index] = (
            present.std() * (len(present) / len(real)) ** 0.5 if varies else 0
        )
        if len(present) < len(real):
            standard.with_missing.append(index)
    return standard


def _standard_points(table: Table, real: Table) -> Floats:
    means, deviations, with_missing = _standard(real)
    numbers = [np.nan_to_num(_scaled(table.values[i], means[i], deviations[i])) for i in means]
    missing = [np.isnan(table.values[index]).astype(np.float64) for index in with_missing]
    return _matrix(numbers + missing + [table.values[index] for index in table.categorical])


def _inverse_variances(shares: Floats) -> Floats:
    """What a standardised indicator adds to a squared distance. A constant one is not scaled."""
    variances = shares * (1 - shares)
    return 1 / np.where(variances > 0, variances, 1)


@cached
def _standard_index(real: Table) -> Index:
    """Two categories differ in two one-hot columns, so those columns need never be built."""
    missing_shares = [np.isnan(real.values[index]).mean() for index in _standard(real).with_missing]
    weights = [_inverse_variances(np.array([share])) / 2 for share in missing_shares]
    weights += [_inverse_variances(level_counts(real, i) / len(real)) for i in real.categorical]
    geometry = Geometry.of(len(real.numeric), weights, squared=True)
    return Index(geometry, _standard_points(real, real))


def euclidean_nearest(queries: Table, real: Table) -> Floats:
    """Distances to real rows, with categories and missingness one-hot, all standardised."""
    squares = _standard_index(real).nearest(_standard_points(queries, real)).distances
    for index in sorted(set(real.numeric) - set(_standard(real).with_missing)):
        squares += np.isnan(queries.values[index])[:, None]  # It differs from all real rows alike.
    return np.sqrt(squares)
