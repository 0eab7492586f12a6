"""A report written once as paragraphs and tables, for the terminal, Markdown and notebooks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

from rich.console import Group, RenderableType
from rich.text import Text

from sdgrank.core.phrases import printable
from sdgrank.report.toolkit import markup, terminal


@dataclass(frozen=True)
class Paragraph:
    """`style` is one of the terminal's; any but QUIET is bold in Markdown and HTML."""

    text: str
    style: str = ""

    @property
    def is_strong(self) -> bool:
        return self.style not in ("", terminal.QUIET)


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]
    title: str = ""
    style: str = ""


@dataclass(frozen=True)
class TableBlock:
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str = ""
    title: str = ""


Block = Paragraph | Bullets | TableBlock


@dataclass(frozen=True)
class Section:
    title: str
    detail: str = ""
    blocks: Sequence[Block] = ()

    @property
    def heading(self) -> str:
        return f"{self.title}: {self.detail}" if self.detail else self.title


def note(text: str) -> Paragraph:
    return Paragraph(text, terminal.QUIET)


def left_out(total: int, shown: int) -> list[Paragraph]:
    """Says so where a list is cut short."""
    return [note(f"… and {total - shown:,} more; --format json has all.")] * (total > shown)


def to_terminal(sections: Iterable[Section]) -> RenderableType:
    parts = []
    for section in sections:
        body = terminal.indented(terminal.sections(map(_renderable, section.blocks)))
        heading = terminal.heading(section.title, section.detail)
        parts.append(Group(heading, body) if section.blocks else heading)
    return terminal.sections(parts)


def _renderable(block: Block) -> RenderableType:
    if isinstance(block, Paragraph):
        return Text(block.text, block.style)
    body: RenderableType
    if isinstance(block, Bullets):
        body = terminal.bullets(block.items, block.style)
    else:
        body = terminal.StringTable(block.headers, block.rows, block.align)
    return Group(Text(block.title, "bold"), body) if block.title else body


def to_markdown(sections: Iterable[Section], level: int = 1) -> str:
    """The first section's heading is at `level`, and the others one below."""
    parts = []
    for index, section in enumerate(sections):
        parts.append(f"{'#' * (level + bool(index))} {markup.markdown(section.heading)}")
        for block in section.blocks:
            if isinstance(block, Paragraph):
                text = markup.markdown(block.text)
                parts.append(f"**{text}**" if block.is_strong else text)
                continue
            if block.title:
                parts.append(f"**{markup.markdown(block.title)}**")
            if isinstance(block, Bullets):
                parts.append("\n".join(f"- {markup.markdown(it)}" for it in block.items))
            else:
                parts.append(markup.markdown_table(block.headers, block.rows, block.align))
    return "\n\n".join(parts) + "\n"


def to_html(sections: Iterable[Section]) -> str:
    """A fragment, which takes its look from the notebook."""

    def each(tag: str, texts: Iterable[str]) -> str:
        return "".join(
            f"<{tag}>{escape(printable(text))}</{tag}>"
            for text in texts
            if text or tag in ("td", "th")
        )

    parts = []
    for section in sections:
        parts.append(each("h4", [section.heading]))
        for block in section.blocks:
            if isinstance(block, Paragraph):
                parts.append(
                    f"<p>{each('strong' if block.is_strong else 'span', [block.text])}</p>"
                )
            elif isinstance(block, Bullets):
                parts.append(f"{each('h5', [block.title])}<ul>{each('li', block.items)}</ul>")
            else:
                rows = "".join(f"<tr>{each('td', row)}</tr>" for row in block.rows)
                head = f"<thead><tr>{each('th', block.headers)}</tr></thead>"
                parts.append(
                    f"{each('h5', [block.title])}<table>{head}<tbody>{rows}</tbody></table>"
                )
    return "\n".join(parts)
