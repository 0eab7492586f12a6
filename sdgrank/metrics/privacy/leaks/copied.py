"""Real people whose record reappears, whole, in part or with noise."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.labels import FEWEST_PEOPLE
from sdgrank.metrics.encoding.table import Floats, Integers, person_of
from sdgrank.metrics.metric import Cause, UndefinedError, Value
from sdgrank.metrics.privacy.leaks import bounds
from sdgrank.metrics.privacy.leaks.evidence import Pairs, evidence, planted
from sdgrank.metrics.privacy.leaks.groups import most_exposed
from sdgrank.metrics.privacy.leaks.links import Links
from sdgrank.metrics.privacy.leaks.views import Reading, View, views
from sdgrank.metrics.privacy.people import first_rows

_POWER = 0.99
"""How surely a leak as large as the limit is caught."""
_WHOLE_TABLE = 0.02
"""The share of the false alarms for the test of equal counts."""


class Copies(NamedTuple):
    people: int
    """A lower confidence bound."""
    view: View | None
    matches: Pairs | None
    """Those that the count rests on. Some of them are chance."""
    limit: int | None
    """The fewest people, chosen at random and copied verbatim, who would have been found."""


def copied_people(comparison: Comparison) -> Value:
    found, people = copies(comparison), comparison.real.people
    if found.view and found.matches:
        links, matches = found.view.links, found.matches
        is_verbatim = links.original[matches.second - len(links.real.row)] == matches.first
        exposed = person_of(comparison.real)[matched_rows(comparison)[0]]
        details = {
            "exposed": found.people,
            "reading": str(found.view.reading),
            "histories": found.view.of_histories,
            "matches": len(is_verbatim),
            "verbatim": int(is_verbatim.sum()),
            "groups": most_exposed(comparison.real, exposed),
        }
        return Value(found.people, details)
    if not (readings := views(comparison)):
        raise UndefinedError("no column that tells real people apart is filled in")
    if found.limit is None:
        if min(it.links.real.holders.min() for it in readings) >= FEWEST_PEOPLE:
            return Value(0, {"limit": people, "people": people, "nobody_stands_out": True})
        reason = "there are too few people to tell even a full copy from chance"
        raise UndefinedError(reason, Cause.TOO_SMALL)
    if len(comparison.synthetic) < found.limit < people:
        reason = f"the table has fewer rows than the {found.limit:,} copies that it takes to show"
        raise UndefinedError(reason, Cause.TOO_SMALL)
    equal = len(np.unique(person_of(comparison.real)[equal_rows(comparison)[0]]))
    return Value(0, {"limit": found.limit, "people": people, "equal": equal})


def equal_rows(comparison: Comparison) -> tuple[Integers, Integers]:
    """Real and synthetic rows that are equal, if no two real people's are.

    A few prove nothing, as one person may be in the source twice, but the holder should look.
    """
    for view in views(comparison)[:1]:
        if (links := view.links).real.holders.max() == 1:
            theirs = np.flatnonzero(links.original >= 0)
            theirs = theirs[links.real.person[links.original[theirs]] < links.everyone.members]
            real, synthetic = links.real.row[links.original[theirs]], links.synthetic.row[theirs]
            is_equal = np.ones(len(real), bool)
            for own, made in zip(comparison.real.values, comparison.synthetic.values, strict=True):
                is_equal &= np.isclose(own[real], made[synthetic], rtol=0, atol=0, equal_nan=True)
            return real[is_equal], synthetic[is_equal]
    return np.empty(0, int), np.empty(0, int)


def matched_rows(comparison: Comparison) -> tuple[Integers, Integers]:
    """A real row and a synthetic one for each match. A history stands as its person's first row."""
    found = copies(comparison)
    assert found.view
    assert found.matches
    links, matches = found.view.links, found.matches.take(np.argsort(-found.matches.scores))
    real = links.real.row[matches.first]
    synthetic = links.synthetic.row[matches.second - len(links.real.row)]
    if not found.view.of_histories:
        return real, synthetic
    return first_rows(comparison.real)[real], first_rows(comparison.synthetic)[synthetic]


@cached
def copies(comparison: Comparison) -> Copies:
    alpha, best, limits = (
        comparison.real_data.alpha * bounds.COPIES,
        Copies(0, None, None, None),
        [],
    )
    for view in views(comparison):
        for test in evidence(view.links):
            bars = bounds.bars(
                test.misses, test.odds, alpha * (1 - _WHOLE_TABLE) * view.share * test.share
            )
            count, bar = bounds.excess(test.hits.scores, bars)
            if count > best.people:
                best = Copies(count, view, test.hits.take(test.hits.scores > bar), None)
            if view.reading is Reading.SHARP:
                limits.append(_fewest_caught(planted(view.links, test), bars))
        if view.reading is Reading.BLURRED:
            continue
        count, matches, limit = _equal_counts(view.links, alpha * _WHOLE_TABLE * view.share)
        limits.append(limit)
        if count > best.people:
            best = Copies(count, view, matches, None)
    return best._replace(limit=min(filter(None, limits), default=None))


def _fewest_caught(scores: Floats, bars: bounds.Bars) -> int | None:
    """How many people must be drawn for their copies to pass a bar, with no help from chance.

    Every member was planted once, so this follows from the share of them who pass each bar.
    """
    passing, needed = bars.passed_by(scores), np.floor(bars.allowed) + 1
    if not (enough := passing >= needed).any():
        return None
    shares = np.minimum(passing[enough] / len(scores), 1 - 1e-9)
    drawn = special.bdtrin(needed[enough] - 1, 1 - _POWER, shares)
    return min(math.ceil(drawn.min()), len(scores))


def _equal_counts(links: Links, alpha: float) -> tuple[int, Pairs, int | None]:
    """Where many people share each record, a copy shows in having each as often as they do.

    Of an even number of equal rows, independent samples split evenly at most half of the time.
    """
    everyone, size = links.everyone, len(links.real.row)
    own = np.bincount(links.real.of_row[: len(everyone.tables[0])], minlength=size)
    theirs = np.flatnonzero(links.original >= 0)
    real, counts = links.original[theirs], np.bincount(links.synthetic.of_row)
    made = np.bincount(real, counts[theirs], size).astype(np.int64)
    # One person's rows come and go together, so each person stands for one record at most.
    chosen = np.zeros(size, bool)
    chosen[np.unique(everyone.person[links.real.row], return_index=True)[1]] = True
    chosen &= own + made > 0
    is_equal = (chosen & (own == made))[real]
    misses = np.count_nonzero(chosen & (own != made) & ((own + made) % 2 == 0))
    misses += np.count_nonzero(counts[links.original < 0] % 2 == 0)
    by_chance, at_least = bounds.allowed(np.array([misses, 0]), 1, alpha)
    matches = Pairs(real[is_equal], size + theirs[is_equal], np.ones(is_equal.sum()))
    limit = everyone.members if np.count_nonzero(chosen & (own > 0)) > at_least else None
    return max(math.ceil(len(matches.first) - by_chance), 0), matches, limit
