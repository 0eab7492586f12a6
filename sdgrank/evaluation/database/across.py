"""A single-table metric on every table of a database, as one value."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from statistics import fmean
from typing import Any

from sdgrank.core.phrases import quoted, suggestion
from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison, RealData
from sdgrank.metrics.encoding.labels import FEWEST_PEOPLE
from sdgrank.metrics.fidelity.bivariate import WORST_PAIRS
from sdgrank.metrics.linked.lookups import lookup_tables
from sdgrank.metrics.linked.parts import View, table_comparisons
from sdgrank.metrics.linked.schema import qualified
from sdgrank.metrics.metric import Cause, Family, Metric, Request, Value

Measure = Callable[[Comparison, Request], Value]


def across_tables(comparison: Comparison, request: Request, measure: Measure) -> Value:
    """Privacy is that of the worst table. Any other metric is the mean over the tables."""
    metric, database = request.metric, comparison.real.database
    assert database
    parts = table_comparisons(comparison, View.of(metric))
    if request.table and request.table not in parts:
        hint = suggestion(request.table, parts).rstrip(".")
        reason = f"does not apply to the table {quoted(request.table)}. {hint}"
        return Value.undefined(reason, Cause.NEEDS_INPUT)
    parts = {name: it for name, it in parts.items() if request.table in ("", name)}
    request = replace(request, table="")
    empty = Value.undefined("it has no rows", Cause.TOO_SMALL)
    found = {
        name: measure(part, request) if len(part.synthetic) else empty
        for name, part in parts.items()
        if _applies(part.real_data, request)
    }
    values = {name: it for name, it in found.items() if it.number is not None}
    undefined = [name for name in found if name not in values]
    blocking = [it for it in undefined if not _may_pass(found[it], parts[it], request, measure)]
    # What one table gives away stands, whatever could not be tested in another.
    is_leak = metric.group == "leaks" and any(it.number for it in values.values())
    if values and (is_leak or not blocking):
        value = _combined(values, metric)
        left_out = {
            "passed_over": {it: found[it].reason for it in undefined},
            "lookups": sorted(lookup_tables(database)) if metric.group == "leaks" else [],
        }
        return replace(value, details={**value.details, **{k: v for k, v in left_out.items() if v}})
    if not undefined:
        return Value.undefined("applies to no table", Cause.NEEDS_INPUT)
    name = (blocking or undefined)[0]
    is_general = found[name].cause is Cause.NEEDS_INPUT and not values
    return (
        found[name]
        if is_general
        else replace(found[name], reason=f"in {quoted(name)}, {found[name].reason}")
    )


def _may_pass(value: Value, part: Comparison, request: Request, measure: Measure) -> bool:
    """Whether a table with no value is passed over. A generator must not gain by spoiling a table,
    so as a rule the real rows must get no value either."""
    is_rare = len(part.real) < FEWEST_PEOPLE
    if value.cause is Cause.TOO_SMALL and (is_rare or request.metric.family is Family.PRIVACY):
        return True
    if View.of(request.metric) is View.JOINED:
        return False
    return measure(_copy(part.real_data), request).number is None


def _applies(real_data: RealData, request: Request) -> bool:
    """A table of keys and names has nothing to measure, but can give those names away."""
    if not (real_data.real.columns or request.metric.id == "leaked_identifiers"):
        return False
    spec = real_data.spec
    for option, known in (("analysis", spec and spec.analyses), ("rule", spec and spec.rules)):
        if (named := request.options.get(option)) and not set(named) & set(known or ()):
            return False
    return not real_data.lacks(request.metric.needs)


@cached
def _copy(real_data: RealData) -> Comparison:
    return Comparison(real_data, real_data.real)


def _combined(values: Mapping[str, Value], metric: Metric) -> Value:
    numbers = {name: it.number for name, it in values.items() if it.number is not None}
    worst = max(numbers, key=lambda name: metric.fault(numbers[name]))
    details = {**values[worst].details, "table": worst, "tables": numbers}
    if "limit" in details:
        # A copied person shows in whichever table tells people apart best.
        limits = {name: it.details["limit"] for name, it in values.items()}
        limit = min(limits.values())
        telling = (values[name] for name, it in limits.items() if it <= 2 * limit)
        equal = max(it.details.get("equal", 0) for it in telling)
        details |= {"limit": limit, "limits": limits, "equal": equal}
    # For `closer`, a mean would let one table's excess make up for another's lack.
    if metric.family is Family.PRIVACY or metric.to is not None:
        return Value(numbers[worst], details, interval=values[worst].interval)
    weights = [it.weight for it in values.values()]
    ends = [it.interval for it in values.values() if it.interval]
    interval = None
    if len(ends) == len(values):
        interval = fmean((it[0] for it in ends), weights), fmean((it[1] for it in ends), weights)
    details |= _merged({name: it.details for name, it in values.items()}, metric)
    return Value(fmean(numbers.values(), weights), details, interval=interval)


def _merged(details: Mapping[str, Mapping[str, Any]], metric: Metric) -> dict[str, Any]:
    """The details that name columns, analyses or rules, from all the tables."""
    merged: dict[str, Any] = {}
    for table, found in details.items():
        if "worst" in found and "columns" in found:
            columns = {qualified(table, name): it for name, it in found["columns"].items()}
            merged["columns"] = columns = merged.get("columns", {}) | columns
            merged["worst"] = max(sorted(columns), key=lambda it: metric.fault(columns[it]))
        if "worst_pairs" in found:
            pairs = merged.get("worst_pairs", []) + [
                {**it, "columns": [qualified(table, name) for name in it["columns"]]}
                for it in found["worst_pairs"]
            ]
            merged["worst_pairs"] = sorted(pairs, key=lambda it: -it["value"])[:WORST_PAIRS]
        for key in {"analyses", "curves", "rules"} & set(found):
            merged[key] = {**merged.get(key, {}), **found[key]}
    return merged
