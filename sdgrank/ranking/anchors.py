"""The two ends of a metric's scale in one data set, from numbers or from reference rows."""

from dataclasses import dataclass
from fractions import Fraction

from sdgrank.core.errors import Problem
from sdgrank.core.phrases import figure, quoted, suggestion
from sdgrank.ranking.estimates import Estimate, estimate, oriented
from sdgrank.ranking.evaluations import Evaluations, Label
from sdgrank.ranking.references import FRESH, INDEPENDENT
from sdgrank.spec.fault import KeyPath, dotted
from sdgrank.spec.model import MetricSpec, Missing, Spec

# Anchors count as reversed only by this many times their margins. Chance alone then refuses a
# correct spec about once in 20,000 times, at worst.
_REVERSAL_MARGINS = 2


@dataclass(frozen=True)
class End:
    """`row` is empty for a number. `estimate` is None where the row has no value."""

    row: str
    estimate: Estimate | None


@dataclass(frozen=True)
class Scale:
    best: End
    worst: End

    @property
    def span(self) -> tuple[Fraction, Fraction] | None:
        """The merits that earn 0 and 100 points, or None if the scale separates nobody."""
        best, worst = self.best.estimate, self.worst.estimate
        return (worst.merit, best.merit) if best and worst and best.beats(worst) else None


def find_scale(spec: Spec, table: Evaluations, metric: MetricSpec, dataset: str) -> Scale | Problem:
    best, worst = (_end(spec, table, metric, dataset, which) for which in ("best", "worst"))
    if isinstance(best, Problem):
        return best
    if isinstance(worst, Problem):
        return worst
    if (top := best.estimate) and (bottom := worst.estimate):
        margins = (top.high - top.merit) + (bottom.merit - bottom.low)
        if bottom.merit - top.merit > _REVERSAL_MARGINS * margins:
            message = (
                f"{quoted(metric.name)} is better {metric.better}, but"
                f"{Label('', dataset).occasion} its `best`, {_described(metric, best.row, top)}, "
                f"is worse than its `worst`, {_described(metric, worst.row, bottom)}. Swap them, "
                "or correct `better`."
            )
            return spec.problem(("metrics", metric.name, "best"), "reversed-anchors", message)
    return Scale(best, worst)


def reference_problem(
    spec: Spec, table: Evaluations, metric: MetricSpec, row: str, dataset: str, path: KeyPath
) -> Problem | None:
    """Why the row that the key at `path` names, and that has no estimate, stops the ranking."""
    where = Label(row, dataset).occasion
    if row in table.generators:
        fault = "is a generator. List it under `table.references`, or name another row."
    elif row not in table.references:
        hint = suggestion(row, table.references)
        if row in (FRESH, INDEPENDENT):
            hint = "`sdgrank evaluate` and `sdgrank study` write that row unless told not to."
        fault = f"is neither a number nor a reference row of {table.origin.file}. {hint}"
    elif spec.method.missing is Missing.WORST:
        return None
    else:
        fault = f"has no value for {quoted(metric.column)}{where} in {table.origin.file}. Add it."
    return spec.problem(path, "missing-anchor", f"{dotted(path)}: {quoted(row)} {fault}")


def _end(
    spec: Spec, table: Evaluations, metric: MetricSpec, dataset: str, which: str
) -> End | Problem:
    anchor, path = getattr(metric, which), ("metrics", metric.name, which)
    if anchor is None:
        return spec.problem(path, "missing-anchor", f"{dotted(path[:2])} needs `{which}`.")
    if not isinstance(anchor, str):
        return End("", Estimate.certain(oriented(metric, anchor)))
    if anchor in table.references and (found := estimate(table, metric, anchor, dataset)):
        return End(anchor, found)
    return reference_problem(spec, table, metric, anchor, dataset, path) or End(anchor, None)


def _described(metric: MetricSpec, row: str, found: Estimate) -> str:
    value = figure(oriented(metric, found.merit))
    return f"{quoted(row)} at {value}" if row else value
