"""Synthetic cells as levels of the real columns: as they are written, or with a disguise undone."""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdgrank.metrics.encoding.table import Floats, Integers, Table
from sdgrank.metrics.privacy.leaks.population import Population, RankedColumn
from sdgrank.metrics.privacy.leaks.text import dictionary, is_numeric, numbers_of
from sdgrank.tables.microdata.column import tally

_NEGLIGIBLE = 0.02
"""A column is left as it is written if its distribution is this close to the real one."""
_ROWS_PER_KNOT = 25
_MOST_KNOTS = 20
"""Matching every rank would give each real value one synthetic twin, which chance does not."""
_FEW_LEVELS = 20
_COARSER = 0.5
"""A column is rounded if it has under this share of the values that so many real rows have."""


class Field(NamedTuple):
    """One column of both tables."""

    axis: RankedColumn
    levels: Integers
    """By synthetic row. A cell with no real counterpart has the level after the last."""
    is_moved: NDArray[np.bool_] | None = None
    """For numbers, whether each is only near the real one whose level it has."""

    @property
    def is_blank(self) -> bool:
        """Whether all synthetic rows have one value, which most real rows do not."""
        level = self.levels[0]
        share = np.append(self.axis.rows, 0)[level] / len(self.axis.levels)
        return bool(share <= 0.5 and self.levels.min() == self.levels.max())

    def difference(self) -> float:
        """The Kolmogorov-Smirnov statistic between the real levels and the synthetic ones."""
        counts = np.bincount(self.levels, minlength=len(self.axis.rows) + 1)[:-1]
        gaps = counts / len(self.levels) - self.axis.rows / len(self.axis.levels)
        return float(np.abs(np.cumsum(gaps)).max())


def as_written(axis: RankedColumn, synthetic: Table, name: str) -> Field:
    """A number takes the level of the nearest real one."""
    if axis.numbers is not None:
        return _nearest(axis, numbers_of(synthetic, name))
    texts, places = dictionary(synthetic, name)
    levels = pc.index_in(texts, axis.texts).fill_null(len(axis.rows)).to_numpy()
    return Field(axis, _known(axis, levels).take(places))


def realigned(everyone: Population, written: Field, synthetic: Table, name: str) -> Field:
    """Undo rounding, a shift, other units or another scale, and a recoding."""
    axis, candidates = written.axis, [written]
    if (difference := written.difference()) <= _NEGLIGIBLE:
        return written
    by_chance = 1.36 * np.sqrt(1 / len(synthetic) + 1 / len(axis.levels))  # 19 times in 20.
    if axis.numbers is not None and len(axis.numbers):
        values = numbers_of(synthetic, name)
        distinct, counts = tally(values)
        if exact := _by_equal_counts(axis, len(everyone.tables[0]), values, distinct, counts):
            return exact
        coarse = _coarsened(everyone, axis, values, distinct, counts)
        if coarse and coarse.difference() < min(difference, by_chance):
            return coarse
        if len(distinct) > 1:
            candidates.append(_by_quantiles(axis, values, distinct, counts))
    has_codes = axis.numbers is None or len(axis.numbers) <= _FEW_LEVELS
    # Where frequencies are about equal they show no recoding, and matching them makes one up.
    if has_codes and min(it.difference() for it in candidates) > by_chance:
        candidates.append(_by_frequency(axis, synthetic, name))
    return min(candidates, key=Field.difference)


def _known(axis: RankedColumn, levels: Integers) -> Integers:
    """A missing value has no counterpart if no real one is missing."""
    levels = levels if axis.rows[0] else np.where(levels == 0, len(axis.rows), levels)
    return levels.astype(np.min_scalar_type(len(axis.rows)))


def _nearest(axis: RankedColumn, values: Floats) -> Field:
    assert axis.numbers is not None
    # A value just halfway goes down, in whichever units rounding error has moved it.
    middles = axis.numbers[:-1] + np.diff(axis.numbers) * 0.500001
    if len(middles) > 1000:  # A binary search is several times as fast on sorted values.
        order, levels = np.argsort(np.nan_to_num(values)), np.empty(len(values), np.intp)
        levels[order] = np.searchsorted(middles, values[order])
    else:
        levels = np.searchsorted(middles, values)
    is_missing = np.isnan(values)
    is_moved = (np.append(axis.numbers, np.nan)[levels] != values) & ~is_missing
    return Field(axis, _known(axis, np.where(is_missing, 0, levels + 1)), is_moved)


