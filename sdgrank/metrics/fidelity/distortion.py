"""How far a synthetic table misrepresents one group, and the sentence that says so."""

from dataclasses import dataclass
from typing import Any

from sdgrank.metrics.encoding.cuts import Span, cuts_of
from sdgrank.metrics.encoding.table import Table

EVERYONE = -1
"""Stands for the group's column where the group is the whole table."""


@dataclass(frozen=True)
class Distortion:
    excess: float
    """The difference between the shares, less all that chance could give."""
    group_column: int
    group: Span
    trait_column: int
    trait: Span
    real: float
    synthetic: float
    error: float
    """The standard error of the synthetic share."""


def described(found: Distortion, real: Table) -> dict[str, Any]:
    trait = cuts_of(real, found.trait_column)
    is_everyone = found.group_column == EVERYONE
    group = "everyone" if is_everyone else cuts_of(real, found.group_column).describe(found.group)
    having = f"the share with {trait.describe(found.trait)}"
    having = trait.column.name if trait.is_yes(found.trait) else having
    digits = 0 if abs(found.real - found.synthetic) >= 0.05 else 1
    return {
        "group": group,
        "trait": trait.describe(found.trait),
        "real": round(found.real, digits + 2),
        "synthetic": round(found.synthetic, digits + 2),
        "beyond_chance": round(found.excess, 4),
        "text": f"{group}: {having} is {found.real:.{digits}%} in the real data "
        f"and {found.synthetic:.{digits}%} here",
    }
