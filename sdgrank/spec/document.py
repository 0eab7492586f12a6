"""YAML as plain data that remembers its lines.

Every scalar stays text, so `no`, `on` and `2024` can be names and `0.1` is never a float.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import yaml

from sdgrank.core.canonical import Json
from sdgrank.core.errors import Problem, ProblemsError
from sdgrank.core.files import MIB, decode, read_limited
from sdgrank.core.phrases import quoted
from sdgrank.core.versions import UPGRADE, UpgradeError, upgrade_message
from sdgrank.spec.fault import Fault, KeyPath

MAX_BYTES = MIB
MAX_DEPTH = 20
MAX_EXPANDED = 2 * MIB
_NODE_COST = 16
# A study may name a database by a URL, whose line must not be quoted whole.
_PASSWORD = re.compile(r"(://[^:/@\s]*:)\S*(?=@)|(password=)[^&\s]*", re.IGNORECASE)
_TOO_DEEP = f"Nesting is past the limit of {MAX_DEPTH} levels."
_NULLS = ("", "~", "null", "Null", "NULL")
_TAGS = {None, "!", *(f"tag:yaml.org,2002:{tag}" for tag in ("str", "int", "float", "map", "seq"))}


@dataclass(frozen=True, slots=True)
class _Node:
    value: "str | list[_Node] | dict[str, _Node] | None"
    line: int

    def plain(self) -> Json:
        if isinstance(self.value, list):
            return [item.plain() for item in self.value]
        if isinstance(self.value, dict):
            return {key: item.plain() for key, item in self.value.items()}
        return self.value

    def child(self, key: str | int) -> "_Node | None":
        if isinstance(self.value, dict):
            return self.value.get(str(key))
        if isinstance(self.value, list):
            return next((it for at, it in enumerate(self.value) if key in (at, it.value)), None)
        return None


class Document:
    """A parsed file. Raises ProblemsError for bad syntax or past a limit."""

    def __init__(self, content: bytes, file: str) -> None:
        self.file = file
        # Text pasted from a web page or a word processor brings no-break spaces with it.
        self._text = decode(content).replace("\u00a0", " ")
        self.duplicates: list[Problem] = []
        self._anchors: dict[str, tuple[_Node, int, int]] = {}
        self._size = self._deepest = 0
        try:
            self._root = self._parse(iter(yaml.parse(self._text, yaml.CSafeLoader)))
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error) from None
        except yaml.reader.ReaderError as error:
            line = self._text.encode()[: error.position].count(b"\n") + 1
            raise self._refusal(line, "syntax", "Remove the control character here.") from None
        self.data: Json = self._root.plain()

    @classmethod
    def read(cls, path: Path) -> "Document":
        with path.open("rb") as stream:
            return cls(read_limited(stream, str(path), MAX_BYTES), str(path))

    def check_version(self, what: str, newest: int) -> None:
        """Raise UpgradeError if the file's `version` is above `newest`. `what` names its kind."""
        if message := upgrade_message(what, self.data.get("version"), newest):
            raise UpgradeError(message, self.problem(Fault(("version",), UPGRADE, message)))

    def line_of(self, path: KeyPath) -> int:
        """The line of the last key on the path that exists."""
        node = self._root
        for key in path:
            if (child := node.child(key)) is None:
                break
            node = child
        return node.line

    def problem(self, fault: Fault) -> Problem:
        located = self._problem(self.line_of(fault.path), fault.code, fault.message)
        return replace(located, severity=fault.severity)

    @cached_property
    def _lines(self) -> list[str]:
        return self._text.splitlines() or [""]

    def _problem(self, line: int, code: str, message: str) -> Problem:
        line = min(line, len(self._lines))
        excerpt = _PASSWORD.sub(lambda it: f"{it[1] or it[2]}***", self._lines[line - 1][:2000])
        return Problem(self.file, line, code, message, excerpt=excerpt[:200])

    def _refusal(self, line: int, code: str, message: str) -> ProblemsError:
        return ProblemsError([self._problem(line, code, message)])

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> ProblemsError:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        # libyaml looks ahead, and has a limit of its own.
        if "nesting depth" in str(error.problem):
            return self._refusal(line, "limit", _TOO_DEEP)
        context = ""
        if error.context and error.context_mark:
            context = f" {error.context} that starts on line {error.context_mark.line + 1}"
        message = (
            f"This is not YAML: {error.problem}{context}. Check the brackets, indent with "
            "spaces, and put quotes around text that holds a colon."
        )
        return self._refusal(line, "syntax", message)

    def _parse(self, events: Iterator[yaml.Event]) -> _Node:
        root = None
        for event in events:
            if isinstance(event, yaml.DocumentStartEvent):
                node = self._node(next(events), events, depth=1)
                if root and node.value:
                    message = "A second document starts here. Keep one to a file."
                    raise self._refusal(node.line, "syntax", message)
                root = root or node
        return root or _Node(None, 1)

    def _node(self, event: yaml.Event, events: Iterator[yaml.Event], depth: int) -> _Node:
        # Built from events, not by the loader, so that limits hold before its recursion starts.
        assert isinstance(event, yaml.NodeEvent)
        line = event.start_mark.line + 1 if event.start_mark else 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                message = f"No finished anchor &{event.anchor} comes before this alias."
                raise self._refusal(line, "syntax", message)
            node, size, height = self._anchors[event.anchor]
            self._count(size, depth + height, line)
            return replace(node, line=line)
        if getattr(event, "tag", None) not in _TAGS:
            raise self._refusal(line, "syntax", "Tags are not read. Remove the one here.")

        size_before, deepest_before, self._deepest = self._size, self._deepest, depth
        self._count(_NODE_COST + len(getattr(event, "value", "")), depth, line)
        if isinstance(event, yaml.ScalarEvent):
            node = _Node(unicodedata.normalize("NFC", event.value), line)
        elif isinstance(event, yaml.SequenceStartEvent):
            node = _Node([self._node(item, events, depth + 1) for item in _members(events)], line)
        else:
            node = _Node(self._mapping(events, depth + 1), line)
        if event.anchor:
            self._anchors[event.anchor] = node, self._size - size_before, self._deepest - depth
        self._deepest = max(self._deepest, deepest_before)
        return node

    def _mapping(self, events: Iterator[yaml.Event], depth: int) -> dict[str, _Node]:
        own: dict[str, _Node] = {}
        merged: dict[str, _Node] = {}
        for key_event in _members(events):
            key = self._node(key_event, events, depth)
            value = self._node(value_event := next(events), events, depth)
            if not isinstance(key.value, str):
                raise self._refusal(key.line, "syntax", "A key must be a name.")
            if value.value == "" and _is_unquoted(key_event) and _is_unquoted(value_event):
                self._check_bare_key(key.value, key.line)
            if key.value == "<<" and _is_unquoted(key_event):
                for source in value.value if isinstance(value.value, list) else [value]:
                    if not isinstance(source.value, dict):
                        raise self._refusal(key.line, "syntax", "Only a mapping can be merged.")
                    merged |= {k: v for k, v in source.value.items() if k not in merged}
            elif key.value in own:
                first = own[key.value].line
                message = f"{quoted(key.value)} is given already, on line {first}. Keep one."
                self.duplicates.append(self._problem(key.line, "duplicate-key", message))
            else:
                is_null = value.value in _NULLS and _is_unquoted(value_event)
                own[key.value] = _Node(None if is_null else value.value, key.line)
        return {**merged, **own}

    def _check_bare_key(self, key: str, line: int) -> None:
        """Two slips that YAML reads, inside braces, as a key with no value."""
        written = self._lines[min(line, len(self._lines)) - 1][:1000]
        if key[:1].isdigit() and (number := re.search(rf"[0-9]+,{re.escape(key)}", written)):
            fixed = number[0].replace(",", ".")
            message = f"A comma separates entries, so write {number[0]} as {fixed}."
            raise self._refusal(line, "syntax", message)
        if re.fullmatch(r"[^:]+:[^:]+", key) and f"{key}:" not in written:
            message = f"Put a space after the colon in {quoted(key)}."
            raise self._refusal(line, "syntax", message)

    def _count(self, size: int, depth: int, line: int) -> None:
        self._size += size
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise self._refusal(line, "limit", _TOO_DEEP)
        if self._size > MAX_EXPANDED:
            message = (
                "With its aliases written out, the file is past the limit of "
                f"{MAX_EXPANDED // MIB} MiB."
            )
            raise self._refusal(line, "limit", message)


def _members(events: Iterator[yaml.Event]) -> Iterator[yaml.Event]:
    while not isinstance(event := next(events), yaml.CollectionEndEvent):
        yield event


def _is_unquoted(event: yaml.Event) -> bool:
    return isinstance(event, yaml.ScalarEvent) and not event.style
