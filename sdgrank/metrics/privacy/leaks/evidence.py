"""Close pairs of records, counted against two baselines of chance.

A hit is a member beside a synthetic record. The baselines differ in which other pairs they count
as misses.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sdgrank.metrics.algorithms.linkage import REAL, SYNTHETIC
from sdgrank.metrics.algorithms.neighbours.geometry import Singles
from sdgrank.metrics.encoding.table import Floats, Integers
from sdgrank.metrics.privacy.leaks.links import Linkage
from sdgrank.metrics.privacy.leaks.pairs import (
    Pairs,
    among_real,
    by_nearness,
    closest_of_all,
    closest_real,
    verbatim_copies,
)
from sdgrank.metrics.privacy.leaks.patterns import by_pattern
from sdgrank.metrics.privacy.leaks.population import drifted

_BETTER_SHARE = 0.75
"""Of the false alarms, for the baseline of lower odds, which needs fewer hits."""


class Rankings(NamedTuple):
    """The scored pairs, which serve the tests of members and of the holdout alike."""

    pooled: Pairs
    patterned: Pairs | None
    to_real: Pairs
    among_real: Floats

    @classmethod
    def of(cls, links: Linkage, *, with_patterns: bool) -> "Rankings":
        pooled = closest_of_all(links)
        return cls(
            by_nearness(links, pooled),
            by_pattern(links, pooled) if with_patterns else None,
            by_nearness(links, closest_real(links)),
            _each_couple_once(links, by_nearness(links, among_real(links))),
        )


class Evidence(NamedTuple):
    hits: Pairs
    """A real record and a synthetic one, at most one pair for each member."""
    misses: Floats
    odds: float
    """The highest odds of a hit if there is no leak."""
    rivals: Singles | None
    """For each real record, the cost that a copy's lead would be measured from, if that alone
    gives its score."""
    share: float
    """This test's share of the false alarms."""


def evidence(links: Linkage, ranked: Rankings, *, of_members: bool = True) -> Iterator[Evidence]:
    """Unless `of_members`, the people of the holdout take the members' place."""
    everyone, size = links.everyone, len(links.real.row)
    # If the holdout is a random part of the people, chance finds them as often as members.
    part = links.members if of_members else everyone.strangers / everyone.people
    part = 1.0 if drifted(everyone) else part
    ratio = 2 * float(links.synthetic.holders.sum() / links.real.holders.sum())
    pooled_odds, real_odds = part / (2 - part), ratio * part / (1 + ratio * (1 - part))
    rest = (1 - _BETTER_SHARE) / (1 if ranked.patterned is None else 2)
    shares = (_BETTER_SHARE, rest) if pooled_odds < real_odds else (rest, _BETTER_SHARE)
    to_real, to_synthetic = (links.matches.cost[:size, it, 0] for it in (REAL, SYNTHETIC))

    if ranked.patterned is not None:
        yield Evidence(*_pooled(links, ranked.patterned, of_members), pooled_odds, None, rest)

    hits, misses = _pooled(links, ranked.pooled, of_members)
    yield Evidence(hits, misses, pooled_odds, np.minimum(to_real, to_synthetic), shares[0])

    hits, to_others = _by_membership(links, ranked.to_real, of_members)
    misses = np.append(ranked.among_real, _each_person_once(links, to_others).scores)
    yield Evidence(hits, misses, real_odds, to_real, shares[1])


def planted(links: Linkage, rivals: Singles) -> Floats:
    """For each member, what a verbatim copy of them would score."""
    copies = by_nearness(links, verbatim_copies(links, rivals))
    scores = np.zeros(links.everyone.members)
    np.maximum.at(scores, links.real.person[copies.first], copies.scores)
    return scores


def _pooled(links: Linkage, pairs: Pairs, of_members: bool) -> tuple[Pairs, Floats]:
    """Two samples that were drawn independently put a real record beside a synthetic one in at most
    half of the closest pairs, however they differ in size and shape (Henze and Penrose 1999)."""
    size = len(links.real.row)
    is_cross = (pairs.first < size) & (pairs.second >= size)
    hits, to_others = _by_membership(links, pairs.take(is_cross), of_members)
    # One synthetic person can stand for one real person only.
    hits = _best_of_each(hits, links.synthetic.person[hits.second - size])
    misses = [_each_couple_once(links, it) for it in (pairs.take(~is_cross), to_others)]
    return hits, np.concatenate(misses)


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
