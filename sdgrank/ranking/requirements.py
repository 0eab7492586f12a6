"""Who breaks a purpose's requirements, and how."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from sdgrank.core.errors import Problem
from sdgrank.ranking.anchors import reference_problem
from sdgrank.ranking.estimates import Estimate, estimate, oriented
from sdgrank.ranking.evaluations import Cell, Label
from sdgrank.ranking.panel import Panel
from sdgrank.spec.model import Bounds, MetricSpec, Purpose


@dataclass(frozen=True)
class Breach:
    """A requirement that a generator breaks, with the first row that breaks it.

    A `value` of None is missing.
    """

    metric: str
    bounds: Bounds
    label: Label
    value: Cell | Fraction


@dataclass(frozen=True)
class Unbeaten(Breach):
    """The generator's mean in a data set does not beat the reference row's beyond chance.

    If the metric has an `ideal`, both values are distances from it.
    """

    ideal: Fraction | None
    reference_value: Fraction | None
    is_ahead: bool


@dataclass(frozen=True)
class Exclusion:
    generator: str
    breaches: tuple[Breach, ...]


def reference_problems(panel: Panel, purpose: Purpose) -> Iterator[Problem]:
    """The rows named by `beats` that the table lacks."""
    spec, table = panel.spec, panel.evaluations
    for name, row in ((name, it.beats) for name, it in purpose.require.items() if it.beats):
        metric, path = spec.metrics[name], ("purposes", purpose.name, "require", name, "beats")
        for dataset in table.datasets:
            is_usable = row in table.references and estimate(table, metric, row, dataset)
            if not is_usable and (it := reference_problem(spec, table, metric, row, dataset, path)):
                yield it


def exclusions(panel: Panel, purpose: Purpose) -> Iterator[Exclusion]:
    requirements = [_Requirement(panel, name, bounds) for name, bounds in purpose.require.items()]
    for generator in panel.evaluations.generators:
        if breaches := tuple(filter(None, (it.breach(generator) for it in requirements))):
            yield Exclusion(generator, breaches)


class _Requirement:
    """Tested on unrounded values."""

    def __init__(self, panel: Panel, name: str, bounds: Bounds) -> None:
        self._panel, self._bounds = panel, bounds
        self._metric: MetricSpec = replace(panel.spec.metrics[name], precision=None)
        datasets = panel.evaluations.datasets if bounds.beats else ()
        self._to_beat = {it: self._estimate(bounds.beats, it) for it in datasets}

    def breach(self, generator: str) -> Breach | None:
        name, bounds = self._metric.name, self._bounds
        if failures := [
            (label, value)
            for label, value in self._panel.cells(generator, name)
            if value is None or not bounds.admits(value)
        ]:
            return Breach(name, bounds, *min(failures))
        for dataset, reference in self._to_beat.items():
            own = self._estimate(generator, dataset)
            assert own, "A missing value is a breach above."
            if not (reference and own.beats(reference)):
                return Unbeaten(
                    name,
                    bounds,
                    Label(generator, dataset),
                    oriented(self._metric, own.merit),
                    ideal=self._metric.to,
                    reference_value=oriented(self._metric, reference.merit) if reference else None,
                    is_ahead=reference is not None and own.merit > reference.merit,
                )
        return None

    def _estimate(self, name: str, dataset: str) -> Estimate | None:
        return estimate(self._panel.evaluations, self._metric, name, dataset)
