"""Strikingly close pairs of records, counted against two baselines of chance.

A pair's lead is how much closer its two records are than either is to a third. A hit is a member
beside a synthetic record. The baselines differ in which other pairs they count as misses.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdgrank.metrics.algorithms.linkage import NO_MATCH, REAL, SYNTHETIC
from sdgrank.metrics.algorithms.neighbours.geometry import Singles
from sdgrank.metrics.encoding.table import Floats, Integers
from sdgrank.metrics.privacy.leaks.links import Linkage
from sdgrank.metrics.privacy.leaks.population import drifted

_POWER = 3
"""Two outliers can have a great lead and still differ much, which a copy does not."""


class Pairs(NamedTuple):
    """Two records each, as `Linkage` numbers them. Twins are one record that two people share."""

    first: Integers
    second: Integers
    scores: Floats

    def take(self, chosen: Integers | NDArray[np.bool_]) -> "Pairs":
        return Pairs(self.first[chosen], self.second[chosen], self.scores[chosen])


class Evidence(NamedTuple):
    hits: Pairs
    """A real record and a synthetic one, at most one pair for each member."""
    misses: Floats
    odds: float
    """The highest odds of a hit if there is no leak."""
    rivals: Singles
    """For each real record, the cost that a copy's lead would be measured from."""
    share: float
    """This baseline's share of the false alarms."""


def evidence(links: Linkage, *, of_members: bool = True) -> Iterator[Evidence]:
    """Unless `of_members`, the people of the holdout take the members' place."""
    everyone, size = links.everyone, len(links.real.row)
    # If the holdout is a random part of the people, chance finds them as often as members.
    part = links.members if of_members else everyone.strangers / everyone.people
    part = 1.0 if drifted(everyone) else part
    ratio = 2 * float(links.synthetic.holders.sum() / links.real.holders.sum())
    pooled_odds, real_odds = part / (2 - part), ratio * part / (1 + ratio * (1 - part))
    share = 0.75 if pooled_odds < real_odds else 0.25  # Lower odds need fewer hits.
    to_real, to_synthetic = (links.matches.cost[:size, it, 0] for it in (REAL, SYNTHETIC))

    hits, misses = _pooled(links, of_members)
    yield Evidence(hits, misses, pooled_odds, np.minimum(to_real, to_synthetic), share)

    hits, to_others = _by_membership(links, _closest_real(links), of_members)
    misses = np.append(_among_real(links), _each_person_once(links, to_others).scores)
    yield Evidence(hits, misses, real_odds, to_real, 1 - share)


def planted(links: Linkage, test: Evidence) -> Floats:
    """For each member, what a verbatim copy of them would score."""
    own = np.flatnonzero(links.real.person < links.everyone.members)
    copies = _scored(links, own, own, links.copy_cost[own], test.rivals[own])
    scores = np.zeros(links.everyone.members)
    np.maximum.at(scores, links.real.person[copies.first], copies.scores)
    return scores


def _pooled(links: Linkage, of_members: bool) -> tuple[Pairs, Floats]:
    """Records that are each other's closest among all, real or synthetic.

    Two samples that were drawn independently put a real record beside a synthetic one in at most
    half of such pairs, however they differ in size and distribution (Henze and Penrose 1999).
    """
    (cost, partner, _), size = links.matches, len(links.real.row)
    is_synthetic = cost[:, SYNTHETIC, 0] < cost[:, REAL, 0]
    closest = np.where(is_synthetic, partner[:, SYNTHETIC], partner[:, REAL])
    best = np.minimum(cost[:, SYNTHETIC, 0], cost[:, REAL, 0])
    rival = np.where(
        is_synthetic,
        np.minimum(cost[:, SYNTHETIC, 1], cost[:, REAL, 0]),
        np.minimum(cost[:, REAL, 1], cost[:, SYNTHETIC, 0]),
    )
    holders = np.concatenate([links.real.holders, links.synthetic.holders])
    first, second = _mutual(closest)
    is_copy = (second >= size) & (links.original[(second - size).clip(0)] == first)
    kept = (holders[first] == 1) & ((holders[second] == 1) | is_copy)
    first, second = first[kept], second[kept]
    pairs = _scored(links, first, second, best[first], np.minimum(rival[first], rival[second]))
    is_cross = (pairs.first < size) & (pairs.second >= size)
    hits, to_others = _by_membership(links, pairs.take(is_cross), of_members)
    # One synthetic person can stand for one real person only.
    hits = _best_of_each(hits, links.synthetic.person[hits.second - size])
    is_twin = holders > 1
    is_twin[size:] &= links.original < 0
    twins = np.flatnonzero(is_twin)
    shared = _scored(links, twins, twins, links.twin_cost[twins], best[twins])
    misses = [_each_couple_once(links, it) for it in (pairs.take(~is_cross), to_others, shared)]
    return hits, np.concatenate(misses)


