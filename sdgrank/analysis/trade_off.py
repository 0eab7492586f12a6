"""What each generator scores on one indicator against another, and the Pareto front."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from sdgrank.analysis.undefined import Undefined, too_few
from sdgrank.ranking.result import Outcome, Result
from sdgrank.ranking.scoring import Tally, weighted_sum

Spot = tuple[Fraction, Fraction]

_MOST_PAIRS = 6


@dataclass(frozen=True)
class TradeOff:
    """`spots` has the generators at each pair of mean points, best-placed first.

    `front` runs from the best on the first indicator to the best on the second. `unscored` names
    the second indicator if the purpose gives it no weight.
    """

    indicators: tuple[str, str]
    unscored: str | None
    spots: Mapping[Spot, Sequence[str]]
    front: Sequence[Spot]


def trade_offs(result: Result, outcome: Outcome) -> list[TradeOff] | Undefined:
    """The indicator with the most effective weight against each of the others."""
    if len(outcome.generators) < 2:
        return too_few(len(outcome.generators))
    shares = result.spec.effective_shares(outcome.purpose)
    scored = sorted((name for name in shares if shares[name]), key=lambda name: -shares[name])
    points = {name: _scored(result, outcome, name) for name in scored[: _MOST_PAIRS + 1]}
    if len(points) == 1:
        points |= _unscored(result, outcome, scored[0])
    first, *others = list(points)[: _MOST_PAIRS + 1]
    if not others:
        return Undefined(f"{first} is the only indicator that has values")
    return [_pair(outcome, (first, it), points, None if it in scored else it) for it in others]


def _scored(result: Result, outcome: Outcome, indicator: str) -> Tally:
    """The weighted mean of the points on the indicator's metrics; undesired ones count against."""
    metrics = result.spec.metrics
    own = {name: it for name, it in outcome.weights.items() if metrics[name].indicator == indicator}
    return mean_points(own, outcome.points)


def mean_points(weights: Mapping[str, Fraction], points: Mapping[str, Tally]) -> Tally:
    total = sum(map(abs, weights.values()), Fraction(0))
    return weighted_sum((weight / total, points[name]) for name, weight in weights.items())


def _unscored(result: Result, outcome: Outcome, scored: str) -> dict[str, Tally]:
    """What a purpose of one indicator gives up: the others, with their metrics weighed equally."""
    panel, columns = result.panel, dict[str, list[Tally]]()
    for name, metric in result.spec.metrics.items():
        has_values = any(it is not None for it in result.ranked.values.get(name, ()))
        if metric.indicator != scored and has_values and not any(panel.scoring.problems(metric)):
            points = panel.points(metric, outcome.generators, undesired=False)
            columns.setdefault(metric.indicator, []).append(points)
    return {
        name: weighted_sum((Fraction(1, len(own)), it) for it in own)
        for name, own in columns.items()
    }


def _pair(
    outcome: Outcome, pair: tuple[str, str], points: Mapping[str, Tally], unscored: str | None
) -> TradeOff:
    across, up = (points[name] for name in pair)
    spot_of = {name: (across.at(at), up.at(at)) for at, name in enumerate(outcome.generators)}
    spots: dict[Spot, list[str]] = {}
    for standing in outcome.ranking:
        spots.setdefault(spot_of[standing.generator], []).append(standing.generator)
    front: list[Spot] = []
    for spot in sorted(spots, reverse=True):
        if not front or spot[1] > front[-1][1]:
            front.append(spot)
    return TradeOff(pair, unscored, spots, front)
