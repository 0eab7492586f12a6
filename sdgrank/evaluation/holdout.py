"""A holdout only serves if it shares no rows with the training data or a synthetic table."""

import math

import numpy as np

from sdgrank.core.phrases import percent
from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import RealData
from sdgrank.metrics.encoding.table import Table, row_hashes


def holdout_fault(real: Table, holdout: Table) -> str | None:
    """A holdout drawn from the training rows would make every copy look safe.

    Some rows of a true holdout equal training rows too: about the share of training rows that
    equal another one.
    """
    rows, counts = np.unique(row_hashes(real, 0), return_counts=True)
    held_out = row_hashes(holdout, 0)
    if len(holdout) == len(real) and np.array_equal(np.sort(held_out), np.repeat(rows, counts)):
        return "the holdout is the training table"
    shared = _share_among(holdout, real)
    by_chance = counts[counts > 1].sum() / len(real)
    noise = 2 * math.sqrt(1 / len(holdout) + 1 / len(real))
    if shared - by_chance > min(0.1 + noise, 0.9):
        return f"{percent(shared)} of the holdout's rows are training rows"
    return None


def is_holdout(table: Table, real_data: RealData) -> bool:
    """Whether most of a table's rows are those of the holdout, which chance does not explain."""
    if (holdout := real_data.held_out) is None:
        return False
    return _share_among(table, holdout) - _share_by_chance(real_data) > 0.5


@cached
def _share_by_chance(real_data: RealData) -> float:
    return _share_among(real_data.real, real_data.holdout)


def _share_among(table: Table, other: Table) -> float:
    """The share of a table's rows that the other has too."""
    ours, theirs = np.sort(row_hashes(table, 0)), np.sort(row_hashes(other, 0))
    return float(np.mean(theirs.take(np.searchsorted(theirs, ours), mode="clip") == ours))
