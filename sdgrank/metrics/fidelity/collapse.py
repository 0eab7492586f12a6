"""Whether a table is too small, repeats a few rows, or has lost most of a column.

Distances forgive these faults. A mean hides one ruined column among many, and a test that allows
for chance finds nothing wrong with a handful of rows.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.labels import FEWEST_PEOPLE, people_counts
from sdgrank.metrics.encoding.numeric import BINS, LARGE_SHARE
from sdgrank.metrics.encoding.rounding import number_text
from sdgrank.metrics.encoding.table import (
    MISSING,
    Floats,
    Integers,
    Table,
    by_name,
    levels,
    sorted_numbers,
)
from sdgrank.metrics.encoding.weights import level_totals
from sdgrank.metrics.linked.parts import table_comparisons
from sdgrank.metrics.linked.schema import qualified
from sdgrank.metrics.metric import Value
from sdgrank.tables.microdata.column import tally
from sdgrank.tables.microdata.headers import match_names
from sdgrank.tables.microdata.roles import Kind

_ENOUGH_PEOPLE = 5000
"""A table of so many people is of full size, however large the real one is."""
_TRACE = 0.1
"""What keeps under this part of its real share is a trace."""
_FEWEST_EXPECTED = 20
"""Where so many people are expected, chance leaves only a trace about once in 100,000 times."""
_LEAST_VARIETY = 0.2
"""Other than an outcome, a column that is nearly constant says too little to ruin a table."""
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def effective_size(comparison: Comparison) -> Value:
    real, synthetic = comparison.real, comparison.synthetic
    people, distinct = min(real.people, synthetic.people), len(_repeats(synthetic))
    # How many distinct records so many real people would have.
    expected = np.sum(1 - (1 - people / real.people) ** _repeats(real))
    worth = people * min(distinct / expected, 1)
    details = {"people": synthetic.people, "distinct": distinct}
    return Value(min(worth / min(real.people, _ENOUGH_PEOPLE), 1), details)


@cached
def _repeats(table: Table) -> Integers:
    """How many people have each record. Numbers count by level, so rounding makes no repeats."""
    records = np.zeros(len(table), np.uint64)
    for index in by_name(table):
        records += levels(table, index) + np.uint64(1)
        records *= _MIXER
    if table.person is not None:
        rows, records = records ^ (records >> np.uint64(32)), np.zeros(table.people, np.uint64)
        np.add.at(records, table.person, rows * _MIXER)
    return np.unique_counts(records).counts


class _Loss(NamedTuple):
    share: float
    absent: Sequence[str] = ()
    """The categories that are gone, of which many people were expected."""


def lost_values(comparison: Comparison) -> Value:
    """Of a database, the worst column of any table."""
    found = {
        qualified(table, name): _loss(part.real, part.synthetic, index, name in _outcomes(part))
        for table, part in table_comparisons(comparison).items()
        for index, name in enumerate(part.real.names)
        if len(part.real)
    }
    losses = {name: it.share for name, it in found.items()}
    if not any(losses.values()):
        return Value(0, {"columns": losses})
    worst = max(sorted(losses), key=losses.__getitem__)
    absent = {name: list(it.absent) for name, it in found.items() if it.absent}
    return Value(losses[worst], {"columns": losses, "worst": worst, "absent": absent})


def _outcomes(part: Comparison) -> set[str | None]:
    spec = part.real_data.spec
    analyses = spec.analyses.values() if spec else ()
    named = [name for it in analyses for name in (it.outcome, it.event) if name]
    return {part.roles.target, *match_names(named, part.real.names).values()}


def _loss(real: Table, synthetic: Table, index: int, is_outcome: bool) -> _Loss:
    """As a share of the real rows that differ from the commonest level, which carry all that the
    column says. So losing a rare outcome is losing everything, and so is losing a large group."""
    if not len(synthetic):
        return _Loss(1)
    ours, theirs = (level_totals(it, index) / len(it) for it in (real, synthetic))
    people = min(real.people, synthetic.people)
    expected = np.minimum(people_counts(real, index) * people / real.people, ours * len(synthetic))
    # Where people have several rows, the same few may hold many levels.
    if min(expected.sum() - expected[ours.argmax()], people) < _FEWEST_EXPECTED:
        return _Loss(0)

    def is_gone(kept: Any, of: Any) -> Any:
        """A trace can still be studied if enough people make it up, and it is not too faint."""
        is_few = kept * synthetic.people < FEWEST_PEOPLE
        return kept < np.where(is_few, _TRACE, _TRACE**2) * of

    column, variety = real.columns[index], 1 - ours.max()
    whole = variety if is_outcome else max(variety, _LEAST_VARIETY)
    if column.is_numeric and _far_out(synthetic, index) > _TRACE:
        return _Loss(1)
    is_constant = is_gone(1 - theirs.max(), variety)
    if is_constant and theirs.argmax() != ours.argmax():
        return _Loss(1)
    is_lost = _out_of_reach(real, synthetic, index) if column.is_numeric else is_gone(theirs, ours)
    is_lost &= expected >= _FEWEST_EXPECTED
    is_lost[MISSING] = False  # Filling gaps in loses no value.
    share = min(float((variety if is_constant else ours[is_lost].sum()) / whole), 1)
    if not is_lost.any() or not (groups := _groups(real, index)):
        return _Loss(share)
    absent = [name for level, name in groups.items() if is_lost[level]]
    return _Loss(1 if ours[is_lost].max() >= LARGE_SHARE else share, absent)


def _groups(real: Table, index: int) -> dict[int, str]:
    """By level, the categories, or the values of a column that has few, such as stages."""
    column = real.columns[index]
    if not column.is_numeric:
        return dict(enumerate(column.labels, 1))
    distinct = tally(real.values[index])[0]
    if column.kind is Kind.DATE or len(distinct) > BINS:
        return {}
    places = np.searchsorted(column.edges, distinct, "right") + 1
    return dict(zip(places.tolist(), map(number_text, distinct), strict=True))


def _far_out(synthetic: Table, index: int) -> float:
    """The share of cells that miss the real range by half its width, which no smoothing does."""
    column, numbers = synthetic.columns[index], sorted_numbers(synthetic, index)
    reach = (column.high - column.low) / 2 or np.inf
    below, within = np.searchsorted(numbers, [column.low - reach, column.high + reach])
    return float(below + len(numbers) - within) / len(synthetic)


def _out_of_reach(real: Table, synthetic: Table, index: int) -> NDArray[np.bool_]:
    """The levels beyond the real numbers that lie nearest to the synthetic extremes.

    A level within that range is not lost, since smoothing empties that of a common value.
    """
    column = real.columns[index]
    ours, theirs = sorted_numbers(real, index), sorted_numbers(synthetic, index)
    if not len(ours) or not len(theirs):
        return np.ones(column.level_count, bool)
    ends = [_nearest(ours, it) for it in theirs[[0, -1]]]
    first, last = np.searchsorted(column.edges, ends, "right") + 1
    level = np.arange(column.level_count)
    beyond: NDArray[np.bool_] = (level < first) | (level > last)
    return beyond


def _nearest(numbers: Floats, value: float) -> float:
    place = int(np.searchsorted(numbers, value))
    beside = numbers[max(place - 1, 0) : place + 1]
    return float(beside[np.abs(beside - value).argmin()])
