"""Fills the templates. Every value is escaped, so users' text stays text."""

from collections.abc import Sequence
from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

import sdgrank
from sdgrank.analysis.undefined import Undefined
from sdgrank.core import phrases
from sdgrank.report.toolkit import blocks, palette

_SHORT_NAME = 14


def render(package: str, template: str, **context: object) -> str:
    """Fill a template from the package's own `templates` folder."""
    # Control characters could reorder the text around a name, in a browser as in a terminal.
    return phrases.printable(_environment(package).get_template(template).render(context))


def of_sections(sections: Sequence[blocks.Section]) -> str:
    """A whole page for a report that has no template of its own."""
    first, *others = sections
    body = Markup(blocks.to_html([blocks.Section("", blocks=first.blocks), *others]))
    return render("sdgrank.report.toolkit", "sections.html", heading=first.heading, body=body)


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("sdgrank.report.toolkit")]),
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
        ordinal=phrases.ordinal,
        percent=phrases.percent,
        length_of=_length_of,
    )
    environment.tests.update(undefined_figure=lambda value: isinstance(value, Undefined))
    return environment


def _breakable(name: str) -> Markup:
    """A name that a narrow column may break after its underscores, not just anywhere."""
    return Markup("_<wbr>").join(name.split("_") if len(name) > _SHORT_NAME else [name])


def _length_of(share: float) -> Markup:
    """A share of the parent's size as a CSS or SVG length."""
    return Markup(f"{100 * float(share):.2f}%")
