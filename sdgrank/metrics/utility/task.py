"""What a model is asked to predict. Loads no scikit-learn."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdgrank.metrics.context import RealData
from sdgrank.metrics.encoding.features import standardised
from sdgrank.metrics.encoding.table import Table, level_counts, levels
from sdgrank.metrics.metric import UndefinedError

MOST_CLASSES = 100


@dataclass(frozen=True)
class PredictionTask:
    """Predicting one column from the others, which the real table scales."""

    real: Table
    target: int
    seed: int

    @classmethod
    def of(cls, real_data: RealData) -> "PredictionTask":
        real, target = real_data.real, real_data.target
        column = real.columns[target]
        if len(real.columns) < 2:
            raise UndefinedError("there is no column to predict the target from")
        classes = np.count_nonzero(level_counts(real, target))
        if not column.low < column.high if column.is_numeric else classes < 2:
            raise UndefinedError("the target has only one value in the real table")
        if classes > MOST_CLASSES:
            raise UndefinedError(f"the target has more classes than the limit of {MOST_CLASSES}")
        return cls(real, target, real_data.seed)

    @property
    def is_regression(self) -> bool:
        return self.real.columns[self.target].is_numeric

    def answers(self, table: Table) -> NDArray[Any]:
        """A missing value is a class of its own, but stays NaN in a numeric target."""
        if self.is_regression:
            return standardised(table, self.real, self.target)
        return levels(table, self.target).astype(np.intp)