def _by_equal_counts(
    axis: RankedColumn, members: int, values: Floats, distinct: Floats, counts: Integers
) -> Field | None:
    """A whole column on another scale has each of its values as often as before."""
    assert axis.numbers is not None
    own = np.bincount(axis.levels[:members], minlength=len(axis.rows))[1:]
    numbers, own = axis.numbers[own > 0], own[own > 0]
    if len(own) != len(counts) or len(own) <= _FEW_LEVELS / 2:
        return None
    for step in (1, -1):
        is_linear = np.allclose(_standard(numbers), _standard(distinct[::step]), atol=1e-4)
        # Any two samples of one size with no ties have equal counts.
        if np.array_equal(own, counts[::step]) and (is_linear or np.count_nonzero(own > 1) > 3):
            return _nearest(axis, np.interp(values, distinct, numbers[::step]))
    return None


def _coarsened(
    everyone: Population, axis: RankedColumn, values: Floats, grid: Floats, counts: Integers
) -> Field | None:
    """The real column rounded, or cut into bands, as the synthetic one seems to be."""
    assert axis.numbers is not None
    numbers = axis.numbers
    expected = -np.expm1(-axis.rows[1:] * (len(values) / len(axis.levels))).sum()
    if not 1 < len(grid) < _COARSER * expected:
        return None

    def cut_at(cuts: Floats) -> Field:
        merged = np.append(0, np.searchsorted(cuts, numbers, "right") + 1)
        return _nearest(RankedColumn.of(grid, merged[axis.levels], everyone), values)

    # To the nearest value, down, or up.
    even = (grid[:-1] / 2 + grid[1:] / 2, grid[1:], np.nextafter(grid[:-1], np.inf))
    rounded = min(map(cut_at, even), key=Field.difference)
    # Bands of any widths, each named by a value within it. They fit any table somewhat better.
    below = np.cumsum(axis.rows[1:]) / axis.rows[1:].sum()
    last = np.searchsorted(below[:-1] / 2 + below[1:] / 2, np.cumsum(counts[:-1]) / counts.sum())
    banded = cut_at(np.nextafter(numbers[last], np.inf).clip(even[2], even[1]))
    return banded if 2 * banded.difference() < rounded.difference() else rounded


def _by_quantiles(axis: RankedColumn, values: Floats, distinct: Floats, counts: Integers) -> Field:
    assert axis.numbers is not None
    steps = int(np.clip(min(counts.sum(), len(axis.levels)) // _ROWS_PER_KNOT, 2, _MOST_KNOTS))
    shares = np.concatenate([[0], (np.arange(steps) + 0.5) / steps, [1]])
    real, theirs = (
        _quantiles(axis.numbers, axis.rows[1:], shares),
        _quantiles(distinct, counts, shares),
    )
    forwards, backwards = (
        np.abs(_standard(it[1:-1]) - _standard(real[1:-1])).sum() for it in (theirs, -theirs[::-1])
    )
    if backwards < forwards / 5:  # A logarithm also turns a skew round, but not so exactly.
        values, theirs = -values, -theirs[::-1]
    knots, which = np.unique(theirs, return_inverse=True)
    return _nearest(axis, np.interp(values, knots, np.bincount(which, real) / np.bincount(which)))


def _quantiles(numbers: Floats, counts: Integers, shares: Floats) -> Floats:
    passed = np.cumsum(counts)
    places: Integers = np.searchsorted(passed, (shares * (passed[-1] - 1)).round(), "right")
    return numbers[places]


def _standard(numbers: Floats) -> Floats:
    """From 0 at the first to 1 at the last."""
    shape: Floats = (numbers - numbers[0]) / ((numbers[-1] - numbers[0]) or 1)
    return shape


def _by_frequency(axis: RankedColumn, synthetic: Table, name: str) -> Field:
    """The missing value takes part, since it may have been given a code."""
    is_number = is_numeric(synthetic, name)
    cells = numbers_of(synthetic, name) if is_number else dictionary(synthetic, name)[1]
    _, which, counts = np.unique(cells, return_inverse=True, return_counts=True)
    real = np.argsort(-axis.rows, kind="stable")[: min(len(counts), np.count_nonzero(axis.rows))]
    levels = np.full(len(counts), len(axis.rows), np.min_scalar_type(len(axis.rows)))
    levels[np.argsort(-counts, kind="stable")[: len(real)]] = real
    return Field(axis, levels[which])
