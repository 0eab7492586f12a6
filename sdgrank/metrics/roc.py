"""The area under the ROC curve, and how far chance moves it."""

import math

import numpy as np

from sdgrank.metrics.confidence import Z
from sdgrank.metrics.encoding.table import Floats


def area_under_curve(scores: Floats, labels: Floats) -> float:
    """The chance that a row of label 1 scores above one of label 0. A tie counts half."""
    zeros, ones = np.sort(scores[labels == 0]), np.sort(scores[labels == 1])
    below = np.searchsorted(zeros, ones, "left") + np.searchsorted(zeros, ones, "right")
    return float(below.mean() / (2 * len(zeros)))


def auc_interval(area: float, zeros: int, ones: int) -> tuple[float, float]:
    """The 95% interval of Hanley and McNeil (1982), for so many people of each label."""
    variance = (
        area * (1 - area)
        + (ones - 1) * (area / (2 - area) - area**2)
        + (zeros - 1) * (2 * area**2 / (1 + area) - area**2)
    ) / (zeros * ones)
    margin = Z * math.sqrt(max(variance, 0))
    return max(area - margin, 0.0), min(area + margin, 1.0)
