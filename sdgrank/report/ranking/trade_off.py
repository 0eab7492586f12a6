"""One indicator plotted against another, with the Pareto front."""

import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from sdgrank.analysis.trade_off import TradeOff
from sdgrank.ranking.scale import FULL_POINTS
from sdgrank.report.toolkit.axis import Box, ChartAxis

# In the units of the SVG's viewBox, which a phone shows at about one pixel each.
CANVAS = Box(0, 0, 360, 300)
FRAME = Box(34, 14, 346, 276)
_MARK, _LINE, _LETTER = 6, 12, 6.3
_LONGEST_LABEL, _MOST_LABELS = 20, 14


@dataclass(frozen=True)
class Dot:
    """The generators that stand on one spot, best first."""

    names: Sequence[str]
    x: float
    y: float
    is_winner: bool
    is_on_front: bool


@dataclass(frozen=True)
class Plot:
    """`unscored` names the second indicator if the purpose gives it no weight."""

    indicators: tuple[str, str]
    unscored: str | None
    x_ticks: Sequence[tuple[float, float]]
    y_ticks: Sequence[tuple[float, float]]
    dots: Sequence[Dot]
    front: Sequence[Dot]
    labels: Sequence[tuple[str, Box, str]]


def plot(trade_off: TradeOff, winners: Collection[str], *, is_scale: bool = False) -> Plot:
    spots, front = trade_off.spots, trade_off.front
    # The whole of a scale is shown, so that a small difference looks small.
    ends = (0, FULL_POINTS) if is_scale else ()
    points = ([*map(float, it), *ends] for it in zip(*spots, strict=True))
    across, up = (ChartAxis.covering(min(it), max(it)) for it in points)
    left, top = partial(FRAME.x, across), partial(FRAME.y, up)
    dots = {
        spot: Dot(names, left(spot[0]), top(spot[1]), names[0] in winners, spot in front)
        for spot, names in spots.items()
    }
    return Plot(
        trade_off.indicators,
        trade_off.unscored,
        [(tick, left(tick)) for tick in across.ticks],
        [(tick, top(tick)) for tick in up.ticks],
        list(dots.values()),
        [dots[spot] for spot in front],
        list(_labels(list(dots.values()), [dots[spot] for spot in front])),
    )


def _labels(dots: Sequence[Dot], front: Sequence[Dot]) -> Iterator[tuple[str, Box, str]]:
    """Names beside their dots, the winner and the front first, where they cover no other."""
    taken = [Box(it.x - _MARK, it.y - _MARK, it.x + _MARK, it.y + _MARK) for it in dots]
    line = [
        Box(*[start.x + (end.x - start.x) * at / 20, start.y + (end.y - start.y) * at / 20] * 2)
        for start, end in pairwise(front)
        for at in range(20)
    ]
    for dot in sorted(dots, key=lambda it: (not it.is_winner, not it.is_on_front))[:_MOST_LABELS]:
        text = _shortened(dot.names[0]) + (f" +{len(dot.names) - 1}" if dot.names[1:] else "")
        if free := [it for it in _boxes(dot, _width(text)) if not any(map(it.overlaps, taken))]:
            taken.append(box := min(free, key=lambda it: any(map(it.overlaps, line))))
            # Widths are only estimated, so text is anchored at the end next to its dot.
            is_right, is_left = box.left >= dot.x - _MARK, box.right <= dot.x + _MARK + 0.1
            yield text, box, "start" if is_right else "end" if is_left else "middle"


def _boxes(dot: Dot, width: float) -> Iterator[Box]:
    space = _MARK + 2
    beside = [(x, dot.y - _LINE / 2) for x in (dot.x + space, dot.x - space - width)]
    starts = (dot.x - width / 2, dot.x - _MARK, dot.x + _MARK - width)
    around = [(x, y) for x in starts for y in (dot.y - space - _LINE + 1, dot.y + space - 1)]
    for x, y in [*beside, *around]:
        if FRAME.left <= x <= CANVAS.right - width and CANVAS.top <= y <= FRAME.bottom - _LINE:
            yield Box(x, y, x + width, y + _LINE)


def _shortened(name: str) -> str:
    """Long names often differ only at their ends."""
    half = _LONGEST_LABEL // 2
    return name if len(name) <= _LONGEST_LABEL else f"{name[: half - 1]}…{name[-half:]}"


def _width(text: str) -> float:
    wide = sum(unicodedata.east_asian_width(it) in "WFA" or it in "mwMW" for it in text)
    return _LETTER * (len(text) + 0.7 * wide + 0.25 * sum(map(str.isupper, text)))
