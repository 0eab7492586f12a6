"""What a privacy guarantee costs: each generator's usefulness against its declared epsilon."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from sdgrank.analysis.trade_off import mean_points
from sdgrank.ranking.leak_verdict import Finding
from sdgrank.ranking.result import Outcome

# How a study names the generators of a sweep.
_SWEPT = re.compile(r"-epsilon-[\d.]+(e[-+]?\d+)?", re.IGNORECASE)


class Setting(NamedTuple):
    epsilon: Decimal
    usefulness: Fraction
    generator: str
    qualifies: bool


@dataclass(frozen=True)
class PrivacyCost:
    """Usefulness is the mean points on the purpose's desired metrics, those of privacy aside.

    `sweeps` has each family's settings by rising epsilon, the excluded ones too. `unprotected` is
    the most useful generator that qualifies with no guarantee and no leak found.
    """

    sweeps: Mapping[str, Sequence[Setting]]
    unprotected: tuple[str, Fraction] | None


def privacy_cost(outcome: Outcome) -> PrivacyCost | None:
    """None unless the table holds several epsilons and the purpose scores more than privacy."""
    panel, table = outcome.panel, outcome.panel.evaluations
    budgets, metrics = table.privacy_budgets, panel.spec.metrics
    weights = {
        name: weight
        for name, weight in outcome.weights.items()
        if weight > 0 and not metrics[name].is_privacy
    }
    if not weights or len({it.epsilon for it in budgets.values()}) < 2:
        return None
    points = {it: panel.points(metrics[it], table.generators, undesired=False) for it in weights}
    mean = mean_points(weights, points)
    usefulness = {name: mean.at(at) for at, name in enumerate(table.generators)}
    sweeps: dict[str, list[Setting]] = {}
    for name, budget in budgets.items():
        setting = Setting(budget.epsilon, usefulness[name], name, name in outcome.generators)
        sweeps.setdefault(_SWEPT.sub("", name), []).append(setting)
    others = [
        (name, usefulness[name])
        for name in outcome.generators
        if name not in budgets and outcome.finding(name) is not Finding.FOUND
    ]
    best = max(others, key=lambda it: it[1], default=None)
    return PrivacyCost({name: sorted(it) for name, it in sweeps.items()}, best)
