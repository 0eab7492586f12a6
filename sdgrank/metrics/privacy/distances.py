"""How close the synthetic rows lie to the real ones."""

from collections.abc import Callable

import numpy as np

from sdgrank.metrics.algorithms.neighbours.index import Nearest
from sdgrank.metrics.algorithms.neighbours.search import TIE
from sdgrank.metrics.cache import cached
from sdgrank.metrics.confidence import Z
from sdgrank.metrics.context import Comparison, RealData
from sdgrank.metrics.encoding.spaces import (
    euclidean_nearest,
    gower_index,
    gower_nearest,
    gower_points,
)
from sdgrank.metrics.encoding.table import Floats, Table
from sdgrank.metrics.metric import UndefinedError, Value
from sdgrank.metrics.privacy.people import owners, person_means

_NEAR_COPY = 1 / 3
"""A near copy lies within this share of its distance to the second closest row."""


def two_closest(table: Table, real: Table) -> Nearest:
    """The second is the closest row of another person."""
    nearest = gower_nearest(table, real, k=2)
    if real.person is not None:
        index = gower_index(real)
        owner = owners(index.table.which, real.person).astype(np.int64)
        other = index.nearest_other(gower_points(table), np.where(owner < real.people, owner, -1))
        nearest.distances[:, 1] = other / len(real.columns)
    return nearest


@cached
def synthetic_to_real(comparison: Comparison) -> Nearest:
    return two_closest(comparison.synthetic, comparison.real)


@cached
def holdout_to_real(real_data: RealData) -> Nearest:
    """How close real people who were not in the training data lie to those who were."""
    return two_closest(real_data.holdout, real_data.real)


def _median_and_low_end(comparison: Comparison, of: Callable[[Floats], Floats]) -> Value:
    """A median hides a leak of under half the rows, which the fifth percentile shows."""
    own = person_means(comparison.synthetic, of(synthetic_to_real(comparison).distances))
    low, median = np.quantile(own, [0.05, 0.5]).tolist()
    details = {"fifth_percentile": low}
    if (holdout := comparison.real_data.held_out) is not None:
        held_out = person_means(holdout, of(holdout_to_real(comparison.real_data).distances))
        details["holdout_fifth_percentile"], details["holdout"] = np.quantile(
            held_out, [0.05, 0.5]
        ).tolist()
    return Value(median, details)


def dcr(comparison: Comparison) -> Value:
    return _median_and_low_end(comparison, lambda distances: distances[:, 0])


def nndr(comparison: Comparison) -> Value:
    return _median_and_low_end(comparison, closeness_ratios)


def near_copies(comparison: Comparison) -> Value:
    """A share, so it sees the leaks that are too small to move a median."""
    details = {}
    if (holdout := comparison.real_data.held_out) is not None:
        details["holdout"] = _near_copy_share(holdout, holdout_to_real(comparison.real_data))
    return Value(_near_copy_share(comparison.synthetic, synthetic_to_real(comparison)), details)


def _near_copy_share(table: Table, nearest: Nearest) -> float:
    is_near = closeness_ratios(nearest.distances) * (1 + TIE) < _NEAR_COPY
    return float(person_means(table, is_near).mean())


def closeness_ratios(distances: Floats) -> Floats:
    """A copy counts 0, also of a row that occurs twice."""
    closest, second = distances.T
    if np.isinf(second).any():
        raise UndefinedError("the real table has no second person")
    ratios: Floats = np.divide(closest, second, out=np.zeros(len(closest)), where=closest > 0)
    return ratios


def distance(comparison: Comparison) -> Value:
    distances = euclidean_nearest(comparison.synthetic, comparison.real)[:, 0]
    return Value(float(person_means(comparison.synthetic, distances).mean()))


def dcr_share(comparison: Comparison) -> Value:
    """Each synthetic row votes for the table that holds its closest row.

    By chance alone, the real table wins as often as its people are common. Ties are split among the
    rows that tie, which keeps that so. Dividing each table's votes by its size then gives 0.5.
    """
    real, holdout = comparison.real, comparison.holdout
    to_real, to_holdout = (
        synthetic_to_real(comparison),
        gower_nearest(comparison.synthetic, holdout),
    )
    from_real, from_holdout = to_real.distances[:, 0], to_holdout.distances[:, 0]
    real_ties = to_real.ties * (from_real <= from_holdout * (1 + TIE))
    holdout_ties = to_holdout.ties * (from_holdout <= from_real * (1 + TIE))
    closer = float(
        person_means(comparison.synthetic, real_ties / (real_ties + holdout_ties)).mean()
    )
    chance = real.people / (real.people + holdout.people)
    # Both the synthetic rows and the split into training data and holdout are random draws.
    draws = 1 / (1 / comparison.synthetic.people + 1.5 / (real.people + holdout.people))
    by_luck = min(chance + Z * (chance * (1 - chance) / draws) ** 0.5, 1)
    details = {"uncorrected": closer, "chance_up_to": _at_equal_sizes(by_luck, chance)}
    return Value(_at_equal_sizes(closer, chance), details)


def _at_equal_sizes(share: float, chance: float) -> float:
    return share / chance / (share / chance + (1 - share) / (1 - chance))
