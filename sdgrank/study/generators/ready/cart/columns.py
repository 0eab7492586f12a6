"""One table's columns, each drawn from those before it.

A column is an array: of floats if it holds numbers, and of integers if it holds categories.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .numbers import Floats, dominant_value
from .trees import SPLIT_LEVELS, Codes, Mask, Predictors, Settings

Column = NDArray[Any]
_MISSING, _DOMINANT, _APART = 1, 2, 3


class Pair(NamedTuple):
    real: Column
    synthetic: Column


class Coded:
    """A frame as columns, and the way back. A missing category has a code like any other."""

    def __init__(self, frame: pd.DataFrame, categorical: Collection[str]) -> None:
        self._names, self._labels = list(frame), {}
        self.columns: list[Column] = []
        for name, cells in frame.items():
            if name in categorical:
                codes, labels = pd.factorize(cells, use_na_sentinel=False)
                # The code -1, for a column whose categories are all rare, is missing too.
                self._labels[name] = np.array([*labels, None], object)
                self.columns.append(codes)
            else:
                self.columns.append(cells.to_numpy(float, na_value=np.nan))

    def frame(self, columns: Sequence[Column], rows: int) -> pd.DataFrame:
        cells = {
            name: self._labels[name][columns[at]] if name in self._labels else columns[at]
            for at, name in enumerate(self._names)
        }
        return pd.DataFrame(cells, pd.RangeIndex(rows))


def draw_columns(
    real: Sequence[Column],
    rows: int,
    settings: Settings,
    given: Sequence[Pair] = (),
    owners: Codes | None = None,
) -> list[Column]:
    """The synthetic rows have the `given` columns already. `owners` are the real rows' people."""
    if not real:
        return []
    owners = np.arange(len(real[0])) if owners is None else owners
    predictors = Predictors(owners, rows, settings)
    numeric: list[Pair] = []

    def add(pair: Pair) -> None:
        if pair.real.dtype.kind != "f":
            predictors.add_categories(*pair)
        elif not np.isnan(pair.real).all():
            predictors.add_numbers(*pair)
            numeric.append(pair)

    for pair in given:
        add(pair)
    made: dict[int, Column] = {}
    for at in sorted(range(len(real)), key=lambda at: not _has_few_levels(real[at])):
        if real[at].dtype.kind == "f":
            made[at] = _draw_numbers(real[at], numeric, predictors)
        else:
            made[at] = predictors.draw_classes(real[at])
        add(Pair(real[at], made[at]))
    return [made[at] for at in range(len(real))]


def _has_few_levels(column: Column) -> bool:
    """Such columns come first. Follow-up time, say, has one shape for the dead and another for the
    living, and a tree that does not know which is which blurs both."""
    return column.dtype.kind != "f" and len(np.unique(column)) <= SPLIT_LEVELS


def _draw_numbers(real: Floats, earlier: list[Pair], predictors: Predictors) -> Floats:
    """A discharge that always follows the admission is drawn as the length of stay."""
    present = ~np.isnan(real)
    if not present.any():
        return np.full(predictors.made, np.nan)
    base = min(
        (it for it in earlier if _bounds(it.real[present], real[present])),
        key=lambda it: float(np.nanstd(real - it.real)),
        default=None,
    )
    if base is None:
        return _draw_values(real, predictors, np.zeros(len(real), bool))[0]
    smoother = predictors.smoother(real, present)
    difference = smoother.rounded(real - base.real)
    # A value that stands out, as day 0 does, would be lost among the sums.
    distinct, counts = np.unique(real[present][smoother.is_mass], return_counts=True)
    landmark = distinct[counts.argmax()] if 0 < smoother.is_mass.mean() < 0.5 else np.nan
    steps, is_landmark = _draw_values(difference, predictors, real == landmark)
    nearest = np.fmax if np.nanmin(difference) >= 0 else np.fmin
    drawn = np.where(is_landmark, nearest(landmark, base.synthetic), base.synthetic + steps)
    # A sum past the column's range is cut to it, without crossing the base.
    low, high = np.fmin(smoother.low, base.synthetic), np.fmax(smoother.high, base.synthetic)
    return smoother.rounded(np.clip(drawn, low, high))


def _bounds(base: Floats, values: Floats) -> bool:
    """Whether one is never below the other, though chance would often put it there."""
    difference = values - base
    if not ((difference >= 0).all() or (difference <= 0).all()):
        return False
    by_chance = np.searchsorted(np.sort(base), values).mean() / len(base)
    return bool(0.05 < by_chance < 0.95 and difference.std() < values.std())


def _draw_values(real: Floats, predictors: Predictors, apart: Mask) -> tuple[Floats, Mask]:
    """First whether a value is missing, or one that dominates such as 0; then any other value.

    Real rows that are set `apart` give no value. The synthetic rows like them are returned too.
    """
    dominant = dominant_value(real[~apart])
    state = np.select([apart, np.isnan(real), real == dominant], [_APART, _MISSING, _DOMINANT], 0)
    drawn_state = predictors.draw_classes(state)
    drawn = np.where(drawn_state == _DOMINANT, dominant, np.nan)
    if (wanted := drawn_state == 0).any():
        drawn[wanted] = predictors.draw_numbers(real, state == 0, wanted)
    return drawn, drawn_state == _APART
