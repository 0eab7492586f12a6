"""What a chapter is made of. Every part can fall back on the toolkit's plain blocks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from sdgrank.report.toolkit.blocks import Block, Bullets, Paragraph, Section

NOT_STATED = "Not stated."


class Hash(str):
    """Shown whole, in a fixed-width font."""


@dataclass(frozen=True)
class Heading:
    kind: ClassVar = "heading"
    text: str


@dataclass(frozen=True)
class Facts:
    kind: ClassVar = "facts"
    rows: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Figure:
    """The page draws `data` with the macro named `kind`. Other formats show `plain`."""

    kind: str
    data: object
    plain: Sequence[Block] = ()


Part = Block | Heading | Facts | Figure


@dataclass(frozen=True)
class Chapter:
    id: str
    title: str
    parts: Sequence[Part]

    def to_section(self) -> Section:
        return Section(self.title, blocks=[it for part in self.parts for it in _plain(part)])


def stated(*rows: tuple[str, str]) -> Facts:
    """The rows that have something to say."""
    return Facts([row for row in rows if row[1]])


def _plain(part: Part) -> Iterator[Block]:
    if isinstance(part, Figure):
        yield from part.plain
    elif isinstance(part, Heading):
        yield Paragraph(part.text, "bold")
    elif not isinstance(part, Facts):
        yield part
    elif part.rows:
        yield Bullets([f"{label}: {text}" for label, text in part.rows])
