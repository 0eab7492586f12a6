"""Every expected failure. The command line catches these in one place."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning"]


class SdgrankError(Exception):
    """Says what is wrong, where, and how to fix it."""

    exit_status = 1


class InputError(SdgrankError):
    """A spec, table or record is wrong."""


class UsageError(SdgrankError):
    """The call is wrong."""

    exit_status = 2


class UnfinishedError(SdgrankError):
    """A disk or network failed, so nothing is known about the input."""

    exit_status = 3


@dataclass(frozen=True)
class Problem:
    """One fault in a file. `excerpt` is the line as written, where showing it helps."""

    file: str
    line: int | None
    code: str
    message: str
    severity: Severity = "error"
    excerpt: str | None = None

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


class ProblemsError(InputError):
    """All the faults found in one pass over the input."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def raise_errors(problems: Iterable[Problem]) -> None:
    """Raise the problems that are errors, if there are any."""
    if errors := [problem for problem in problems if problem.severity == "error"]:
        raise ProblemsError(errors)
