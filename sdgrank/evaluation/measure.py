"""One metric of one synthetic table: a finite number, or the reason why there is none."""

import math
from dataclasses import replace

from sdgrank.core.phrases import listed
from sdgrank.evaluation.database.across import across_tables
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.metric import Cause, Need, Request, UndefinedError, Value


def measure(comparison: Comparison, request: Request) -> Value:
    value = _measure(comparison, request)
    # A leak that is found stands, but none can be ruled out in what no test reads.
    if request.metric.group == "leaks" and value.number == 0 and comparison.synthetic.untested:
        return Value.undefined(comparison.synthetic.untested, Cause.NOT_READ)
    return value


def _measure(comparison: Comparison, request: Request) -> Value:
    if lacking := comparison.real_data.lacks(request.metric.needs):
        return Value.undefined(f"needs {listed(lacking)}", Cause.NEEDS_INPUT)
    if comparison.real.database and request.metric.per_table:
        return across_tables(comparison, request, _measure)
    if request.table:
        return Value.undefined(f"`table` needs {Need.DATABASE}", Cause.NEEDS_INPUT)
    try:
        value = request.metric.load()(comparison, **request.options)
    except UndefinedError as error:
        return Value.undefined(str(error), error.cause)
    if value.number is None:
        return value
    if not math.isfinite(value.number):
        return Value.undefined("the result is not a finite number")
    return replace(value, number=float(value.number) + 0.0)
