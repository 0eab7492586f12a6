"""The list of metrics."""

import math
from collections.abc import Sequence
from itertools import groupby

from rich.console import Group, RenderableType
from rich.text import Text

from sdgrank.core.phrases import listed
from sdgrank.metrics.metric import Metric, Option
from sdgrank.report.toolkit import terminal
from sdgrank.report.toolkit.markup import json_text, markdown_table


def to_terminal(metrics: Sequence[Metric]) -> RenderableType:
    lines: list[list[str | Text]] = []
    for family, members in groupby(metrics, lambda metric: metric.family):
        lines.append([Text(family.label.capitalize(), "bold")])
        lines += [[f"  {metric.id}", metric.direction, metric.summary] for metric in members]
    hint = "`sdgrank metrics ID` shows a metric's range, source, needs and options."
    grid = terminal.table(["", "better", ""], lines)
    grid.columns[0].no_wrap = grid.columns[1].no_wrap = True
    return terminal.sections([grid, Text(hint, terminal.QUIET)])


def to_terminal_in_full(metrics: Sequence[Metric]) -> RenderableType:
    return terminal.sections(map(_entry, metrics))


def to_json(metrics: Sequence[Metric]) -> str:
    entries = {
        metric.id: {
            "family": str(metric.family),
            "summary": metric.summary,
            "better": metric.better,
            "to": metric.to,
            "range": [end if math.isfinite(end) else None for end in metric.range],
            "source": metric.source,
            "needs": [need.name.lower() for need in metric.needs],
            "weighted": metric.weighted,
            "options": {option.name: option.default for option in metric.options},
        }
        for metric in metrics
    }
    return json_text({"format": "sdgrank-metrics/1", "metrics": entries})


def to_markdown(metrics: Sequence[Metric]) -> str:
    rows = [
        (m.id, m.family.label, m.summary, m.direction, _range(m), ", ".join(m.needs))
        for m in metrics
    ]
    return markdown_table(["Id", "Family", "Measures", "Better", "Range", "Needs"], rows) + "\n"


def _entry(metric: Metric) -> RenderableType:
    lines = [
        ("family", metric.family.label),
        ("better", metric.direction),
        ("range", _range(metric)),
        ("source", metric.source),
        ("survey weights", "used" if metric.weighted else "ignored"),
        *([("needs", listed(metric.needs))] if metric.needs else []),
        *((f"with: {option.name}", _option(option)) for option in metric.options),
    ]
    facts = terminal.indented(terminal.table(["", ""], lines))
    return Group(terminal.heading(metric.id, metric.summary), facts)


def _range(metric: Metric) -> str:
    return " to ".join(f"{end:.3g}".replace("inf", "∞") for end in metric.range)


def _option(option: Option) -> str:
    default = ", ".join(option.default) if isinstance(option.default, tuple) else option.default
    choices = f" Choose from {listed(option.choices)}." if option.choices else ""
    return f"{option.summary}. {f'Default: {default}.' if default != '' else ''}{choices}".rstrip()
