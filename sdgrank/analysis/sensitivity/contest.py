"""One data set's rows as arrays, for analyses that rank it many times over."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

import numpy as np

from sdgrank.analysis.sensitivity.arrays import Floats, Integers
from sdgrank.core.exact import UNROUNDED
from sdgrank.ranking.evaluations import Cell
from sdgrank.ranking.points import Merit, half_points, mean_merits, merits
from sdgrank.ranking.result import Result
from sdgrank.spec.model import MetricSpec, Runs, Ties


class Contest:
    """`rows[i]` maps each run of `generators[i]` to its row, or to None if the row is absent."""

    def __init__(self, result: Result, dataset: str, generators: Sequence[str]) -> None:
        table = self._table = result.ranked
        self.dataset = dataset
        self.is_pooled = result.spec.method.runs is Runs.POOLED
        found = {
            name: {table.labels[at].run: at for at in table.rows[name].get(dataset, ())}
            for name in table.generators
        }
        every_run = {run for runs in found.values() for run in runs} if self.is_pooled else None
        self.rows = [
            {run: found[name].get(run) for run in sorted(every_run or found[name] or [""])}
            for name in generators
        ]

    @cached_property
    def most_runs(self) -> int:
        return max(map(len, self.rows))

    @property
    def fewest_runs(self) -> int:
        """A generator with no row at all has nothing to resample, and does not count."""
        return min((len(it) for it in self.rows if set(it.values()) != {None}), default=0)

    def cells(self, metric: MetricSpec) -> list[list[Cell]]:
        column = self._table.values[metric.name]
        return [[None if at is None else column[at] for at in runs.values()] for runs in self.rows]

    def levels(self, metric: MetricSpec, *, undesired: bool = False) -> Integers:
        """[generator, entry]: whole numbers in the exact order that gives the points.

        A generator has one entry, or one for each run if runs are pooled.
        """
        if not self.is_pooled:
            return self.mean_levels(metric, undesired=undesired)[:, None]
        entries = merits(metric, [cell for runs in self.cells(metric) for cell in runs])
        return _levels(entries, undesired).reshape(len(self.rows), -1)

    def mean_levels(self, metric: MetricSpec, *, undesired: bool = False) -> Integers:
        """Whole numbers in the exact order of the generators' means over runs."""
        return _levels(self.merits(metric), undesired)

    def merits(self, metric: MetricSpec) -> Sequence[Merit]:
        """Each generator's mean over runs, turned and scaled so that larger is better."""
        cells = self.cells(metric)
        if self.most_runs > 1:
            return mean_merits(metric, cells)
        return merits(metric, [runs[0] for runs in cells])


def _levels(entries: Sequence[Merit], undesired: bool) -> Integers:
    return np.array([it // 2 for it in half_points(entries, Ties.MIN, missing_leads=undesired)])


def contests(result: Result, generators: Sequence[str]) -> list[Contest]:
    return [Contest(result, dataset, generators) for dataset in result.ranked.datasets]


def whole_floats(numbers: Sequence[Merit], largest: float) -> tuple[Floats, Fraction]:
    """The numbers times a power of ten, and that power. Missing values are NaN.

    The power makes them whole if they then stay under `largest`, so that their sums are exact.
    """
    decimals = [Decimal(it) for it in numbers if it]
    longest = max((it.adjusted() + 1 for it in decimals), default=0)
    exponents = (int(it.normalize(UNROUNDED).as_tuple().exponent) for it in decimals)
    shift = min(-min(exponents, default=0), int(np.log10(largest)) - longest)
    scaled = [np.nan if it is None else Decimal(it).scaleb(shift, UNROUNDED) for it in numbers]
    return np.array(scaled, dtype=np.float64), Fraction(10) ** shift
