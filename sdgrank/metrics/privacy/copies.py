"""Rows that were copied outright."""

import numpy as np

from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison, RealData
from sdgrank.metrics.encoding.table import Table, row_hashes
from sdgrank.metrics.metric import Value


def _copied(table: Table, real: Table) -> int:
    """How many of a table's rows equal a real row."""
    hashes, real_hashes = row_hashes(table, 0), row_hashes(real, 0)
    order = np.argsort(real_hashes)
    twins = order.take(np.searchsorted(real_hashes[order], hashes), mode="clip")
    rows = np.flatnonzero(real_hashes[twins] == hashes)
    for values, real_values in zip(table.values, real.values, strict=True):
        ours, theirs = values[rows], real_values[twins[rows]]
        rows = rows[(ours == theirs) | (np.isnan(ours) & np.isnan(theirs))]
    return len(rows)


@cached
def _share_in_holdout(real_data: RealData) -> float:
    return _copied(real_data.holdout, real_data.real) / len(real_data.holdout)


def exact_copies(comparison: Comparison) -> Value:
    """Beside it, the share of holdout rows that equal a real row: what coincidence gives."""
    rows = _copied(comparison.synthetic, comparison.real)
    details: dict[str, float] = {"rows": rows}
    if comparison.real_data.held_out is not None:
        details["holdout"] = _share_in_holdout(comparison.real_data)
    return Value(rows / len(comparison.synthetic), details)
