"""Round numbers and dates at which to cut a column, so that no cut is one person's value."""

from math import ceil, floor, log10
from typing import Literal

import numpy as np

from sdgrank.metrics.encoding.table import Floats


def round_edges(
    low: float, high: float, most: int, *, whole: bool, steps: tuple[int, ...] = (1, 2, 5)
) -> Floats:
    """The multiples of a round step that lie strictly between the ends."""
    power = 10.0 ** floor(log10((high - low) / most))
    step = next(it * power for it in (*steps, 10, 20) if it * power * most >= high - low)
    step = max(step, 1) if whole else step
    multiples = range(floor(low / step), ceil(high / step) + 1)
    edges = np.unique([float(f"{multiple * step:.15g}") for multiple in multiples])
    return edges[(edges > low) & (edges < high)]


def round_dates(low: float, high: float, most: int) -> tuple[Floats, tuple[str, ...]]:
    """Edges and their names, in the longest unit of the calendar of which the span holds a few."""
    unit: Literal["Y", "M", "D", "h", "m", "s"]
    for unit in ("Y", "M", "D", "h", "m", "s"):
        ends = np.array([low, high]).astype("datetime64[s]").astype(f"datetime64[{unit}]")
        first, last = ends.astype(np.int64) + (origin := 1970 * (unit == "Y"))
        if last - first >= 6:
            counts = round_edges(first, last + 1, most, whole=True) - origin
            moments = counts.astype(np.int64).astype(ends.dtype)
            moments = moments[moments < np.datetime64(int(high), "s")]
            names = np.datetime_as_string(moments, "m" if unit == "h" else unit)
            seconds = moments.astype("datetime64[s]").astype(np.float64)
            return seconds, tuple(name.replace("T", " ") for name in names)
    return np.empty(0), ()


def number_text(value: float) -> str:
    return f"{value + 0.0:{',' if abs(value) >= 10_000 else ''}.12g}"
