"""An attack's success on the training data beyond its success on the holdout."""

from typing import Any, NamedTuple

from sdgrank.metrics.confidence import wilson_centre_and_margin
from sdgrank.metrics.metric import Value


class Rate(NamedTuple):
    """A share, and half the width of its 95% interval."""

    value: float
    margin: float

    @property
    def interval(self) -> list[float]:
        return [_share(self.value - self.margin), _share(self.value + self.margin)]


def _share(number: float) -> float:
    return min(max(float(number), 0.0), 1.0)


def wilson_rate(rate: float, trials: float) -> Rate:
    return Rate(*map(float, wilson_centre_and_margin(rate, trials)))


def rates(**named: tuple[float, float]) -> dict[str, Any]:
    """Details that give each named rate, of so many trials, with its interval."""
    details: dict[str, Any] = {}
    for name, (rate, trials) in named.items():
        details[name] = _share(rate)
        details[f"{name}_interval"] = wilson_rate(rate, trials).interval
    return details


def risk_value(risk: Rate, details: dict[str, Any]) -> Value:
    verdict = "leak detected" if risk.interval[0] > 0 else "no leak detected by this attack"
    return Value(_share(risk.value), {"interval": risk.interval, **details, "note": verdict})
