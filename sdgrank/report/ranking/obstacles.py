"""What stops a generator from qualifying and what usually helps, in words for a board."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sdgrank.analysis import near_misses
from sdgrank.core.phrases import counted, listed, quoted
from sdgrank.ranking.requirements import Breach, Exclusion, Unbeaten
from sdgrank.ranking.result import Outcome
from sdgrank.report.ranking import wording
from sdgrank.spec.model import Better, MetricSpec, Spec

HELP_TITLE = "What usually helps"


class _Obstacle(NamedTuple):
    fault: str
    remedy: str


_LESS_MEMORY = (
    "Where real people reappear, make the generator remember less: larger leaves in its trees, "
    "smoothed numbers, shorter training, or differential privacy."
)
_SMOOTHING = (
    "Where it shows who took part, the generator usually reuses real measurements. Smooth or "
    "round its numbers, merge rare categories, or use differential privacy."
)
_CLOSER_FIT = (
    "Where columns are unlike the real ones, check that the generator reads each column as the "
    "right type. With differential privacy, use fewer columns or a larger epsilon."
)
_RELATIONSHIPS = (
    "Where relationships are lost, use a generator that models columns together, such as CART or "
    "a Bayesian network. With differential privacy, use fewer columns or a larger epsilon."
)
_HISTORIES = (
    "Where histories are lost, use a generator that makes a person’s rows together, such as the "
    "ready CART or SDV’s HMA. Among few people, even a good one may not beat chance."
)
_COPIES = _Obstacle("Real people reappear in it", _LESS_MEMORY)
_MEMBERS = _Obstacle("It shows who was in the real data", _SMOOTHING)
_COLUMNS = _Obstacle("Its columns are too unlike the real ones", _CLOSER_FIT)
_LOST = _Obstacle("It keeps too little of how columns are related", _RELATIONSHIPS)
# By built-in metric. Each is what a value on the worse side of a bound means.
_OBSTACLES = {
    **dict.fromkeys(
        ("copied_people", "exact_copies", "near_copies", "replicated_uniques"), _COPIES
    ),
    **dict.fromkeys(("membership_advantage", "membership_auc"), _MEMBERS),
    **dict.fromkeys(("hellinger", "ks", "tvd"), _COLUMNS),
    **dict.fromkeys(("dependence", "pcd", "three_way"), _LOST),
    "linked_dependence": _Obstacle("It keeps too little of how tables are related", _HISTORIES),
    "transitions": _Obstacle("It keeps too little of how values change over time", _HISTORIES),
    "key_integrity": _Obstacle(
        "Too many of its links find no parent",
        "Where links find no parent, generate the parents first and draw each link from them.",
    ),
    "leaked_identifiers": _Obstacle(
        "It repeats real names or other identifiers",
        "Where identifiers reappear, remove those columns before the generator sees the data.",
    ),
    "inference": _Obstacle("It gives away sensitive values of real people", _LESS_MEMORY),
    "effective_size": _Obstacle(
        "It has too few different rows",
        "Where there are too few different rows, generate as many as the real table has. A "
        "generator that then repeats itself has collapsed, and needs other settings.",
    ),
    "lost_values": _Obstacle(
        "A column is blank or constant, or lacks much of the real values",
        "Where a column has lost its values, check that the generator reads it as the right type "
        "and keeps rare classes. `sdgrank evaluate` names the column.",
    ),
    "reversed_effects": _Obstacle("It turns a real effect into its opposite", _RELATIONSHIPS),
    "exaggeration": _Obstacle(
        "It makes effects far larger than they are",
        "Where effects are too large, the generator has dropped the variation between people. "
        "Have it draw each value at random, and not take the likeliest one.",
    ),
    "rule_violations": _Obstacle(
        "Too many of its rows are impossible",
        "Where rows break rules, give the generator those rules, or derive the column.",
    ),
    "epsilon": _Obstacle(
        "Its privacy guarantee is too weak",
        "Where a guarantee is required, run a differentially private generator such as MST or "
        "AIM in a study, with an epsilon within the limit.",
    ),
}
_HOLDOUT = (
    "Set a holdout aside: about a fifth of the real people, chosen at random, whom no generator "
    "sees. Fit the generators on the rest, and give it to `sdgrank evaluate --holdout`. "
    "`sdgrank study` does all this itself. A holdout that is too small gives no value either."
)
_MEASURE = "Where a value is missing, the table’s `undefined` column, if it has one, says why."
_OTHERWISE = (
    "Try other generators or settings. Loosen a requirement only if the purpose allows it, and "
    "never to let a favourite through."
)


def reason(spec: Spec, broken: Breach, *, placed: bool = True) -> str:
    """One sentence, with no full stop."""
    metric, figures = spec.metrics[broken.metric], wording.breach(broken, placed=placed)
    if broken.value is None and metric.id == "epsilon":
        return f"It declares no privacy guarantee ({figures})"
    if broken.value is None and _needs_holdout(metric):
        return f"A test was not made ({figures})"
    return f"{found.fault} ({figures})" if (found := _obstacle(metric, broken)) else figures


def reasons(spec: Spec, excluded: Exclusion) -> tuple[str, str]:
    """Where and why a generator is out. A row that breaks several requirements is named once."""
    first, *others = excluded.breaches
    is_one_row = bool(others) and all(it.label == first.label for it in others)
    sentences = (f"{reason(spec, it, placed=not is_one_row)}." for it in excluded.breaches)
    return first.label.occasion if is_one_row else "", " ".join(sentences)


def exclusions(outcome: Outcome, only: Iterable[Exclusion] | None = None) -> list[tuple[str, str]]:
    """Names and reasons, the nearest miss first. Generators with the same reasons share a line."""
    names: dict[tuple[str, str], list[str]] = {}
    for it in near_misses.by_nearness(outcome) if only is None else only:
        names.setdefault(reasons(outcome.panel.spec, it), []).append(it.generator)
    return [(listed(it, most=len(it)) + where, why) for (where, why), it in names.items()]


def missing_values(outcome: Outcome) -> list[tuple[str, str]]:
    """Ranked generators, and the scored metrics for which they lack a value."""
    names: dict[tuple[str, ...], list[str]] = {}
    for generator, metrics in outcome.incomplete.items():
        names.setdefault(metrics, []).append(generator)
    return [(listed(it, most=len(it)), listed(metrics)) for metrics, it in names.items()]


def unscored(outcome: Outcome, metrics: Sequence[str]) -> str:
    """Says that these scored metrics have no value, and if so that they need a holdout."""
    needs = all(
        it in outcome.unmeasured and _needs_holdout(outcome.panel.spec.metrics[it])
        for it in metrics
    )
    cause = " without a large enough holdout" if needs else ""
    return f"{listed(metrics, most=4)} could not be measured{cause}, which lowers the score."


def why_none_qualifies(outcome: Outcome) -> list[str]:
    """The sentences that follow "No generator qualifies."."""
    spec, sentences = outcome.panel.spec, []
    unmeasured = near_misses.unmeasured(outcome)
    if lacking := [it for it in unmeasured if _needs_holdout(spec.metrics[it])]:
        sentences.append(
            f"This purpose requires {listed(lacking)}, which cannot be measured without a large "
            "enough holdout: real people whom no generator has seen."
        )
    if others := [it for it in unmeasured if it not in lacking]:
        sentences.append(f"This purpose requires {listed(others)}, for which none has a value.")
    if nearest := near_misses.closest(outcome):
        names, broken = listed((it.generator for it in nearest), most=4), nearest[0].breaches
        subject = "it" if len(nearest) == 1 else "each"
        if {it.metric for it in broken} <= set(unmeasured):
            sentences.append(f"{names} came closest: {subject} meets every other requirement.")
        else:
            count = f"{len(broken)} of {counted(len(outcome.purpose.require), 'requirement')}"
            sentences.append(f"{names} came closest: {subject} breaks {count}.")
    return sentences


def remedies(outcomes: Iterable[Outcome]) -> list[str]:
    """For the purposes that nobody qualifies for, what would help the nearest misses first."""
    found = (
        _remedy(outcome.panel.spec.metrics[broken.metric], broken)
        for outcome in outcomes
        if not outcome.ranking
        for excluded in near_misses.by_nearness(outcome)
        for broken in excluded.breaches
    )
    return sorted(dict.fromkeys(found), key=lambda it: it == _OTHERWISE)


def _remedy(metric: MetricSpec, broken: Breach) -> str:
    if broken.value is not None:
        return found.remedy if (found := _obstacle(metric, broken)) else _OTHERWISE
    if metric.id == "epsilon":
        return _OBSTACLES["epsilon"].remedy
    return _HOLDOUT if _needs_holdout(metric) else _MEASURE


def _obstacle(metric: MetricSpec, broken: Breach) -> _Obstacle | None:
    if broken.value is None:
        return None
    is_high = broken.bounds.max is not None and broken.value > broken.bounds.max
    is_worse = isinstance(broken, Unbeaten) or is_high == (metric.better is Better.LOWER)
    if is_worse and metric.id == "dependence" and (column := metric.options.get("column")):
        return _LOST._replace(fault=f"It keeps too little of what predicts {quoted(column)}")
    return _OBSTACLES.get(metric.id) if is_worse else None


def _needs_holdout(metric: MetricSpec) -> bool:
    # Most rankings have no missing value, and need not load the registry.
    from sdgrank.metrics.metric import Need
    from sdgrank.metrics.registry import METRICS

    return metric.id in METRICS and Need.HOLDOUT in METRICS[metric.id].needs
