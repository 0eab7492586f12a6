"""JSON and Markdown in which users' text stays text."""

import json
import re
from collections.abc import Iterable, Sequence

from sdgrank.core.canonical import Json
from sdgrank.core.phrases import printable

_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]|~#$]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|^:(?=:)|(?<=www)\.")
_MARKDOWN_BLOCK_START = re.compile(r"^(\d*)([-+=.)])(?=[-+= ]|$)")
# GitHub notifies whoever is named after an @, unless something invisible stands between.
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@&#8203;"})


def json_text(document: Json) -> str:
    return json.dumps(document, indent=2, allow_nan=False) + "\n"


def markdown(text: str) -> str:
    """Text that Markdown shows as written, on one line."""
    escaped = _MARKDOWN_SYNTAX.sub(r"\\\g<0>", printable(" ".join(text.split())))
    return _MARKDOWN_BLOCK_START.sub(r"\1\\\2", escaped.translate(_ENTITIES))


def markdown_table(headers: Sequence[str], rows: Iterable[Sequence[str]], align: str = "") -> str:
    """Escapes every cell. `align` has an `l` or `r` for each column; the default is left."""
    rule = ["--:" if side == "r" else "---" for side in align.ljust(len(headers), "l")]
    lines = [map(markdown, headers), rule, *(map(markdown, row) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def github_annotation(
    severity: str, title: str, message: str, file: str | None = None, line: int | None = None
) -> str:
    """A GitHub Actions workflow command. `severity` is `error`, `warning` or `notice`."""

    def data(text: str) -> str:
        return printable(text).replace("%", "%25").replace("\n", "%0A")

    def setting(text: str) -> str:
        return data(text).replace(":", "%3A").replace(",", "%2C")

    given = {"file": file, "line": line, "title": title}
    settings = ",".join(f"{key}={setting(str(value))}" for key, value in given.items() if value)
    return f"::{severity} {settings}::{data(message)}\n"
