"""Fills the templates. Every value is escaped, so users' text stays text."""

import re
from collections.abc import Sequence
from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, PrefixLoader, StrictUndefined
from markupsafe import Markup

import sdgrank
from sdgrank.analysis.undefined import Undefined
from sdgrank.core import phrases
from sdgrank.report.toolkit import blocks, palette, terminal

# After a separator, between words in camel case, and within a piece too long for any column.
_PIECES = re.compile(r".{0,15}?(?:[-_/\\]|\.(?!\d)|[a-z](?=[A-Z][a-z]))|.{1,16}")
_LONG_WORD = re.compile(r"(\S{15,})")
_COMMAND = re.compile("`([^`]+)`")
_TONES = {terminal.GOOD: "good", terminal.BAD: "alert", terminal.CAUTION: "caution"}


def render(package: str, template: str, **context: object) -> str:
    """Fill a template from the package's own `templates` folder.

    It finds the toolkit's templates by name, and another report's as `ranking/ranking.css`.
    """
    # Control characters could reorder the text around a name, in a browser as in a terminal.
    return phrases.printable(_environment(package).get_template(template).render(context))


def of_sections(sections: Sequence[blocks.Section]) -> str:
    """A whole page for a report that has no template of its own."""
    first, *others = sections
    body = Markup(blocks.to_html([blocks.Section("", blocks=first.blocks), *others]))
    return render("sdgrank.report.toolkit", "sections.html", heading=first.heading, body=body)


@cache
def _environment(package: str) -> Environment:
    shared = {it: PackageLoader(f"sdgrank.report.{it}") for it in ("evaluation", "ranking")}
    environment = Environment(
        loader=ChoiceLoader([*map(PackageLoader, (package, __package__)), PrefixLoader(shared)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.globals.update(version=sdgrank.__version__, palette=palette)
    environment.filters.update(
        breakable=_breakable,
        counted=phrases.counted,
        figure=phrases.figure,
        listed=phrases.listed,
        percent=phrases.percent,
        length_of=_length_of,
        prose=_prose,
        tone=lambda style: _TONES.get(style, ""),
    )
    environment.tests.update(undefined_figure=lambda value: isinstance(value, Undefined))
    return environment


def _breakable(text: str) -> Markup:
    """Text with names in it, which a narrow column breaks at their joints and not in mid-word."""
    parts = _LONG_WORD.split(str(text))
    parts[1::2] = (Markup("<wbr>").join(_PIECES.findall(it)) for it in parts[1::2])
    return Markup("<bdi>{}</bdi>").format(Markup().join(parts))


def _prose(text: str) -> Markup:
    """A sentence that was written for the terminal, with what it has in backticks set as code."""
    parts = _COMMAND.split(text)
    parts[1::2] = (Markup("<code>{}</code>").format(it) for it in parts[1::2])
    return Markup().join(parts)


def _length_of(share: float) -> Markup:
    """A share of the parent's size as a CSS or SVG length."""
    return Markup(f"{100 * float(share):.2f}%")
