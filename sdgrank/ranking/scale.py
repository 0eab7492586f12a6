"""`method: {points: scale}`: 100 × (value − worst) / (best − worst), kept within 0 and 100."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from math import gcd, lcm

from sdgrank.core.errors import Problem, ProblemsError
from sdgrank.ranking.anchors import Scale, find_scale
from sdgrank.ranking.evaluations import Cell, Evaluations
from sdgrank.ranking.points import exact_merit, merit_unit, merits
from sdgrank.ranking.scoring import Tally
from sdgrank.spec.model import MetricSpec, Spec

FULL_POINTS = 100


def out_of_100(weights: Mapping[str, Fraction], score: Fraction) -> Fraction:
    """A score between the lowest and the highest that these effective weights allow."""
    lowest = FULL_POINTS * sum(it for it in weights.values() if it < 0)
    return (score - lowest) / sum(map(abs, weights.values()))


class ScaleScoring:
    """Where a scale separates nobody, no value loses any points."""

    depends_on_rivals = False

    def __init__(self, spec: Spec, table: Evaluations) -> None:
        self._spec, self._table = spec, table
        self._scales: dict[tuple[str, str], Scale | Problem] = {}

    def scale(self, metric: MetricSpec, dataset: str) -> Scale:
        if isinstance(found := self._find(metric, dataset), Problem):
            raise ProblemsError([found])
        return found

    def of_values(
        self, metric: MetricSpec, dataset: str, cells: Sequence[Cell], *, undesired: bool
    ) -> Tally:
        scale = self.scale(metric, dataset)
        return _points(merits(metric, cells), merit_unit(metric), scale, undesired)

    def of_means(
        self, metric: MetricSpec, dataset: str, runs: Sequence[Sequence[Cell]], *, undesired: bool
    ) -> Tally:
        means = [exact_merit(metric, cells) for cells in runs]
        return _points(means, Fraction(1), self.scale(metric, dataset), undesired)

    def problems(self, metric: MetricSpec) -> Iterator[Problem]:
        found = (self._find(metric, dataset) for dataset in self._table.datasets)
        return (it for it in found if isinstance(it, Problem))

    def level_in(self, metric: MetricSpec) -> tuple[str, ...]:
        return tuple(it for it in self._table.datasets if not self.scale(metric, it).span)

    def _find(self, metric: MetricSpec, dataset: str) -> Scale | Problem:
        if (key := (metric.name, dataset)) not in self._scales:
            self._scales[key] = find_scale(self._spec, self._table, metric, dataset)
        return self._scales[key]


def _points(
    entries: Sequence[Decimal | Fraction | int | None],
    unit: Fraction,
    scale: Scale,
    undesired: bool,
) -> Tally:
    """Each entry times `unit` is a merit."""
    if not (span := scale.span):
        return Tally([FULL_POINTS * (undesired or it is not None) for it in entries], 1)
    worst, best = (end / unit for end in span)
    if_missing = (best if undesired else worst).as_integer_ratio()
    ratios = [if_missing if it is None else it.as_integer_ratio() for it in entries]
    common = lcm(worst.denominator, best.denominator, *{below for _, below in ratios})
    bottom, width = int(worst * common), int((best - worst) * common)
    points = [
        FULL_POINTS * min(max(above * (common // below) - bottom, 0), width)
        for above, below in ratios
    ]
    shared = gcd(width, *points)
    return Tally([it // shared for it in points], width // shared)
