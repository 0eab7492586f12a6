"""Rows that were copied outright."""

import numpy as np
from numpy.typing import NDArray

from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison, RealData
from sdgrank.metrics.encoding.table import Table, row_hashes
from sdgrank.metrics.metric import Value
from sdgrank.metrics.privacy.people import person_means


def _copied(table: Table, real: Table) -> NDArray[np.bool_]:
    """Which of a table's rows equal a real row."""
    hashes, real_hashes = row_hashes(table, 0), row_hashes(real, 0)
    order = np.argsort(real_hashes)
    twins = order.take(np.searchsorted(real_hashes[order], hashes), mode="clip")
    rows = np.flatnonzero(real_hashes[twins] == hashes)
    for values, real_values in zip(table.values, real.values, strict=True):
        ours, theirs = values[rows], real_values[twins[rows]]
        rows = rows[(ours == theirs) | (np.isnan(ours) & np.isnan(theirs))]
    return np.bincount(rows, minlength=len(table)) > 0


@cached
def _share_in_holdout(real_data: RealData) -> float:
    holdout = real_data.holdout
    return float(person_means(holdout, _copied(holdout, real_data.real)).mean())


def exact_copies(comparison: Comparison) -> Value:
    """Beside it, the share of holdout rows that equal a real row: what coincidence gives."""
    rows = _copied(comparison.synthetic, comparison.real)
    details: dict[str, float] = {"rows": int(rows.sum())}
    if comparison.real_data.held_out is not None:
        details["holdout"] = _share_in_holdout(comparison.real_data)
    return Value(float(person_means(comparison.synthetic, rows).mean()), details)
