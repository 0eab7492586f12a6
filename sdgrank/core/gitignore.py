"""Keeping files out of the folder that a user commits."""

import os
import re
from pathlib import Path

NAME = ".gitignore"


def rule_for(path: Path, folder: Path) -> str | None:
    """What matches this file or folder alone. None unless it lies below `folder`."""
    path, folder = path.resolve(), folder.resolve()
    if folder not in path.parents:
        return None
    escaped = re.sub(r"[\\*?\[]| $", r"\\\g<0>", path.relative_to(folder).as_posix())
    return "/" + re.sub(r"[\r\n]", "?", escaped)


def add_rule(folder: Path, rule: str) -> None:
    """The user's own rules stay as they are."""
    file, line = folder / NAME, os.fsencode(rule)
    rules = file.read_bytes() if file.exists() else b""
    if line not in rules.splitlines():
        with file.open("ab") as stream:
            stream.write(b"\n" * (rules[-1:] not in b"\n") + line + b"\n")
