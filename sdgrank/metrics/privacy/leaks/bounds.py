"""How many hits chance can explain, and how the tests share the rate of false alarms.

A test ranks events by a score. Each is a hit, as a leak would give, or a miss, as only chance
gives, and with no leak the odds of a hit are known to be at most so much.
"""

import math
from typing import NamedTuple

import numpy as np

from sdgrank.metrics.encoding.table import Floats, Integers

COPIES, HOLDOUT_COPIES, MEMBERSHIP, IDENTIFIERS, INFERENCE = 0.75, 0.02, 0.1, 0.08, 0.05
"""The tests' shares of `alpha`. They add up to 1, so the verdict as a whole keeps to it."""

_STAKES = np.array([[0.35], [0.65], [0.93]])
"""A low stake finds many faint copies among much chance, and a high one a few clear copies."""
_PURSES = np.array([[0.15], [0.45], [0.4]])
_DEPTHS = np.unique(np.append(0, 1.05 ** np.arange(400)).astype(np.int64))


class Thresholds(NamedTuple):
    """More than `allowed[i]` hits that score above `scores[i]` are beyond chance."""

    scores: Floats
    allowed: Floats

    def passed_by(self, scores: Floats) -> Integers:
        passed: Integers = len(scores) - np.searchsorted(np.sort(scores), self.scores, "right")
        return passed


class Excess(NamedTuple):
    hits: int
    """A lower confidence bound on the hits that are not due to chance."""
    bar: float
    """It rests on the hits that score above this."""


def bars(misses: Floats, odds: float, alpha: float) -> Thresholds:
    """Chance passes any one of them at most `alpha` of the time. Scores are above 0."""
    depths = np.append(_DEPTHS[: np.searchsorted(_DEPTHS, len(misses))], len(misses))
    return Thresholds(np.append(np.sort(misses)[::-1], 0)[depths], allowed(depths, odds, alpha))


def excess(hits: Floats, limits: Thresholds) -> Excess:
    beyond = limits.passed_by(hits) - limits.allowed
    best = int(np.argmax(beyond))
    return Excess(max(math.ceil(beyond[best]), 0), float(limits.scores[best]))


def allowed(misses: Integers, odds: float, alpha: float) -> Floats:
    """The hits that chance can give beside so many misses, at all depths of a list at once.

    Going down the list, a gambler stakes a fixed share of their money on each event being a hit.
    With no leak the bet is at best fair, so by Ville's inequality the money ever grows by a factor
    of 1 / alpha with a probability of at most alpha. The money is split among several stakes.
    """
    gains, losses = np.log1p(_STAKES / odds), -np.log1p(-_STAKES) * misses
    goal = -np.log(_PURSES * alpha)
    hits: Floats = np.min((goal + losses) / gains, axis=0)
    for _ in range(3):  # Newton's method nears the root of a convex function from the safe side.
        money = np.exp(gains * hits - losses - goal)
        hits -= np.log(money.sum(axis=0)) * money.sum(axis=0) / (gains * money).sum(axis=0)
    return hits


def sampling_margin(spread: float, alpha: float) -> float:
    """Hoeffding's bound on a difference of two shares. `spread` is 1/n + 1/m."""
    return math.sqrt(math.log(1 / alpha) / 2 * spread)
