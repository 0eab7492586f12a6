"""A first spec for real data: four purposes, which no leaking or useless table can win."""

import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sdgrank.core.canonical import Json
from sdgrank.core.errors import InputError
from sdgrank.core.exact import fraction_text
from sdgrank.core.phrases import counted
from sdgrank.drafting.analyses import analysis_lines, draft_analysis
from sdgrank.drafting.anchors import has_trends, no_skill_value, outcome_options, relationship_bound
from sdgrank.drafting.columns import column_lines
from sdgrank.drafting.database import (
    database_analysis,
    database_lines,
    database_rules,
    links_as_codes,
    with_order,
)
from sdgrank.drafting.purposes import INDICATORS, PURPOSES, DraftPurpose
from sdgrank.drafting.rules import draft_rules, rule_lines
from sdgrank.evaluation.database.evaluator import DatabaseEvaluator
from sdgrank.evaluation.evaluator import prepare
from sdgrank.metrics.context import RealData
from sdgrank.metrics.linked.joins import joins
from sdgrank.metrics.metric import RANDOM_VALUES, Metric, Need
from sdgrank.metrics.registry import METRICS
from sdgrank.metrics.requests import request
from sdgrank.ranking.leak_verdict import ALLOWANCES
from sdgrank.ranking.references import INDEPENDENT
from sdgrank.spec.model import Analysis
from sdgrank.spec.write import inline
from sdgrank.tables.microdata.linked import AnySource
from sdgrank.tables.microdata.roles import Roles, with_guesses

_FEWEST_FOR_A_DRAFT = 20
_BETWEEN = {
    "dependence": "columns",
    "linked_dependence": "tables",
    "transitions": "a person’s rows",
}
GATES = {
    "copied_people": "nobody reappears, whole, in part or with noise",
    "leaked_identifiers": "no real name or number reappears",
}
_INTACT = {
    "effective_size": ({"min": "0.2"}, "not tiny, and not a few rows repeated"),
    "lost_values": ({"max": "0.5"}, "no column is blank, constant or half gone"),
}
_NOT_MISLEADING = {
    "reversed_effects": ({"max": "0"}, "the analysis finds no effect the wrong way round"),
    "exaggeration": ({"max": "2"}, "nor effects of over twice their real size"),
}
_PUBLIC_GATES = {
    "membership_advantage": "outsiders cannot tell who took part",
    "inference": "taking part gives no sensitive fact away",
}


class _Relationship(NamedTuple):
    between: str
    bound: Json
    """What a table must keep of it."""
    entry: Json | None
    """In the spec's metrics, if it is a built-in one with options."""


def draft_for_data(
    data: AnySource, roles: Roles, time: str | None = None, event: str | None = None
) -> str:
    evaluator = prepare(data, roles=roles)
    if isinstance(evaluator, DatabaseEvaluator) and (codes := links_as_codes(evaluator.database)):
        evaluator = prepare(data, roles=replace(roles, types={**codes, **roles.types}))
    real_data = with_order(evaluator.real_data)
    if (people := real_data.real.people) < _FEWEST_FOR_A_DRAFT:
        raise InputError(
            f"{evaluator.real.origin} has {counted(people, 'person', 'people')}. "
            f"Telling a copy from fresh rows takes at least {_FEWEST_FOR_A_DRAFT}."
        )
    if isinstance(evaluator, DatabaseEvaluator):
        analysis, rules = database_analysis(real_data, time, event), database_rules(real_data)
        described = database_lines(replace(evaluator, real_data=real_data))
    else:
        analysis, rules = draft_analysis(real_data, time, event), draft_rules(real_data)
        described = column_lines(with_guesses(real_data.roles, evaluator.typing), evaluator.typing)
    related = dict(_relationships(real_data, analysis))
    metrics = dict(_metrics(real_data, _declared(analysis, rules), related))
    metrics |= {name: it.entry for name, it in related.items() if it.entry}
    lines = [
        "# A draft: change the purposes, weights and requirements to suit your release.",
        "version: 2",
        f"name: {inline(Path(evaluator.real.origin).name)}",
        "",
        "# A metric gives from 0 points at `worst` to 100 at `best`, whoever else competes. A",
        "# value that could not be computed gives none, and fails a requirement.",
        "method: {points: scale, missing: worst}",
        "",
        "# Each is a built-in metric, so `sdgrank evaluate` computes it.",
        "metrics:",
    ]
    for name, entry in metrics.items():
        metric = METRICS[entry.get("compute", name)]
        holdout = " (needs a holdout)" if Need.HOLDOUT in metric.needs else ""
        lines += [f"  # {metric.summary}{holdout}", f"  {name}: {inline(entry)}"]
    lines += ["", "purposes:"]
    for purpose in PURPOSES:
        lines += _purpose_lines(purpose, metrics, related)
    lines += ["", *analysis_lines(analysis)] if analysis else []
    lines += ["", *rule_lines(rules)] if rules else []
    return "\n".join([*lines, "", *described]) + "\n"


