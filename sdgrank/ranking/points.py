"""Values to merits, on which larger is better, and merits to Borda scores: N + 1 − place."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from decimal import Decimal, localcontext
from fractions import Fraction
from math import lcm

from sdgrank.core.exact import UNROUNDED
from sdgrank.ranking.evaluations import Cell
from sdgrank.spec.model import Better, MetricSpec, Ties

# Each generator's place. Lower is better, and only the order counts.
Places = Mapping[str, int]
# Larger is better. Merits compare exactly, but only with those from the same call.
Merit = Decimal | int | None


def merits(metric: MetricSpec, cells: Sequence[Cell]) -> Sequence[Merit]:
    """The merit of each single value."""
    step, ideal = metric.precision, metric.to
    if step:
        cells = [None if it is None else Decimal(round(Fraction(it) / step)) for it in cells]
        ideal = None if ideal is None else ideal / step
    return _oriented(metric.better, ideal, cells)


def mean_merits(metric: MetricSpec, runs: Sequence[Sequence[Cell]]) -> Sequence[Merit]:
    """The merit of each generator's mean over its runs; for `closer`, of its mean distance."""
    # Over a common multiple of the counts, means compare without any division.
    common = lcm(*{len(cells) for cells in runs})
    scale = common * (metric.to.denominator if metric.to else 1)
    means: list[Merit] = []
    for cells in runs:
        present = [it for it in _oriented(metric.better, metric.to, cells) if it is not None]
        if len(present) < len(cells):
            means.append(None)
            continue
        with localcontext(UNROUNDED):
            total = sum(present) * (common // len(cells))
        step = metric.precision
        means.append(round(Fraction(total) / (scale * step)) if step else total)
    return means


def merit_unit(metric: MetricSpec) -> Fraction:
    """What 1 in the result of `merits` is worth in the metric's own unit."""
    step = metric.precision or Fraction(1)
    return step / (metric.to / step).denominator if metric.to else step


def exact_merit(metric: MetricSpec, runs: Sequence[Cell]) -> Fraction | None:
    """One generator's merit in the metric's own unit. None if it has no runs or a missing one."""
    if len(runs) > 1:
        [merit] = mean_merits(metric, [runs])
        unit = metric.precision or merit_unit(metric) / len(runs)
    else:
        [merit], unit = merits(metric, runs or [None]), merit_unit(metric)
    return None if merit is None else Fraction(merit) * unit


def _oriented(better: Better, ideal: Fraction | None, cells: Sequence[Cell]) -> Sequence[Cell]:
    if better is Better.HIGHER:
        return cells
    if ideal is None:
        return [None if it is None else it.copy_negate() for it in cells]
    # The distance to p/q, times q.
    p, q = Decimal(ideal.numerator), Decimal(ideal.denominator)
    with localcontext(UNROUNDED):
        return [None if it is None else -abs(it * q - p) for it in cells]


def half_points(merits: Sequence[Merit], ties: Ties, *, missing_leads: bool = False) -> list[int]:
    """Twice each entry's points, so that averaged ties stay whole. Missing values tie."""
    missing = Decimal("Infinity" if missing_leads else "-Infinity")
    keys = [missing if merit is None else merit for merit in merits]
    ordered = sorted(keys)
    if ties is Ties.MIN:
        return [2 * bisect_right(ordered, key) for key in keys]
    return [bisect_left(ordered, key) + 1 + bisect_right(ordered, key) for key in keys]


def places(scores: Sequence[int] | Sequence[Fraction]) -> list[int]:
    """The highest score is first, and equal scores share the best place: 1, 2, 2, 4."""
    ordered = sorted(scores)
    return [len(scores) + 1 - bisect_right(ordered, score) for score in scores]
