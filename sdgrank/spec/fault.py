"""A fault in a document, placed by the keys that lead to it."""

from dataclasses import dataclass
from typing import Protocol

from sdgrank.core.errors import Problem, Severity

KeyPath = tuple[str | int, ...]


@dataclass(frozen=True)
class Fault:
    path: KeyPath
    code: str
    message: str
    severity: Severity = "error"
    relies_on: tuple[KeyPath, ...] = ()

    def follows_from(self, earlier: "Fault") -> bool:
        """Whether an earlier fault may be the only cause of this one."""
        return any(
            path[: len(earlier.path)] == earlier.path[: len(path)]
            for path in (self.path, *self.relies_on)
        )


class Located(Protocol):
    """A file that knows the line of each key."""

    def problem(self, fault: Fault) -> Problem: ...


def dotted(path: KeyPath) -> str:
    keys = ".".join(str(key)[:60] for key in path if isinstance(key, str))
    if path and isinstance(path[-1], int):
        return f"Item {path[-1] + 1} of `{keys}`"
    return f"`{keys}`" if keys else "The file"
