"""Can an attacker who holds a person's record tell whether it was in the training data?

Every person of the training data and of the holdout is attacked, and the two groups weigh the same.
"""

from typing import NamedTuple

import numpy as np

from sdgrank.metrics.algorithms.neighbours.search import TIE
from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison, RealData
from sdgrank.metrics.encoding.spaces import gower_nearest
from sdgrank.metrics.encoding.table import Floats, stack
from sdgrank.metrics.metric import Value
from sdgrank.metrics.privacy.distances import holdout_to_real, two_closest
from sdgrank.metrics.privacy.people import person_means

_FALSE_CLAIMS_ON_A_COPY = 0.05
_LOW_FALSE_POSITIVES = 0.01


@cached
def _to_synthetic(comparison: Comparison) -> Floats:
    """From each member, and then each person of the holdout, to the closest synthetic row."""
    people = stack(comparison.real, comparison.holdout)
    return person_means(people, gower_nearest(people, comparison.synthetic).distances[:, 0])


@cached
def _to_population(real_data: RealData) -> Floats:
    """From the same people to the closest holdout row of someone else."""
    real, holdout = real_data.real, real_data.holdout
    members = gower_nearest(real, holdout).distances[:, 0]
    others = np.minimum(two_closest(holdout, holdout).distances[:, 1], 1)
    return np.concatenate([person_means(real, members), person_means(holdout, others)])


def _sizes(comparison: Comparison) -> dict[str, int]:
    return {"members": comparison.real.people, "non_members": comparison.holdout.people}


class _Claims(NamedTuple):
    threshold: float
    true_positive_rate: float
    false_positive_rate: float


def _claims(comparison: Comparison, threshold: float) -> _Claims:
    if threshold < 0:
        # From real data alone, so that every generator meets the same attack.
        strangers = holdout_to_real(comparison.real_data).distances[:, 0]
        strangers = person_means(comparison.holdout, strangers)
        threshold = float(np.quantile(strangers, _FALSE_CLAIMS_ON_A_COPY, method="lower"))
    claimed = _to_synthetic(comparison) <= threshold * (1 + TIE)
    members, others = np.split(claimed, [comparison.real.people])
    return _Claims(threshold, float(members.mean()), float(others.mean()))


def precision(comparison: Comparison, *, threshold: float) -> Value:
    """One right and one wrong claim are added, so that a lone lucky claim is not certainty."""
    claims, sizes = _claims(comparison, threshold), _sizes(comparison)
    right = claims.true_positive_rate * min(sizes.values())
    wrong = claims.false_positive_rate * min(sizes.values())
    details: dict[str, float | str] = {**claims._asdict(), **sizes}
    if not right + wrong:
        details["note"] = "no row lies within the threshold, so the attacker can only guess"
    return Value((right + 1) / (right + wrong + 2), details)


def recall(comparison: Comparison, *, threshold: float) -> Value:
    claims = _claims(comparison, threshold)
    details = {"holdout": claims.false_positive_rate, "threshold": claims.threshold}
    return Value(claims.true_positive_rate, details | _sizes(comparison))


class _Curve(NamedTuple):
    auc: float
    true_positive_rate_at_1_percent: float


def _curve(scores: Floats, members: int) -> _Curve:
    """The ROC curve of claiming the lowest scores first. The members come first."""
    order = np.argsort(scores)
    ordered = scores[order]
    ends = np.flatnonzero(np.append(ordered[1:] > ordered[:-1] * (1 + TIE), True))
    right = np.cumsum(order < members)[ends]
    true_rates = np.append(0, right / members)
    false_rates = np.append(0, (ends + 1 - right) / (len(scores) - members))
    return _Curve(
        float(np.trapezoid(true_rates, false_rates)),
        float(np.interp(_LOW_FALSE_POSITIVES, false_rates, true_rates)),
    )


def auc(comparison: Comparison) -> Value:
    to_synthetic, to_population = _to_synthetic(comparison), _to_population(comparison.real_data)
    # A density falls as the distance to the closest row grows, so this orders people as the
    # ratio of the two densities does.
    both = to_synthetic + to_population
    ratio = np.divide(to_synthetic, both, out=np.full(len(both), 0.5), where=both > 0)
    by_distance = _curve(to_synthetic, comparison.real.people)
    by_density = _curve(ratio, comparison.real.people)
    worst = _Curve(*map(max, by_distance, by_density))
    details = {
        "distance_attack": by_distance.auc,
        "density_ratio_attack": by_density.auc,
        "true_positive_rate_at_1_percent": worst.true_positive_rate_at_1_percent,
    }
    return Value(min(worst.auc, 1.0), details | _sizes(comparison))
