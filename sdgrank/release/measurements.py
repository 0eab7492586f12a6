"""Each metric's values, from the table and the evidence, placed between two ends."""

from collections.abc import Mapping
from dataclasses import dataclass

from sdgrank.analysis.skill import Skill, skills
from sdgrank.evaluation.result import Evaluation, Row
from sdgrank.metrics.metric import Family, Metric, Request
from sdgrank.metrics.registry import METRICS
from sdgrank.ranking.estimates import Estimate, estimate, oriented
from sdgrank.ranking.result import Result
from sdgrank.release.project import Project
from sdgrank.spec.model import MetricSpec


@dataclass(frozen=True)
class Measurement:
    """`shares` run from 0 at the first of `ends` to 1 at the second.

    If `is_anchored`, the ends are no skill and the best. Otherwise they are the worst and the best
    generator, or None if all are level.
    """

    name: str
    builtin: Metric | None
    description: str
    is_privacy: bool
    better: str
    to: float | None
    values: Mapping[str, float | None]
    intervals: Mapping[str, tuple[float, float]]
    ends: tuple[float, float] | None
    shares: Mapping[str, float]
    is_anchored: bool

    @property
    def id(self) -> str:
        return self.builtin.id if self.builtin else ""


def measurements(project: Project) -> list[Measurement]:
    """The metrics that the purposes use, then any others of which there is evidence."""
    found, columns = [], set()
    if result := project.result:
        anchored = skills(result)
        for name in dict.fromkeys(it for each in project.outcomes for it in each.purpose.metrics):
            found.append(_from_table(result, result.spec.metrics[name], anchored.get(name)))
            columns.add(result.spec.metrics[name].column)
    if evidence := project.evidence:
        others = (it for it in evidence.requests if it.name not in columns)
        found += [_from_evidence(evidence, project.rows, it) for it in others]
    return found


def _from_table(result: Result, metric: MetricSpec, skill: Skill | None) -> Measurement:
    table, builtin = result.ranked, METRICS.get(metric.id)
    means = {name: table.mean(name, metric.name) for name in table.generators}
    values = {name: None if it is None else float(it) for name, it in means.items()}
    to = None if metric.to is None else float(metric.to)
    ends, shares = _among_rivals(values, metric.better, to)
    if skill and skill.shares:
        ends = float(skill.worst or 0), float(skill.best or 0)
        shares = {name: float(it) for name, it in skill.shares.items()}
    intervals = {}
    if len(table.datasets) == 1 and to is None:
        estimates = {it: estimate(table, metric, it, table.datasets[0]) for it in table.generators}
        intervals = {
            name: _interval(metric, it) for name, it in estimates.items() if it and it.low < it.high
        }
    return Measurement(
        metric.name,
        builtin,
        metric.description,
        metric.is_privacy or bool(builtin and builtin.family is Family.PRIVACY),
        metric.better,
        to,
        values,
        intervals,
        ends,
        shares,
        bool(skill and skill.shares),
    )


def _from_evidence(evidence: Evaluation, rows: Mapping[str, Row], request: Request) -> Measurement:
    metric, scale = request.metric, evidence.scales.get(request.name)
    own = {name: row.values[request.name] for name, row in rows.items()}
    values = {name: it.number for name, it in own.items()}
    ends, shares = _among_rivals(values, metric.better, metric.to)
    if scale:
        ends = scale.worst, scale.best
        shares = {name: scale.standing(metric, it) for name, it in values.items() if it is not None}
    return Measurement(
        request.name,
        metric,
        "",
        metric.family is Family.PRIVACY,
        metric.better,
        metric.to,
        values,
        {
            name: it.interval
            for name, it in own.items()
            if it.interval and it.interval[0] < it.interval[1]
        },
        ends,
        shares,
        scale is not None,
    )


def _interval(metric: MetricSpec, found: Estimate) -> tuple[float, float]:
    low, high = sorted(float(oriented(metric, it)) for it in (found.low, found.high))
    return low, high


def _among_rivals(
    values: Mapping[str, float | None], better: str, to: float | None
) -> tuple[tuple[float, float] | None, dict[str, float]]:
    """For `closer`, the ends are distances."""
    known = {
        name: it if to is None else abs(it - to) for name, it in values.items() if it is not None
    }
    if len(set(known.values())) < 2:
        return None, {}
    worst, best = sorted((min(known.values()), max(known.values())), reverse=better != "higher")
    return (worst, best), {name: abs((it - worst) / (best - worst)) for name, it in known.items()}
