"""Each real person's score in several membership attacks. No score sees who is a member."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.table import Floats, Integers
from sdgrank.metrics.metric import UndefinedError
from sdgrank.metrics.privacy.leaks.population import RankedColumn, drifted, population
from sdgrank.metrics.privacy.leaks.views import LeakView, views, written_fields

EXACT_VALUES = "exact values"

_FEW_HOLDERS = 10
_BY_ACCIDENT = 0.1
"""How often a value turns up that no member has, as a share of how often one member's does."""


class Attack(NamedTuple):
    name: str
    scores: Floats
    """Members first. A higher score claims a member."""
    share: float
    """This attack's share of the false alarms."""
    view: LeakView | None = None


@cached
def attacks(comparison: Comparison) -> list[Attack]:
    _ = comparison.holdout
    found = [
        Attack(_name(view), view.findings.leads, view.share / 2, view)
        for view in views(comparison, like_holdout=True)
    ]
    if not found:
        raise UndefinedError("no column varies in the table and is alike in real data and holdout")
    return [*found, Attack(EXACT_VALUES, _exact_values(comparison), 1 / 2)]


def _name(view: LeakView) -> str:
    return f"{view.reading} {'histories' if view.of_histories else 'rows'}"


def _exact_values(comparison: Comparison) -> Floats:
    """The log likelihood ratio of a person's rare values, were cells drawn from members' cells."""
    everyone = population(comparison.real_data)
    share, scores = everyone.members / everyone.people, np.zeros(len(everyone.person))
    for _, column, levels in exact_levels(comparison):
        counts = np.bincount(levels, minlength=len(column.rows) + 1)[:-1]
        is_rare = (column.people <= _FEW_HOLDERS) & (column.people > 0)
        if not counts[is_rare].any():
            continue
        # The rate is the column's own, so a column that reuses few values has little say.
        rate = counts[is_rare].sum() / (column.people[is_rare].sum() * share)
        others = (column.people - 1).clip(0) * share + _BY_ACCIDENT
        ratios = np.minimum(counts, rate * column.people + 1) * np.log1p(1 / others) - rate
        scores += (ratios * is_rare)[column.levels]
    return everyone.person_means(scores)


def exact_levels(comparison: Comparison) -> Iterator[tuple[str, RankedColumn, Integers]]:
    """Each column's synthetic levels, where a number that is only near a real one has none."""
    for name, (column, levels, is_moved) in written_fields(comparison).items():
        if name in drifted(population(comparison.real_data)):
            continue
        if is_moved is not None:
            levels = np.where(is_moved, len(column.rows), levels)
        yield name, column, levels
