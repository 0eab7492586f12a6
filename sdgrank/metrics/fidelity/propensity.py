"""Propensity scores: how well a model tells synthetic rows from real ones."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from sdgrank.metrics.algorithms.boosting import binned, held_out_probabilities
from sdgrank.metrics.algorithms.logit import fitted_probabilities
from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.features import one_hot
from sdgrank.metrics.encoding.table import (
    Column,
    Floats,
    Table,
    by_name,
    person_lots,
    person_of,
    stack,
)
from sdgrank.metrics.metric import UndefinedError, Value
from sdgrank.metrics.roc import area_under_curve, auc_interval
from sdgrank.tables.microdata.roles import Kind

FEWEST_ROWS = 10


def pmse(comparison: Comparison, *, folds: int) -> Value:
    probabilities, labels = _boosted(comparison, folds)
    return _value(
        probabilities, labels, {"auc": area_under_curve(probabilities, labels), "folds": folds}
    )


def detection(comparison: Comparison, *, folds: int) -> Value:
    """Unlike `pmse`, it does not shrink as the tables' sizes move apart."""
    area = area_under_curve(*_boosted(comparison, folds))
    return Value(
        area, interval=auc_interval(area, comparison.real.people, comparison.synthetic.people)
    )


@cached
def _boosted(comparison: Comparison, folds: int) -> tuple[Floats, Floats]:
    """For each row, the probability that it is synthetic, from trees that have not seen it; and
    whether it is."""
    both, labels = _labelled(comparison)
    columns = by_name(both)
    categorical = np.array([not both.columns[index].is_numeric for index in columns])
    lots = person_lots(both, comparison.seed)[person_of(both)]
    order = np.argsort(lots)
    # A person's rows share a fold, and so do their copies, or the model would learn them by heart.
    fold_of = lots[order] % np.uint64(folds)
    bins, labels = binned(both, columns)[order], labels[order]
    probabilities = np.empty(len(both))
    for fold in np.unique(fold_of):
        held = fold_of == fold
        if held.all() or np.ptp(labels[~held]) == 0:
            raise UndefinedError("one table has too few distinct rows to spread over the folds")
        probabilities[held] = held_out_probabilities(bins, categorical, labels, held)
    return probabilities, labels


def pmse_logit(comparison: Comparison) -> Value:
    features, labels = _main_effects(comparison)
    return _value(fitted_probabilities(features, labels), labels, {})


def _main_effects(comparison: Comparison) -> tuple[csr_array, Floats]:
    """Apart from the fit, so that the stacked table is freed before it starts."""
    both, labels = _labelled(comparison)
    intercept = Column("", Kind.CATEGORICAL), np.zeros(len(both), np.int32)
    terms = Table((*both.columns, intercept[0]), (*both.values, intercept[1]))
    return one_hot(terms, comparison.real, by_name(terms)), labels


def _labelled(comparison: Comparison) -> tuple[Table, Floats]:
    """Both tables as one, and 1 for each synthetic row."""
    sizes = [len(comparison.real), len(comparison.synthetic)]
    if min(sizes) < FEWEST_ROWS:
        raise UndefinedError(f"needs at least {FEWEST_ROWS} rows in each table")
    return stack(comparison.real, comparison.synthetic), np.repeat([0.0, 1.0], sizes)


def _value(probabilities: Floats, labels: Floats, details: dict[str, Any]) -> Value:
    share = float(labels.mean())
    error = float(np.square(probabilities - share).mean())
    return Value(error, {**details, "if_separable": share * (1 - share)})
