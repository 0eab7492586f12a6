"""How the findings of `sensitivity` are worded, in every report."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from itertools import count

from sdgrank.analysis.sensitivity.flips import Flip
from sdgrank.analysis.sensitivity.rivals import Reversal
from sdgrank.analysis.sensitivity.robustness import Robustness
from sdgrank.analysis.undefined import Undefined
from sdgrank.core.exact import decimal_text
from sdgrank.core.phrases import figure, listed
from sdgrank.report.ranking import wording

_VERDICTS = ((0.95, "a firm"), (0.75, "a fairly firm"), (0, "a narrow"))


def share(fraction: float) -> str:
    """A whole percentage, since it is sampled. It is 0% or 100% only if it really is."""
    if 0 < fraction < 0.01:
        return "<1%"
    return ">99%" if 0.99 < fraction < 1 - 1e-12 else f"{fraction:.0%}"


def headline(firmness: Robustness) -> str:
    """One sentence that says who wins, how firmly, and what would change it."""
    outcome, flips = firmness.outcome, firmness.flips
    decision, winners = wording.decision(outcome).removesuffix("."), outcome.winners
    if isinstance(flips, Undefined):
        return f"{decision}, so firmness is undefined: there is nothing to compare."
    if len(winners) > 1:
        if flips and not flips[0].change:
            return f"{decision}, and the weights decide: {flip(flips[0])}."
        return f"{decision}, and no small change of one weight separates them."
    wins = " and ".join(f"{share(it)} of {what}" for what, it in _wins(firmness).items())
    change = flip(flips[0]) if flips else "no change of one weight puts another ahead"
    return f"{winners[0]} is {verdict(firmness)}: it is first in {wins}, and {change}."


def verdict(firmness: Robustness) -> str:
    outcome = firmness.outcome
    if len(outcome.ranking) < 2:
        return "the only one that qualifies" if outcome.ranking else "all break a requirement"
    if len(outcome.winners) > 1:
        return "a tie"
    weakest = min(_wins(firmness).values())
    return next(f"{words} winner" for least, words in _VERDICTS if weakest >= least)


def _wins(firmness: Robustness) -> dict[str, float]:
    [winner] = firmness.outcome.winners
    shares = {"nearby weightings": firmness.win_share[winner]}
    if not isinstance(firmness.bootstrap, Undefined):
        shares["resamples of the runs"] = firmness.bootstrap[winner].win_share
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
