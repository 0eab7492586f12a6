"""How every report words the parts of a spec and of a result."""

from fractions import Fraction

from sdgrank.core.exact import fraction_text
from sdgrank.core.phrases import counted, figure, listed, percent
from sdgrank.ranking.evaluations import Evaluations
from sdgrank.ranking.requirements import Breach, Unbeaten
from sdgrank.ranking.result import Outcome
from sdgrank.spec.model import Bounds, MetricSpec, Points, Purpose, Spec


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
        return f"{broken.metric} {verb} {figure(broken.value, 3)}{occasion}{_unbeaten(broken)}"
    # Short, unless rounding would make the value seem to meet the limit.
    value = f"{float(broken.value):.4g}"
    if bounds.admits(Fraction(value)):
        value = fraction_text(Fraction(broken.value))
    return f"{broken.metric} is {value}{occasion}; it must be {limits(bounds)}"


def _unbeaten(broken: Unbeaten) -> str:
    row = broken.bounds.beats
    if broken.reference_value is None:
        return f"; it must beat {row}, which has no value"
    versus = f"{row} at {figure(broken.reference_value, 3)}"
    return f", within chance of {versus}" if broken.is_ahead else f", no better than {versus}"


def shares(spec: Spec, purpose: Purpose) -> str:
    parts = []
    for name, share in spec.effective_shares(purpose).items():
        weight = purpose.indicators[name]
        parts.append(
            f"{name} {percent(share)}" + ("" if share == weight else f" (weight {percent(weight)})")
        )
    return ", ".join(parts)


def level(*outcomes: Outcome) -> str:
    """Says which metrics have anchors that chance cannot tell apart. Empty if none has."""
    names = dict.fromkeys(
        name
        if len(datasets) == len(it.panel.evaluations.datasets)
        else f"{name} (in {listed(datasets, most=3)})"
        for it in outcomes
        for name, datasets in it.level.items()
        if name not in it.unmeasured
    )
    sentence = f"This data cannot tell good from bad on {listed(names)}: nobody loses points there."
    return sentence if names else ""


def method(spec: Spec) -> str:
    if spec.method.points is Points.SCALE:
        return (
            "Each metric gives from 0 points at its worst anchor to 100 at its best, whoever else "
            "competes. A score is the weighted mean of these points."
        )
    return (
        "On each metric the best of N generators gets N points, and the worst 1. A score is the "
        "sum of the points times their weights, less those of undesired metrics (Veeraragavan et "
        "al.). Points count places, not the size of a difference."
    )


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
