"""The ranking as one page to hand over."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Protocol

from sdgrank.analysis.explain import Duel
from sdgrank.analysis.overview import Overview, PurposeOverview
from sdgrank.analysis.sensitivity.robustness import Robustness
from sdgrank.analysis.undefined import Undefined
from sdgrank.ranking.result import Outcome, Result
from sdgrank.report.analysis import explanation, robustness
from sdgrank.report.ranking import heat, trade_off, wording
from sdgrank.report.ranking.bars import Bars, indicators, stacked_bars
from sdgrank.report.toolkit.page import render

_MOST_CONTENDERS = 8


class LedgerState(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def sentences(self) -> Sequence[str]: ...

    @property
    def ok(self) -> bool: ...


@dataclass(frozen=True)
class _Chapter:
    """What the page shows of one purpose."""

    outcome: Outcome
    robustness: Robustness
    duel: Duel | Undefined
    bars: Bars | None
    values: Sequence[heat.Heat]
    win_shares: dict[str, list[float]]
    other_contenders: int
    plots: Sequence[trade_off.Plot] | Undefined


def to_html(overview: Overview, ledger: LedgerState | None = None) -> str:
    result = overview.result
    mean = cache(result.ranked.mean)
    return render(
        "sdgrank.report.ranking",
        "ranking.html",
        result=result,
        ledger=ledger,
        sensitivity=overview.sensitivity,
        chapters=[_chapter(result, it, mean) for it in overview.purposes.values()],
        places=heat.places(result),
        indicators=indicators(result.spec),
        wording=wording,
        robustness=robustness,
        explanation=explanation,
        canvas=trade_off.CANVAS,
        frame=trade_off.FRAME,
    )


def _chapter(
    result: Result, purpose: PurposeOverview, mean: Callable[[str, str], Fraction | None]
) -> _Chapter:
    found, trade_offs = purpose.robustness, purpose.trade_offs
    outcome = found.outcome
    shares = {name: [near, found.win_share_any[name]] for name, near in found.win_share.items()}
    if not isinstance(found.bootstrap, Undefined):
        for name, interval in found.bootstrap.items():
            shares[name].append(interval.win_share)
    contenders = sorted((it for it in shares if any(shares[it])), key=lambda it: -max(shares[it]))
    shown = set(contenders[:_MOST_CONTENDERS])
    return _Chapter(
        outcome=outcome,
        robustness=found,
        duel=purpose.duel,
        bars=stacked_bars(result.spec, outcome) if outcome.ranking else None,
        values=heat.values(result, outcome, mean),
        win_shares={name: own for name, own in shares.items() if name in shown},
        other_contenders=len(contenders) - len(shown),
        plots=trade_offs
        if isinstance(trade_offs, Undefined)
        else [trade_off.plot(it, outcome.winners) for it in trade_offs],
    )
