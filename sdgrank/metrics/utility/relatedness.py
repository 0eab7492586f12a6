"""Whether anything in a table is related to the target, beyond chance."""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtrc

from sdgrank.metrics.encoding.table import Table, by_name, levels

FALSE_SIGNALS = 0.03
"""For each test. It is lax, since to miss a weak signal is the worse mistake."""


def is_related(table: Table, target: int) -> bool:
    """Whether some column, or all of them together, is related to the target beyond chance."""
    by_column = [list(_tests(table, index, target)) for index in by_name(table, without=target)]
    if not (by_column := [tests for tests in by_column if tests]):
        return False
    each = np.array([chdtrc(*it) for tests in by_column for it in tests])
    together = chdtrc(*np.sum([tests[-1] for tests in by_column], axis=0))
    return bool(min(each.min() * len(each), together) < FALSE_SIGNALS)


def _tests(table: Table, index: int, target: int) -> Iterator[tuple[int, float]]:
    """Degrees of freedom and χ²: of Pearson's test and, for a number, of a test for trend."""
    width = table.columns[target].level_count
    cells = levels(table, index).astype(np.intp) * width + levels(table, target)
    counts = np.bincount(cells, minlength=table.columns[index].level_count * width)
    counts = counts.reshape(-1, width)
    counts = counts[np.ix_(counts.any(axis=1), counts.any(axis=0))]
    if min(counts.shape) < 2:
        return
    in_level, in_class = counts.sum(axis=1), counts.sum(axis=0)
    expected = np.outer(in_level, in_class) / len(table)
    freedom = len(in_class) - 1
    yield freedom * (len(in_level) - 1), (np.square(counts - expected) / expected).sum()
    if table.columns[index].is_numeric:
        ranks = in_level.cumsum() - (in_level + len(table)) / 2
        between = (np.square(ranks @ counts) / in_class).sum()
        yield freedom, len(table) * between / (in_level @ np.square(ranks))
