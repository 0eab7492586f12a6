"""The reference rows: a copy of the real table, and real rows that no generator has seen."""

from dataclasses import replace

import numpy as np

from sdgrank.metrics.context import Comparison, RealData
from sdgrank.metrics.encoding.table import shuffled


def copy_of_real(real_data: RealData) -> Comparison:
    return Comparison(real_data, real_data.real)


def whole_holdout(real_data: RealData) -> Comparison:
    """Fresh rows, for the metrics that use no holdout themselves."""
    return Comparison(replace(real_data, held_out=None), real_data.holdout)


def split_holdout(real_data: RealData) -> Comparison:
    """Half of the holdout plays the synthetic table, and is judged with the other half."""
    rows = shuffled(real_data.holdout, real_data.seed)
    fresh = np.arange(len(rows)) % 2 == 0
    if fresh.all():
        fault = "a holdout of one row cannot be split"
        return Comparison(replace(real_data, held_out=None, holdout_fault=fault), rows)
    return Comparison(replace(real_data, held_out=rows.take(~fresh)), rows.take(fresh))
