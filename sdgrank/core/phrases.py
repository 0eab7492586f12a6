"""Small pieces of English for messages and reports."""

import re
from bisect import bisect
from collections.abc import Collection, Iterable
from decimal import Decimal
from difflib import get_close_matches
from fractions import Fraction

# Control characters, and those that reorder the text around them. Line feeds are let through.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Comparing two names takes time cubic in their length.
_COMPARED = 40
_MOST_COMPARED = 50


def printable(text: str) -> str:
    """The text without characters that a terminal would take as commands."""
    return _UNPRINTABLE.sub("\ufffd", text)


def quoted(text: object, longest: int = 60) -> str:
    """A user's text inside a message: in quotes, on one line, and short."""
    line = " ".join(str(text).split())
    return f'"{line}"' if len(line) <= longest else f'"{line[: longest - 1]}…"'


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Iterable[str], conjunction: str = "and", most: int = 8) -> str:
    """`a, b and c`; past `most` items, `a, b and 7 more`."""
    words = list(items)
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def nearest(name: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    """The known name that `name` most resembles, if any does."""
    by_folded = {candidate.casefold()[:_COMPARED]: candidate for candidate in sorted(known)}
    wanted = name.casefold()[:_COMPARED]
    matches = get_close_matches(wanted, _likely(wanted, by_folded), n=1, cutoff=likeness)
    return by_folded[matches[0]] if matches else None


def _likely(name: str, known: Collection[str]) -> Collection[str]:
    """Of many names, those that sort beside this one forwards or backwards, as slips do."""
    if len(known) <= _MOST_COMPARED:
        return known
    likely = []
    for step in (1, -1):
        ordered = sorted(it[::step] for it in known)
        at = bisect(ordered, name[::step])
        likely += [it[::step] for it in ordered[max(0, at - 5) : at + 5]]
    return likely


def suggestion(name: str, known: Iterable[str]) -> str:
    """The sentence that follows "unknown name": the nearest one, or else the choices."""
    choices = list(known)
    if match := nearest(name, choices):
        return f"Did you mean {quoted(match)}?"
    return f"Choose from {listed(map(quoted, choices), 'or')}." if choices else "There are none."


def percent(share: Fraction | float) -> str:
    return f"{float(share) * 100:.1f}".removesuffix(".0") + "%"


def figure(number: Fraction | Decimal | float, digits: int = 4) -> str:
    """A measured value, rounded for reading. Whole digits are kept."""
    value = float(number)
    return f"{value:.0f}" if 10**digits - 0.5 <= abs(value) < 1e15 else f"{value:.{digits}g}"


def ordinal(place: int) -> str:
    endings = {} if place % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{place}{endings.get(place % 10, 'th')}"
