"""What one linkage of the tables shows. It is small, so the linkage itself can be freed."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from sdgrank.metrics.algorithms.linkage import REAL, SYNTHETIC
from sdgrank.metrics.encoding.table import Floats, Integers
from sdgrank.metrics.privacy.leaks import bounds
from sdgrank.metrics.privacy.leaks.evidence import Rankings, evidence, planted
from sdgrank.metrics.privacy.leaks.links import Linkage
from sdgrank.metrics.privacy.leaks.pairs import Pairs

_POWER = 0.99
"""How surely a leak as large as the limit is caught."""
_WHOLE_TABLE = 0.02
"""The share of the false alarms for the test of equal counts."""


class RowPairs(NamedTuple):
    real: Integers
    synthetic: Integers


class Findings(NamedTuple):
    copied: int
    """A lower confidence bound on the number of copied members."""
    strangers: int
    """The same for the people of the holdout, whom the generator should never have seen."""
    matches: RowPairs
    """Those that the first bound rests on, the clearest first. Some of them are chance."""
    verbatim: int
    """How many of them agree in every column."""
    limit: int | None
    """The fewest people, chosen at random and copied verbatim, who would have been found."""
    equal: RowPairs
    """The members' rows that agree with a synthetic one, if no two real people's agree."""
    fewest_holders: int
    """The fewest people who share any one real record."""
    leads: Floats
    """By person, how much closer a synthetic record is than any other real person."""
    closest: Integers
    """By row of the members, the closest synthetic row."""


def findings(links: Linkage, alpha: float, *, is_sharp: bool) -> Findings:
    """Only a sharp reading sees which cells agree exactly, and so states a limit."""
    ranked = Rankings.of(links, with_patterns=is_sharp)
    copied, matches, limit = _equal_counts(links, alpha * _WHOLE_TABLE)
    limits = [limit]
    for test in evidence(links, ranked):
        bars = bounds.bars(test.misses, test.odds, alpha * (1 - _WHOLE_TABLE) * test.share)
        count, bar = bounds.excess(test.hits.scores, bars)
        if count >= copied:
            copied, matches = count, test.hits.take(test.hits.scores > bar)
        if is_sharp and test.rivals is not None:
            limits.append(_fewest_caught(planted(links, test.rivals), bars))
    matches = matches.take(np.argsort(-matches.scores) if copied else np.arange(0))
    real, theirs = matches.first, matches.second - len(links.real.row)
    size = len(links.real.row)
    closest = (links.matches.partner[:size, SYNTHETIC] - size).clip(0)
    return Findings(
        copied,
        _copied_strangers(links, ranked, alpha * bounds.HOLDOUT_COPIES / bounds.COPIES),
        RowPairs(links.real.row[real], links.synthetic.row[theirs]),
        int(np.count_nonzero((links.original[theirs] == real) & ~links.is_moved[theirs])),
        min(filter(None, limits), default=None) if is_sharp else None,
        _equal(links),
        int(links.real.holders.min()),
        _leads(links),
        links.synthetic.row[closest][links.real.of_row[: len(links.everyone.tables[0])]],
    )


def _copied_strangers(links: Linkage, ranked: Rankings, alpha: float) -> int:
    tests = evidence(links, ranked, of_members=False) if links.everyone.strangers else ()
    bars = ((it, bounds.bars(it.misses, it.odds, alpha * it.share)) for it in tests)
    return max((bounds.excess(test.hits.scores, it).hits for test, it in bars), default=0)


def _equal(links: Linkage) -> RowPairs:
    theirs = np.flatnonzero((links.original >= 0) & (links.real.holders.max() == 1))
    theirs = theirs[links.real.person[links.original[theirs]] < links.everyone.members]
    return RowPairs(links.real.row[links.original[theirs]], links.synthetic.row[theirs])


def _leads(links: Linkage) -> Floats:
    size, cost = len(links.real.row), links.matches.cost
    rival = np.where(links.real.holders > 1, links.copy_cost[:size], cost[:size, REAL, 0])
    return links.everyone.person_means((rival - cost[:size, SYNTHETIC, 0])[links.real.of_row])


def _fewest_caught(scores: Floats, bars: bounds.Thresholds) -> int | None:
    """How many people must be drawn for their copies to pass a bar, with no help from chance.

    Every member was planted once, so this follows from the share of them who pass each bar.
    """
    passing, needed = bars.passed_by(scores), np.floor(bars.allowed) + 1
    if not (enough := passing >= needed).any():
        return None
    shares = np.minimum(passing[enough] / len(scores), 1 - 1e-9)
    drawn = special.bdtrin(needed[enough] - 1, 1 - _POWER, shares)
    return min(math.ceil(drawn.min()), len(scores))


def _equal_counts(links: Linkage, alpha: float) -> tuple[int, Pairs, int | None]:
    """Where many people share each record, a copy shows in having each as often as they do.

    Of an even number of equal rows, independent samples split evenly at most half of the time.
    """
    everyone, size = links.everyone, len(links.real.row)
    own = np.bincount(links.real.of_row[: len(everyone.tables[0])], minlength=size)
    is_known = (links.original >= 0) & ~links.is_moved
    theirs = np.flatnonzero(is_known)
    real, counts = links.original[theirs], np.bincount(links.synthetic.of_row)
    made = np.bincount(real, counts[theirs], size).astype(np.int64)
    # One person's rows come and go together, so each person stands for one record at most.
    chosen = np.zeros(size, bool)
    chosen[np.unique(everyone.person[links.real.row], return_index=True)[1]] = True
    chosen &= own + made > 0
    is_equal = (chosen & (own == made))[real]
    misses = np.count_nonzero(chosen & (own != made) & ((own + made) % 2 == 0))
    # Moving numbers to real ones merges records, which may hide any number of misses.
    misses += np.count_nonzero((~is_known & (counts % 2 == 0)) | links.is_moved)
    by_chance, at_least = bounds.allowed(np.array([misses, 0]), 1, alpha)
    real, theirs = real[is_equal], size + theirs[is_equal]
    matches = Pairs(real, theirs, links.copy_cost[real], np.ones(len(real)))
    limit = everyone.members if np.count_nonzero(chosen & (own > 0)) > at_least else None
    return max(math.ceil(len(matches.first) - by_chance), 0), matches, limit
