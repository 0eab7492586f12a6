"""Keywords that take one name or file, or several."""

import os
from collections.abc import Sequence
from pathlib import Path

PathLike = str | os.PathLike[str]
Files = PathLike | Sequence[PathLike]
Names = str | Sequence[str]


def as_names(given: Names) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def as_paths(given: Files) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given))
