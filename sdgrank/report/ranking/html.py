"""The ranking as one page to hand over."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Protocol

from sdgrank.analysis.explain import Duel
from sdgrank.analysis.overview import Overview, PurposeOverview
from sdgrank.analysis.sensitivity.robustness import Robustness
from sdgrank.analysis.skill import Skill
from sdgrank.analysis.undefined import Undefined
from sdgrank.ranking.result import Outcome, Result
from sdgrank.report import leaks
from sdgrank.report.analysis import explanation, robustness
from sdgrank.report.ranking import decision, epsilon, heat, obstacles, privacy, trade_off, wording
from sdgrank.report.ranking.bars import StackedBars, indicators, stacked_bars
from sdgrank.report.ranking.scores import score_format, score_texts
from sdgrank.report.ranking.summary import leak_marks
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
    duel: str
    top_score: str
    bars: StackedBars | None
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
        chapters=[_chapter(result, it, mean, overview.skills) for it in overview.purposes.values()],
        has_skills=any(it.shares for it in overview.skills.values()),
        verdicts=leaks.grouped(privacy.verdicts(result.ranked)),
        marks=leak_marks(result.ranked.leak_verdicts),
        epsilon_plots=epsilon.plots(result),
        places=heat.places(result),
        indicators=indicators(result.spec),
        wording=wording,
        robustness=robustness,
        decision=decision,
        obstacles=obstacles,
        privacy=privacy,
        epsilon=epsilon,
        canvas=trade_off.CANVAS,
        frame=trade_off.FRAME,
    )


def _chapter(
    result: Result,
    purpose: PurposeOverview,
    mean: Callable[[str, str], Fraction | None],
    skills: Mapping[str, Skill],
) -> _Chapter:
    found, trade_offs = purpose.robustness, purpose.trade_offs
    outcome, shown = found.outcome, score_format(found.outcome)
    shares = {name: [near, found.win_share_any[name]] for name, near in found.win_share.items()}
    if not isinstance(found.bootstrap, Undefined):
        for name, interval in found.bootstrap.items():
            shares[name].append(interval.win_share)
    contenders = sorted((it for it in shares if any(shares[it])), key=lambda it: -max(shares[it]))
    listed = set(contenders[:_MOST_CONTENDERS])
    return _Chapter(
        outcome=outcome,
        robustness=found,
        duel=explanation.verdict(purpose.duel, shown) if isinstance(purpose.duel, Duel) else "",
        top_score=next(iter(score_texts(outcome).values()), "") if shown.is_scale else "",
        bars=stacked_bars(result.spec, outcome) if outcome.ranking else None,
        values=heat.values(result, outcome, mean, skills),
        win_shares={name: own for name, own in shares.items() if name in listed},
        other_contenders=len(contenders) - len(listed),
        plots=trade_offs
        if isinstance(trade_offs, Undefined)
        else [trade_off.plot(it, outcome.winners, is_scale=shown.is_scale) for it in trade_offs],
    )
