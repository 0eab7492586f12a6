"""How scores are shown: Borda scores as they are, and scores on a scale out of 100."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from sdgrank.ranking.result import Outcome
from sdgrank.ranking.scale import FULL_POINTS, out_of_100
from sdgrank.ranking.scoring import Tally
from sdgrank.spec.model import Points, Purpose, Spec


@dataclass(frozen=True)
class ScoreFormat:
    """`weights` are a purpose's effective weights on a scale, and empty for Borda scores."""

    weights: Mapping[str, Fraction]

    @classmethod
    def of(cls, spec: Spec, purpose: Purpose) -> "ScoreFormat":
        return cls(spec.effective_weights(purpose) if spec.method.points is Points.SCALE else {})

    @property
    def is_scale(self) -> bool:
        return bool(self.weights)

    def value(self, score: Fraction) -> Fraction:
        return out_of_100(self.weights, score) if self.is_scale else score

    def amount(self, difference: Fraction) -> Fraction:
        """A weight, or a difference between scores, in the unit of `value`."""
        return difference / (sum(map(abs, self.weights.values())) or 1)

    def points(self, metric: str, points: Fraction) -> Fraction:
        """On a scale an undesired metric counts from its other end, so that all parts add."""
        return FULL_POINTS - points if self.weights.get(metric, 0) < 0 else points

    def weight(self, weight: Fraction) -> Fraction:
        """What to multiply `points` by. On a scale these sum to 1."""
        return self.amount(abs(weight)) if self.is_scale else weight

    def contributions(self, metric: str, weight: Fraction, points: Tally) -> list[float]:
        """Each generator's `points` times `weight`, in floats for a chart."""
        factor, is_turned = float(self.weight(weight)), self.weights.get(metric, 0) < 0
        return [factor * (FULL_POINTS - it if is_turned else it) for it in points.floats()]

    def numbers(self, scores: Sequence[Fraction]) -> list[str]:
        """With as few decimals as keep unequal scores apart, and only a full score at 100."""
        values = [*map(self.value, scores), *([Fraction(FULL_POINTS)] * self.is_scale)]
        distinct, floats = len(set(values)), list(map(float, values))
        for decimals in range(0 if self.is_scale else 3, 16):
            texts = [f"{it:.{decimals}f}" for it in floats]
            if len(set(texts)) == distinct:
                return texts[: len(scores)]
        return [str(it) for it in values[: len(scores)]]

    def texts(self, scores: Sequence[Fraction]) -> list[str]:
        return [f"{it} of {FULL_POINTS}" if self.is_scale else it for it in self.numbers(scores)]


def score_format(outcome: Outcome) -> ScoreFormat:
    return ScoreFormat.of(outcome.panel.spec, outcome.purpose)


def score_texts(outcome: Outcome) -> dict[str, str]:
    """By generator, in the order of the ranking."""
    texts = score_format(outcome).texts([it.score for it in outcome.ranking])
    return {it.generator: text for it, text in zip(outcome.ranking, texts, strict=True)}
