"""How well boosted trees, trained on synthetic rows, predict the real people of the holdout.

These are quick at any size, and load no scikit-learn.
"""

import math
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from sdgrank.metrics.algorithms.boosting import Bins, binned, held_out_probabilities
from sdgrank.metrics.cache import cached
from sdgrank.metrics.confidence import Z
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.labels import people_among, people_counts
from sdgrank.metrics.encoding.table import (
    Floats,
    Table,
    by_name,
    levels,
    person_lots,
    person_of,
    stack,
)
from sdgrank.metrics.metric import UndefinedError, Value
from sdgrank.metrics.roc import area_under_curve, auc_interval
from sdgrank.metrics.utility.relatedness import FALSE_SIGNALS, is_related
from sdgrank.metrics.utility.task import PredictionTask

_FEWEST_TO_TELL = 500
"""Among fewer people, the tests would miss signals from which the trees do learn."""
_NUDGE = 0.01
"""So near a half the logistic curve is straight, and trees for two classes fit least squares."""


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
        _interval(area, int(counts.sum() - counts[code]), int(counts[code]))
        for area, code in zip(areas, classes, strict=True)
    ]
    low, high = np.mean(intervals, axis=0).tolist()
    real = fmean(_areas(task.real, task, holdout, classes))
    return Value(
        fmean(areas), {"real": real, "classes": max(len(classes), 2)}, interval=(low, high)
    )


def boosted_r2(comparison: Comparison) -> Value:
    """Trees that do worse than the holdout's own mean get 0, as the mean does."""
    task, holdout = PredictionTask.of(comparison.real_data), comparison.holdout
    truth = task.answers(holdout)
    known = ~np.isnan(truth)
    if len(np.unique_values(truth[known])) < 2:
        raise UndefinedError("the target does not vary in the holdout")
    spread = np.square(truth[known] - truth[known].mean())
    errors, real_errors = (
        np.square(truth - _estimates(table, task, holdout))[known]
        for table in (comparison.synthetic, comparison.real)
    )
    left = errors.sum() / spread.sum()
    # The delta method for a ratio, with each person's rows summed first.
    pulls = np.bincount(person_of(holdout)[known], errors - left * spread)
    reach = Z * np.linalg.norm(pulls) / spread.sum()
    shares = 1 - np.array([left, left + reach, left - reach, real_errors.sum() / spread.sum()])
    number, low, high, real = shares.clip(0, 1).tolist()
    return Value(number, {"real": real}, interval=(low, high))


@cached
def _estimates(training: Table, task: PredictionTask, holdout: Table) -> Floats:
    answers = task.answers(training)
    if not (known := ~np.isnan(answers)).any():
        raise UndefinedError("the target is blank in every training row")
    if not known.all():
        training, answers = training.take(known), answers[known]
    centre, unit = answers.mean(), (answers.std() or 1) / _NUDGE
    labels = np.pad(0.5 + (answers - centre) / unit, (0, len(holdout)))
    held = np.arange(len(labels)) >= len(training)
    found = held_out_probabilities(*_features(stack(training, holdout), task), labels, held)
    estimates: Floats = centre + (found - 0.5) * unit
    return estimates


def _features(table: Table, task: PredictionTask) -> tuple[Bins, NDArray[np.bool_]]:
    columns = by_name(table, without=task.target)
    return binned(table, columns), np.array([not table.columns[it].is_numeric for it in columns])


def _interval(area: float, zeros: int, ones: int) -> tuple[float, float]:
    """Below a half, the width of no skill: a few people ranked backwards prove nothing."""
    low, high = auc_interval(centre := max(area, 0.5), zeros, ones)
    return max(low + area - centre, 0), high + area - centre


@cached
def _areas(
    training: Table, task: PredictionTask, holdout: Table, classes: tuple[int, ...]
) -> list[float]:
    """Trees fitted on noise rank the holdout anywhere from 0.3 to 0.7, by luck. So a table in
    which nothing predicts the target beyond chance gets what a constant model gets."""
    both = stack(training, holdout)
    bins, categorical = _features(both, task)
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
        return bool(area(code, held) - 0.5 > -ndtri(FALSE_SIGNALS / len(classes)) * spread)

    is_small = training.people < _FEWEST_TO_TELL
    if is_small or is_related(training, task.target) or any(map(predicts_own_rows, classes)):
        return [area(code, np.arange(len(both)) >= rows) for code in classes]
    return [0.5] * len(classes)
