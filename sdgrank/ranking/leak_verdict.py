"""What the leak tests found. It travels with a table of scores, whichever spec reads that."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction

COLUMNS = ("leak", "leak_people", "leak_limit", "leak_detail")
"""The columns of a table of scores that hold a verdict's four fields."""

MOST_ADVANTAGE = Fraction(1, 20)
"""An attacker who does at most this much better than chance has found a trace, and no leak."""

ALLOWANCES = {
    "copied_people": Fraction(0),
    "leaked_identifiers": Fraction(0),
    "membership_advantage": MOST_ADVANTAGE,
    "inference": MOST_ADVANTAGE,
}
"""The metrics behind a verdict, each with the largest value that is no leak."""


class Finding(StrEnum):
    """From best to worst."""

    NONE_FOUND = "none found"
    NOT_TESTED = "not tested"
    FOUND = "found"


@dataclass(frozen=True)
class LeakVerdict:
    finding: Finding
    people: int | None = None
    """If a leak was found: at least so many people are exposed."""
    limit: int | None = None
    """If none was: the fewest copied people that the test would have caught."""
    detail: str = ""
    """In whole sentences: how the leak was found, or what was not tested and why."""

    def cells(self) -> dict[str, object]:
        cells = (str(self.finding), self.people, self.limit, self.detail)
        return dict(zip(COLUMNS, cells, strict=True))

    def to_dict(self) -> dict[str, object]:
        """For JSON: the fields, and the verdict in words."""
        return {**vars(self), "verdict": str(self)}

    def __str__(self) -> str:
        if self.finding is Finding.NOT_TESTED:
            lead = "Not tested."
        elif self.finding is Finding.FOUND:
            exposed = "1 person is" if self.people == 1 else f"{self.people or 0:,} people are"
            lead = f"Leak: at least {exposed} exposed." if self.people else "Leak."
        elif self.limit is None:
            lead = "No leak found."
        else:
            lead = f"No leak found. This test would catch {self.limit:,} or more copied people."
        return f"{lead} {self.detail}".strip()


def worst_verdict(verdicts: Iterable[LeakVerdict]) -> LeakVerdict:
    """One verdict for several runs or data sets, of which any one may be the file released."""
    return max(
        verdicts, key=lambda it: (list(Finding).index(it.finding), it.people or 0, it.limit or 0)
    )
