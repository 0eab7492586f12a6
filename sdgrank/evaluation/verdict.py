"""The leak tests' values as one verdict, in words for a board. Loads no NumPy."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from sdgrank.core.phrases import counted, listed, quoted
from sdgrank.metrics.metric import Cause, Request, Value
from sdgrank.ranking.leak_verdict import ALLOWANCES, MOST_ADVANTAGE, Finding, LeakVerdict

Details = Mapping[str, Any]


class _Test(NamedTuple):
    subject: str
    how: Callable[[Details], str]


def leak_verdict(values: Mapping[str, Value], requests: Iterable[Request]) -> LeakVerdict | None:
    """None if no leak test was asked for."""
    asked: dict[str, Value] = {}
    # A request for one table of a database cannot speak for the whole, unless it finds a leak.
    for request in sorted(requests, key=lambda it: bool(it.table)):
        name, value = request.metric.id, values[request.name]
        if name in _TESTS and (not request.table or _is_leak(name, value)):
            asked.setdefault(name, value)
    if not asked:
        return None
    if found := _leaks(asked):
        how = [_TESTS[name].how(it.details) + _place(it.details) for name, it in found.items()]
        people = max(value.details.get("exposed", 1) for value in found.values())
        return LeakVerdict(Finding.FOUND, people, detail=" ".join([*how, *_groups(found)]))
    reasons = _reasons(asked)
    # The tests that allow nothing need no holdout, and there is no verdict without them.
    if not all(ALLOWANCES[name] for name in reasons):
        return LeakVerdict(Finding.NOT_TESTED, detail=" ".join(_why_untested(reasons)))
    copies = asked["copied_people"].details
    detail = " ".join(
        [*_traces(asked), *_blind_spots(copies), *_odd_holdout(asked), *_why_untested(reasons)]
    )
    limit = None if copies.get("nobody_stands_out") else copies["limit"]
    return LeakVerdict(Finding.NONE_FOUND, limit=limit, detail=detail)


def _leaks(asked: Mapping[str, Value]) -> dict[str, Value]:
    found = {it: asked[it] for it in _TESTS if it in asked and _is_leak(it, asked[it])}
    # Copies of the holdout make the members seem avoided, which exposes none of them.
    if any(it.details.get("in_holdout") for it in found.values()):
        return {name: it for name, it in found.items() if it.details.get("observed", 0) >= 0}
    return found


def _is_leak(name: str, value: Value) -> bool:
    return (value.number or 0) > float(ALLOWANCES[name])


def _reasons(asked: Mapping[str, Value]) -> dict[str, str]:
    """Why each test gave no value. Inference is not missed where no column is sensitive."""
    reasons = {}
    for name in _TESTS:
        value = asked.get(name)
        if value is None and name != "inference":
            reasons[name] = "it was not asked for"
        elif value is not None and value.number is None:
            lacks_input = value.cause is Cause.NEEDS_INPUT and str(value.reason).startswith("needs")
            reasons[name] = f"that {value.reason}" if lacks_input else str(value.reason)
    return reasons


def _why_untested(reasons: Mapping[str, str]) -> Iterator[str]:
    for reason in dict.fromkeys(reasons.values()):
        subjects = [_TESTS[name].subject for name in reasons if reasons[name] == reason]
        yield f"There was no test of {listed(subjects, 'or')}: {reason}."


def _traces(asked: Mapping[str, Value]) -> Iterator[str]:
    if advantage := max(value.number or 0 for value in asked.values()):
        points = math.floor(100 * advantage)
        gain = f"at least {counted(points, 'point')} in 100" if points else "slightly"
        yield (
            f"A faint trace of who took part remains: an attacker does {gain} better than chance, "
            f"where a public release allows {100 * MOST_ADVANTAGE} points in 100."
        )


def _blind_spots(copies: Details) -> Iterator[str]:
    if copies.get("nobody_stands_out"):
        yield "Ten or more real people share each record, so a copy would single nobody out."
    elif 4 * copies["limit"] > copies["people"]:
        yield "The real people are too few or too alike for a smaller leak to show."
    if equal := copies.get("equal"):
        yield (
            f"It does hold the exact record of {counted(equal, 'real person', 'real people')}. "
            "So few can be chance, but no two real records are equal, so have them looked at."
        )
    limits = copies.get("limits", {})
    if limits and limits[table := max(limits, key=limits.get)] > 2 * copies["limit"]:
        yield f"If only their rows in {quoted(table)} were copied, it would take {limits[table]:,}."
    for table, reason in copies.get("passed_over", {}).items():
        yield f"The table {quoted(table)} was not tested: {reason}."
    if lookups := listed(map(quoted, copies.get("lookups", ())), most=4):
        yield f"Taken for lists that are nobody’s, and so not tested: {lookups}."


def _odd_holdout(asked: Mapping[str, Value]) -> Iterator[str]:
    for value in asked.values():
        if columns := value.details.get("columns_left_out"):
            yield (
                f"The holdout is no random part of the people: it differs in "
                f"{listed(map(quoted, columns), most=4)}, which the attacks therefore left out."
            )


def _place(details: Details) -> str:
    return f" (table {quoted(details['table'])})." if "table" in details else "."


def _groups(found: Mapping[str, Value]) -> Iterator[str]:
    named = next(filter(None, (value.details.get("groups") for value in found.values())), ())
    groups = [
        f"{quoted(it['column'])} is {quoted(it['group'])} ({it['exposed']:,} of {it['people']:,})"
        for it in named
    ]
    if groups:
        yield f"Most exposed are the people whose {listed(groups)}."


def _copies(details: Details) -> str:
    said = [_copied_members(details)] if "reading" in details else []
    if strangers := details["in_holdout"]:
        people = counted(strangers, "person", "people")
        said.append(f"It copies at least {people} of the holdout, so the generator was given them")
    return ". ".join(said)


def _copied_members(details: Details) -> str:
    what = "whole histories" if details["histories"] else "records"
    if details["reading"] == "realigned":
        return f"Their {what} reappear rounded, shifted, or in other units or codes"
    if 2 * details["verbatim"] > details["matches"]:
        return f"Their {what} reappear as copies"
    return f"Their {what} reappear with small changes"


def _identifiers(details: Details) -> str:
    counts = [
        f"{counted(count, 'real value')} of {quoted(column)}"
        for column, count in details["columns"].items()
    ]
    return f"The table repeats at least {listed(counts)}"


def _membership(details: Details) -> str:
    if details["attack"] == "exact values":
        sign = "reuses their exact values" if details["observed"] > 0 else "avoids their values"
    else:
        sign = "lies closer to them" if details["observed"] > 0 else "keeps away from them"
    return f"Someone who knows a person can tell whether they took part, as the table {sign}"


def _inference(details: Details) -> str:
    return (
        f"From {details['knowing']}, {quoted(details['column'])} is guessed better for those who "
        "took part than for others"
    )


_TESTS = {
    "copied_people": _Test("copied people", _copies),
    "leaked_identifiers": _Test("repeated identifiers", _identifiers),
    "membership_advantage": _Test("whether it shows who took part", _membership),
    "inference": _Test("whether it gives sensitive facts away", _inference),
}
