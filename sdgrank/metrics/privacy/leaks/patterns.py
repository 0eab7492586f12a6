"""Which cells a close pair differs in, weighed as Fellegi and Sunter (1969) weigh a comparison.

People who are alike by nature differ in a few usual ways: two of one household in age, but not
in postcode. A copy with some cells drawn anew differs in any column, and by any amount.
"""

import numpy as np
from scipy.special import logsumexp

from sdgrank.metrics.encoding.table import Floats, Integers
from sdgrank.metrics.privacy.leaks.alignment import Field
from sdgrank.metrics.privacy.leaks.links import Linkage
from sdgrank.metrics.privacy.leaks.pairs import Pairs

_MOST_PAIRS = 1000
"""Only those of the greatest leads are ranked. They also show how look-alikes differ."""
_REDRAWN = 0.15
"""The share of a copy's cells that is taken to be drawn anew."""
_BANDS = np.array([1 / 16, 1 / 4, 1])
"""Two numbers are near, apart or far, by the share of real rows from one to the other."""
_SMOOTHING = 0.3
_PRIOR_PAIRS = 4
_EQUAL_LEADS = 20
"""Among so many of the greatest leads, the order says little."""


def by_pattern(links: Linkage, pairs: Pairs) -> Pairs:
    """The log odds of a copy, moved above 0: how often a copy differs in this way, over how often
    chance does so with as great a lead."""
    if len(pairs.scores) > _MOST_PAIRS:
        pairs = pairs.take(pairs.scores > np.partition(pairs.scores, -_MOST_PAIRS)[-_MOST_PAIRS])
    if not len(pairs.scores):
        return pairs
    bands = np.column_stack([_bands(links, it, pairs) for it in links.fields])
    patterns = np.eye(len(_BANDS) + 1)[bands]
    of_copies = np.einsum("pcb,cb->pc", patterns, [_bands_of_copies(it) for it in links.fields])
    greater = np.searchsorted(np.sort(-pairs.scores), -pairs.scores)
    by_chance = _log_density(patterns, of_copies) + np.log(greater + _EQUAL_LEADS)
    odds = np.log(of_copies).sum(axis=1) - by_chance
    # Rounding error, which differs between processors, must not break ties.
    return pairs._replace(scores=(odds - odds.min() + 1).round(6))


def _log_density(patterns: Floats, prior: Floats) -> Floats:
    """Of each pattern among the others, with a kernel like that of Aitchison and Aitken (1976).

    `patterns` marks a band for each pair and column. Columns differ together, as in a household.
    """
    size = len(patterns)
    others = np.einsum("pcb,cb->pc", patterns, patterns.sum(axis=0)) - 1
    usual = (others + _PRIOR_PAIRS * prior) / (size - 1 + _PRIOR_PAIRS)
    apart = np.log(_SMOOTHING * usual)
    gains = patterns * (np.log(1 - _SMOOTHING + _SMOOTHING * usual) - apart)[..., None]
    kernels = apart.sum(axis=1)[:, None] + gains.reshape(size, -1) @ patterns.reshape(size, -1).T
    np.fill_diagonal(kernels, np.log(usual).sum(axis=1))  # A pair is no evidence for itself.
    density: Floats = logsumexp(kernels, axis=1) - np.log(size)
    return density


def _bands(links: Linkage, field: Field, pairs: Pairs) -> Integers:
    """For each pair 0 if the cells agree, or else their band from 1."""
    column, size = field.axis, len(links.real.row)
    ends = [
        np.where(
            it < size,
            column.levels[links.real.row.take(it, mode="clip")],
            field.levels[links.synthetic.row.take(it - size, mode="clip")],
        )
        for it in (pairs.first, pairs.second)
    ]
    low, high = np.sort(ends, axis=0).astype(np.intp)
    if not column.is_measurement:
        return np.where(low == high, 0, len(_BANDS))
    below = np.concatenate([[0], np.cumsum(column.rows)])
    is_number = (low > 0) & (high < len(column.rows))
    between = np.where(is_number, below.take(high + 1, mode="clip") - below[low], below[-1])
    # A synthetic number is read as the nearest real one, so two real neighbours agree as well.
    agree = (low == high) | ((between == 2) & (pairs.second < size))
    return np.where(agree, 0, 1 + np.searchsorted(_BANDS, between / below[-1]))


def _bands_of_copies(field: Field) -> Floats:
    shares = field.axis.rows / len(field.axis.levels)
    changed = _REDRAWN * (1 - shares @ shares)
    # Categories that differ are always far.
    within = _BANDS * (2 - _BANDS) if field.axis.is_measurement else np.where(_BANDS < 1, 0.0, 1.0)
    return np.append(1 - changed, changed * np.diff(within, prepend=0))
