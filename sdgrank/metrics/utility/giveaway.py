"""Columns from which alone the target can be read, such as the cause of a death."""

from collections.abc import Iterator

import numpy as np

from sdgrank.core.phrases import listed, quoted
from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import RealData
from sdgrank.metrics.encoding.joint import tally_cells
from sdgrank.metrics.encoding.labels import FEWEST_PEOPLE
from sdgrank.metrics.encoding.table import MISSING, Floats, Integers, Table, levels
from sdgrank.metrics.linked.parts import table_data

LEFT_OVER = 0.02
"""A column gives the target away if it leaves at most this share of the errors of a blind guess."""


def giveaway_notes(real_data: RealData) -> Iterator[str]:
    for part in table_data(real_data).values():
        if (target := part.roles.target) and (found := giveaways(part.real, part.target)):
            names = listed((quoted(part.real.names[it]) for it in found), "or")
            yield (
                f"{names} alone gives the target {quoted(target)} away, so prediction is easy for "
                "any table that keeps this one link. If it is not known when a prediction is "
                "needed, put it under `columns.ignore`."
            )


@cached
def giveaways(real: Table, target: int) -> list[int]:
    answers = levels(real, target)
    known = answers != MISSING
    if np.count_nonzero(known) < 2 * FEWEST_PEOPLE:
        return []
    others = [index for index in range(len(real.columns)) if index != target]
    is_numeric = real.columns[target].is_numeric
    if is_numeric and len(np.unique(answers[known])) > 2:
        numbers = real.values[target][known]
        return [it for it in others if _explains(real, it, known, numbers)]
    classes = answers[known].astype(np.int64)
    blind = len(classes) - np.bincount(classes).max()
    if blind < FEWEST_PEOPLE:
        return []
    return [it for it in others if _errors(real, it, known, classes) <= LEFT_OVER * blind]


def _errors(real: Table, index: int, known: np.typing.NDArray[np.bool_], classes: Integers) -> int:
    """Of guessing each level's commonest class, or of the best single cut in a number."""
    width = int(classes.max()) + 1
    codes = levels(real, index)[known].astype(np.int64) * width + classes
    cells, counts = tally_cells(codes, real.columns[index].level_count * width, None)
    best = np.maximum.reduceat(counts, np.flatnonzero(np.diff(cells // width, prepend=-1)))
    # A category's first row teaches its class, so a column of rare categories gives nothing away.
    errors = len(classes) - int(best.sum()) + int(np.count_nonzero(best == 1))
    if not real.columns[index].is_numeric:
        return errors
    # A cut can fix only the errors within the one level that it falls in.
    wrong = np.bincount(cells // width, counts)[np.unique(cells // width)] - best
    level = np.unique(cells // width)[wrong.argmax()]
    if level == MISSING or errors - wrong.max() > LEFT_OVER * len(classes):
        return errors
    inside = codes // width == level
    return (
        errors - int(wrong.max()) + _cut_errors(real.values[index][known][inside], classes[inside])
    )


def _cut_errors(numbers: Floats, classes: Integers) -> int:
    order = np.argsort(numbers)
    ends = np.flatnonzero(np.diff(numbers[order], append=np.inf))
    before = np.array([np.cumsum(classes[order] == it)[ends] for it in np.unique(classes)])
    return len(classes) - int((before.max(axis=0) + (before[:, -1:] - before).max(axis=0)).max())


def _explains(real: Table, index: int, known: np.typing.NDArray[np.bool_], numbers: Floats) -> bool:
    """Whether a straight line, or the mean of each category, leaves next to no variance."""
    values = real.values[index][known]
    if real.columns[index].is_numeric:
        if np.isnan(values).any() or not np.ptp(values):
            return False
        with np.errstate(all="ignore"):
            return bool(1 - np.corrcoef(values, numbers)[0, 1] ** 2 <= LEFT_OVER**2)
    sizes = np.bincount(values)
    left = numbers - (np.bincount(values, numbers) / np.maximum(sizes, 1))[values]
    is_coarse = 2 * np.count_nonzero(sizes) <= len(numbers)
    return bool(is_coarse and left.var() <= LEFT_OVER**2 * numbers.var())
