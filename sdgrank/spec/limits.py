"""How large a spec may be. Each version of the format fixes its own numbers in `versions.py`."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from math import lcm


@dataclass(frozen=True)
class Limits:
    metrics: int
    purposes: int
    denominator_digits: int
    # Weights whose sum is this close to 1 are rescaled to sum to 1.
    rounding_slack: Fraction
    analyses: int = 0
    predictors: int = 0
    rules: int = 0
    rule_length: int = 0
    tables: int = 0

    def denominator_fits(self, weights: Iterable[Fraction]) -> bool:
        common = 1
        for weight in weights:
            if (common := lcm(common, weight.denominator)) > 10**self.denominator_digits:
                return False
        return True
