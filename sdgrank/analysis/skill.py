"""Where values stand between no skill and fresh real rows, under any spec."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from sdgrank.ranking.estimates import Estimate, estimate, oriented
from sdgrank.ranking.panel import Panel
from sdgrank.ranking.references import FRESH, INDEPENDENT
from sdgrank.ranking.result import Outcome, Result
from sdgrank.ranking.scale import FULL_POINTS, ScaleScoring
from sdgrank.ranking.scoring import weighted_sum
from sdgrank.spec.model import MetricSpec, Points


@dataclass(frozen=True)
class Skill:
    """One metric's anchors, as means over data sets; for `closer` they are distances.

    `shares` runs from 0 at `worst` to 1 at `best`. It lacks a generator with a missing value,
    and is empty if chance cannot tell the anchors apart in any data set.
    """

    metric: MetricSpec
    worst: Fraction | None
    best: Fraction | None
    shares: Mapping[str, Fraction]


def skills(result: Result) -> dict[str, Skill]:
    """For each metric in use that has anchors, or that has both usual reference rows."""
    spec, table = result.spec, result.ranked
    scoring = ScaleScoring(spec, table)
    used = dict.fromkeys(name for it in result.purposes.values() for name in it.purpose.metrics)
    metrics = [spec.metrics[name] for name in used]
    if {FRESH, INDEPENDENT} <= set(table.references):
        metrics = [
            replace(it, best=FRESH, worst=INDEPENDENT) if it.best is None else it for it in metrics
        ]
    if not (
        metrics := [it for it in metrics if it.best is not None and not any(scoring.problems(it))]
    ):
        return {}
    panel = Panel(replace(spec, method=replace(spec.method, points=Points.SCALE)), table)
    found = (_skill(panel, scoring, metric) for metric in metrics)
    return {it.metric.name: it for it in found if None not in (it.best, it.worst)}


def _skill(panel: Panel, scoring: ScaleScoring, metric: MetricSpec) -> Skill:
    table = panel.evaluations
    scales = {dataset: scoring.scale(metric, dataset) for dataset in table.datasets}
    worst, best = (
        _mean([oriented(metric, it.estimate.merit) for it in ends if it.estimate])
        for ends in ([it.worst for it in scales.values()], [it.best for it in scales.values()])
    )
    names = [it for it in table.generators if it not in panel.incomplete(metric.name)]
    telling = [dataset for dataset, scale in scales.items() if scale.span]
    if not telling:
        return Skill(metric, worst, best, {})
    totals, denominator = weighted_sum(
        (
            Fraction(1, len(telling)),
            panel.points_of(metric, it, panel.runs(metric, it, names), False),
        )
        for it in telling
    )
    shares = (Fraction(it, denominator * FULL_POINTS) for it in totals)
    return Skill(metric, worst, best, dict(zip(names, shares, strict=True)))


def _mean(numbers: list[Fraction]) -> Fraction | None:
    return sum(numbers, Fraction(0)) / len(numbers) if numbers else None


def lacks_skill(result: Result, outcome: Outcome) -> bool:
    """Whether the winners are no better than independent columns on what the purpose scores.

    Where chance is known, a winner is better if it beats that row beyond chance on some metric.
    Otherwise it must be ahead on metrics that hold most of the weight.
    """
    if INDEPENDENT not in result.ranked.references or not outcome.winners:
        return False
    found = {name: _estimates(result, name, INDEPENDENT) for name in outcome.purpose.desired}
    found = {name: it for name, it in found.items() if it and outcome.weights[name]}
    # A metric on which real rows do no better, such as distance from real people, shows no skill.
    telling = {
        name: it
        for name, it in found.items()
        if not (fresh := _estimates(result, name, FRESH)) or _mostly_beats(fresh, it)
    }
    baseline = telling or found
    return bool(baseline) and not any(
        _is_better(result, outcome, winner, baseline) for winner in outcome.winners
    )


def _is_better(
    result: Result, outcome: Outcome, winner: str, baseline: Mapping[str, Mapping[str, Estimate]]
) -> bool:
    own = {name: _estimates(result, name, winner) for name in baseline}
    beaten = {name for name in baseline if _mostly_beats(own[name], baseline[name])}
    if with_chance := {
        name
        for name in baseline
        if any(it.low < it.high for it in (*own[name].values(), *baseline[name].values()))
    }:
        return bool(beaten & with_chance)
    return sum(outcome.weights[name] * (1 if name in beaten else -1) for name in baseline) > 0


def _estimates(result: Result, metric: str, row: str) -> dict[str, Estimate]:
    table, spec = result.ranked, result.spec
    return {
        it: own for it in table.datasets if (own := estimate(table, spec.metrics[metric], row, it))
    }


def _mostly_beats(own: Mapping[str, Estimate], other: Mapping[str, Estimate]) -> bool:
    """Beyond chance, in more than half of the other's data sets."""
    return 2 * sum(it in own and own[it].beats(other[it]) for it in other) > len(other)
