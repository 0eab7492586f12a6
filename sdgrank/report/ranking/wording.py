"""How every report words the parts of a spec and of a result."""

from collections.abc import Sequence
from fractions import Fraction

from sdgrank.core.exact import decimal_text, fraction_text
from sdgrank.core.phrases import counted, listed, percent
from sdgrank.ranking.evaluations import Evaluations
from sdgrank.ranking.result import Breach, Exclusion, Outcome
from sdgrank.spec.model import Bounds, MetricSpec, Purpose, Spec


def direction(metric: MetricSpec) -> str:
    return metric.better if metric.to is None else f"closer to {fraction_text(metric.to)}"


def limits(bounds: Bounds) -> str:
    ends = (("at least", bounds.min), ("at most", bounds.max))
    return " and ".join(f"{word} {fraction_text(end)}" for word, end in ends if end is not None)


def requirements(purpose: Purpose) -> str:
    return "; ".join(f"{name} {limits(bounds)}" for name, bounds in purpose.require.items())


def breach(broken: Breach, *, placed: bool = True) -> str:
    value = "missing" if broken.value is None else decimal_text(broken.value)
    if broken.value is not None:
        # Short, unless rounding would make the value seem to meet the limit.
        short = f"{float(broken.value):.4g}"
        if not broken.bounds.admits(Fraction(short)):
            value = short
    occasion = broken.label.occasion if placed else ""
    return f"{broken.metric} is {value}{occasion}; it must be {limits(broken.bounds)}"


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


def decision(outcome: Outcome) -> str:
    winners = outcome.winners
    if not winners:
        return "No generator meets the requirements."
    if len(outcome.ranking) == 1:
        return f"{winners[0]} is the only generator that qualifies."
    return f"{listed(winners)} {'ranks' if len(winners) == 1 else 'tie for'} first."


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
