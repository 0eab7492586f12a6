"""The smallest change of one weight that changes the winner, exactly.

While one weight moves and the rest of its group keeps its proportions, every score is a straight
line in that weight. The winner changes where another line first crosses the winner's.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from math import floor, lcm
from operator import mul

from sdgrank.ranking.result import Outcome
from sdgrank.spec.model import Spec, Weights


@dataclass(frozen=True)
class Flip:
    """Just past `threshold`, `winners` lead. `example` is a round weight at which they do."""

    group: str
    name: str
    weights: Weights
    threshold: Fraction
    example: Fraction
    winners: tuple[str, ...]

    @property
    def weight(self) -> Fraction:
        return self.weights[self.name]

    @property
    def change(self) -> Fraction:
        return self.threshold - self.weight

    @property
    def rises(self) -> bool:
        return self.example > self.weight

    def applied(self) -> dict[str, Fraction]:
        """The whole group with the example in place."""
        rest = {name: it for name, it in self.weights.items() if name != self.name}
        if not any(rest.values()):
            rest = dict.fromkeys(rest, Fraction(1))
        scale = (1 - self.example) / sum(rest.values())
        return {it: rest[it] * scale if it in rest else self.example for it in self.weights}


def flips(spec: Spec, outcome: Outcome) -> tuple[Flip, ...]:
    """For each weight and direction that can change the winner, the nearest point; least first."""
    found = []
    for group, weights, yields, scores in _groups(spec, outcome):
        whole, common = _whole(weights)
        columns = list(yields.values())
        total = [sum(map(mul, whole, row)) for row in zip(*columns, strict=True)]
        heights = [score * common for score in scores]
        for (name, weight), own in zip(weights.items(), columns, strict=True):
            if weight < 1:
                slopes = [part * common - all_ for part, all_ in zip(own, total, strict=True)]
                stride = 1 - weight
            else:  # The others weigh nothing, so they have no proportions and share equally.
                rows = zip(own, *columns, strict=True)
                slopes = [(part * len(row) - sum(row)) * common for part, *row in rows]
                stride = Fraction(len(columns) - 1)
            for sign in (1, -1):
                lines = _Lines(heights, [sign * it for it in slopes])
                if crossing := lines.flip(weight, sign * stride):
                    threshold, example, leaders = crossing
                    winners = tuple(outcome.generators[at] for at in leaders)
                    found.append(Flip(group, name, weights, threshold, example, winners))
    return tuple(sorted(found, key=lambda it: (abs(it.change), it.group, it.name, it.rises)))


def _groups(
    spec: Spec, outcome: Outcome
) -> Iterator[tuple[str, Weights, dict[str, list[int]], list[int]]]:
    """Each group of weights; what each member adds to the scores at a weight of 1; the scores.

    All are whole numbers over one denominator, since fractions would be far slower.
    """
    purpose, size = outcome.purpose, len(outcome.generators)
    unit = outcome.denominator * _whole(purpose.indicators)[1]
    unit *= _whole(purpose.desired)[1] * _whole(purpose.undesired)[1]

    def scaled(metric: str, weight: Fraction) -> list[int]:
        numerators, denominator = outcome.points[metric]
        factor = int(weight * (unit // denominator))
        return [factor * points for points in numerators]

    yields = {"indicators": {name: [0] * size for name in purpose.indicators}}
    for group, sign in (("desired", 1), ("undesired", -1)):
        yields[group] = {}
        for metric, weight in getattr(purpose, group).items():
            indicator = spec.metrics[metric].indicator
            yields[group][metric] = scaled(metric, sign * purpose.indicators[indicator])
            sums = zip(yields["indicators"][indicator], scaled(metric, sign * weight), strict=True)
            yields["indicators"][indicator] = list(map(sum, sums))
    by_name = {it.generator: int(it.score * unit) for it in outcome.ranking}
    scores = [by_name[name] for name in outcome.generators]
    for group, members in yields.items():
        if len(members) > 1:
            yield group, getattr(purpose, group), members, scores


def _whole(weights: Mapping[str, Fraction]) -> tuple[list[int], int]:
    common = lcm(*(weight.denominator for weight in weights.values()))
    return [int(weight * common) for weight in weights.values()], common


@dataclass(frozen=True)
class _Lines:
    """Scores as `heights + distance × slopes`, for distances from 0 upwards."""

    heights: Sequence[int]
    slopes: Sequence[int]

    def flip(
        self, weight: Fraction, stride: Fraction
    ) -> tuple[Fraction, Fraction, list[int]] | None:
        """Threshold, example and new leaders, where the weight is `weight + distance × stride`."""
        distance = self._first_crossing()
        if distance is None:
            return None
        threshold = weight + distance * stride
        if threshold >= 1 if stride > 0 else threshold <= 0:
            return None
        leaders = self._steepest(self._leaders(distance))
        sign = 1 if stride > 0 else -1
        for decimals in count(2):
            example = Fraction(sign * (floor(sign * threshold * 10**decimals) + 1), 10**decimals)
            if 0 < example < 1 and self._leaders((example - weight) / stride) == leaders:
                break
        return threshold, example, leaders

    def _first_crossing(self) -> Fraction | None:
        leaders = self._leaders(Fraction(0))
        if self._steepest(leaders) != leaders:
            return Fraction(0)
        top, rate = self.heights[leaders[0]], self.slopes[leaders[0]]
        lead, gain = 1, 0
        for height, slope in zip(self.heights, self.slopes, strict=True):
            if slope > rate and (top - height) * gain < lead * (slope - rate):
                lead, gain = top - height, slope - rate
        return Fraction(lead, gain) if gain else None

    def _leaders(self, distance: Fraction) -> list[int]:
        up, down = distance.as_integer_ratio()
        lines = zip(self.heights, self.slopes, strict=True)
        scores = [height * down + slope * up for height, slope in lines]
        top = max(scores)
        return [at for at, score in enumerate(scores) if score == top]

    def _steepest(self, among: list[int]) -> list[int]:
        steepest = max(self.slopes[at] for at in among)
        return [at for at in among if self.slopes[at] == steepest]
