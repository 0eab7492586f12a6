"""Broken rules, distorted groups and ignored weights, in words and small tables."""

from collections.abc import Mapping
from typing import Any

from sdgrank.core.phrases import listed, percent, quoted
from sdgrank.evaluation.result import Evaluation
from sdgrank.report.evaluation.measured import OnlyGenerators, by_entry, details_with
from sdgrank.report.toolkit.blocks import Section, TableBlock, note

DISTORTIONS_TITLE = "Who is misrepresented most?"
DISTORTIONS_EXPLANATION = "Only differences beyond chance, in groups of ten people or more."
RULES_TITLE = "Rows that break a rule"
_DISTORTIONS_SHOWN = 3


def distortions(evaluation: Evaluation, names: OnlyGenerators = None) -> dict[str, list[str]]:
    """By table, sentences on its worst groups, the worst first. Empty where none was found."""
    found = {
        name: [_within(details) + it["text"] for it in details["distortions"]]
        for name, details in details_with(evaluation, "distortions", names)
    }
    for name, details in details_with(evaluation, "absent", names):
        if absent := [
            f"whose {column} is {listed(labels, 'or', most=3)}"
            for column, labels in details["absent"].items()
        ]:
            found[name] = [f"next to nobody {listed(absent, 'or', most=3)}", *found.get(name, ())]
    return found


def _within(details: Mapping[str, Any]) -> str:
    """Of a database, the details are those of its worst table."""
    return f"in {quoted(details['table'])}, " if "table" in details else ""


def distortion_sections(
    evaluation: Evaluation, keys: Mapping[str, str], names: OnlyGenerators = None
) -> list[Section]:
    lines = [
        (keys[table] * (not at), sentence)
        for table, sentences in distortions(evaluation, names).items()
        for at, sentence in enumerate(sentences[:_DISTORTIONS_SHOWN] or ["none found"])
    ]
    blocks = (TableBlock(("", ""), lines), note(DISTORTIONS_EXPLANATION))
    return [Section(DISTORTIONS_TITLE, blocks=blocks)] if lines else []


def rule_sections(
    evaluation: Evaluation,
    keys: Mapping[str, str],
    names: OnlyGenerators = None,
    *,
    conditions: bool = True,
) -> list[Section]:
    rules = by_entry(evaluation, "rules", names)
    tables = list(dict.fromkeys(table for each in rules.values() for table in each))
    lines = []
    for name, each in rules.items():
        first = next(iter(each.values()))
        shares = (_share(each[it]["synthetic"]) if it in each else "" for it in tables)
        lines.append([name, *[first["condition"]] * conditions, _share(first["real"]), *shares])
    headers = ["rule", *["condition"] * conditions, "real", *(keys[it] for it in tables)]
    table = TableBlock(headers, lines, "l" * (1 + conditions) + "r" * (1 + len(tables)))
    return [Section(RULES_TITLE, blocks=[table])] if lines else []


def weights_note(evaluation: Evaluation) -> str:
    if not (weight := evaluation.roles.weight):
        return ""
    ignoring = [it.name for it in evaluation.requests if not it.metric.weighted]
    counted = f"Rows count by their survey weight, {quoted(weight)}"
    if not ignoring:
        return f"{counted}."
    return f"{counted}, but these ignore the weights: {listed(ignoring, most=len(ignoring))}."


def _share(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else percent(share)
