"""Numbers that follow a real column's distribution without repeating anyone's measurement."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

Floats = NDArray[np.float64]

DOMINANT_SHARE = 0.3
COMMON_SHARE = 0.02


def dominant_value(values: Floats) -> float:
    """The value of much of a column, as 0 is of capital gains. NaN if there is none."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    is_dominant = len(counts) and counts.max() >= DOMINANT_SHARE * counts.sum()
    return float(distinct[counts.argmax()]) if is_dominant else np.nan


class Smoother:
    """A column's point masses, and a smooth quantile function of all its other values."""

    def __init__(self, values: Floats, people: NDArray[np.intp], rare: int) -> None:
        """`people` says how many have each distinct value."""
        distinct, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
        is_mass = _point_masses(people, rare)
        self.is_mass = is_mass[inverse]
        # Once for each person, or one person's many rows would make their own value the mean.
        others = np.repeat(distinct[~is_mass], people[~is_mass])
        if len(others) < rare:
            # Too few to hide among themselves, so they are smoothed with all the rest.
            others = np.repeat(distinct, people)
        self._sorted, self._rare = others, rare
        self._knots, self._means = _knots(others, rare)
        self._decimals, self._digits = _precision(distinct, counts)
        ends = self.rounded(np.append(self._means, values[self.is_mass]))
        self.low, self.high = ends.min(), ends.max()

    def ranks(self, values: Floats, chance: np.random.Generator) -> Floats:
        """Equal values are spread over the ranks that they share."""
        first = np.searchsorted(self._sorted, values, "left")
        last = np.searchsorted(self._sorted, values, "right")
        return np.asarray(chance.uniform(first, last))

    def values(self, ranks: Floats, chance: np.random.Generator) -> Floats:
        blurred = ranks + chance.normal(0, self._rare / 2, len(ranks))
        return self.rounded(np.interp(blurred, self._knots, self._means))

    def rounded(self, values: Floats) -> Floats:
        return np.round(_to_digits(values, self._digits), self._decimals) + 0.0


def _point_masses(counts: NDArray[np.intp], rare: int) -> NDArray[np.bool_]:
    """The values that are common, or that stand far above their neighbours, as a top code does."""
    around = median_filter(counts, size=7, mode="mirror")
    stands_out = counts > 2 * around + 5 * np.sqrt(around)
    return np.asarray((counts >= 2 * rare) & (stands_out | (counts >= COMMON_SHARE * counts.sum())))


def _knots(ordered: Floats, rare: int) -> tuple[Floats, Floats]:
    """The mean rank and value of blocks of `rare` rows or more, which are smallest in the tails."""
    size = len(ordered)
    blocks = max(int(np.sqrt(size / 2)), 1)
    wanted = size * np.sin(np.linspace(0, np.pi / 2, blocks + 1)) ** 2
    edges = [0]
    for edge in wanted.round().astype(int):
        if edges[-1] + rare <= edge <= size - rare:
            edges.append(edge)
    sizes = np.diff([*edges, size])
    return edges + sizes / 2, np.add.reduceat(ordered, edges) / sizes


def _precision(distinct: Floats, counts: NDArray[np.intp]) -> tuple[int, int]:
    """The fewest decimals, and significant digits, that write nearly every value."""
    weights = counts * (distinct != 0)

    def fits(rounded: Floats) -> bool:
        same = np.isclose(rounded, distinct, rtol=1e-12, atol=0)
        return bool(weights[same].sum() >= 0.99 * weights.sum())

    # -2 decimals stands for whole hundreds.
    decimals = next((it for it in range(-9, 30) if fits(np.round(distinct, it))), 30)
    return decimals, next((it for it in range(1, 15) if fits(_to_digits(distinct, it))), 15)


def _to_digits(values: Floats, digits: int) -> Floats:
    magnitude = np.floor(np.log10(np.abs(np.where(values == 0, 1, values))))
    scale = 10.0 ** (digits - 1 - magnitude)
    return np.asarray(np.round(values * scale) / scale)
