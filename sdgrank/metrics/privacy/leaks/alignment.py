"""Synthetic cells as levels of the real columns: as they are written, or with a disguise undone.

A cell with no real counterpart gets the level after the last.
"""

import numpy as np
import pyarrow.compute as pc

from sdgrank.metrics.encoding.table import Floats, Integers, Table
from sdgrank.metrics.privacy.leaks.population import Axis
from sdgrank.metrics.privacy.leaks.text import dictionary, is_numeric, numbers_of

_ROWS_PER_KNOT = 25
_MOST_KNOTS = 20
"""Matching every rank would give each real value one synthetic twin, which chance does not."""
_FEW_LEVELS = 20


def as_written(axis: Axis, synthetic: Table, name: str) -> Integers:
    """A number takes the level of the nearest real one."""
    if axis.numbers is not None:
        return _nearest(axis, numbers_of(synthetic, name))
    texts, places = dictionary(synthetic, name)
    levels = pc.index_in(texts, axis.texts).fill_null(len(axis.rows)).to_numpy()
    return _known(axis, levels).take(places)


def realigned(axis: Axis, synthetic: Table, name: str, written: Integers) -> Integers:
    """Undo a shift, other units or a reversed scale by quantiles, and a recoding by frequencies."""
    candidates = [written]
    if axis.numbers is not None and len(axis.numbers):
        candidates.append(_by_quantiles(axis, numbers_of(synthetic, name)))
    has_codes = axis.numbers is None or len(axis.numbers) <= _FEW_LEVELS
    # Where frequencies are about equal they show no recoding, and matching them makes one up.
    if has_codes and min(difference(axis, it) for it in candidates) > by_chance(axis, len(written)):
        candidates.append(_by_frequency(axis, synthetic, name))
    return min(candidates, key=lambda levels: difference(axis, levels))


def difference(axis: Axis, levels: Integers) -> float:
    """The Kolmogorov-Smirnov statistic between the real levels and these."""
    counts = np.bincount(levels, minlength=len(axis.rows) + 1)[:-1]
    return float(np.abs(np.cumsum(counts / len(levels) - axis.rows / len(axis.levels))).max())


def by_chance(axis: Axis, rows: int) -> float:
    """The difference that a second sample stays under 19 times in 20."""
    return float(1.36 * np.sqrt(1 / rows + 1 / len(axis.levels)))


def _known(axis: Axis, levels: Integers) -> Integers:
    """A missing value has no counterpart if no real one is missing."""
    levels = levels if axis.rows[0] else np.where(levels == 0, len(axis.rows), levels)
    return levels.astype(np.min_scalar_type(len(axis.rows)))


def _nearest(axis: Axis, values: Floats) -> Integers:
    assert axis.numbers is not None
    middles = axis.numbers[:-1] / 2 + axis.numbers[1:] / 2
    if len(middles) > 1000:  # A binary search is several times as fast on sorted values.
        order, levels = np.argsort(values), np.empty(len(values), np.intp)
        levels[order] = np.searchsorted(middles, values[order])
    else:
        levels = np.searchsorted(middles, values)
    return _known(axis, np.where(np.isnan(values), 0, levels + 1))


def _by_quantiles(axis: Axis, values: Floats) -> Integers:
    assert axis.numbers is not None
    present, passed = np.sort(values[~np.isnan(values)]), np.cumsum(axis.rows[1:])
    if not len(present) or present[0] == present[-1]:
        return _nearest(axis, values)
    steps = int(np.clip(min(len(present), passed[-1]) // _ROWS_PER_KNOT, 2, _MOST_KNOTS))
    shares = np.concatenate([[0], (np.arange(steps) + 0.5) / steps, [1]])
    real = axis.numbers[np.searchsorted(passed, (shares * (passed[-1] - 1)).round(), "right")]
    theirs = present[(shares * (len(present) - 1)).round().astype(int)]
    if _misfit(-theirs[::-1], real) < _misfit(theirs, real) / 2:
        values, theirs = -values, -theirs[::-1]
    knots, which = np.unique(theirs, return_inverse=True)
    return _nearest(axis, np.interp(values, knots, np.bincount(which, real) / np.bincount(which)))


def _misfit(theirs: Floats, real: Floats) -> float:
    """How far two lists of quantiles are from differing only in origin and unit."""
    shapes = [(it - it[0]) / ((it[-1] - it[0]) or 1) for it in (theirs, real)]
    centred = [(it - it.mean()) / (it.std() or 1) for it in shapes]
    return float(np.abs(centred[0] - centred[1]).sum())


def _by_frequency(axis: Axis, synthetic: Table, name: str) -> Integers:
    """The missing value takes part, since it may have been given a code."""
    cells = (
        numbers_of(synthetic, name)
        if is_numeric(synthetic, name)
        else dictionary(synthetic, name)[1]
    )
    _, which, counts = np.unique(cells, return_inverse=True, return_counts=True)
    real = np.argsort(-axis.rows, kind="stable")[: min(len(counts), np.count_nonzero(axis.rows))]
    level_of = np.full(len(counts), len(axis.rows), np.min_scalar_type(len(axis.rows)))
    level_of[np.argsort(-counts, kind="stable")[: len(real)]] = real
    return level_of[which]
