"""The look that all terminal output shares.

Reports build Rich renderables from plain strings. `render` reads no markup in them and removes
control characters, so users' text needs no escaping anywhere else.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.padding import Padding
from rich.segment import Segment, Segments
from rich.style import Style
from rich.table import Table
from rich.text import Text

from sdgrank.core.phrases import printable

GOOD, BAD, CAUTION, QUIET = "green", "red", "yellow", "dim"
WIDEST = 100
_LOG_COMMAND = re.compile(r"^(?:[^\S\n]|\x1b\[[0-9;]*m)*:(?=:)|##(?=(?:vso)?\[)", re.MULTILINE)


def heading(title: str, detail: str = "") -> Text:
    return Text.assemble((title, "bold"), f": {detail}" if detail else "")


def unbroken(line: str | Text) -> Text:
    """A command to copy or a place to click on, which must stay on one line however long."""
    return Text.assemble(line, no_wrap=True, overflow="ignore")


def indented(*parts: RenderableType) -> Padding:
    return Padding(Group(*parts), (0, 0, 0, 2), expand=False)


def sections(parts: Iterable[RenderableType]) -> Group:
    """The parts with an empty line between each two."""
    return Group(*[piece for part in parts for piece in ("", part)][1:])


def table(headers: Sequence[str], rows: Iterable[Sequence[str | Text]], align: str = "") -> Table:
    """A table without borders. `align` has an `l` or `r` for each column; the default is left."""
    grid = Table(box=None, pad_edge=False, header_style=QUIET, show_header=any(headers))
    for header, side in zip(headers, align.ljust(len(headers), "l"), strict=True):
        grid.add_column(header, justify="right" if side == "r" else "left", overflow="fold")
    for row in rows:
        grid.add_row(*row)
    return grid


def bullets(items: Iterable[str], style: str = "") -> Table:
    grid = table(("", ""), [("-", Text(item, style)) for item in items])
    grid.padding = (0, 1, 0, 0)
    return grid


@dataclass(frozen=True)
class StringTable:
    """A `table` of strings. Rich lays out every cell alone, which is slow unless one must wrap."""

    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str = ""

    def __rich_console__(self, _: Console, options: ConsoleOptions) -> RenderResult:
        columns = list(zip(self.headers, *self.rows, strict=True))
        widths = [max(map(cell_len, column)) for column in columns]
        fits = sum(widths) + 2 * (len(widths) - 1) <= options.max_width
        if not (fits and all("".join(column).isprintable() for column in columns)):
            yield self._wrapped(columns, widths, options.max_width - 2 * (len(widths) - 1))
            return
        sides = self.align.ljust(len(widths), "l")

        def line(cells: Sequence[str]) -> str:
            spaces = (" " * (width - cell_len(it)) for it, width in zip(cells, widths, strict=True))
            return "  ".join(
                space + cell if side == "r" else cell + space
                for cell, space, side in zip(cells, spaces, sides, strict=True)
            )

        if any(self.headers):
            yield from (Segment(line(self.headers).rstrip(), Style.parse(QUIET)), Segment.line())
        for row in self.rows:
            yield from (Segment(line(row)), Segment.line())

    def _wrapped(self, columns: Sequence[Sequence[str]], widths: list[int], room: int) -> Table:
        """Rich narrows the widest column first, even if it holds one word and others hold many."""
        grid = table(self.headers, self.rows, self.align)
        words = [max(map(cell_len, " ".join(it).split()), default=0) for it in columns]
        if sum(words) <= room:
            widths = [min(it, room) for it in widths]
            while sum(widths) > room:
                widths[max(range(len(widths)), key=lambda at: widths[at] - words[at])] -= 1
            for column, width in zip(grid.columns, widths, strict=True):
                column.width = width
        return grid


def console(*, stderr: bool = False) -> Console:
    screen = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if screen.no_color:
        screen = Console(
            stderr=stderr, markup=False, emoji=False, highlight=False, color_system=None
        )
    screen.width = min(screen.width, WIDEST)
    return screen


def render(report: RenderableType, screen: Console | None = None) -> str:
    """The report as text for a screen; with none, as plain text 80 columns wide."""
    screen = screen or Console(
        width=80, markup=False, emoji=False, highlight=False, color_system=None
    )
    segments = (Segment(printable(text), style) for text, style, _ in screen.render(report))
    with screen.capture() as captured:
        screen.print(Segments(segments), end="", crop=False)
    return inert("\n".join(line.rstrip(" ") for line in captured.get().split("\n")))


def inert(text: str) -> str:
    """Text in which GitHub Actions and Azure Pipelines, which read a log, find no command."""
    return _LOG_COMMAND.sub(r"\g<0> ", text)
