"""Utility for prediction: train on the synthetic table, test on the real holdout."""

from collections.abc import Callable
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdgrank.metrics.context import Comparison
from sdgrank.metrics.metric import UndefinedError, Value
from sdgrank.metrics.utility.models import predictions
from sdgrank.metrics.utility.task import PredictionTask

Score = Callable[[NDArray[Any], NDArray[Any]], float]
"""From the holdout's true answers and a model's predictions."""
Scores = dict[str, dict[str, float]]


def accuracy(comparison: Comparison, *, models: tuple[str, ...]) -> Value:
    return mean_over_models(comparison, models, _accuracy)


def f1(comparison: Comparison, *, models: tuple[str, ...]) -> Value:
    return mean_over_models(comparison, models, _macro_f1)


def r2(comparison: Comparison, *, models: tuple[str, ...]) -> Value:
    return mean_over_models(comparison, models, _r2)


def accuracy_loss(comparison: Comparison, *, models: tuple[str, ...]) -> Value:
    scores = _scores(comparison, models, _accuracy)
    loss = fmean(abs(score["synthetic"] - score["real"]) for score in scores.values())
    return Value(loss, {"models": scores})


def best_model_match(comparison: Comparison, *, models: tuple[str, ...]) -> Value:
    """A table on which the models tie picks none of them, unless they tie on real rows too."""
    if len(models) < 2:
        raise UndefinedError("needs two models to choose between")
    is_regression = PredictionTask.of(comparison.real_data).is_regression
    scores = _scores(comparison, models, _r2 if is_regression else _accuracy)
    picked, best = (_best(scores, side) for side in ("synthetic", "real"))
    details = {"best_on_synthetic": picked, "best_on_real": best}
    return Value(float(set(picked) <= set(best)), details)


def mean_over_models(comparison: Comparison, models: tuple[str, ...], score: Score) -> Value:
    scores = _scores(comparison, models, score)
    synthetic, real = (fmean(s[side] for s in scores.values()) for side in ("synthetic", "real"))
    return Value(synthetic, {"real": real, "models": scores})


def _scores(comparison: Comparison, models: tuple[str, ...], score: Score) -> Scores:
    task, holdout = PredictionTask.of(comparison.real_data), comparison.holdout
    truth = task.answers(holdout)
    sides = {"synthetic": comparison.synthetic, "real": comparison.real}
    return {
        model: {
            side: score(truth, predictions(table, task, model, holdout))
            for side, table in sides.items()
        }
        for model in models
    }


def _best(scores: Scores, side: str) -> list[str]:
    top = max(score[side] for score in scores.values())
    return [model for model, score in scores.items() if score[side] >= top - 1e-12]


def _accuracy(truth: NDArray[Any], predicted: NDArray[Any]) -> float:
    return float((truth == predicted).mean())


def _macro_f1(truth: NDArray[Any], predicted: NDArray[Any]) -> float:
    """Over the classes that the holdout has."""
    actual = np.bincount(truth)
    claimed = np.bincount(predicted, minlength=len(actual))[: len(actual)]
    hits = np.bincount(truth[truth == predicted], minlength=len(actual))
    return float((2 * hits[actual > 0] / (actual + claimed)[actual > 0]).mean())


def _r2(truth: NDArray[Any], predicted: NDArray[Any]) -> float:
    known = ~np.isnan(truth)
    if len(np.unique(truth[known])) < 2:
        raise UndefinedError("the target does not vary in the holdout")
    return float(1 - np.square(truth - predicted)[known].mean() / truth[known].var())
