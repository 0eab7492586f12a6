"""Propensity scores: how well a model tells synthetic rows from real ones."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sdgrank.metrics.algorithms.boosting import (
    FEWEST_LEAVES,
    Bins,
    binned,
    held_out_probabilities,
)
from sdgrank.metrics.algorithms.logit import fitted_probabilities
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.features import one_hot
from sdgrank.metrics.encoding.table import (
    Column,
    Floats,
    Integers,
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
MANY_PEOPLE = 20_000
"""With so many, one split into training and test people fixes an AUC to within 0.01."""
_LEAVES = 8
"""Trees with fewer miss that columns are related, which is all that tells many tables apart."""
_TOO_ALIKE = "one table has too few distinct rows to spread over the folds"


def pmse(comparison: Comparison, *, folds: int) -> Value:
    stacked = _Stacked.of(*_labelled(comparison), folds, comparison.seed)
    if comparison.real.person is None:
        held_out = probabilities = stacked.cross_validated(FEWEST_LEAVES)
    else:
        held_out = stacked.cross_validated(_LEAVES)
        probabilities = _shrunk(held_out, stacked.labels)
    details = {"auc": area_under_curve(held_out, stacked.labels), "folds": folds}
    return _value(probabilities, stacked.labels, details)


def _shrunk(probabilities: Floats, labels: Floats) -> Floats:
    """By their calibration slope. Trees learn a person's many rows by heart, and are then as sure
    of strangers, but wrong. That would score real people as badly as noise."""
    spread = probabilities - probabilities.mean()
    slope = np.clip(spread @ labels / max(spread @ spread, 1e-12), 0, 1)
    shrunk: Floats = labels.mean() + slope * spread
    return shrunk


def detection(comparison: Comparison, *, folds: int) -> Value:
    """Unlike `pmse`, it does not shrink as the tables' sizes move apart."""
    stacked = _Stacked.of(*_with_rare_categories_merged(comparison), folds, comparison.seed)
    if comparison.real.people < MANY_PEOPLE:
        scored, share = (stacked.cross_validated(_LEAVES), stacked.labels), 1.0
        test = "cross-validation"
    else:
        held = stacked.fold != 0
        if not held.any() or np.ptp(stacked.labels[held]) == 0:
            raise UndefinedError(_TOO_ALIKE)
        scored, share = (stacked.probabilities(held, _LEAVES), stacked.labels[held]), 1 - 1 / folds
        test = f"fitted on 1 of {folds} folds, tested on the others"
    # Below a half, the trees have learnt only the accidents of their folds.
    area = max(area_under_curve(*scored), 0.5)
    people = (max(round(it.people * share), 1) for it in (comparison.real, comparison.synthetic))
    return Value(area, {"test": test}, interval=auc_interval(area, *people))


def _with_rare_categories_merged(comparison: Comparison) -> tuple[Table, Floats]:
    """A rare category's code says whether the real table has it, which gives fresh rows away."""
    both, labels = _labelled(comparison)
    for codes in (both.values[index] for index in both.categorical):
        counts = np.bincount(codes)
        if np.any(is_rare := counts < FEWEST_ROWS, where=counts > 0):
            codes[is_rare[codes]] = len(counts)
    return both, labels


class _Stacked(NamedTuple):
    """Both tables' rows, binned. A label is 1 for a synthetic row."""

    bins: Bins
    categorical: NDArray[np.bool_]
    labels: Floats
    fold: Integers

    @classmethod
    def of(cls, both: Table, labels: Floats, folds: int, seed: int) -> "_Stacked":
        columns = by_name(both)
        categorical = np.array([not both.columns[index].is_numeric for index in columns])
        lots = person_lots(both, seed)[person_of(both)]
        order = np.argsort(lots)
        # A person's rows share a fold, and so do their copies, or the model would learn them.
        fold = (lots[order] % np.uint64(folds)).astype(np.uint8)
        return cls(binned(both, columns).take(order, axis=0), categorical, labels[order], fold)

    def probabilities(self, held: NDArray[np.bool_], leaves: int) -> Floats:
        """That the held-out rows are synthetic, from trees that were fitted on the others."""
        if held.all() or np.ptp(self.labels[~held]) == 0:
            raise UndefinedError(_TOO_ALIKE)
        return held_out_probabilities(self.bins, self.categorical, self.labels, held, leaves)

    def cross_validated(self, leaves: int) -> Floats:
        probabilities = np.empty(len(self.labels))
        for fold in np.unique(self.fold):
            held = self.fold == fold
            probabilities[held] = self.probabilities(held, leaves)
        return probabilities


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
