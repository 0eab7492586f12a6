"""The two simpler methods that Veeraragavan et al. hold theirs against.

As in the paper, both weigh the desired metrics by their own weights, and know nothing of
indicators or undesired metrics. They score within each data set, on the means over runs.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from sdgrank.analysis.compare.agreement import Agreement, agreement
from sdgrank.analysis.sensitivity import arrays
from sdgrank.analysis.sensitivity.contest import Contest, contests, whole_floats
from sdgrank.analysis.undefined import Undefined, too_few
from sdgrank.core.phrases import listed
from sdgrank.ranking.points import Places, half_points, places
from sdgrank.ranking.result import Outcome, Result
from sdgrank.spec.model import MetricSpec

NAMES = ("min_max", "mean_rank")


@dataclass(frozen=True)
class BaselineMethod:
    """`constant` names the metrics that have no range to be normalised by, and add nothing."""

    scores: Mapping[str, float]
    places: Places
    agreement: Agreement | Undefined
    constant: tuple[str, ...] = ()


def baselines(result: Result, outcome: Outcome) -> dict[str, BaselineMethod | Undefined]:
    if len(outcome.generators) < 2:
        return dict.fromkeys(NAMES, too_few(len(outcome.generators)))
    held = contests(result, outcome.generators)
    found = (_min_max(result, outcome, held), _mean_rank(result, outcome, held))
    return dict(zip(NAMES, found, strict=True))


def ranks(outcome: Outcome) -> Places:
    return {standing.generator: standing.rank for standing in outcome.ranking}


def _min_max(result: Result, outcome: Outcome, held: list[Contest]) -> BaselineMethod | Undefined:
    """The weighted mean of values scaled from 0, the worst, to 1, the best."""
    weights = {name: weight for name, weight in outcome.purpose.desired.items() if weight}
    scores, constant = np.zeros(len(outcome.generators)), []
    for name, weight in sorted(weights.items()):
        scaled = sum(_scaled(contest, result.spec.metrics[name]) for contest in held)
        scores += scaled * float(weight / len(held))
        if not np.any(scaled):
            constant.append(name)
    if len(constant) == len(weights):
        return Undefined(f"every generator has the same {listed(constant)}")
    ranked = arrays.places(scores[None])[0].tolist()
    return _baseline(outcome, scores.round(12).tolist(), ranked, tuple(constant))


def _scaled(contest: Contest, metric: MetricSpec) -> arrays.Floats:
    merits = contest.merits(metric)
    values, _ = whole_floats(merits, 2**53)
    present = values[~np.isnan(values)]
    if len(set(merits)) == 1:
        return np.zeros(len(values))
    if present.min() == present.max():
        return (~np.isnan(values)).astype(np.float64)
    scaled: arrays.Floats = (values - present.min()) / np.ptp(present)
    return np.nan_to_num(scaled)


def _mean_rank(result: Result, outcome: Outcome, held: list[Contest]) -> BaselineMethod:
    """The weighted mean of places, so lower is better."""
    size, spec = len(outcome.generators), result.spec
    points = [Fraction(0)] * size
    for name, weight in outcome.purpose.desired.items():
        halves = (half_points(it.merits(spec.metrics[name]), spec.method.ties) for it in held)
        share, columns = weight / (2 * len(held)), zip(*halves, strict=True)
        points = [so_far + share * sum(own) for so_far, own in zip(points, columns, strict=True)]
    return _baseline(outcome, [float(size + 1 - it) for it in points], places(points))


def _baseline(
    outcome: Outcome, scores: list[float], ranked: list[int], constant: tuple[str, ...] = ()
) -> BaselineMethod:
    rows = sorted(zip(ranked, outcome.generators, scores, strict=True))
    own = {name: place for place, name, _ in rows}
    by_name = {name: score for _, name, score in rows}
    return BaselineMethod(by_name, own, agreement(ranks(outcome), own), constant)
