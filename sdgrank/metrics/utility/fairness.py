"""Fairness: whether a model trained on the synthetic table treats groups alike."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.table import Integers, levels
from sdgrank.metrics.metric import UndefinedError, Value
from sdgrank.metrics.utility.prediction import mean_over_models

Mask = NDArray[np.bool_]


def parity_gap(comparison: Comparison, *, models: tuple[str, ...], smallest_group: int) -> Value:
    return _gap(comparison, models, smallest_group, given_truth=False)


def odds_gap(comparison: Comparison, *, models: tuple[str, ...], smallest_group: int) -> Value:
    return _gap(comparison, models, smallest_group, given_truth=True)


def _gap(
    comparison: Comparison, models: tuple[str, ...], smallest: int, *, given_truth: bool
) -> Value:
    """The widest gap over the protected columns and the classes, each class against the rest."""
    holdout = comparison.holdout
    groupings = [levels(holdout, holdout.names.index(n)) for n in comparison.roles.protected]

    def gaps(truth: NDArray[Any], predicted: NDArray[Any]) -> Iterator[float]:
        for label in np.union1d(truth, predicted):
            everyone = np.ones(len(truth), bool)
            for among in (truth == label, truth != label) if given_truth else (everyone,):
                for groups in groupings:
                    rates = _rates(groups[among], predicted[among] == label, smallest)
                    if len(rates) > 1:
                        yield float(np.ptp(rates))

    def widest(truth: NDArray[Any], predicted: NDArray[Any]) -> float:
        if found := list(gaps(truth, predicted)):
            return max(found)
        raise UndefinedError(f"the holdout lacks two protected groups of {smallest} rows or more")

    value = mean_over_models(comparison, models, widest)
    sizes = np.concatenate([np.bincount(groups) for groups in groupings])
    too_small = int(np.count_nonzero((sizes > 0) & (sizes < smallest)))
    return Value(value.number, {**value.details, "groups_too_small": too_small})


def _rates(groups: Integers, chosen: Mask, smallest: int) -> NDArray[np.float64]:
    sizes = np.bincount(groups)
    large = sizes >= smallest
    return np.bincount(groups[chosen], minlength=len(sizes))[large] / sizes[large]
