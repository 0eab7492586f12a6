"""Keywords of the API's functions, checked and put in one form."""

import os
from collections.abc import Sequence
from numbers import Integral
from pathlib import Path

from sdgrank.core.errors import UsageError

PathLike = str | os.PathLike[str]
Files = PathLike | Sequence[PathLike]
Names = str | Sequence[str]


def as_names(given: Names) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def as_paths(given: Files) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given))


def whole_number(name: str, given: object, *, least: int) -> int:
    """NumPy's integers become Python's, which cannot overflow."""
    if not isinstance(given, Integral) or int(given) < least:
        raise UsageError(f"{name} must be a whole number of at least {least}, not {given!r}.")
    return int(given)
