"""What an evaluation has to say, for the terminal, Markdown and notebooks."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from sdgrank.core.phrases import counted
from sdgrank.evaluation.result import Evaluation, Row
from sdgrank.evaluation.scores import reasons
from sdgrank.metrics.metric import Cause, Family, Value
from sdgrank.report.evaluation.curves import curves_section, survival_curves
from sdgrank.report.evaluation.estimates import Forest, estimates_table, forest_section, forests
from sdgrank.report.evaluation.findings import distortion_sections, rule_sections, weights_note
from sdgrank.report.evaluation.standing import standing_sections
from sdgrank.report.leaks import leak_sections
from sdgrank.report.toolkit.blocks import Paragraph, Section, TableBlock, note
from sdgrank.tables.microdata.roles import OBVIOUS_REASONS, Kind, Typing

_REPORTED = ("analyses", "curves", "rules")
"""Details that have sections of their own."""


def sections(evaluation: Evaluation) -> list[Section]:
    """For pages, which have room for the generators' names."""
    rows = evaluation.rows
    names = {row.name: row.name for row in rows}
    lines = [
        [each.name, each.metric.direction, *(_cell(row.values[each.name]) for row in rows)]
        for each in evaluation.requests
    ]
    grid = TableBlock(
        ["metric", "better", *(row.name for row in rows)], lines, "ll" + "r" * len(rows)
    )
    return [
        Section("Evaluation", summary(evaluation)),
        *leak_sections(evaluation.leaks),
        *standing_sections(evaluation, names),
        *use_sections(evaluation, names, partial(estimates_table, intervals=True)),
        Section("Values", blocks=[grid]),
        *findings(evaluation, names),
        column_types(evaluation.typing),
    ]


def use_sections(
    evaluation: Evaluation,
    keys: Mapping[str, str],
    estimates: Callable[[Forest, Mapping[str, str]], TableBlock],
    *,
    brief: bool = False,
) -> list[Section]:
    """What users of each table would find. `estimates` lays out one analysis."""
    return [
        *distortion_sections(evaluation, keys),
        *(forest_section(it, keys, estimates(it, keys), brief=brief) for it in forests(evaluation)),
        *(curves_section(it, keys) for it in survival_curves(evaluation)),
        *rule_sections(evaluation, keys, conditions=not brief),
    ]


def summary(evaluation: Evaluation) -> str:
    parts = [counted(evaluation.real.rows, "real row")]
    if evaluation.real.people:
        parts[0] += f" of {counted(evaluation.real.people, 'person', 'people')}"
    if evaluation.holdout:
        parts.append(f"{evaluation.holdout.rows:,} held out")
    if evaluation.roles.target:
        parts.append(f"target {evaluation.roles.target}")
    return ", ".join([*parts, f"seed {evaluation.seed}"])


def column_types(typing: Sequence[Typing]) -> Section:
    names = defaultdict(list)
    for column in typing:
        why = "" if column.why in OBVIOUS_REASONS else f" ({column.why})"
        names[column.kind].append(column.name + why)
    lines = [
        (kind if kind.measured else f"{kind}, left out", ", ".join(names[kind]))
        for kind in Kind
        if kind in names
    ]
    hint = note("Overrule with --type COLUMN=TYPE, or columns.types in the spec.")
    return Section("Columns", blocks=[TableBlock(("", ""), lines), hint])


def findings(evaluation: Evaluation, keys: Mapping[str, str]) -> list[Section]:
    """`keys` says what to call each row."""
    weakest = [(keys[row.name], _weakest(evaluation, row)) for row in evaluation.rows]
    weights = weights_note(evaluation)
    return [
        *([Section("Survey weights", blocks=[Paragraph(weights)])] if weights else []),
        *_section("Least like the real table", [line for line in weakest if line[1]]),
        *undefined_values(evaluation, keys),
    ]


def undefined_values(
    evaluation: Evaluation, keys: Mapping[str, str] | None = None
) -> list[Section]:
    """The values that are undefined and the metrics that were not computed, with the reasons."""
    undefined, skipped = defaultdict(list), defaultdict(list)
    for row in evaluation.rows:
        for reason in reasons(row):
            undefined[reason].append(keys[row.name] if keys else row.name)
    for metric, need in evaluation.skipped.items():
        skipped[need].append(metric)
    by_reason = [
        ("all" if len(names) == len(evaluation.rows) > 1 else ", ".join(names), reason)
        for reason, names in undefined.items()
    ]
    return [
        *_section("Undefined", by_reason),
        *_section("Not computed", [(", ".join(ids), need) for need, ids in skipped.items()]),
    ]


def _cell(value: Value) -> str:
    if value.number is None:
        return "" if value.cause is Cause.NOT_APPLICABLE else "undefined"
    if value.interval and value.interval[0] < value.interval[1]:
        return f"{value.number:.4g} ({value.interval[0]:.3g} to {value.interval[1]:.3g})"
    return f"{value.number:.4g}"


def _section(title: str, lines: Sequence[tuple[str, str]]) -> list[Section]:
    return [Section(title, blocks=[TableBlock(("", ""), lines)])] if lines else []


def _weakest(evaluation: Evaluation, row: Row) -> str:
    """The worst column and the worst pair, by the first metric of each family that has one."""
    found: dict[Family, str] = {}
    for request in evaluation.requests if not row.reference else ():
        details, family = row.values[request.name].details, request.metric.family
        if family is Family.UNIVARIATE and "worst" in details:
            worst = details["columns"][details["worst"]]
            if worst != (1 if request.metric.better == "higher" else 0):
                found.setdefault(family, f"{details['worst']} ({request.name} {worst:.3g})")
        elif (
            family is Family.BIVARIATE
            and "worst_pairs" in details
            and details["worst_pairs"][0]["value"] > 1e-9
        ):
            pair = details["worst_pairs"][0]
            found.setdefault(family, " × ".join(pair["columns"]))
    return "; ".join(found.values())


def in_full(row: Row) -> Section:
    lines = [(name, _value_in_full(value)) for name, value in row.values.items()]
    return Section(row.name, blocks=[TableBlock(("", ""), lines)])


def _value_in_full(value: Value) -> str:
    if value.number is None:
        return f"undefined: {value.reason}"
    details = [(key, it) for key, it in value.details.items() if key not in _REPORTED]
    parts = [f"{key.replace('_', ' ')}: {_words(part)}" for key, part in details if part != []]
    interval = f" (95%: {_words(value.interval)})" if value.interval else ""
    return "\n".join([f"{value.number:.6g}{interval}", *parts])


def _words(detail: Any) -> str:
    if isinstance(detail, Mapping):
        if "text" in detail:
            return str(detail["text"])
        if set(detail) == {"columns", "value"}:
            return f"{' × '.join(detail['columns'])} {_words(detail['value'])}"
        return ", ".join(
            f"{key} ({_words(part)})" if isinstance(part, Mapping) else f"{key} {_words(part)}"
            for key, part in detail.items()
        )
    if isinstance(detail, list | tuple):
        is_interval = len(detail) == 2 and all(isinstance(end, float) for end in detail)
        are_sentences = all(isinstance(it, Mapping) and "text" in it for it in detail)
        return (" to " if is_interval else "; " if are_sentences else ", ").join(
            map(_words, detail)
        )
    return f"{detail:.3g}" if isinstance(detail, float) else str(detail)
