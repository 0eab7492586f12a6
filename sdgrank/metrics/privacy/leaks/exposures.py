"""The rows behind each finding. No report may show them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.table import Integers
from sdgrank.metrics.metric import UndefinedError
from sdgrank.metrics.privacy.leaks.advantage import Advantage, strongest
from sdgrank.metrics.privacy.leaks.attacks import exact_levels
from sdgrank.metrics.privacy.leaks.copied import clearest, equal_rows
from sdgrank.metrics.privacy.leaks.findings import RowPairs
from sdgrank.metrics.privacy.leaks.identifiers import leaks
from sdgrank.metrics.privacy.leaks.views import LeakView
from sdgrank.metrics.privacy.people import first_rows
from sdgrank.ranking.leak_verdict import MOST_ADVANTAGE


class Exposure(NamedTuple):
    found: str
    real_rows: Integers
    synthetic_rows: Integers


def exposures(comparison: Comparison) -> Iterator[Exposure]:
    if comparison.real.columns:
        if view := clearest(comparison):
            rows = view.as_rows(view.findings.matches, comparison)
            yield Exposure("history" if view.of_histories else "record", *rows)
        else:
            yield Exposure("equal, perhaps by chance", *equal_rows(comparison))
        yield from _taking_part(comparison)
    for leak in leaks(comparison):
        if leak.values:
            yield Exposure(f"value of {leak.column}", leak.real_rows, leak.synthetic_rows)


def _taking_part(comparison: Comparison) -> Iterator[Exposure]:
    try:
        advantage = strongest(comparison)
    except UndefinedError:  # The verdict says why there was no attack.
        return
    if advantage.bound <= MOST_ADVANTAGE or advantage.observed < 0:
        return
    if advantage.attack.view is None:
        yield from _own_values(comparison)
    elif not clearest(comparison):
        yield _nearest(comparison, advantage, advantage.attack.view)


def _own_values(comparison: Comparison) -> Iterator[Exposure]:
    """The members who have a value that nobody else has, and that the table repeats."""
    for name, column, levels in exact_levels(comparison):
        row_of = np.full(len(column.rows) + 1, -1)
        row_of[levels[::-1]] = np.arange(len(levels))[::-1]
        own = column.levels[: len(comparison.real)]
        rows = np.flatnonzero((column.people[own] == 1) & (row_of[own] >= 0))
        yield Exposure(f"value of {name}", rows, row_of[own[rows]])


def _nearest(comparison: Comparison, advantage: Advantage, view: LeakView) -> Exposure:
    """As many members as are exposed, those whom the attack is surest of."""
    members = comparison.real.people
    people = np.argsort(-advantage.attack.scores[:members])[: math.ceil(advantage.bound * members)]
    rows = people if view.of_histories else first_rows(comparison.real)[people]
    return Exposure("near", *view.as_rows(RowPairs(rows, view.findings.closest[rows]), comparison))
