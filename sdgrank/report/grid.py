"""Metric values on the terminal: one line a metric, one column a generator or reference row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.text import Text

from sdgrank.metrics.metric import Family, Request
from sdgrank.ranking.references import COPY, FRESH, INDEPENDENT
from sdgrank.report.toolkit import terminal
from sdgrank.report.toolkit.terminal import CAUTION, QUIET

REFERENCE_MEANINGS = {
    FRESH: "other real people: what a perfect generator would score",
    INDEPENDENT: "each column drawn by itself: no relationship is kept",
    COPY: "the real table itself: perfect fidelity, no privacy",
}
_REFERENCE_KEYS = {FRESH: "fresh", INDEPENDENT: "indep", COPY: "copy"}
_CELL_WIDTH = 5


def short(number: float) -> str:
    """In five characters where it fits."""
    if number % 1 == 0 and abs(number) < 99_999:
        return f"{number:.0f}"
    if not 0.001 <= abs(number) < 99_999:
        mantissa, exponent = f"{number:.0e}".split("e")
        return f"{mantissa}e{int(exponent)}"
    spellings = (f"{number:.{places}f}" for places in (3, 2, 1, 0))
    fitting = (text for text in spellings if len(text) <= _CELL_WIDTH and float(text))
    return next(fitting, f"{number:.0e}".replace("e-0", "e-"))


def column_keys(generators: Sequence[str]) -> dict[str, str]:
    """Column headings: the names if all are short, or else numbers that a legend explains."""
    longest = max(_CELL_WIDTH, 36 // max(len(generators), 1) - 1)
    fit = all(len(name) <= longest and name not in _REFERENCE_KEYS.values() for name in generators)
    keys = {name: name if fit else str(number) for number, name in enumerate(generators, 1)}
    return keys | _REFERENCE_KEYS


@dataclass(frozen=True)
class GridColumn:
    key: str
    numbers: Mapping[str, float | None]
    """By request name."""
    reference: bool = False


@dataclass(frozen=True)
class ValueGrid:
    """The values, in as many blocks as the screen's width calls for."""

    requests: Sequence[Request]
    columns: Sequence[GridColumn]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        label = max((len(_label(request)) for request in self.requests), default=0)
        cell = max((len(column.key) for column in self.columns), default=0)
        per_block = max((options.max_width - label) // (max(cell, _CELL_WIDTH) + 1), 1)
        roomy = per_block > len(self.columns) + 1
        for start in range(0, len(self.columns), per_block):
            yield self._block(self.columns[start : start + per_block], roomy=roomy)
            yield ""
        yield Text("Better: ↓ lower, ↑ higher, →x closer to x.", QUIET)

    def _block(self, columns: Sequence[GridColumn], *, roomy: bool) -> RenderableType:
        lines: list[list[str | Text]] = []
        ordered = sorted(self.requests, key=lambda r: list(Family).index(r.metric.family))
        for family, requests in groupby(ordered, lambda r: r.metric.family):
            lines.append([Text(family.label.capitalize(), "bold")])
            lines += [[_label(r), *(self._cell(it, r) for it in columns)] for r in requests]
        grid = terminal.table(["", *(it.key for it in columns)], lines, "l" + "r" * len(columns))
        grid.collapse_padding = not roomy
        return grid

    def _cell(self, column: GridColumn, request: Request) -> Text:
        number = column.numbers[request.name]
        if number is None:
            return Text("-", QUIET) if column.reference else Text("n/a", CAUTION)
        if column.reference:
            return Text(short(number), QUIET)
        rivals = [it.numbers[request.name] for it in self.columns if not it.reference]
        faults = [request.metric.fault(rival) for rival in rivals if rival is not None]
        is_best = request.metric.fault(number) == min(faults) < max(faults)
        return Text(short(number), terminal.GOOD if is_best else "")


def _label(request: Request) -> str:
    metric = request.metric
    mark = {"lower": "↓", "higher": "↑"}.get(metric.better) or f"→{metric.to:g}"
    return f"  {request.name} {mark}"
