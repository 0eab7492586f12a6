"""Small line charts side by side, as one SVG image for the manual."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape

_WIDTH, _HEIGHT, _GAP, _LEFT, _TOP = 230, 170, 36, 64, 34
_STYLES = (
    ("#111111", "none", 3),
    ("#0072b2", "none", 1.5),
    ("#009e73", "none", 1.5),
    ("#009e73", "5 3", 1.5),
    ("#d55e00", "none", 1.5),
    ("#d55e00", "5 3", 1.5),
)

Lines = Mapping[str, Sequence[float]]
"""By name, a share for each step."""


def line_charts(charts: Mapping[str, Lines], steps: Sequence[int], across: str, up: str) -> str:
    width, height = _LEFT + len(charts) * (_WIDTH + _GAP), _TOP + _HEIGHT + 104
    parts = [f'<rect width="{width}" height="{height}" fill="white"/>']
    parts.append(
        f'<g transform="translate(16 {_TOP + _HEIGHT / 2}) rotate(-90)">{_text(0, 0, up)}</g>'
    )
    parts += [_text(_LEFT - 8, _y(it) + 4, f"{it:.0%}", "end") for it in (0, 0.5, 1)]
    for place, (title, lines) in enumerate(charts.items()):
        parts += _chart(_LEFT + place * (_WIDTH + _GAP), title, lines, steps, across)
    for place, name in enumerate(next(iter(charts.values()))):
        x, y = _LEFT + place // 2 * (_WIDTH + _GAP), _TOP + _HEIGHT + 66 + place % 2 * 20
        parts += [
            _line([(x, y - 4), (x + 26, y - 4)], *_STYLES[place]),
            _text(x + 32, y, name, "start"),
        ]
    head = f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {head}>', *parts, "</svg>\n"])


def _chart(left: int, title: str, lines: Lines, steps: Sequence[int], across: str) -> Iterator[str]:
    xs = [left + _WIDTH * at / (len(steps) - 1) for at in range(len(steps))]
    yield _text(left + _WIDTH / 2, _TOP - 14, title[0].upper() + title[1:])
    yield _text(left + _WIDTH / 2, _TOP + _HEIGHT + 36, across)
    yield from (
        _line([(left, _y(it)), (xs[-1], _y(it))], "#dddddd", "none", 1) for it in (0, 0.5, 1)
    )
    yield from (_text(x, _TOP + _HEIGHT + 18, str(step)) for x, step in zip(xs, steps, strict=True))
    for shares, style in zip(lines.values(), _STYLES, strict=True):
        yield _line(list(zip(xs, map(_y, shares), strict=True)), *style)


def _y(share: float) -> float:
    return _TOP + _HEIGHT * (1 - share)


def _line(points: Sequence[tuple[float, float]], colour: str, dashes: str, width: float) -> str:
    path = " ".join(f"{x:.0f},{y:.0f}" for x, y in points)
    style = f'stroke="{colour}" stroke-dasharray="{dashes}" stroke-width="{width}"'
    return f'<polyline points="{path}" fill="none" {style}/>'


def _text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'
