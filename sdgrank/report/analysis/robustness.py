"""How the findings of `sensitivity` are worded, in every report."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from itertools import count

from sdgrank.analysis.sensitivity.flips import Flip
from sdgrank.analysis.sensitivity.rivals import Reversal
from sdgrank.analysis.sensitivity.robustness import Grade, Robustness
from sdgrank.analysis.undefined import Undefined
from sdgrank.core.exact import decimal_text
from sdgrank.core.phrases import figure, listed
from sdgrank.ranking.references import INDEPENDENT
from sdgrank.report.ranking.decision import caveats, decision, first_place

_VERDICTS = {
    Grade.NONE_QUALIFIES: "all break a requirement",
    Grade.LEAKS: "exposes real people",
    Grade.FALSE_CLAIM: "its privacy guarantee is false",
    Grade.NO_SKILL: f"no better than {INDEPENDENT}",
    Grade.UNOPPOSED: "the only one that qualifies",
    Grade.TIE: "a tie",
    Grade.TOO_CLOSE: "too close to call",
    Grade.NARROW: "a narrow winner",
    Grade.FAIRLY_ROBUST: "a fairly robust winner",
    Grade.ROBUST: "a robust winner",
}
# With these, the share of wins would only lend weight to a decision that has none.
_UNSOUND = (Grade.NONE_QUALIFIES, Grade.LEAKS, Grade.FALSE_CLAIM, Grade.NO_SKILL, Grade.TOO_CLOSE)


def share(fraction: float) -> str:
    """A whole percentage, since it is sampled. It is 0% or 100% only if it really is."""
    if 0 < fraction < 0.01:
        return "<1%"
    return ">99%" if 0.99 < fraction < 1 - 1e-12 else f"{fraction:.0%}"


def headline(found: Robustness) -> str:
    """Who wins, how robustly, and what would change it."""
    outcome = found.outcome
    if found.grade in _UNSOUND:
        return decision(outcome)
    return " ".join([_robustness(found), *(it.text for it in caveats(outcome))])


def _robustness(found: Robustness) -> str:
    outcome, flips, winners = found.outcome, found.flips, found.outcome.winners
    first = first_place(outcome).removesuffix(".")
    if isinstance(flips, Undefined):
        return f"{first}, so robustness is undefined: there is nothing to compare."
    if len(winners) > 1:
        if flips and not flips[0].change:
            return f"{first}, and the weights decide: {flip(flips[0])}."
        return f"{first}, and no small change of one weight separates them."
    wins = " and ".join(f"{share(it)} of {what}" for what, it in _wins(found).items())
    change = flip(flips[0]) if flips else "no change of one weight puts another ahead"
    sentence = f"{winners[0]} is {verdict(found)}: it is first in {wins}, and {change}."
    if found.few_runs_disagree:
        second = outcome.ranking[1].generator
        return f"{sentence} It trails {second} in some runs, which are too few to rule out chance."
    return sentence


def verdict(found: Robustness) -> str:
    return _VERDICTS[found.grade]


def _wins(found: Robustness) -> dict[str, float]:
    [winner] = found.outcome.winners
    shares = {"nearby weightings": found.win_share[winner]}
    if not isinstance(found.bootstrap, Undefined):
        shares["resamples of the runs"] = found.bootstrap[winner].win_share
    return shares


def flip(found: Flip) -> str:
    verb = "wins" if len(found.winners) == 1 else "win"
    return f"{listed(found.winners, most=3)} {verb} if {weight_change(found)}"


def weight_change(found: Flip) -> str:
    move = "rises" if found.rises else "falls"
    if not found.change:
        return f"the weight of {weight_name(found)} {move} at all"
    weight, threshold = weights(found)
    return f"the weight of {weight_name(found)} {move} from {weight} to {threshold}"


def weight_name(found: Flip) -> str:
    return f"undesired {found.name}" if found.group == "undesired" else found.name


def weights(found: Flip) -> tuple[str, str]:
    """The weight, and its threshold rounded towards the flip, so that the sentence stays true."""
    low, high = sorted((found.threshold, found.example))
    for digits in count(3):
        context = Context(digits, ROUND_CEILING if found.rises else ROUND_FLOOR)
        threshold = context.divide(*found.threshold.as_integer_ratio())
        weight = Context(digits).divide(*found.weight.as_integer_ratio())
        if low <= threshold <= high and (weight != threshold or not found.change):
            break
    return decimal_text(weight), f"{'over' if found.rises else 'under'} {decimal_text(threshold)}"


def reversal(found: Reversal) -> str:
    passed, passing = found.example
    if found.are_level:
        change = f"{passing} draws level with {passed}"
    elif found.were_level:
        change = f"{passing} breaks its tie with {passed}"
    else:
        change = f"{passing} passes {passed}"
    first = f"; first place goes to {listed(found.winners, most=3)}" if found.changes_winner else ""
    return f"Without {found.removed}, {change}{first}."


def span(low: float, high: float) -> str:
    return " to ".join(dict.fromkeys(map(figure, (low, high))))
