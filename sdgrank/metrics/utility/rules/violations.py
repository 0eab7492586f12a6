"""How many rows break the spec's rules."""

import numpy as np

from sdgrank.core.phrases import quoted
from sdgrank.metrics.cache import cached
from sdgrank.metrics.confidence import wilson
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.table import Table
from sdgrank.metrics.metric import Cause, UndefinedError, Value
from sdgrank.metrics.utility.rules.evaluate import broken_rows
from sdgrank.metrics.utility.rules.syntax import RuleError


def rule_violations(comparison: Comparison, *, rule: tuple[str, ...]) -> Value:
    spec, real, synthetic = comparison.real_data.spec, comparison.real, comparison.synthetic
    known = spec.rules if spec else {}
    rules = tuple((name, it) for name, it in known.items() if name in rule or not rule)
    if not rules:
        raise UndefinedError("needs a rule of the spec", Cause.NEEDS_INPUT)
    (ours, each_real), (theirs, each) = (_shares(it, real, rules) for it in (real, synthetic))
    details = {
        "real": ours,
        "rules": {
            name: {"condition": condition, "synthetic": each[name], "real": each_real[name]}
            for name, condition in rules
        },
    }
    low, high = wilson(theirs, synthetic.people)
    return Value(theirs, details, interval=(min(float(low), theirs), max(float(high), theirs)))


@cached
def _shares(
    table: Table, real: Table, rules: tuple[tuple[str, str], ...]
) -> tuple[float, dict[str, float]]:
    """Of the rows that break any rule, and each."""
    breaks_any, shares = np.zeros(len(table), bool), {}
    for name, condition in rules:
        try:
            broken = broken_rows(table, real, condition)
        except RuleError as error:
            reason = f"the rule {quoted(name)} cannot be checked: {error}".removesuffix(".")
            raise UndefinedError(reason, Cause.NEEDS_INPUT) from None
        breaks_any |= broken
        shares[name] = float(broken.mean())
    return float(breaks_any.mean()), shares
