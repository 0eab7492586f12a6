"""How well boosted trees, trained on synthetic rows, rank the real people of the holdout."""

import math
from collections.abc import Iterator
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc, ndtri

from sdgrank.metrics.algorithms.boosting import binned, held_out_probabilities
from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.labels import people_among, people_counts
from sdgrank.metrics.encoding.table import Table, by_name, levels, person_lots, person_of, stack
from sdgrank.metrics.metric import UndefinedError, Value
from sdgrank.metrics.roc import area_under_curve, auc_interval
from sdgrank.metrics.utility.task import PredictionTask

_FALSE_SIGNALS = 0.03
"""For each of three tests. It is lax, since to miss a weak signal is the worse mistake."""
_FEWEST_TO_TELL = 500
"""Among fewer people, the tests would miss signals from which the trees do learn."""


def auc(comparison: Comparison, *, most_classes: int) -> Value:
    """Of more than two classes, the mean for each against the rest."""
    task, holdout = PredictionTask.of(comparison.real_data), comparison.holdout
    counts = people_counts(holdout, task.target)
    in_both = np.flatnonzero(counts * people_counts(task.real, task.target))
    if len(in_both) < 2:
        raise UndefinedError("the holdout has only one of the target's classes")
    classes = tuple(sorted(in_both.tolist(), key=lambda code: -counts[code])[:most_classes])
    if np.count_nonzero(counts) == 2:
        classes = (max(classes),)
    areas = _areas(comparison.synthetic, task, holdout, classes)
    intervals = [
        auc_interval(area, int(counts.sum() - counts[code]), int(counts[code]))
        for area, code in zip(areas, classes, strict=True)
    ]
    low, high = np.mean(intervals, axis=0).tolist()
    real = fmean(_areas(task.real, task, holdout, classes))
    return Value(
        fmean(areas), {"real": real, "classes": max(len(classes), 2)}, interval=(low, high)
    )


@cached
def _areas(
    training: Table, task: PredictionTask, holdout: Table, classes: tuple[int, ...]
) -> list[float]:
    """Trees fitted on noise rank the holdout anywhere from 0.3 to 0.7, by luck. So a table in
    which nothing predicts the target beyond chance gets what a constant model gets."""
    both = stack(training, holdout)
    columns = by_name(both, without=task.target)
    bins = binned(both, columns)
    categorical = np.array([not both.columns[index].is_numeric for index in columns])
    answers, rows = levels(both, task.target), len(training)

    def area(code: int, held: NDArray[np.bool_]) -> float:
        labels = (answers[: len(held)] == code).astype(np.float64)
        if len(np.unique_values(labels[~held])) < 2 or len(np.unique_values(labels[held])) < 2:
            return 0.5
        scores = held_out_probabilities(bins[: len(held)], categorical, labels, held)
        # Rounding error, which the order of the rows moves, must not break ties.
        return area_under_curve(scores.round(10), labels[held])

    def predicts_own_rows(code: int) -> bool:
        """This finds what no single column shows. A person's rows stay on one side."""
        held = person_lots(training, task.seed)[person_of(training)] % np.uint64(3) == 0
        ones = people_among(training, held & (answers[:rows] == code))
        zeros = people_among(training, held & (answers[:rows] != code))
        spread = math.sqrt((zeros + ones + 1) / (12 * max(zeros * ones, 1)))
        return bool(area(code, held) - 0.5 > -ndtri(_FALSE_SIGNALS / len(classes)) * spread)

    is_small = training.people < _FEWEST_TO_TELL
    if is_small or _is_related(training, task.target) or any(map(predicts_own_rows, classes)):
        return [area(code, np.arange(len(both)) >= rows) for code in classes]
    return [0.5] * len(classes)


def _is_related(table: Table, target: int) -> bool:
    """Whether some column, or all of them together, is related to the target beyond chance."""
    by_column = [list(_tests(table, index, target)) for index in by_name(table, without=target)]
    if not (by_column := [tests for tests in by_column if tests]):
        return False
    each = chdtrc(*np.concatenate(by_column).T)
    together = chdtrc(*np.sum([tests[-1] for tests in by_column], axis=0))
    return bool(min(each.min() * len(each), together) < _FALSE_SIGNALS)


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