def _declared(analysis: Analysis | None, rules: Mapping[str, str]) -> set[Need]:
    """The needs that the draft itself meets."""
    met = {
        Need.ANALYSIS: analysis,
        Need.SURVIVAL_ANALYSIS: analysis and analysis.event,
        Need.RULE: rules,
    }
    return {need for need, it in met.items() if it}


def _relationships(
    real_data: RealData, analysis: Analysis | None
) -> Iterator[tuple[str, _Relationship]]:
    """Each kind of relationship that the real data shows."""
    kinds: dict[str, tuple[str, Json]] = {it: (_BETWEEN[it], None) for it in _BETWEEN}
    if outcome := outcome_options(real_data, analysis):
        entry = _narrowed("dependence", "utility", outcome, "What predicts the outcome")
        kinds["outcome_dependence"] = "the outcome and the rest", entry
    # Among strong links, one that is scrambled would hardly show.
    database = real_data.real.database
    children = dict.fromkeys(it.table for it in joins(database)) if database else {}
    for child in children if len(children) > 1 else ():
        word = re.sub(r"\W+", "_", child)
        entry = _narrowed("linked_dependence", "histories", {"child": child}, f"Links of {word}")
        name = f"{word}_dependence"
        while name in kinds:  # A table may be called `outcome`.
            name = f"table_{name}"
        kinds[name] = f"{word} and its parents", entry
    for name, (between, entry) in kinds.items():
        each = request(name, entry["compute"], entry["with"]) if entry else request(name, name)
        if real_data.lacks(each.metric.needs):
            continue
        if name == "transitions":
            bound = {"beats": INDEPENDENT} if has_trends(real_data) else None
        else:
            bound = relationship_bound(real_data, each)
        if bound:
            yield name, _Relationship(between, bound, entry)


def _narrowed(metric: str, indicator: str, options: Json, description: str) -> Json:
    entry = {"indicator": indicator, "better": "higher", "compute": metric, "with": options}
    return entry | {"description": description}


def _metrics(
    real_data: RealData, declared: set[Need], related: Container[str]
) -> Iterator[tuple[str, Json]]:
    """The entries of the metrics that this data allows, with or without a holdout."""
    indicators = {
        **INDICATORS,
        **dict.fromkeys(GATES, "privacy"),
        **dict.fromkeys(_INTACT, "fidelity"),
        **dict.fromkeys(_NOT_MISLEADING, "utility"),
    }
    for metric in METRICS.values():
        if metric.id not in indicators:
            continue
        if set(real_data.lacks(metric.needs)) - {Need.HOLDOUT, *declared}:
            continue
        if metric.id in _BETWEEN and metric.id not in related:
            continue
        entry = {"indicator": indicators[metric.id], "better": metric.better}
        entry |= _anchors(metric, real_data) if metric.id in INDICATORS else {}
        yield metric.id, entry | {"description": metric.meaning}


def _anchors(metric: Metric, real_data: RealData) -> Json:
    worst = metric.worst
    if worst == RANDOM_VALUES:
        worst = no_skill_value(real_data, metric.id) or metric.range[1]
    ends = {"best": metric.best, "worst": worst}
    return {end: it if isinstance(it, str) else f"{it:.3g}" for end, it in ends.items()}


def _purpose_lines(
    purpose: DraftPurpose, metrics: Mapping[str, Json], related: Mapping[str, _Relationship]
) -> Iterator[str]:
    indicators, desired = purpose.weights(metrics)
    if not set(indicators) - {"privacy"}:
        return
    yield f"  {purpose.name}:"
    yield f"    description: {inline(purpose.description)}"
    yield f"    indicators: {inline({name: fraction_text(it) for name, it in indicators.items()})}"
    yield "    desired:"
    yield from (f"      {name}: {fraction_text(weight)}" for name, weight in desired.items())
    yield "    require:"
    for name, bound, why in _requirements(purpose, metrics, related):
        yield f"      {name + ': ' + inline(bound):48} # {why}"


def _requirements(
    purpose: DraftPurpose, metrics: Mapping[str, Json], related: Mapping[str, _Relationship]
) -> Iterator[tuple[str, Json, str]]:
    for name, why in (GATES | (_PUBLIC_GATES if purpose.is_public else {})).items():
        if name in metrics:
            yield name, {"max": fraction_text(ALLOWANCES[name])}, why
    if (worst := metrics["hellinger"]["worst"]) != "1":
        yield "hellinger", {"max": worst}, "better than random values"
    yield from ((name, bound, why) for name, (bound, why) in _INTACT.items())
    if "key_integrity" in metrics:
        yield "key_integrity", {"min": purpose.least_integrity}, "links find their parents"
    for name, (bound, why) in _NOT_MISLEADING.items():
        if purpose.needs_relationships and name in metrics:
            yield name, bound, why
    for name, it in related.items() if purpose.needs_relationships else ():
        yield name, it.bound, f"keeps relationships between {it.between}"
