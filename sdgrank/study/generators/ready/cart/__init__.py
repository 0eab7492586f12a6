"""Sequential CART (Reiter, 2005; Nowok, Raab and Dibben, 2016), smoothed, on scikit-learn's trees.

Each column in turn is predicted from those before it. A synthetic row falls into a leaf and takes
its value from a real row there, the donor. Plain CART hands out the donor's own measurement, which
tells who was in the data. Here only values that many rows share are handed out as they are.

The ports of synthpop to Python do not serve: they do not smooth, or they leave the trees unpruned
and hand out rare categories. docs/generators.md compares them.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..job import Job
from .numbers import Floats, Smoother, dominant_value
from .trees import Predictors, Settings


def generate(job: Job, leaf: int = 5, rare: int = 5) -> pd.DataFrame:
    """A leaf has `leaf` real rows or more. No value of fewer than `rare` rows is handed out."""
    chance = np.random.default_rng(job.seed)
    predictors = Predictors(len(job.train), job.rows, Settings(leaf, rare), chance)
    made: dict[Hashable, Any] = {}
    numeric: list[_Numeric] = []
    for name, cells in job.train.items():
        if name in job.categorical:
            codes, labels = pd.factorize(cells, use_na_sentinel=False)
            drawn = predictors.draw_classes(codes)
            predictors.add_categories(codes, drawn)
            # The code -1 stands for missing.
            made[name] = np.append(np.asarray(labels, object), None)[drawn]  # type: ignore[call-overload]
        else:
            real = cells.to_numpy(float, na_value=np.nan)
            made[name] = _draw_column(real, numeric, predictors)
            numeric.append(_Numeric(real, made[name]))
            predictors.add_numbers(real, made[name])
    return pd.DataFrame(made)


@dataclass
class _Numeric:
    real: Floats
    synthetic: Floats


def _draw_column(real: Floats, earlier: list[_Numeric], predictors: Predictors) -> Floats:
    """A discharge that always follows the admission is drawn as the length of stay."""
    present = ~np.isnan(real)
    base = min(
        (it for it in earlier if _bounds(it.real[present], real[present])),
        key=lambda it: float(np.nanstd(real - it.real)),
        default=None,
    )
    if base is None:
        return _draw_numbers(real, predictors)
    smoother = Smoother(real[present], predictors.settings.rare)
    difference = smoother.rounded(real - base.real)
    drawn = base.synthetic + _draw_numbers(difference, predictors)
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


def _draw_numbers(real: Floats, predictors: Predictors) -> Floats:
    """First whether a value is missing, or one that dominates such as 0; then any other value."""
    dominant = dominant_value(real)
    state = np.select([np.isnan(real), real == dominant], [1, 2], 0)
    drawn_state = predictors.draw_classes(state)
    drawn = np.where(drawn_state == 2, dominant, np.nan)
    if (wanted := drawn_state == 0).any():
        drawn[wanted] = predictors.draw_numbers(real, state == 0, wanted)
    return drawn
