"""How every report words the parts of a spec and of a result."""

from collections.abc import Sequence
from fractions import Fraction

from sdgrank.core.exact import fraction_text
from sdgrank.core.phrases import counted, figure, listed, percent
from sdgrank.ranking.chance import Evidence
from sdgrank.ranking.evaluations import Evaluations
from sdgrank.ranking.references import INDEPENDENT
from sdgrank.ranking.requirements import Breach, Exclusion, Unbeaten
from sdgrank.ranking.result import Outcome
from sdgrank.spec.model import Bounds, MetricSpec, Purpose, Spec


def direction(metric: MetricSpec) -> str:
    return metric.better if metric.to is None else f"closer to {fraction_text(metric.to)}"


def limits(bounds: Bounds) -> str:
    ends = (("at least", bounds.min), ("at most", bounds.max))
    return " and ".join(f"{word} {fraction_text(end)}" for word, end in ends if end is not None)


def requirement(bounds: Bounds) -> str:
    beats = f"better than {bounds.beats} beyond chance" if bounds.beats else ""
    return " and ".join(filter(None, (limits(bounds), beats)))


def requirements(purpose: Purpose) -> str:
    return "; ".join(f"{name} {requirement(bounds)}" for name, bounds in purpose.require.items())


def breach(broken: Breach, *, placed: bool = True) -> str:
    occasion, bounds = broken.label.occasion if placed else "", broken.bounds
    if broken.value is None:
        return f"{broken.metric} is missing{occasion}; it must be {requirement(bounds)}"
    if isinstance(broken, Unbeaten):
        verb = "is" if broken.ideal is None else f"misses {fraction_text(broken.ideal)} by"
        return f"{broken.metric} {verb} {figure(broken.value)}{occasion}{_unbeaten(broken)}"
    # Short, unless rounding would make the value seem to meet the limit.
    value = f"{float(broken.value):.4g}"
    if bounds.admits(Fraction(value)):
        value = fraction_text(Fraction(broken.value))
    return f"{broken.metric} is {value}{occasion}; it must be {limits(bounds)}"


def _unbeaten(broken: Unbeaten) -> str:
    row = broken.bounds.beats
    if broken.reference_value is None:
        return f"; it must beat {row}, which has no value"
    versus = f"{row} ({figure(broken.reference_value)})"
    return f", within chance of {versus}" if broken.is_ahead else f", no better than {versus}"


def exclusion(excluded: Exclusion) -> str:
    """Why a generator is out. A row that breaks several requirements is named once."""
    first, *others = excluded.breaches
    if not others or any(it.label != first.label for it in others):
        return f"{excluded.generator}: {'. '.join(map(breach, excluded.breaches))}."
    reasons = (breach(it, placed=False) for it in excluded.breaches)
    return f"{excluded.generator}{first.label.occasion}: {'. '.join(reasons)}."


def shares(spec: Spec, purpose: Purpose) -> str:
    parts = []
    for name, share in spec.effective_shares(purpose).items():
        weight = purpose.indicators[name]
        parts.append(
            f"{name} {percent(share)}" + ("" if share == weight else f" (weight {percent(weight)})")
        )
    return ", ".join(parts)


def decision(outcome: Outcome, *, lacks_skill: bool = False) -> str:
    winners = outcome.winners
    if not winners:
        return "No generator qualifies."
    if len(outcome.ranking) == 1:
        sentence = f"{winners[0]} is the only generator that qualifies."
    elif call := outcome.close_call:
        evidence = "the runs vary" if call.evidence is Evidence.RUNS else "the values are uncertain"
        sentence = (
            f"{winners[0]} and {call.runner_up} are too close to call. {winners[0]} ranks first, "
            f"but {evidence} by more than its lead."
        )
    else:
        sentence = f"{listed(winners)} {'ranks' if len(winners) == 1 else 'tie for'} first."
    if lacks_skill:
        subject = f"{winners[0]} is" if len(winners) == 1 else "They are"
        return (
            f"{sentence} {subject} no better than {INDEPENDENT}, a table in which no column is "
            "related to any other."
        )
    return sentence


def scope(table: Evaluations) -> str:
    """`6 generators, 2 data sets, 3 runs each`."""
    parts = [counted(len(table.generators), "generator")]
    if any(table.datasets):
        several = len(table.datasets) > 1
        parts.append(
            f"{len(table.datasets)} data sets" if several else f"data set {table.datasets[0]}"
        )
    runs = {len(rows) for name in table.generators for rows in table.rows[name].values()}
    if runs != {1}:
        fewest = f"{min(runs)} to " if len(runs) > 1 else ""
        parts.append(f"{fewest}{max(runs):,} runs each")
    return ", ".join(parts)


def score_texts(scores: Sequence[Fraction]) -> list[str]:
    """Scores to three decimals, or to as many more as keep unequal ones apart."""
    distinct = len(set(scores))
    for decimals in range(3, 16):
        texts = [f"{float(score):.{decimals}f}" for score in scores]
        if len(set(texts)) == distinct:
            return texts
    return [str(score) for score in scores]
