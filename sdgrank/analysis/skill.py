"""Where values stand between no skill and fresh real rows, under any spec."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from sdgrank.ranking.estimates import Estimate, estimate, oriented
from sdgrank.ranking.panel import Panel
from sdgrank.ranking.references import FRESH, INDEPENDENT
from sdgrank.ranking.result import Outcome, Result
from sdgrank.ranking.scale import FULL_POINTS, ScaleScoring, out_of_100
from sdgrank.ranking.scoring import weighted_sum
from sdgrank.spec.model import MetricSpec, Points

# With nothing known of chance, this much of the way to fresh real rows still counts as no skill.
_CLEAR_LEAD = Fraction(1, 10)
# The estimates of independent columns, by metric and then data set.
_Baseline = Mapping[str, Mapping[str, Estimate]]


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
    panel = Panel(replace(spec, method=replace(spec.method, points=Points.SCALE)), table)
    used = dict.fromkeys(name for it in result.purposes.values() for name in it.purpose.metrics)
    metrics = [spec.metrics[name] for name in used]
    if {FRESH, INDEPENDENT} <= set(table.references):
        metrics = [
            replace(it, best=FRESH, worst=INDEPENDENT) if it.best is None else it for it in metrics
        ]
    usable = (it for it in metrics if it.best is not None and not any(panel.scoring.problems(it)))
    found = (_skill(panel, metric) for metric in usable)
    return {it.metric.name: it for it in found if None not in (it.best, it.worst)}


def anchor_values(panel: Panel, metric: MetricSpec) -> tuple[Fraction | None, Fraction | None]:
    """On a scale, the values of `worst` and `best`, as means over the data sets that have them."""
    assert isinstance(panel.scoring, ScaleScoring)
    scales = [panel.scoring.scale(metric, dataset) for dataset in panel.evaluations.datasets]
    worst, best = (
        _mean([oriented(metric, it.estimate.merit) for it in ends if it.estimate])
        for ends in ([it.worst for it in scales], [it.best for it in scales])
    )
    return worst, best


def _skill(panel: Panel, metric: MetricSpec) -> Skill:
    table, (worst, best) = panel.evaluations, anchor_values(panel, metric)
    names = [it for it in table.generators if it not in panel.incomplete(metric.name)]
    telling = [it for it in table.datasets if it not in panel.scoring.level_in(metric)]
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


def is_weak(outcome: Outcome, score: Fraction) -> bool:
    """Whether a score on a scale is nearer to the worst anchors than to the best."""
    is_scale = outcome.panel.spec.method.points is Points.SCALE
    return is_scale and 2 * out_of_100(outcome.weights, score) < FULL_POINTS


def lacks_skill(outcome: Outcome, generators: Sequence[str] = ()) -> bool:
    """Whether these, or the winners, are no better for the purpose than independent columns.

    Where chance is known, a winner is better if it beats that row beyond chance on some metric.
    Otherwise it must be clearly ahead on metrics that hold most of the weight. On a scale it must
    also score more than that row would, privacy aside.
    """
    panel = outcome.panel
    if INDEPENDENT not in panel.evaluations.references or not outcome.winners:
        return False
    found = {name: _estimates(panel, name, INDEPENDENT) for name in outcome.purpose.desired}
    found = {name: it for name, it in found.items() if it and outcome.weights[name]}
    # A metric on which real rows do no better, such as distance from real people, shows no skill.
    telling = {
        name: it
        for name, it in found.items()
        if not (fresh := _estimates(panel, name, FRESH)) or _mostly_beats(fresh, it)
    }
    baseline = telling or found
    return bool(baseline) and not any(
        _is_better(outcome, winner, baseline) and _scores_more(outcome, winner, found)
        for winner in generators or outcome.winners
    )


def _is_better(outcome: Outcome, winner: str, baseline: _Baseline) -> bool:
    own = {name: _estimates(outcome.panel, name, winner) for name in baseline}
    beaten = {name for name in baseline if _mostly_beats(own[name], baseline[name])}
    if with_chance := {
        name
        for name in baseline
        if any(it.low < it.high for it in (*own[name].values(), *baseline[name].values()))
    }:
        return bool(beaten & with_chance)
    ahead = {
        name
        for name in beaten
        if _mostly_beats(own[name], _raised(baseline[name], _estimates(outcome.panel, name, FRESH)))
    }
    return sum(outcome.weights[name] * (1 if name in ahead else -1) for name in baseline) > 0


def _raised(low: Mapping[str, Estimate], high: Mapping[str, Estimate]) -> dict[str, Estimate]:
    return {
        dataset: Estimate.certain(it.merit + _CLEAR_LEAD * (high.get(dataset, it).merit - it.merit))
        for dataset, it in low.items()
    }


def _scores_more(outcome: Outcome, winner: str, baseline: _Baseline) -> bool:
    """Borda scores have no place for a reference row, so they pass."""
    panel, table, lead = outcome.panel, outcome.panel.evaluations, Fraction(0)
    useful = {name: it for name, it in baseline.items() if not panel.spec.metrics[name].is_privacy}
    if panel.scoring.depends_on_rivals or not useful:
        return True
    for name, datasets in useful.items():
        for dataset in datasets:
            runs = [
                [table.values[name][at] for at in table.rows[row].get(dataset, ())]
                for row in (winner, INDEPENDENT)
            ]
            metric = panel.spec.metrics[name]
            points = panel.scoring.of_means(metric, dataset, runs, undesired=False)
            lead += outcome.weights[name] * (points.at(0) - points.at(1))
    return lead > 0


def _estimates(panel: Panel, metric: str, row: str) -> dict[str, Estimate]:
    table, spec = panel.evaluations, panel.spec
    return {
        it: own for it in table.datasets if (own := estimate(table, spec.metrics[metric], row, it))
    }


def _mostly_beats(own: Mapping[str, Estimate], other: Mapping[str, Estimate]) -> bool:
    """Beyond chance, in more than half of the other's data sets."""
    return 2 * sum(it in own and own[it].beats(other[it]) for it in other) > len(other)
