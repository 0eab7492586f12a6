"""An evaluation on the terminal: one line a metric, one column a table."""

from collections.abc import Sequence
from functools import partial

from rich.console import Group, RenderableType
from rich.text import Text

from sdgrank.core.phrases import counted
from sdgrank.evaluation.result import Evaluation
from sdgrank.report.evaluation.estimates import estimates_table, text_plot
from sdgrank.report.evaluation.sections import findings, in_full, summary, use_sections
from sdgrank.report.evaluation.standing import measured_rows, standing_sections
from sdgrank.report.grid import REFERENCE_MEANINGS, GridColumn, ValueGrid, column_keys
from sdgrank.report.leaks import leak_sections
from sdgrank.report.toolkit import blocks, terminal
from sdgrank.report.toolkit.terminal import BAD, QUIET

_MOST_IN_A_PLOT = 2


def to_terminal(evaluation: Evaluation, *, details: bool = False) -> RenderableType:
    sections = findings(evaluation, _keys(evaluation))
    if details:
        sections += [in_full(row) for row in evaluation.rows if row.error is None]
    has_room = details or len(measured_rows(evaluation)) <= _MOST_IN_A_PLOT
    estimates = text_plot if has_room else partial(estimates_table, intervals=False)
    return terminal.sections(
        [
            *_rendered(leak_sections(evaluation.leaks)),
            _legend(evaluation),
            *_rendered(standing_sections(evaluation, _keys(evaluation))),
            _grid(evaluation),
            *_rendered(use_sections(evaluation, _keys(evaluation), estimates, brief=not has_room)),
            *_rendered(sections),
        ]
    )


def _rendered(sections: Sequence[blocks.Section]) -> list[RenderableType]:
    return [blocks.to_terminal(sections)] if sections else []


def _keys(evaluation: Evaluation) -> dict[str, str]:
    return column_keys([row.name for row in evaluation.rows if not row.reference])


def _legend(evaluation: Evaluation) -> RenderableType:
    keys = _keys(evaluation)
    lines: list[tuple[str, str | Text]] = []
    for row in evaluation.rows:
        name = row.source.origin if keys[row.name] == row.name else row.name
        if row.reference:
            lines.append((keys[row.name], Text(REFERENCE_MEANINGS[row.name], QUIET)))
        elif row.error is not None:
            lines.append((keys[row.name], Text.assemble(name, (", not read", BAD))))
        else:
            rows = f", {counted(row.source.rows, 'row')}"
            lines.append((keys[row.name], Text.assemble(name, (rows, QUIET))))
    title = terminal.heading("Evaluation", summary(evaluation))
    return Group(title, terminal.indented(terminal.table(["", ""], lines, "rl")))


def _grid(evaluation: Evaluation) -> ValueGrid:
    keys = _keys(evaluation)
    columns = [
        GridColumn(
            keys[row.name], {name: it.number for name, it in row.values.items()}, row.reference
        )
        for row in evaluation.rows
        if row.error is None
    ]
    return ValueGrid(evaluation.requests, columns)
