"""How well the strongest attack tells members from the holdout, and what that proves."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison, RealData
from sdgrank.metrics.encoding.table import Floats, Integers, person_ranks
from sdgrank.metrics.metric import Cause, UndefinedError, Value
from sdgrank.metrics.privacy.leaks import bounds
from sdgrank.metrics.privacy.leaks.attacks import Attack, attacks
from sdgrank.metrics.privacy.leaks.population import drifted, population

LARGEST_MARGIN = 0.5
"""A test that could miss a larger advantage than this is no test."""
_MOST_DRIFT = 0.5
"""No holdout whose columns are each like the members' explains a larger advantage than this."""
_DRIFT_LEVEL = 0.01


class Advantage(NamedTuple):
    bound: float
    margin: float
    observed: float
    """Negative if members score lower than the holdout."""
    attack: Attack


def membership_advantage(comparison: Comparison) -> Value:
    bound, margin, observed, attack = strongest(comparison)
    if bound <= 0 and margin > LARGEST_MARGIN:
        reason = "the real data and the holdout have too few people to show an advantage"
        raise UndefinedError(reason, Cause.TOO_SMALL)
    details: dict[str, Any] = {"attack": attack.name, "observed": observed, "margin": margin}
    details["exposed"] = max(math.ceil(bound * comparison.real.people), 0)
    if unlike := drifted(population(comparison.real_data)):
        details["columns_left_out"] = sorted(unlike)
    return Value(max(bound, 0), details)


@cached
def strongest(comparison: Comparison) -> Advantage:
    found = _advantages(comparison, comparison.real_data.alpha * bounds.MEMBERSHIP)
    if 0 < max(it.bound for it in found) < _MOST_DRIFT:
        drift = _drift(comparison.real_data)
        found = [it._replace(bound=it.bound - drift.get(it.attack.name, 0)) for it in found]
    return max(found, key=lambda it: it.bound)


def _advantages(comparison: Comparison, alpha: float) -> list[Advantage]:
    """The Kolmogorov-Smirnov statistic is the best threshold's advantage, in either direction."""
    members, strangers, found = comparison.real.people, comparison.holdout.people, []
    for attack in attacks(comparison):
        claimed, right = _claims(attack.scores, members)
        gains = right / members - (claimed - right) / strangers
        gain = float(gains[np.argmax(np.abs(gains))])
        margin = bounds.sampling_margin(1 / members + 1 / strangers, alpha * attack.share / 2)
        found.append(Advantage(abs(gain) - margin, margin, gain, attack))
    return found


@cached
def _drift(real_data: RealData) -> dict[str, float]:
    """By attack, the advantage that a holdout from another time or place gives any honest table.

    Half of the members play that table, and the other half are attacked.
    """
    real = real_data.real
    is_attacked = person_ranks(real, real_data.seed) % 2 == 0
    rest = replace(real_data, real=real.take_people(is_attacked))
    found = _advantages(Comparison(rest, real.take_people(~is_attacked)), _DRIFT_LEVEL)
    return {it.attack.name: abs(it.observed) for it in found if it.bound > 0}


def epsilon_lower_bound(comparison: Comparison) -> Value:
    """The audit in one run of Steinke, Nasr and Jagielski (2023), for a split of any share.

    Under epsilon-differential privacy no claim about a person is right with odds above e^epsilon
    times those of a blind guess, so the right claims are at most binomial.
    """
    members, strangers = comparison.real.people, comparison.holdout.people
    if drifted(population(comparison.real_data)):
        raise UndefinedError("the proof needs a holdout that was drawn at random, and this was not")
    people = members + strangers
    # The proof has each person join by a coin's toss. A split of fixed size is such a split given
    # its size, which can raise the chance of an error by at most the inverse of that size's chance.
    fixed_size = 1.2 * math.sqrt(2 * math.pi * members * strangers / people)
    sizes = np.unique(np.geomspace(4, people, 2 * int(math.log2(people + 4))).astype(np.int64))
    best, details = 0.0, {}
    for attack in attacks(comparison):
        alpha = comparison.real_data.alpha * attack.share / (2 * len(sizes) * fixed_size)
        for sign, prior in ((1, members / strangers), (-1, strangers / members)):
            claimed, of_members = _claims(sign * attack.scores, members)
            places = np.searchsorted(claimed[:-1], sizes)
            claimed, of_members = claimed[places], of_members[places]
            right = of_members if sign > 0 else claimed - of_members
            lowest = special.betaincinv(np.maximum(right, 1e-9), claimed - right + 1, alpha)
            proved = special.logit(lowest.clip(1e-12)) - math.log(prior)
            if proved[at := np.argmax(proved)] > best:
                best = float(proved[at])
                details = {
                    "attack": attack.name,
                    "claims": int(claimed[at]),
                    "right": int(right[at]),
                }
    return Value(best, details)


def _claims(scores: Floats, members: int) -> tuple[Integers, Integers]:
    """For each threshold from the top, the people who reach it and the members among them."""
    thresholds, counts = np.unique(-scores, return_counts=True)
    return np.cumsum(counts), np.searchsorted(np.sort(-scores[:members]), thresholds, "right")
