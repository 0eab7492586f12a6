"""What the HTML report draws of one synthetic table. Only publishable aggregates leave here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sdgrank.evaluation.bins import IntervalBins, Shares, bins_of, published, shares_of
from sdgrank.evaluation.measure import measure
from sdgrank.evaluation.result import Row
from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison, RealData
from sdgrank.metrics.encoding.associations import association_matrix
from sdgrank.metrics.encoding.labels import FEWEST_PEOPLE, people_among
from sdgrank.metrics.encoding.table import Floats, Table, person_ranks
from sdgrank.metrics.linked.keys import databases
from sdgrank.metrics.linked.parts import table_comparisons
from sdgrank.metrics.linked.schema import qualified
from sdgrank.metrics.metric import Need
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
class ColumnPair:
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
    worst_pairs: tuple[ColumnPair, ...]


def with_plot_data(row: Row, comparison: Comparison, *, with_distances: bool) -> Row:
    return replace(row, plot_data=plot_data(comparison, with_distances=with_distances))


def plot_data(comparison: Comparison, *, with_distances: bool = True) -> PlotData:
    """Of a database, the heat maps and the distances show the widest table of people's rows."""
    parts = {name: it for name, it in table_comparisons(comparison).items() if it.real.columns}
    schema = comparison.real.database and comparison.real.database.schema
    widest = max(
        parts, key=lambda it: (not schema or it in schema.personal, len(parts[it].real.columns))
    )
    real, synthetic = parts[widest].real, parts[widest].synthetic
    correlated = _most_correlated(real)
    differing = [
        (qualified(name, column), distance)
        for name, part in parts.items()
        for column, distance in _hellinger_distances(part).items()
        if distance
    ]
    pairs = [pair for name, it in parts.items() for pair in _worst_pairs(name, it)]
    pairs.sort(key=lambda it: -round(abs(it.real - it.synthetic), 2))
    return PlotData(
        tuple(
            _distribution(name, it, index)
            for name, it in (*parts.items(), *_rows_per_person(comparison))
            for index in range(len(it.real.columns))
        ),
        tuple(qualified(widest, real.names[index]) for index in correlated),
        _correlations(real, correlated),
        _correlations(synthetic, correlated),
        _distances(parts[widest]) if with_distances and len(synthetic) else None,
        tuple(sorted(differing, key=lambda item: -item[1])[:WORST]),
        tuple(pairs[:WORST]),
    )


def _hellinger_distances(part: Comparison) -> dict[str, float]:
    if not len(part.synthetic):
        return dict.fromkeys(part.real.names, 1.0)
    return dict(measure(part, request("hellinger", "hellinger")).details.get("columns", {}))


def _rows_per_person(comparison: Comparison) -> Iterator[tuple[str, Comparison]]:
    if not comparison.real_data.lacks((Need.PERSON,)):
        counts = [list(it.rows_per_person()) for it in databases(comparison)]
        for (column, ours), (_, theirs) in zip(*counts, strict=True):
            real_data = replace(comparison.real_data, real=Table((column,), (ours,)))
            yield "", Comparison(real_data, Table((column,), (theirs,)))


def _distribution(table: str, comparison: Comparison, index: int) -> Distribution:
    real, bins = comparison.real, bins_of(comparison.real, index)
    ours, theirs = _real_shares(real, index), shares_of(comparison.synthetic, real, index)
    name, is_histogram = qualified(table, real.names[index]), isinstance(bins, IntervalBins)
    return Distribution(
        name, is_histogram, bins.labels, ours[:-1], theirs[:-1], ours[-1], theirs[-1]
    )


@cached
def _real_shares(real: Table, index: int) -> Shares:
    return shares_of(real, real, index)


def _most_correlated(real: Table) -> list[int]:
    strengths = np.abs(association_matrix(real) - np.eye(len(real.columns))).max(axis=1)
    return sorted(np.argsort(-strengths, kind="stable")[:MOST_IN_HEAT_MAP].tolist())


def _correlations(table: Table, indices: Sequence[int]) -> Matrix:
    """None for a pair that too few people have."""
    shown = np.full((len(indices),) * 2, None)
    if table.people >= FEWEST_PEOPLE:
        present = np.array([~np.isnan(table.values[index]) for index in indices])
        counts = present.astype(np.float32) @ present.T.astype(np.float32)
        most_rows = 1 if table.person is None else np.bincount(table.person).max()
        for one, other in np.argwhere(counts < FEWEST_PEOPLE * most_rows):
            counts[one, other] = people_among(table, present[one] & present[other])
        matrix = np.round(association_matrix(table)[np.ix_(indices, indices)], 2) + 0.0
        shown = np.where(counts >= FEWEST_PEOPLE, matrix.astype(object), shown)
    return tuple(map(tuple, shown))


def _worst_pairs(table: str, comparison: Comparison) -> Iterator[ColumnPair]:
    real, synthetic = comparison.real, comparison.synthetic
    if not len(synthetic):
        return
    apart = np.triu(np.abs(association_matrix(real) - association_matrix(synthetic)), 1)
    for place in np.argsort(-apart, axis=None, kind="stable")[:WORST]:
        first, second = divmod(int(place), len(apart))
        ours, theirs = (_correlations(it, (first, second))[0][1] for it in (real, synthetic))
        if first < second and ours is not None and theirs is not None and ours != theirs:
            names = qualified(table, real.names[first]), qualified(table, real.names[second])
            yield ColumnPair(names, ours, theirs)


@cached
def _reference_distances(real_data: RealData) -> tuple[Table, Floats]:
    """The holdout's distances or, without one, those from real rows to other people's."""
    from sdgrank.metrics.encoding.spaces import gower_nearest
    from sdgrank.metrics.privacy.distances import holdout_to_real

    if real_data.held_out is not None:
        return real_data.held_out, holdout_to_real(real_data).distances[:, 0]
    real = real_data.real
    if real.person is None or real.people == 1:
        return real, gower_nearest(real, real, k=2).distances[:, 1]
    is_asked = person_ranks(real, real_data.seed) % 4 == 0
    asked = real.take_people(is_asked)
    return asked, gower_nearest(asked, real.take_people(~is_asked), k=1).distances[:, 0]


def _distances(comparison: Comparison) -> Distribution:
    """On a fixed logarithmic axis, after a bin for exact copies."""
    from sdgrank.metrics.privacy.distances import synthetic_to_real  # It loads Numba.

    reference = _reference_distances(comparison.real_data)
    per_decade = 4 if reference[0].people >= 1000 else 2
    edges = np.append(0, 10 ** (np.arange(-4 * per_decade, 0) / per_decade))
    real, synthetic = (
        published(table, np.searchsorted(edges, found), len(edges) + 1)
        for table, found in (
            reference,
            (comparison.synthetic, synthetic_to_real(comparison).distances[:, 0]),
        )
    )
    labels = tuple(f"{edge:g}" if f"{edge:g}" in ("0.001", "0.01", "0.1") else "" for edge in edges)
    name = "other real rows" if comparison.real_data.held_out is None else "holdout"
    return Distribution(name, True, labels, real, synthetic)
