"""Colours that stay apart for colour-blind readers, each with an ink that is legible on it."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

Rgb = tuple[int, int, int]

# Okabe and Ito's set. The first five stay well apart under each kind of colour blindness.
CATEGORIES = (
    "#0072b2",
    "#e69f00",
    "#56b4e9",
    "#f0e442",
    "#d55e00",
    "#cc79a7",
    "#009e73",
    "#000000",
)
NEUTRAL = "#8a929b"

_PALE: Rgb = (247, 249, 251)
_BLUES = (_PALE, (140, 190, 222), (8, 81, 140))
_ORANGES = (_PALE, (246, 184, 110), (160, 68, 0))
_STEPS = 50
# Above this luminance black has the higher contrast, and below it white. Either is over 4.5:1.
_EVEN_LUMINANCE = 0.179


class Shade(NamedTuple):
    fill: str
    ink: str

    def __str__(self) -> str:
        return f"background:{self.fill};color:{self.ink}"


def category(index: int) -> str:
    return CATEGORIES[index % len(CATEGORIES)]


def category_shade(index: int) -> Shade:
    return _inked(bytes.fromhex(category(index)[1:]))


def sequential(share: float) -> Shade:
    """From pale at 0 to dark blue at 1."""
    return _shade(_BLUES, round(_STEPS * min(max(share, 0), 1)))


def diverging(value: float) -> Shade:
    """From dark orange at −1, through pale, to dark blue at 1."""
    return _shade(_ORANGES if value < 0 else _BLUES, round(_STEPS * min(abs(value), 1)))


@cache
def _shade(stops: Sequence[Rgb], step: int) -> Shade:
    position = step / _STEPS * (len(stops) - 1)
    below = min(int(position), len(stops) - 2)
    ends = zip(stops[below], stops[below + 1], strict=True)
    return _inked([round(start + (end - start) * (position - below)) for start, end in ends])


def _inked(colour: Sequence[int]) -> Shade:
    ink = "#000" if _luminance(colour) > _EVEN_LUMINANCE else "#fff"
    return Shade(f"#{bytes(colour).hex()}", ink)


def _luminance(colour: Sequence[int]) -> float:
    """Relative luminance, as WCAG defines it."""
    shares = (channel / 255 for channel in colour)
    red, green, blue = (
        it / 12.92 if it <= 0.04045 else float(((it + 0.055) / 1.055) ** 2.4) for it in shares
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
