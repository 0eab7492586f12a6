"""Version 2's rules on `best` and `worst`. Anchors at reference rows are checked with the table."""

from collections.abc import Iterator
from fractions import Fraction

from sdgrank.core.exact import fraction_text
from sdgrank.core.phrases import quoted
from sdgrank.spec.fault import Fault, dotted
from sdgrank.spec.limits import Limits
from sdgrank.spec.model import Better, MetricSpec, Points, Spec


def errors(spec: Spec, limits: Limits) -> Iterator[Fault]:
    scored = {name for it in spec.purposes.values() for name in (*it.desired, *it.undesired)}
    for metric in spec.metrics.values():
        needs_anchors = spec.method.points is Points.SCALE and metric.name in scored
        if needs_anchors or (metric.best, metric.worst) != (None, None):
            yield from _anchor_errors(metric)


def _anchor_errors(metric: MetricSpec) -> Iterator[Fault]:
    path = ("metrics", metric.name)
    best, worst = metric.best, metric.worst
    for end, anchor, points in (("best", best, 100), ("worst", worst, 0)):
        if anchor is None:
            message = (
                f"{dotted(path)} needs `{end}`: the value that earns {points} points on the "
                "scale, or the name of the reference row that has it."
            )
            yield Fault((*path, end), "missing-anchor", message)
        elif metric.better is Better.CLOSER and isinstance(anchor, Fraction) and anchor < 0:
            message = f"{dotted((*path, end))} is a distance from `to`, so it cannot be negative."
            yield Fault((*path, end), "reversed-anchors", message)
    if best is None or worst is None:
        return
    if best == worst:
        message = f"{dotted(path)} has the same `best` and `worst`. A scale needs two ends."
        yield Fault((*path, "best"), "reversed-anchors", message)
    elif (
        isinstance(best, Fraction)
        and isinstance(worst, Fraction)
        and (best > worst) != (metric.better is Better.HIGHER)
    ):
        fix = (
            "For `closer` both are distances from `to`, and `best` is the smaller."
            if metric.better is Better.CLOSER
            else "Swap them, or correct `better`."
        )
        message = (
            f"{quoted(metric.name)} is better {metric.better}, but its `best` of "
            f"{fraction_text(best)[:30]} is worse than its `worst` of "
            f"{fraction_text(worst)[:30]}. {fix}"
        )
        yield Fault((*path, "best"), "reversed-anchors", message, relies_on=((*path, "better"),))
