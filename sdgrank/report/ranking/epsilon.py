"""Usefulness plotted against epsilon, on a logarithmic axis, with a line for each sweep."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil, floor
from typing import NamedTuple

from sdgrank.analysis.privacy_cost import PrivacyCost, Setting, privacy_cost
from sdgrank.core.phrases import figure
from sdgrank.ranking.result import Outcome, Result
from sdgrank.ranking.scale import FULL_POINTS
from sdgrank.report.ranking.scores import score_format
from sdgrank.report.toolkit.axis import Box, ChartAxis
from sdgrank.report.toolkit.blocks import TableBlock

TITLE = "Usefulness against epsilon"
CANVAS = Box(0, 0, 360, 200)
FRAME = Box(34, 10, 340, 176)
_MOST_TICKS = 6


class Mark(NamedTuple):
    x: float
    y: float
    setting: Setting


@dataclass(frozen=True)
class EpsilonPlot:
    purpose: str
    unit: str
    x_ticks: Sequence[tuple[str, float]]
    y_ticks: Sequence[tuple[float, float]]
    lines: dict[str, list[Mark]]
    unprotected: tuple[str, float] | None


def plots(result: Result) -> list[EpsilonPlot]:
    costs = ((it, privacy_cost(it)) for it in result.purposes.values())
    return [_plot(outcome, cost) for outcome, cost in costs if cost]


def table(drawn: Sequence[EpsilonPlot]) -> TableBlock:
    """The same figures, for formats that have no charts."""
    columns = [[mark.setting for line in it.lines.values() for mark in line] for it in drawn]
    rows = [
        [
            each[0].generator,
            figure(each[0].epsilon),
            *(figure(it.usefulness, 3) + ("" if it.qualifies else " (excluded)") for it in each),
        ]
        for each in zip(*columns, strict=True)
    ]
    headers = ["Generator", "Epsilon", *(it.purpose for it in drawn)]
    return TableBlock(headers, rows, "l".ljust(len(headers), "r"), f"{TITLE}, {drawn[0].unit}")


def _plot(outcome: Outcome, cost: PrivacyCost) -> EpsilonPlot:
    settings = [it for sweep in cost.sweeps.values() for it in sweep]
    powers = [float(it.epsilon.log10()) for it in settings]
    first = floor(min(powers))
    step = ceil((ceil(max(powers)) - first) / _MOST_TICKS) or 1
    across = ChartAxis(tuple(range(first, max(ceil(max(powers)), first + 1) + step, step)))
    is_scale = score_format(outcome).is_scale
    highest = max(it.usefulness for it in settings)
    highest = max(highest, cost.unprotected[1]) if cost.unprotected else highest
    up = ChartAxis.covering(0, FULL_POINTS if is_scale else float(highest))
    left, top = partial(FRAME.x, across), partial(FRAME.y, up)
    return EpsilonPlot(
        outcome.purpose.name,
        "of 100" if is_scale else "in mean Borda points",
        [(f"{float(f'1e{power}'):g}", left(power)) for power in across.ticks],
        [(tick, top(tick)) for tick in up.ticks],
        {
            name: [Mark(left(float(it.epsilon.log10())), top(it.usefulness), it) for it in sweep]
            for name, sweep in cost.sweeps.items()
        },
        cost.unprotected and (cost.unprotected[0], top(cost.unprotected[1])),
    )
