"""Whether a sensitive column is guessed better for members than for people of the holdout."""

import math
from collections.abc import Iterator

import numpy as np

from sdgrank.metrics.algorithms.linkage import SYNTHETIC
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.labels import FEWEST_PEOPLE
from sdgrank.metrics.encoding.table import Integers
from sdgrank.metrics.metric import Cause, UndefinedError, Value
from sdgrank.metrics.privacy.leaks import bounds
from sdgrank.metrics.privacy.leaks.advantage import LARGEST_MARGIN
from sdgrank.metrics.privacy.leaks.alignment import as_written
from sdgrank.metrics.privacy.leaks.links import Linkage, Search, link
from sdgrank.metrics.privacy.leaks.population import (
    Population,
    RankedColumn,
    attributes,
    axis,
    drifted,
    population,
)
from sdgrank.metrics.privacy.leaks.views import compared, written_fields

_MOST_CLASSES = 10
_SEARCH = Search(0, (4, 16))


def inference(comparison: Comparison) -> Value:
    """The gain in balanced accuracy, for the column and the attacker for which it is largest."""
    _ = comparison.holdout
    everyone, sensitive = population(comparison.real_data), comparison.roles.sensitive
    attackers = dict(_attackers(comparison))
    if not attackers:
        raise UndefinedError("no column is left to guess the sensitive ones from")
    alpha = comparison.real_data.alpha * bounds.INFERENCE / (len(attackers) * len(sensitive))
    results = []
    for name in sensitive:
        column = axis(everyone, name)
        classes = _classes(column)
        truth, made = (
            classes[column.levels],
            classes[as_written(column, comparison.synthetic, name).levels],
        )
        for knows, links in attackers.items():
            gain, spread, smallest = _gain(everyone, truth, _guesses(links, made) == truth)
            margin = bounds.sampling_margin(spread, alpha)
            results.append((gain - margin, margin, gain, smallest, name, knows))
    bound, margin, gain, smallest, name, knows = max(results)
    if bound <= 0 and min(it[1] for it in results) > LARGEST_MARGIN:
        reason = "the real data and the holdout have too few people in the sensitive classes"
        raise UndefinedError(reason, Cause.TOO_SMALL)
    details = {"column": name, "knowing": knows, "observed": gain, "margin": margin}
    return Value(max(bound, 0), details | {"exposed": max(math.ceil(bound * smallest), 0)})


def _attackers(comparison: Comparison) -> Iterator[tuple[str, Linkage]]:
    everyone, roles = population(comparison.real_data), comparison.roles
    hidden = drifted(everyone) | set(roles.sensitive)
    choices = {hidden: "the other columns"}
    if roles.quasi_identifiers:
        unknown = set(attributes(everyone)) - set(roles.quasi_identifiers)
        choices.setdefault(hidden | unknown, "the quasi-identifiers")
    for without, knows in choices.items():
        if fields := compared(written_fields(comparison), without):
            yield knows, link(everyone, comparison.synthetic, fields, _SEARCH, comparison.seed)


def _classes(column: RankedColumn) -> Integers:
    """By level. Neighbouring numbers, or the rarer categories, are merged into classes."""
    people = np.append(column.people, 0)
    if np.count_nonzero(people) <= _MOST_CLASSES:
        return np.where(people > 0, np.cumsum(people > 0), 0)
    if column.numbers is None:
        return np.minimum(np.arange(len(people)), _MOST_CLASSES)
    below = (np.cumsum(people[1:]) - people[1:] / 2) / people[1:].sum()
    return np.append(0, 1 + (below * _MOST_CLASSES).astype(np.int64))


def _guesses(links: Linkage, made: Integers) -> Integers:
    """For each real row, the class most over-represented in its closest synthetic record."""
    size, classes = len(links.real.row), int(made.max()) + 1
    cells, counts = np.unique(links.synthetic.of_row * np.int64(classes) + made, return_counts=True)
    records, votes = np.divmod(cells, classes)
    shares = counts / np.bincount(made)[votes]
    best = np.maximum.reduceat(shares, np.flatnonzero(np.diff(records, prepend=-1)))
    winners = np.flatnonzero(shares == best[records])
    guess = votes[winners[np.diff(records[winners], prepend=-1) > 0]]
    closest = (links.matches.partner[:size, SYNTHETIC] - size).clip(0)
    guesses: Integers = guess[closest][links.real.of_row]
    return guesses


def _gain(everyone: Population, truth: Integers, is_right: np.ndarray) -> tuple[float, float, int]:
    """The gain, the sum of its terms' squared ranges, and the members in the smallest class.

    Each person counts once, in the rarest class that they have.
    """
    rarity = np.argsort(np.argsort(np.bincount(truth), kind="stable"))[truth]
    own = np.full(everyone.people, rarity.max())
    np.minimum.at(own, everyone.person, rarity)
    rows = rarity == own[everyone.person]
    right = np.bincount(everyone.person[rows], is_right[rows]) / np.bincount(everyone.person[rows])
    cell = 2 * own + (np.arange(everyone.people) >= everyone.members)
    length = 2 * int(own.max()) + 2
    sizes, sums = (np.bincount(cell, it, length).reshape(-1, 2) for it in (None, right))
    kept = (sizes.min(axis=1) > 0) & (sizes.sum(axis=1) >= FEWEST_PEOPLE)
    if not (count := int(kept.sum())):
        return 0.0, 1.0, 0
    members, strangers = (sums[kept] / sizes[kept]).mean(axis=0)
    spread = (1 / sizes[kept]).sum() / count**2
    return float(members - strangers), float(spread), count * int(sizes[kept, 0].min())
