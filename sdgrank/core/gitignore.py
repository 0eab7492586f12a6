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


def has_rule(folder: Path, rule: str | None) -> bool:
    return rule is not None and os.fsencode(rule) in _rules(folder).splitlines()


def add_rule(folder: Path, rule: str) -> bool:
    """Says whether the rule is new. The user's own rules stay as they are."""
    if has_rule(folder, rule):
        return False
    line = b"\n" * (_rules(folder)[-1:] not in b"\n") + os.fsencode(rule) + b"\n"
    with (folder / NAME).open("ab") as stream:
        stream.write(line)
    return True


def _rules(folder: Path) -> bytes:
    return (folder / NAME).read_bytes() if (folder / NAME).exists() else b""
