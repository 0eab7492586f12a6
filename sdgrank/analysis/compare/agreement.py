"""How far two orders of the generators agree."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from sdgrank.analysis.sensitivity.arrays import half_points
from sdgrank.analysis.undefined import Undefined
from sdgrank.ranking.points import Places
from sdgrank.spec.model import Ties


@dataclass(frozen=True)
class Agreement:
    """Kendall's τ-b and Spearman's ρ, over the `generators` that both orders have."""

    tau: float
    rho: float
    generators: int


def agreement(first: Places, second: Places) -> Agreement | Undefined:
    shared = [name for name in first if name in second]
    if len(shared) < 2:
        return Undefined("fewer than two generators are in both rankings")
    orders = np.array([[places[name] for name in shared] for places in (first, second)], np.float64)
    if (orders.min(axis=1) == orders.max(axis=1)).any():
        return Undefined("all generators tie in one of the rankings")
    centred = half_points(orders, Ties.AVERAGE) - (len(shared) + 1)
    one, other = (order[:, None] < order for order in centred)
    count = np.count_nonzero
    tau = (count(one & other) - count(one & other.T)) / sqrt(count(one) * count(other))
    (first_square, product), (_, second_square) = (centred @ centred.T).tolist()
    return Agreement(float(tau), product / sqrt(first_square * second_square), len(shared))
