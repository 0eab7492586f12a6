"""An evaluation on the terminal: one line a metric, one column a table."""

from collections.abc import Mapping
from itertools import groupby

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.text import Text

from sdgrank.core.phrases import counted
from sdgrank.evaluation.result import COPY, FRESH, Evaluation, Row
from sdgrank.metrics.metric import Family, Metric, Request
from sdgrank.report.evaluation.sections import findings, in_full, summary
from sdgrank.report.toolkit import blocks, terminal
from sdgrank.report.toolkit.terminal import BAD, CAUTION, QUIET

_REFERENCE_KEYS = {FRESH: "fresh", COPY: "copy"}
_REFERENCE_MEANINGS = {
    FRESH: "real rows from the holdout, which no generator should beat on privacy",
    COPY: "the real table itself: perfect fidelity, no privacy",
}
_CELL_WIDTH = 5


def to_terminal(evaluation: Evaluation, *, details: bool = False) -> RenderableType:
    sections = findings(evaluation, _keys(evaluation))
    if details:
        sections += [in_full(row) for row in evaluation.rows if row.error is None]
    below = [blocks.to_terminal(sections)] if sections else []
    return terminal.sections([_legend(evaluation), _Grid(evaluation), *below])


def short(number: float) -> str:
    """In five characters where it fits."""
    if number in (0, 1):
        return f"{number:.0f}"
    if not 0.001 <= abs(number) < 99_999:
        mantissa, exponent = f"{number:.0e}".split("e")
        return f"{mantissa}e{int(exponent)}"
    spellings = (f"{number:.{places}f}" for places in (3, 2, 1, 0))
    fitting = (text for text in spellings if len(text) <= _CELL_WIDTH and float(text))
    return next(fitting, f"{number:.0e}".replace("e-0", "e-"))


def _keys(evaluation: Evaluation) -> dict[str, str]:
    """Column headings: the names if all are short, or else numbers that the legend explains."""
    names = [row.name for row in evaluation.rows if not row.reference]
    fit = all(len(name) <= max(_CELL_WIDTH, 36 // len(names) - 1) for name in names)
    keys = {name: name if fit else str(number) for number, name in enumerate(names, 1)}
    return keys | _REFERENCE_KEYS


def _legend(evaluation: Evaluation) -> RenderableType:
    keys = _keys(evaluation)
    lines: list[tuple[str, str | Text]] = []
    for row in evaluation.rows:
        name = row.source.origin if keys[row.name] == row.name else row.name
        if row.reference:
            lines.append((keys[row.name], Text(_REFERENCE_MEANINGS[row.name], QUIET)))
        elif row.error is not None:
            lines.append((keys[row.name], Text.assemble(name, (", not read", BAD))))
        else:
            rows = f", {counted(row.source.rows, 'row')}"
            lines.append((keys[row.name], Text.assemble(name, (rows, QUIET))))
    title = terminal.heading("Evaluation", summary(evaluation))
    return Group(title, terminal.indented(terminal.table(["", ""], lines, "rl")))


class _Grid:
    """The values, in as many blocks as the screen's width calls for."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        keys = _keys(self.evaluation)
        rows = [row for row in self.evaluation.rows if row.error is None]
        label = max((len(_label(request)) for request in self.evaluation.requests), default=0)
        cell = max((len(keys[row.name]) for row in rows), default=0)
        per_block = max((options.max_width - label) // (max(cell, _CELL_WIDTH) + 1), 1)
        for start in range(0, len(rows), per_block):
            yield self._block(
                rows[start : start + per_block], keys, roomy=per_block > len(rows) + 1
            )
            yield ""
        yield Text("Better: ↓ lower, ↑ higher, →x closer to x.", QUIET)

    def _block(self, rows: list[Row], keys: Mapping[str, str], *, roomy: bool) -> RenderableType:
        lines: list[list[str | Text]] = []
        ordered = sorted(
            self.evaluation.requests, key=lambda r: list(Family).index(r.metric.family)
        )
        for family, requests in groupby(ordered, lambda r: r.metric.family):
            lines.append([Text(family.label.capitalize(), "bold")])
            lines += [[_label(r), *(self._cell(row, r) for row in rows)] for r in requests]
        grid = terminal.table(["", *(keys[row.name] for row in rows)], lines, "l" + "r" * len(rows))
        grid.collapse_padding = not roomy
        return grid

    def _cell(self, row: Row, request: Request) -> Text:
        number = row.values[request.name].number
        if number is None:
            return Text("n/a", CAUTION)
        if row.reference:
            return Text(short(number), QUIET)
        rivals = [r.values[request.name].number for r in self.evaluation.rows if not r.reference]
        faults = [_fault(request.metric, rival) for rival in rivals if rival is not None]
        is_best = _fault(request.metric, number) == min(faults) < max(faults)
        return Text(short(number), terminal.GOOD if is_best else "")


def _label(request: Request) -> str:
    metric = request.metric
    mark = {"lower": "↓", "higher": "↑"}.get(metric.better) or f"→{metric.to:g}"
    return f"  {request.name} {mark}"


def _fault(metric: Metric, number: float) -> float:
    if metric.to is not None:
        return abs(number - metric.to)
    return number if metric.better == "lower" else -number
