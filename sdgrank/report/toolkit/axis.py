"""The geometry of charts: axes that begin and end on round numbers, and boxes on the canvas."""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor, log10
from typing import NamedTuple


@dataclass(frozen=True)
class ChartAxis:
    ticks: tuple[float, ...]

    @classmethod
    def covering(cls, low: float, high: float, most_steps: int = 5) -> "ChartAxis":
        span = high - low or abs(high) or 1
        power = 10.0 ** floor(log10(span / most_steps))
        step = next(it * power for it in (1, 2, 5, 10, 20) if it * power * most_steps >= span)
        first, last = floor(low / step + 1e-9), ceil(high / step - 1e-9)
        if first == last:
            first, last = first - 1, last + 1
        return cls(tuple(float(f"{index * step:.12g}") for index in range(first, last + 1)))

    def at(self, value: float) -> float:
        """The value's position, from 0 at the first tick to 1 at the last."""
        return (float(value) - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def overlaps(self, other: "Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom

    def x(self, axis: ChartAxis, value: Fraction | float) -> float:
        """Where a value lies on the canvas, if the axis runs along this box's bottom."""
        return round(self.left + axis.at(float(value)) * (self.right - self.left), 1)

    def y(self, axis: ChartAxis, value: Fraction | float) -> float:
        """Where a value lies on the canvas, if the axis runs up this box's side."""
        return round(self.bottom - axis.at(float(value)) * (self.bottom - self.top), 1)
