"""Univariate fidelity: each column of the synthetic table beside the same real column."""

from collections.abc import Callable, Iterable

import numpy as np

from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.table import MISSING, Floats, Table, level_counts, sorted_numbers
from sdgrank.metrics.encoding.weights import level_totals, share_before
from sdgrank.metrics.metric import UndefinedError, Value

KL_SMOOTHING = 1e-6

ColumnScore = Callable[[Table, Table, int], float | None]


def hellinger(comparison: Comparison) -> Value:
    return _mean(comparison, _hellinger)


def kl(comparison: Comparison) -> Value:
    return _mean(comparison, _kl)


def ks(comparison: Comparison) -> Value:
    return _mean(comparison, _ks, comparison.real.numeric)


def tvd(comparison: Comparison) -> Value:
    return _mean(comparison, _tvd, comparison.real.categorical)


def support_coverage(comparison: Comparison) -> Value:
    return _mean(comparison, _coverage, worst=min)


def range_adherence(comparison: Comparison) -> Value:
    return _mean(comparison, _adherence, worst=min)


def missing_gap(comparison: Comparison) -> Value:
    real, synthetic = comparison.real, comparison.synthetic
    scores: dict[str, float | None] = {
        name: float(abs(_shares(real, index)[MISSING] - _shares(synthetic, index)[MISSING]))
        for index, name in enumerate(real.names)
    }
    return _summary(scores, max)


def _mean(
    comparison: Comparison,
    score: ColumnScore,
    columns: Iterable[int] | None = None,
    worst: Callable[..., str] = max,
) -> Value:
    """A column that is blank in both tables has nothing to compare, and is named as left out."""
    real, synthetic = comparison.real, comparison.synthetic
    scores = {
        real.columns[index].name: None
        if _is_blank(real, index) and _is_blank(synthetic, index)
        else score(real, synthetic, index)
        for index in (range(len(real.columns)) if columns is None else columns)
    }
    return _summary(scores, worst)


def _summary(scores: dict[str, float | None], worst: Callable[..., str]) -> Value:
    defined = {name: score for name, score in scores.items() if score is not None}
    if not defined:
        raise UndefinedError("its columns are blank in both tables")
    details = {"columns": defined, "worst": worst(sorted(defined), key=defined.get)}
    if blank := [name for name in scores if name not in defined]:
        details["blank_in_both"] = blank
    return Value(float(np.mean(list(defined.values()))), details)


def _is_blank(table: Table, index: int) -> bool:
    return bool(level_counts(table, index)[MISSING] == len(table))


def _shares(table: Table, index: int) -> Floats:
    shares: Floats = level_totals(table, index) / len(table)
    return shares


def _hellinger(real: Table, synthetic: Table, index: int) -> float:
    difference = np.sqrt(_shares(real, index)) - np.sqrt(_shares(synthetic, index))
    return min(float(np.sqrt(np.square(difference).sum() / 2)), 1.0)


def _kl(real: Table, synthetic: Table, index: int) -> float:
    """Both sides get the same small share of each level, so equal shares give 0 at any size."""
    p, q = (_shares(table, index) + KL_SMOOTHING for table in (real, synthetic))
    return max(float((p * np.log(p / q)).sum() / p.sum()), 0.0)


def _ks(real: Table, synthetic: Table, index: int) -> float:
    """Between two synthetic values their curve is flat, so the largest difference is at one."""
    ours, theirs = sorted_numbers(real, index), sorted_numbers(synthetic, index)
    if not (_shares(real, index)[1:].any() and _shares(synthetic, index)[1:].any()):
        return 1.0
    steps = np.flatnonzero(np.concatenate([[True], theirs[1:] != theirs[:-1], [True]]))
    values, heights = theirs[steps[:-1]], share_before(synthetic, index, steps)
    before = share_before(real, index, np.searchsorted(ours, values, "left")) - heights[:-1]
    after = heights[1:] - share_before(real, index, np.searchsorted(ours, values, "right"))
    return float(max(before.max(), after.max()))


def _tvd(real: Table, synthetic: Table, index: int) -> float:
    return min(float(np.abs(_shares(real, index) - _shares(synthetic, index)).sum() / 2), 1.0)


def _coverage(real: Table, synthetic: Table, index: int) -> float:
    return float((level_totals(synthetic, index)[level_totals(real, index) > 0] > 0).mean())


def _adherence(real: Table, synthetic: Table, index: int) -> float:
    """A missing value is within range where the real column has some."""
    counts = level_totals(synthetic, index)
    outside = np.zeros(len(counts), bool)
    outside[[1, -1] if real.columns[index].is_numeric else -1] = True
    outside[MISSING] = level_counts(real, index)[MISSING] == 0
    return float(counts[~outside].sum() / counts.sum())
