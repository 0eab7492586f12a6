"""A linear axis that begins and ends on round numbers."""

from dataclasses import dataclass
from math import ceil, floor, log10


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
