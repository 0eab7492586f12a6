"""The ranking method of Veeraragavan et al., in exact arithmetic."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain, islice

from sdgrank.core.errors import Problem, UsageError, raise_errors
from sdgrank.core.phrases import quoted, suggestion
from sdgrank.ranking.evaluations import Evaluations, Label
from sdgrank.ranking.fit import missing_value_problems, table_problems
from sdgrank.ranking.panel import Panel
from sdgrank.ranking.points import places
from sdgrank.ranking.requirements import Exclusion, exclusions, reference_problems
from sdgrank.ranking.result import Outcome, Result, Standing
from sdgrank.ranking.scoring import Tally, digits, too_many_digits, weighted_sum
from sdgrank.spec.model import Missing, Points, Purpose, Spec

MAX_DIGITS_IN_ALL = 100_000_000
_MOST_PROBLEMS = 200


def rank(
    spec: Spec,
    evaluations: Evaluations,
    purposes: Sequence[str] = (),
    dataset: str | None = None,
    *,
    most_digits: int = MAX_DIGITS_IN_ALL,
) -> Result:
    """Rank for the named purposes, or all. Raises ProblemsError where the table does not fit.

    `most_digits` limits the digits of all exact scores on a scale together.
    """
    chosen = [spec.purpose(name) for name in purposes or spec.purposes]
    raise_errors(table_problems(spec, evaluations, chosen))
    panel = Panel(spec, evaluations if dataset is None else _only(dataset, evaluations))
    _refuse(_anchor_problems(panel, chosen))
    excluded = {purpose.name: tuple(exclusions(panel, purpose)) for purpose in chosen}
    if spec.method.missing is Missing.ERROR:
        _refuse(chain.from_iterable(_missing(panel, it, excluded[it.name]) for it in chosen))
    if spec.method.points is Points.SCALE:
        _check_digits(panel, chosen, excluded, most_digits)
    outcomes = {it.name: _outcome(panel, it, excluded[it.name]) for it in chosen}
    return Result(spec, evaluations, panel.evaluations, dataset, outcomes, panel)


def _refuse(problems: Iterator[Problem]) -> None:
    raise_errors(dict.fromkeys(islice(problems, _MOST_PROBLEMS)))


def _only(dataset: str, evaluations: Evaluations) -> Evaluations:
    if not dataset or dataset not in evaluations.datasets:
        hint = suggestion(dataset, filter(None, evaluations.datasets))
        raise UsageError(f"The table has no data set {quoted(dataset)}. {hint}")
    labels = enumerate(evaluations.labels)
    chosen = evaluations.subset([at for at, label in labels if label.dataset == dataset])
    # A generator that lacks this data set has missing values in it, and does not drop out.
    run = min(label.run for label in chosen.labels if not label.reference)
    blanks = [Label(it, dataset, run) for it in evaluations.generators if it not in chosen.rows]
    return chosen.with_empty_rows(blanks)


def _anchor_problems(panel: Panel, purposes: Sequence[Purpose]) -> Iterator[Problem]:
    for name in dict.fromkeys(name for it in purposes for name in (*it.desired, *it.undesired)):
        yield from panel.scoring.problems(panel.spec.metrics[name])
    for purpose in purposes:
        yield from reference_problems(panel, purpose)


def _qualified(panel: Panel, excluded: Sequence[Exclusion]) -> tuple[str, ...]:
    out = {exclusion.generator for exclusion in excluded}
    return tuple(name for name in panel.evaluations.generators if name not in out)


def _missing(panel: Panel, purpose: Purpose, excluded: Sequence[Exclusion]) -> Iterator[Problem]:
    required = [it for it in purpose.require if not _may_be_blank(panel.spec, it)]
    yield from missing_value_problems(panel, panel.evaluations.generators, required)
    scored = [*purpose.desired, *purpose.undesired]
    yield from missing_value_problems(panel, _qualified(panel, excluded), scored)


def _may_be_blank(spec: Spec, name: str) -> bool:
    """A generator that is not private has no epsilon. That breaks a requirement, and is no slip."""
    return spec.version > 1 and spec.metrics[name].id == "epsilon"


def _points(panel: Panel, purpose: Purpose, generators: tuple[str, ...]) -> dict[str, Tally]:
    metrics = panel.spec.metrics
    return {
        name: panel.points(metrics[name], generators, undesired=name in purpose.undesired)
        for name in (*purpose.desired, *purpose.undesired)
    }


def _check_digits(
    panel: Panel, purposes: Sequence[Purpose], excluded: dict[str, tuple[Exclusion, ...]], most: int
) -> None:
    """Before the sums, whose cost grows with their digits."""
    total = 0
    for purpose in purposes:
        generators = _qualified(panel, excluded[purpose.name])
        denominators = {it.denominator for it in _points(panel, purpose, generators).values()}
        if (total := total + len(generators) * sum(map(digits, denominators))) > most:
            raise too_many_digits(f"The scores take more than {most:,} digits in all")


def _outcome(panel: Panel, purpose: Purpose, excluded: tuple[Exclusion, ...]) -> Outcome:
    spec, generators = panel.spec, _qualified(panel, excluded)
    weights = spec.effective_weights(purpose)
    points = _points(panel, purpose, generators)
    totals, denominator = weighted_sum((weights[name], it) for name, it in points.items())
    ranking = tuple(
        Standing(generator, place, Fraction(total, denominator))
        for place, generator, total in sorted(zip(places(totals), generators, totals, strict=True))
    )
    level = {name: it for name in weights if (it := panel.scoring.level_in(spec.metrics[name]))}
    return Outcome(purpose, ranking, excluded, generators, weights, points, level, panel)
