"""How well the strongest attack tells members from the holdout, and what that proves."""

import math
from typing import Any

import numpy as np
from scipy import special

from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.table import Floats, Integers
from sdgrank.metrics.metric import Cause, UndefinedError, Value
from sdgrank.metrics.privacy.leaks import bounds
from sdgrank.metrics.privacy.leaks.attacks import attacks
from sdgrank.metrics.privacy.leaks.population import drifted, population

LARGEST_MARGIN = 0.5
"""A test that could miss a larger advantage than this is no test."""


def membership_advantage(comparison: Comparison) -> Value:
    """The Kolmogorov-Smirnov statistic is the best threshold's advantage, in either direction."""
    members, strangers = comparison.real.people, comparison.holdout.people
    alpha, results = comparison.real_data.alpha * bounds.MEMBERSHIP, []
    for attack in attacks(comparison):
        claimed, right = _claims(attack.scores, members)
        gains = right / members - (claimed - right) / strangers
        gain = float(gains[np.argmax(np.abs(gains))])
        margin = bounds.sampling_margin(1 / members + 1 / strangers, alpha * attack.share / 2)
        results.append((abs(gain) - margin, margin, gain, attack.name))
    bound, margin, gain, name = max(results)
    if bound <= 0 and margin > LARGEST_MARGIN:
        reason = "the real data and the holdout have too few people to show an advantage"
        raise UndefinedError(reason, Cause.TOO_SMALL)
    details: dict[str, Any] = {"attack": name, "observed": gain, "margin": margin}
    details["exposed"] = max(math.ceil(bound * members), 0)
    if unlike := drifted(population(comparison.real_data)):
        details["columns_left_out"] = sorted(unlike)
    return Value(max(bound, 0), details)


def epsilon_lower_bound(comparison: Comparison) -> Value:
    """The audit in one run of Steinke, Nasr and Jagielski (2023), for a split of any share.

    Under epsilon-differential privacy no claim about a person is right with odds above e^epsilon
    times those of a blind guess, so the right claims are at most binomial.
    """
    members, strangers = comparison.real.people, comparison.holdout.people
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
