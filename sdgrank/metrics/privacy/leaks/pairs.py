"""Strikingly close pairs of records, and their scores. No score sees who is a member.

A pair's lead is how much closer its two records are than either is to a third.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdgrank.metrics.algorithms.linkage import NO_MATCH, REAL, SYNTHETIC
from sdgrank.metrics.algorithms.neighbours.geometry import Singles
from sdgrank.metrics.encoding.table import Floats, Integers
from sdgrank.metrics.privacy.leaks.links import Linkage

_POWER = 3
"""Two outliers can have a great lead and still differ much, which a copy does not."""


class Pairs(NamedTuple):
    """Two records each, as `Linkage` numbers them. Twins are one record that two people share."""

    first: Integers
    second: Integers
    costs: Singles
    scores: Floats
    """At first the leads."""

    def take(self, chosen: Integers | NDArray[np.bool_]) -> "Pairs":
        return Pairs._make(it[chosen] for it in self)

    def joined(self, other: "Pairs") -> "Pairs":
        return Pairs._make(map(np.append, self, other))


def closest_of_all(links: Linkage) -> Pairs:
    """Records that are each other's closest, real or synthetic, and twins."""
    (cost, partner, _), size = links.matches, len(links.real.row)
    is_synthetic = cost[:, SYNTHETIC, 0] < cost[:, REAL, 0]
    first, second = _mutual(np.where(is_synthetic, partner[:, SYNTHETIC], partner[:, REAL]))
    is_twin = np.concatenate([links.real.holders, links.synthetic.holders]) > 1
    is_copy = (second >= size) & (links.original[(second - size).clip(0)] == first)
    kept = ~is_twin[first] & (~is_twin[second] | is_copy)
    first, second = first[kept], second[kept]
    is_twin[size:] &= links.original < 0
    twins = np.flatnonzero(is_twin)
    (best, rival), (_, other_rival) = _best_two(links, first), _best_two(links, second)
    return _leading(first, second, best, np.minimum(rival, other_rival)).joined(
        _leading(twins, twins, links.twin_cost[twins], _best_two(links, twins)[0])
    )


def closest_real(links: Linkage) -> Pairs:
    """Each synthetic record and the closest real one, whatever the other synthetic ones are."""
    (cost, partner, _), size = links.matches, len(links.real.row)
    theirs = size + np.flatnonzero(links.real.holders[partner[size:, REAL]] == 1)
    real = partner[theirs, REAL]
    rival = np.minimum(cost[real, REAL, 0], cost[theirs, REAL, 1])
    return _leading(real, theirs, cost[theirs, REAL, 0], rival)


def among_real(links: Linkage) -> Pairs:
    """A fresh row is as likely as a real one to be in such a pair, and each pair has two rows."""
    (cost, partner, _), size, holders = links.matches, len(links.real.row), links.real.holders
    first, second = _mutual(partner[:size, REAL])
    alone = (holders[first] == 1) & (holders[second] == 1)
    first, second, twins = first[alone], second[alone], np.flatnonzero(holders == 2)
    rival = np.minimum(cost[first, REAL, 1], cost[second, REAL, 1])
    return _leading(first, second, cost[first, REAL, 0], rival).joined(
        _leading(twins, twins, links.twin_cost[twins], cost[twins, REAL, 0])
    )


def verbatim_copies(links: Linkage, rivals: Singles) -> Pairs:
    """Each member's records, as if a copy of them were there. `rivals` is by real record."""
    own = np.flatnonzero(links.real.person < links.everyone.members)
    return _leading(own, own, links.copy_cost[own], rivals[own])


def by_nearness(links: Linkage, pairs: Pairs) -> Pairs:
    """The lead, weighted by how much of the way from the rival to a verbatim copy it covers."""
    verbatim = (links.copy_cost[pairs.first] + links.copy_cost[pairs.second]) / 2
    leads, left = pairs.scores, (pairs.costs - verbatim).clip(0)
    return pairs._replace(scores=leads * (leads / (leads + left)) ** _POWER)


def _best_two(links: Linkage, records: Integers) -> tuple[Singles, Singles]:
    """The costs of each record's closest and next closest, of either kind."""
    costs = links.matches.cost[records]
    real, synthetic = costs[:, REAL], costs[:, SYNTHETIC]
    behind = np.maximum(real[:, 0], synthetic[:, 0])
    return np.minimum(real[:, 0], synthetic[:, 0]), np.minimum(
        behind, np.minimum(real[:, 1], synthetic[:, 1])
    )


def _leading(first: Integers, second: Integers, costs: Singles, rivals: Singles) -> Pairs:
    kept = (costs < rivals) & (rivals < NO_MATCH)
    leads = rivals[kept].astype(np.float64) - costs[kept]
    return Pairs(first[kept], second[kept], costs[kept], leads)


def _mutual(closest: Integers) -> tuple[Integers, Integers]:
    records = np.arange(len(closest))
    first = np.flatnonzero((closest > records) & (closest[closest] == records))
    return first, closest[first]
