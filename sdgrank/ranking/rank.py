"""The ranking method of Veeraragavan et al., in exact arithmetic."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice
from math import lcm
from operator import mul

from sdgrank.core.errors import Problem, UsageError, raise_errors
from sdgrank.core.phrases import quoted, suggestion
from sdgrank.ranking.evaluations import Evaluations, Label
from sdgrank.ranking.fit import gap_problems, table_problems
from sdgrank.ranking.panel import Panel
from sdgrank.ranking.points import places
from sdgrank.ranking.result import Breach, Exclusion, Outcome, Result, Standing
from sdgrank.spec.model import Missing, Purpose, Spec

_MOST_GAPS = 200


def rank(
    spec: Spec, evaluations: Evaluations, purposes: Sequence[str] = (), dataset: str | None = None
) -> Result:
    """Rank for the named purposes, or all. Raises ProblemsError where the table does not fit."""
    chosen = [spec.purpose(name) for name in purposes or spec.purposes]
    raise_errors(table_problems(spec, evaluations, chosen))
    ranked = evaluations if dataset is None else _only(dataset, evaluations)
    panel = Panel(ranked, spec.method)
    excluded = {purpose.name: tuple(_exclusions(panel, purpose)) for purpose in chosen}
    if spec.method.missing is Missing.ERROR:
        gaps = (gap for it in chosen for gap in _gaps(panel, it, excluded[it.name]))
        raise_errors(dict.fromkeys(islice(gaps, _MOST_GAPS)))
    outcomes = {it.name: _outcome(spec, panel, it, excluded[it.name]) for it in chosen}
    return Result(spec, evaluations, ranked, dataset, outcomes)


def _only(dataset: str, evaluations: Evaluations) -> Evaluations:
    if not dataset or dataset not in evaluations.datasets:
        hint = suggestion(dataset, filter(None, evaluations.datasets))
        raise UsageError(f"The table has no data set {quoted(dataset)}. {hint}")
    labels = enumerate(evaluations.labels)
    chosen = evaluations.subset([at for at, label in labels if label.dataset == dataset])
    # A generator that lacks this data set has a gap in it; it does not just drop out.
    run = min(label.run for label in chosen.labels if not label.reference)
    blanks = [Label(it, dataset, run) for it in evaluations.generators if it not in chosen.rows]
    values = {name: [*cells, *[None] * len(blanks)] for name, cells in chosen.values.items()}
    return Evaluations([*chosen.labels, *blanks], values, chosen.origin)


def _exclusions(panel: Panel, purpose: Purpose) -> Iterator[Exclusion]:
    for generator in panel.evaluations.generators:
        breaches = []
        for metric, bounds in purpose.require.items():
            failures = [
                (label, value)
                for label, value in panel.cells(generator, metric)
                if value is None or not bounds.admits(value)
            ]
            if failures:
                breaches.append(Breach(metric, bounds, *min(failures)))
        if breaches:
            yield Exclusion(generator, tuple(breaches))


def _qualified(panel: Panel, excluded: Sequence[Exclusion]) -> tuple[str, ...]:
    out = {exclusion.generator for exclusion in excluded}
    return tuple(name for name in panel.evaluations.generators if name not in out)


def _gaps(panel: Panel, purpose: Purpose, excluded: Sequence[Exclusion]) -> Iterator[Problem]:
    yield from gap_problems(panel, panel.evaluations.generators, purpose.require)
    yield from gap_problems(
        panel, _qualified(panel, excluded), [*purpose.desired, *purpose.undesired]
    )


def _outcome(
    spec: Spec, panel: Panel, purpose: Purpose, excluded: tuple[Exclusion, ...]
) -> Outcome:
    generators = _qualified(panel, excluded)
    weights = spec.effective_weights(purpose)
    points = {
        name: panel.points(spec.metrics[name], generators, undesired=name in purpose.undesired)
        for name in weights
    }
    # Whole numbers over one denominator: adding fractions one by one is far slower.
    common = lcm(*(weight.denominator for weight in weights.values()))
    whole_weights = [int(weight * common) for weight in weights.values()]
    totals = [sum(map(mul, whole_weights, row)) for row in zip(*points.values(), strict=True)]
    ranking = tuple(
        Standing(generator, place, Fraction(total, common * panel.denominator))
        for place, generator, total in sorted(zip(places(totals), generators, totals, strict=True))
    )
    return Outcome(purpose, ranking, excluded, generators, weights, points, panel.denominator)
