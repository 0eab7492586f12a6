"""The leak tests' values as one verdict, in words for a board. Loads no NumPy."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from sdgrank.core.phrases import counted, listed, quoted
from sdgrank.metrics.metric import Cause, Request, Value
from sdgrank.ranking.leak_verdict import Finding, LeakVerdict

Details = Mapping[str, Any]


def leak_verdict(values: Mapping[str, Value], requests: Iterable[Request]) -> LeakVerdict | None:
    """None if no leak test was asked for."""
    tests = {it.metric.id: values[it.name] for it in requests if it.metric.id in _TESTS}
    if not tests:
        return None
    found = [(name, tests[name]) for name in _TESTS if name in tests and tests[name].number]
    if found:
        people = max(_people(name, value) for name, value in found)
        how = [_TESTS[name][1](value.details) + _place(value.details) for name, value in found]
        return LeakVerdict(Finding.FOUND, people, detail=" ".join([*how, *_groups(found)]))
    untested = _untested(tests)
    copies = tests.get("copied_people")
    # Without a holdout the other tests still stand. Any other gap could hide a leak.
    has_gap = any(name in untested for name in ("copied_people", "leaked_identifiers"))
    detail = _why_untested(untested)
    if copies is None or has_gap:
        return LeakVerdict(Finding.NOT_TESTED, detail=detail)
    limit = copies.details.get("limit")
    if limit and 2 * limit > copies.details.get("people", 2 * limit):
        detail = f"The real people are too few or too alike for a smaller leak to show. {detail}"
    return LeakVerdict(Finding.NONE_FOUND, limit=limit, detail=detail.strip())


def _people(name: str, value: Value) -> int:
    return int(value.number or 0) if name == "copied_people" else value.details.get("people", 1)


def _untested(tests: Mapping[str, Value]) -> dict[str, str]:
    """By test, the reason. Inference is no gap where no column is called sensitive."""
    reasons = {}
    for name in _TESTS:
        if (value := tests.get(name)) is None:
            if name != "inference":
                reasons[name] = "it was not asked for"
        elif value.number is None:
            lacks_input = value.cause is Cause.NEEDS_INPUT and str(value.reason).startswith("needs")
            reasons[name] = f"it {value.reason}" if lacks_input else str(value.reason)
    return reasons


def _why_untested(reasons: Mapping[str, str]) -> str:
    sentences = []
    for reason in dict.fromkeys(reasons.values()):
        subjects = [_TESTS[name][0] for name in reasons if reasons[name] == reason]
        sentences.append(f"There was no test of {listed(subjects, 'or')}, because {reason}.")
    return " ".join(sentences)


def _place(details: Details) -> str:
    return f", in the table {quoted(details['table'])}." if "table" in details else "."


def _groups(found: list[tuple[str, Value]]) -> list[str]:
    groups = [
        f"{quoted(it['column'])} is {it['group']} ({it['exposed']:,} of {it['people']:,})"
        for _, value in found
        for it in value.details.get("groups", ())
    ]
    return [f"Most exposed are the people whose {listed(groups, 'or')}."] if groups else []


def _copies(details: Details) -> str:
    reading = details["found_in"]
    what = "whole histories" if "histories" in reading else "records"
    if "realigned" in reading:
        return f"Their {what} reappear once changed units, shifts or codes are undone"
    if 2 * details["verbatim"] > details["matches"]:
        return f"Their {what} reappear as copies"
    return f"Their {what} reappear with small changes"


def _membership(details: Details) -> str:
    if details["attack"] == "exact values":
        sign = "reuses their exact values" if details["observed"] > 0 else "avoids their values"
    else:
        sign = "lies closer to them" if details["observed"] > 0 else "keeps away from them"
    return f"Someone who knows a person can tell if they were in the real data, as the table {sign}"


def _identifiers(details: Details) -> str:
    counts = [
        f"{counted(count, 'real value')} of {quoted(column)}"
        for column, count in details["columns"].items()
    ]
    return f"The table repeats at least {listed(counts)}"


def _inference(details: Details) -> str:
    return (
        f"From {details['knowing']}, {quoted(details['column'])} is guessed better for the people "
        "in the real data than for others"
    )


_TESTS: dict[str, tuple[str, Callable[[Details], str]]] = {
    "copied_people": ("copied people", _copies),
    "leaked_identifiers": ("repeated identifiers", _identifiers),
    "membership_advantage": ("whether the table shows who was in the real data", _membership),
    "inference": ("whether it gives sensitive facts away", _inference),
}
"""By metric: what it tests, and how to say what it found."""
