"""A purpose's scores as stacked bars: one segment for each metric, coloured by indicator."""

from collections.abc import Sequence
from dataclasses import dataclass

from sdgrank.ranking.result import Outcome, Standing
from sdgrank.ranking.scale import FULL_POINTS
from sdgrank.report.ranking.scores import score_format, score_texts
from sdgrank.report.toolkit.axis import ChartAxis
from sdgrank.spec.model import Spec


@dataclass(frozen=True)
class Segment:
    """`start` and `width` are shares of the axis."""

    metric: str
    indicator: int
    amount: float
    start: float
    width: float


@dataclass(frozen=True)
class Bar:
    standing: Standing
    score: str
    segments: Sequence[Segment]


@dataclass(frozen=True)
class StackedBars:
    """Borda points of undesired metrics stack to the left of zero, and all else to the right."""

    axis: ChartAxis
    rows: Sequence[Bar]


def indicators(spec: Spec) -> list[str]:
    """In the order that gives each its colour, which is then the same for every purpose."""
    return list(dict.fromkeys(metric.indicator for metric in spec.metrics.values()))


def by_indicator(spec: Spec, metrics: Sequence[str]) -> list[str]:
    order = indicators(spec)
    return sorted(metrics, key=lambda name: order.index(spec.metrics[name].indicator))


def stacked_bars(spec: Spec, outcome: Outcome) -> StackedBars:
    metrics = by_indicator(spec, [name for name, weight in outcome.weights.items() if weight])
    order = indicators(spec)
    colours = [order.index(spec.metrics[name].indicator) for name in metrics]
    shown = score_format(outcome)
    columns = [shown.contributions(it, outcome.weights[it], outcome.points[it]) for it in metrics]
    amounts = dict(zip(outcome.generators, zip(*columns, strict=True), strict=True))
    axis = ChartAxis.covering(
        min(sum(it for it in row if it < 0) for row in amounts.values()),
        FULL_POINTS
        if shown.is_scale
        else max(sum(it for it in row if it > 0) for row in amounts.values()),
    )
    rows = []
    for standing, score in zip(outcome.ranking, score_texts(outcome).values(), strict=True):
        left = right = zero = axis.at(0)
        segments = []
        for metric, colour, amount in zip(
            metrics, colours, amounts[standing.generator], strict=True
        ):
            width = abs(axis.at(amount) - zero)
            segments.append(
                Segment(metric, colour, amount, right if amount > 0 else left - width, width)
            )
            left, right = (left, right + width) if amount > 0 else (left - width, right)
        rows.append(Bar(standing, score, segments))
    return StackedBars(axis, rows)
