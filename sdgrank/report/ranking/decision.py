"""A purpose's decision in words. Whatever speaks against the winner is said with it."""

from collections.abc import Iterator
from typing import NamedTuple

from sdgrank.analysis.skill import is_weak, lacks_skill
from sdgrank.core.phrases import counted, figure, listed
from sdgrank.ranking.chance import ChanceBasis
from sdgrank.ranking.leak_verdict import Finding
from sdgrank.ranking.references import INDEPENDENT
from sdgrank.ranking.result import Outcome
from sdgrank.report.ranking.obstacles import unscored, why_none_qualifies
from sdgrank.report.ranking.scores import score_texts
from sdgrank.report.toolkit import terminal
from sdgrank.report.toolkit.blocks import Paragraph


class Caveat(NamedTuple):
    text: str
    is_grave: bool = False


def decision(outcome: Outcome) -> str:
    return paragraph(outcome).text


def paragraph(outcome: Outcome) -> Paragraph:
    """Green only if nothing speaks against the winner."""
    if not outcome.winners:
        sentences = ["No generator qualifies.", *why_none_qualifies(outcome)]
        return Paragraph(" ".join(sentences), terminal.BAD)
    against = list(caveats(outcome))
    text = " ".join([first_place(outcome), *(it.text for it in against)])
    if any(it.is_grave for it in against):
        return Paragraph(text, terminal.BAD)
    return Paragraph(text, terminal.CAUTION if against or outcome.close_call else terminal.GOOD)


def caveats(outcome: Outcome) -> Iterator[Caveat]:
    table, winners = outcome.panel.evaluations, outcome.winners
    if not winners:
        return
    if outcome.leaking_winners:
        yield _leak(outcome)
    for name in outcome.refuted_winners:
        declared, proved = table.privacy_budgets[name]
        yield Caveat(
            f"{name} declares an epsilon of {figure(declared)}, but the attacks prove at least "
            f"{figure(proved or 0, 3)}: its privacy guarantee is false.",
            is_grave=True,
        )
    if untested := [it for it in winners if outcome.finding(it) is Finding.NOT_TESTED]:
        verb = "has" if len(untested) == 1 else "have"
        yield Caveat(f"{listed(untested)} {verb} not been tested for leaks.")
    if unmeasured := [it for it in outcome.unmeasured if outcome.weights.get(it)]:
        yield Caveat(unscored(outcome, unmeasured))
    if lacks_skill(outcome):
        subject = f"{winners[0]} is" if len(winners) == 1 else "They are"
        yield Caveat(
            f"{subject} no better than {INDEPENDENT}, a table in which no column is related to "
            "any other."
        )
    elif not unmeasured and is_weak(outcome, outcome.ranking[0].score):
        yield Caveat(f"Even the best scores only {score_texts(outcome)[winners[0]]}.")


def first_place(outcome: Outcome) -> str:
    winners = outcome.winners
    if len(outcome.ranking) == 1:
        return f"{winners[0]} is the only generator that qualifies."
    if call := outcome.close_call:
        evidence = (
            "the runs vary" if call.evidence is ChanceBasis.RUNS else "the values are uncertain"
        )
        return (
            f"{winners[0]} and {call.runner_up} are too close to call. {winners[0]} ranks first, "
            f"but {evidence} by more than its lead."
        )
    return f"{listed(winners)} {'ranks' if len(winners) == 1 else 'tie for'} first."


def _leak(outcome: Outcome) -> Caveat:
    leaking, verdicts = outcome.leaking_winners, outcome.panel.evaluations.leak_verdicts
    people = max(verdicts[it].people or 0 for it in leaking)
    exposed = f"at least {counted(people, 'person', 'people')}" if people else "real people"
    verb, them = ("exposes", "it") if len(leaking) == 1 else ("expose", "them")
    text = f"{listed(leaking)} {verb} {exposed}"
    if is_grave := not all(map(outcome.tolerates_leak, leaking)):
        text += f": do not release {them}. The spec’s requirements do not stop this leak."
    else:
        text += f". {tolerated_leak(outcome, leaking[0])}"
    return Caveat(f"{text} {alternative(outcome)}".strip(), is_grave)


def tolerated_leak(outcome: Outcome, generator: str) -> str:
    """What the leak is, and on what terms the purpose lets it through."""
    found = outcome.leaks_on(generator)
    is_membership = any(outcome.panel.spec.metrics[it].id == "membership_advantage" for it in found)
    what = "shows who was in the real data" if is_membership else "gives sensitive facts away"
    if found <= outcome.purpose.require.keys():
        return f"It {what}, within the limit that this purpose sets."
    return f"It {what}. This purpose allows that, but do not publish it."


def alternative(outcome: Outcome) -> str:
    """Names the best generator in which no leak was found. Empty if there is none."""
    ranked = (it.generator for it in outcome.ranking)
    clean = next((it for it in ranked if outcome.finding(it) is Finding.NONE_FOUND), None)
    return f"The best generator with no leak found is {clean}." if clean else ""
