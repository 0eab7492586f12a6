"""Values to points: N + 1 − place, for one metric in one data set."""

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


def _oriented(better: Better, ideal: Fraction | None, cells: Sequence[Cell]) -> Sequence[Cell]:
    if better is Better.HIGHER:
        return cells
    if ideal is None:
        return [None if it is None else it.copy_negate() for it in cells]
    # The distance to p/q, times q.
    p, q = Decimal(ideal.numerator), Decimal(ideal.denominator)
    with localcontext(UNROUNDED):
        return [None if it is None else -abs(it * q - p) for it in cells]


def half_points(merits: Sequence[Merit], ties: Ties, *, gaps_lead: bool = False) -> list[int]:
    """Twice each entry's points, so that averaged ties stay whole. Gaps tie with each other."""
    gap = Decimal("Infinity" if gaps_lead else "-Infinity")
    keys = [gap if merit is None else merit for merit in merits]
    ordered = sorted(keys)
    if ties is Ties.MIN:
        return [2 * bisect_right(ordered, key) for key in keys]
    return [bisect_left(ordered, key) + 1 + bisect_right(ordered, key) for key in keys]


def places(scores: Sequence[int] | Sequence[Fraction]) -> list[int]:
    """The highest score is first, and equal scores share the best place: 1, 2, 2, 4."""
    ordered = sorted(scores)
    return [len(scores) + 1 - bisect_right(ordered, score) for score in scores]
