"""One metric of one synthetic table: a finite number, or the reason why there is none."""

import math
from dataclasses import replace

from sdgrank.core.phrases import listed
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.metric import Cause, Request, UndefinedError, Value


def measure(comparison: Comparison, request: Request) -> Value:
    if lacking := comparison.real_data.lacks(request.metric.needs):
        return Value.undefined(f"needs {listed(lacking)}", Cause.NEEDS_INPUT)
    try:
        value = request.metric.load()(comparison, **request.options)
    except UndefinedError as error:
        return Value.undefined(str(error), error.cause)
    if value.number is None:
        return value
    if not math.isfinite(value.number):
        return Value.undefined("the result is not a finite number")
    return replace(value, number=float(value.number) + 0.0)
