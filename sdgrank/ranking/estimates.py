"""A generator's or reference row's value in one data set, with how far chance may have moved it."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Context, Decimal
from fractions import Fraction
from typing import NamedTuple

from sdgrank.ranking.evaluations import Cell, Evaluations, Interval
from sdgrank.ranking.points import exact_merit
from sdgrank.spec.model import Better, MetricSpec

# Fewer runs than this say too little about chance to base any claim on.
FEWEST_RUNS = 5


class Estimate(NamedTuple):
    """Merits, so larger is better. With nothing known of chance, all three are the same."""

    merit: Fraction
    low: Fraction
    high: Fraction

    @classmethod
    def certain(cls, merit: Fraction) -> "Estimate":
        return cls(merit, merit, merit)

    def beats(self, other: "Estimate") -> bool:
        """Whether it is better beyond chance."""
        return self.low > other.high


def estimate(table: Evaluations, metric: MetricSpec, name: str, dataset: str) -> Estimate | None:
    """The mean over runs, or None if a value is missing.

    Its ends are the means of the runs' intervals, which do not narrow with more runs because runs
    share their real data. Without intervals, they are the extremes of five or more runs.
    """
    rows = table.rows.get(name, {}).get(dataset, ())
    cells = [table.values[metric.name][at] for at in rows]
    if (merit := exact_merit(metric, cells)) is None:
        return None
    unrounded = replace(metric, precision=None)
    if table.has_interval(metric.name, rows):
        ends = (extremes(table, metric, rows, better=it) for it in (False, True))
        found = [exact_merit(unrounded, end) for end in ends]
    else:
        found = [exact_merit(unrounded, [it]) for it in cells if len(cells) >= FEWEST_RUNS]
    merits = [merit, *(it for it in found if it is not None)]
    return Estimate(merit, min(merits), max(merits))


def extremes(
    table: Evaluations, metric: MetricSpec, rows: Sequence[int], *, better: bool
) -> list[Cell]:
    """For each row, the best or the worst value that its interval allows; else its own value."""
    cells, intervals = table.values[metric.name], table.intervals.get(metric.name)
    return [
        _extreme(metric, cell, interval, better)
        if (cell := cells[at]) is not None and intervals and (interval := intervals[at])
        else cell
        for at in rows
    ]


def _extreme(metric: MetricSpec, value: Decimal, interval: Interval, better: bool) -> Decimal:
    low, high = min(value, interval.low), max(value, interval.high)
    if (ideal := metric.to) is None:
        return high if (metric.better is Better.HIGHER) == better else low
    if not better:
        return max(low, high, key=lambda end: abs(Fraction(end) - ideal))
    return min(max(low, Context(prec=50).divide(ideal.numerator, ideal.denominator)), high)


def oriented(metric: MetricSpec, number: Fraction) -> Fraction:
    """A value as a merit, or a merit as a value. For `closer`, the value is a distance."""
    return number if metric.better is Better.HIGHER else -number
