"""Round numbers at which to cut a column, so that no cut is one person's value."""

from math import ceil, floor, log10

import numpy as np

from sdgrank.metrics.encoding.table import Floats


def round_edges(low: float, high: float, most: int, *, whole: bool) -> Floats:
    """The multiples of a round step that lie strictly between the ends."""
    power = 10.0 ** floor(log10((high - low) / most))
    step = next(it * power for it in (1, 2, 5, 10, 20) if it * power * most >= high - low)
    step = max(step, 1) if whole else step
    multiples = range(floor(low / step), ceil(high / step) + 1)
    edges = np.unique([float(f"{multiple * step:.15g}") for multiple in multiples])
    return edges[(edges > low) & (edges < high)]
