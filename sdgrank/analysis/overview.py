"""Every analysis that the page of a ranking shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sdgrank.analysis.explain import Duel, first_against_second
from sdgrank.analysis.sensitivity.robustness import Robustness, Sensitivity, sensitivity
from sdgrank.analysis.skill import Skill, skills
from sdgrank.analysis.trade_off import TradeOff, trade_offs
from sdgrank.analysis.undefined import Undefined
from sdgrank.ranking.result import Result


@dataclass(frozen=True)
class PurposeOverview:
    robustness: Robustness
    duel: Duel | Undefined
    trade_offs: Sequence[TradeOff] | Undefined


@dataclass(frozen=True)
class Overview:
    result: Result
    sensitivity: Sensitivity
    purposes: Mapping[str, PurposeOverview]
    skills: Mapping[str, Skill]


def overview(result: Result) -> Overview:
    found = sensitivity(result)
    purposes = {
        name: PurposeOverview(
            found.purposes[name], first_against_second(result, it), trade_offs(result, it)
        )
        for name, it in result.purposes.items()
    }
    return Overview(result, found, purposes, skills(result))