def _closest_real(links: Linkage) -> Pairs:
    """Each synthetic record and the closest real one, whatever the other synthetic ones are."""
    (cost, partner, _), size = links.matches, len(links.real.row)
    theirs = size + np.flatnonzero(links.real.holders[partner[size:, REAL]] == 1)
    real = partner[theirs, REAL]
    rival = np.minimum(cost[real, REAL, 0], cost[theirs, REAL, 1])
    return _scored(links, real, theirs, cost[theirs, REAL, 0], rival)


def _among_real(links: Linkage) -> Floats:
    """A fresh row is as likely as a real one to be in such a pair, and each pair has two rows."""
    (cost, partner, _), size, holders = links.matches, len(links.real.row), links.real.holders
    first, second = _mutual(partner[:size, REAL])
    alone = (holders[first] == 1) & (holders[second] == 1)
    first, second, twins = first[alone], second[alone], np.flatnonzero(holders == 2)
    rival = np.minimum(cost[first, REAL, 1], cost[second, REAL, 1])
    pairs = _scored(links, first, second, cost[first, REAL, 0], rival)
    shared = _scored(links, twins, twins, links.twin_cost[twins], cost[twins, REAL, 0])
    return np.append(_each_couple_once(links, pairs), shared.scores)


def _scored(
    links: Linkage, first: Integers, second: Integers, cost: Singles, rival: Singles
) -> Pairs:
    """The lead, weighted by how much of the way from the rival to a verbatim copy it covers."""
    kept = (cost < rival) & (rival < NO_MATCH)
    first, second, rival = first[kept], second[kept], rival[kept].astype(np.float64)
    lead, floor = rival - cost[kept], (links.copy_cost[first] + links.copy_cost[second]) / 2
    return Pairs(first, second, lead * (lead / np.maximum(rival - floor, lead)) ** _POWER)


def _mutual(closest: Integers) -> tuple[Integers, Integers]:
    records = np.arange(len(closest))
    first = np.flatnonzero((closest > records) & (closest[closest] == records))
    return first, closest[first]


def _by_membership(links: Linkage, cross: Pairs, of_members: bool) -> tuple[Pairs, Pairs]:
    is_hit = (links.real.person[cross.first] < links.everyone.members) == of_members
    return _each_person_once(links, cross.take(is_hit)), cross.take(~is_hit)


def _each_person_once(links: Linkage, cross: Pairs) -> Pairs:
    return _best_of_each(cross, links.real.person[cross.first])


def _each_couple_once(links: Linkage, pairs: Pairs) -> Floats:
    """Two people who are alike are one coincidence, however many rows they have."""
    everyone = links.everyone
    if everyone.people == len(everyone.person):
        return pairs.scores
    person = np.append(links.real.person, links.real.person.max() + 1 + links.synthetic.person)
    one, other = np.sort([person[pairs.first], person[pairs.second]], axis=0).astype(np.int64)
    return _best_of_each(pairs, one * (person.max() + 1) + other).scores


def _best_of_each(pairs: Pairs, keys: Integers) -> Pairs:
    order = np.argsort(-pairs.scores)
    return pairs.take(order[np.unique(keys[order], return_index=True)[1]])
