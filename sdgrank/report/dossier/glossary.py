"""The metrics that drafts use, explained for a reader who knows no statistics."""

from typing import NamedTuple

from sdgrank.release.measurements import Measurement


class _Entry(NamedTuple):
    topic: str
    explanation: str


_ENTRIES = {
    "copied_people": _Entry(
        "copied people",
        "How many real people have a record that reappears, whole, in part or slightly changed, "
        "more than chance explains.",
    ),
    "leaked_identifiers": _Entry(
        "repeated identifiers",
        "How many real names, numbers and notes reappear, more than chance explains.",
    ),
    "membership_advantage": _Entry(
        "who was in the data",
        "How much better than by guessing an attacker who has a person’s record can tell whether "
        "that person was in the real data. 0 is no better, and 1 is certainty.",
    ),
    "inference": _Entry(
        "sensitive facts",
        "How much more easily a sensitive fact is guessed about people who were in the real data "
        "than about people who were not.",
    ),
    "epsilon_lower_bound": _Entry(
        "the audit of epsilon",
        "No guarantee of differential privacy with a smaller epsilon than this can be true.",
    ),
    "hellinger": _Entry(
        "the values of single columns",
        "How far each column’s values, taken alone, are from being as common as the real ones. "
        "0 is a perfect match, and 1 is nothing in common.",
    ),
    "support_coverage": _Entry(
        "rare values", "The share of the real categories and ranges that occur at all."
    ),
    "lost_values": _Entry(
        "whole columns",
        "How much of its variety the worst column has lost. 0 is none, and 1 is a column that is "
        "blank or has one value.",
    ),
    "effective_size": _Entry(
        "the number of records",
        "How large the data is once repeated records are left out. 1 is as large as the real "
        "data, or at least 5,000 people.",
    ),
    "range_adherence": _Entry(
        "valid values", "The share of values that lie within the real range or categories."
    ),
    "missing_gap": _Entry(
        "missing values", "How far the share of empty cells is from that in the real data."
    ),
    "dependence": _Entry(
        "relationships between columns",
        "How much of the way that columns go together, such as age with illness, is kept. 1 is "
        "as much as other real people keep, and 0 none. Above 1, the links are stronger than that.",
    ),
    "detection": _Entry(
        "the realism of whole rows",
        "How well a computer model tells synthetic rows from real ones. 0.5 is no better than a "
        "coin, and 1 is always.",
    ),
    "worst_group": _Entry(
        "the picture of small groups",
        "How wrong the data is about the group of people that it misrepresents most. 0 is no "
        "more than chance.",
    ),
    "interval_overlap": _Entry(
        "estimates from analyses",
        "How well the estimates of the planned analyses, with their margins of error, overlap "
        "those from the real data. 1 is exactly, and below 0 not at all.",
    ),
    "conclusion_agreement": _Entry(
        "conclusions from analyses",
        "The share of effects about which an analyst would conclude as from the real data.",
    ),
    "reversed_effects": _Entry(
        "the direction of effects",
        "How many effects are clear in the real data and clearly the opposite in the synthetic.",
    ),
    "exaggeration": _Entry(
        "the size of effects",
        "How many times as large as in the real data the effects are, at least. 1 is no larger.",
    ),
    "survival_gap": _Entry(
        "survival over time", "How far the survival curve lies from the real one, on average."
    ),
    "rule_violations": _Entry(
        "possible records",
        "The share of rows that break a rule of the data, such as a discharge before admission.",
    ),
    "auc": _Entry(
        "prediction for real people",
        "How well a model trained on the synthetic data sorts real people whom it has never seen. "
        "0.5 is a coin, and 1 is perfect.",
    ),
    "r2": _Entry(
        "prediction for real people",
        "How much of the variation among unseen real people a model trained on the synthetic data "
        "explains. 0 is none, and 1 is all.",
    ),
    "key_integrity": _Entry(
        "links between tables", "The share of rows that belong to exactly one parent row."
    ),
    "cardinality": _Entry(
        "rows per person", "How far the numbers of rows per person are from the real ones."
    ),
    "linked_dependence": _Entry(
        "relationships between tables",
        "How much of the way that linked tables go together is kept. 1 is all of it, and 0 none.",
    ),
    "linked_detection": _Entry(
        "the realism of whole histories",
        "How well a computer model tells synthetic people, with all their rows, from real ones. "
        "0.5 is no better than a coin, and 1 is always.",
    ),
    "transitions": _Entry(
        "change over time", "How far the changes from one visit to the next are from real ones."
    ),
}
_ENTRIES["boosted_r2"] = _ENTRIES["r2"]


def title(measured: Measurement) -> str:
    return measured.description or (measured.builtin and measured.builtin.meaning) or measured.name


def topic(measured: Measurement) -> str:
    """To stand inside a sentence."""
    if measured.id in _ENTRIES and measured.name != measured.id and measured.description:
        return measured.description[0].lower() + measured.description[1:]
    return _ENTRIES[measured.id].topic if measured.id in _ENTRIES else measured.name


def explanation(measured: Measurement) -> str:
    if measured.id in _ENTRIES:
        return _ENTRIES[measured.id].explanation
    summary = measured.builtin.summary if measured.builtin else ""
    better = measured.better if measured.to is None else f"closer to {measured.to:g}"
    direction = f"{better.capitalize()} is better."
    return f"{summary}. {direction}" if summary and summary != title(measured) else direction
