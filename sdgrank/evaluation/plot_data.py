"""What the HTML report draws of one synthetic table. Only publishable aggregates leave here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sdgrank.evaluation.bins import FEWEST, IntervalBins, Shares, bins_of, published
from sdgrank.evaluation.measure import measure
from sdgrank.evaluation.result import Row
from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison, RealData
from sdgrank.metrics.encoding.associations import association_matrix
from sdgrank.metrics.encoding.table import MISSING, Floats, Table, level_counts
from sdgrank.metrics.requests import request

MOST_IN_HEAT_MAP = 24
WORST = 5

Matrix = tuple[tuple[float | None, ...], ...]


@dataclass(frozen=True)
class Distribution:
    """A histogram's labels name its inner edges. Otherwise they name all bins but "other"."""

    name: str
    is_histogram: bool
    labels: tuple[str, ...]
    real: Shares
    synthetic: Shares
    real_missing: float | None = None
    synthetic_missing: float | None = None


@dataclass(frozen=True)
class Pair:
    names: tuple[str, str]
    real: float
    synthetic: float


@dataclass(frozen=True)
class PlotData:
    columns: tuple[Distribution, ...]
    correlated: tuple[str, ...]
    """The columns of the heat maps."""
    real_correlations: Matrix
    synthetic_correlations: Matrix
    distances: Distribution | None
    worst_columns: tuple[tuple[str, float], ...]
    """With their Hellinger distances."""
    worst_pairs: tuple[Pair, ...]


def with_plot_data(row: Row, comparison: Comparison, *, with_distances: bool) -> Row:
    return replace(row, plot_data=plot_data(comparison, with_distances=with_distances))


def plot_data(comparison: Comparison, *, with_distances: bool = True) -> PlotData:
    real, synthetic = comparison.real, comparison.synthetic
    correlated = _most_correlated(real)
    by_column = measure(comparison, request("hellinger", "hellinger")).details.get("columns", {})
    differing = [(name, value) for name, value in by_column.items() if value]
    return PlotData(
        tuple(_distribution(real, synthetic, index) for index in range(len(real.columns))),
        tuple(real.names[index] for index in correlated),
        _correlations(real, correlated),
        _correlations(synthetic, correlated),
        _distances(comparison) if with_distances else None,
        tuple(sorted(differing, key=lambda item: -item[1])[:WORST]),
        _worst_pairs(real, synthetic),
    )


def _distribution(real: Table, synthetic: Table, index: int) -> Distribution:
    bins = bins_of(real, index)
    (*real_shares, real_missing), (*synthetic_shares, synthetic_missing) = (
        published(
            np.append(bins.count(table, index), level_counts(table, index)[MISSING]), len(table)
        )
        for table in (real, synthetic)
    )
    return Distribution(
        real.names[index],
        isinstance(bins, IntervalBins),
        bins.labels,
        tuple(real_shares),
        tuple(synthetic_shares),
        real_missing,
        synthetic_missing,
    )


def _most_correlated(real: Table) -> list[int]:
    strengths = np.abs(association_matrix(real) - np.eye(len(real.columns))).max(axis=1)
    return sorted(np.argsort(-strengths, kind="stable")[:MOST_IN_HEAT_MAP].tolist())


def _correlations(table: Table, indices: Sequence[int]) -> Matrix:
    """None for a pair that too few rows have."""
    present = np.array([~np.isnan(table.values[index]) for index in indices], np.float32)
    matrix = np.round(association_matrix(table)[np.ix_(indices, indices)], 2) + 0.0
    shown = matrix.astype(object)
    shown[present @ present.T < FEWEST] = None
    return tuple(map(tuple, shown))


def _worst_pairs(real: Table, synthetic: Table) -> tuple[Pair, ...]:
    apart = np.triu(np.abs(association_matrix(real) - association_matrix(synthetic)), 1)
    pairs = []
    for place in np.argsort(-apart, axis=None, kind="stable")[:WORST]:
        first, second = divmod(int(place), len(apart))
        ours, theirs = (_correlations(table, (first, second))[0][1] for table in (real, synthetic))
        if first < second and ours is not None and theirs is not None and ours != theirs:
            pairs.append(Pair((real.names[first], real.names[second]), ours, theirs))
    return tuple(pairs)


@cached
def _reference_distances(real_data: RealData) -> Floats:
    """The holdout's distances or, without one, those from each real row to the other real rows."""
    from sdgrank.metrics.encoding.spaces import gower_nearest
    from sdgrank.metrics.privacy.distances import holdout_to_real

    if real_data.held_out is not None:
        return holdout_to_real(real_data).distances[:, 0]
    return gower_nearest(real_data.real, real_data.real, k=2).distances[:, 1]


def _distances(comparison: Comparison) -> Distribution:
    """On a fixed logarithmic axis, after a bin for exact copies."""
    from sdgrank.metrics.privacy.distances import synthetic_to_real  # It loads Numba.

    reference = _reference_distances(comparison.real_data)
    per_decade = 4 if len(reference) >= 1000 else 2
    edges = np.append(0, 10 ** (np.arange(-4 * per_decade, 0) / per_decade))
    real, synthetic = (
        published(np.bincount(np.searchsorted(edges, found), minlength=len(edges) + 1), len(found))
        for found in (reference, synthetic_to_real(comparison).distances[:, 0])
    )
    labels = tuple(f"{edge:g}" if f"{edge:g}" in ("0.001", "0.01", "0.1") else "" for edge in edges)
    name = "other real rows" if comparison.real_data.held_out is None else "holdout"
    return Distribution(name, True, labels, real, synthetic)
