"""What `validate` found in one file, for the terminal."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import Group, RenderableType
from rich.text import Text

from sdgrank.core.errors import Problem
from sdgrank.core.phrases import counted
from sdgrank.ranking.evaluations import Evaluations
from sdgrank.report import problems
from sdgrank.report.ranking import wording
from sdgrank.report.toolkit import terminal
from sdgrank.spec.model import Spec


def to_terminal(
    file: Path, found: Sequence[Problem], spec: Spec | None, table: Evaluations | None
) -> RenderableType:
    return terminal.sections(_parts(file, found, spec, table))


def _parts(
    file: Path, found: Sequence[Problem], spec: Spec | None, table: Evaluations | None
) -> Iterator[RenderableType]:
    if found:
        yield problems.to_terminal(found)
    if not problems.is_valid(found):
        yield Text(f"{file}: {problems.tally(found)}.", terminal.BAD)
        return
    caveat = f", with {problems.tally(found)}" if found else ""
    lines: list[RenderableType] = [Text(f"{file} is valid{caveat}.", terminal.GOOD)]
    if spec:
        shares = [(name, wording.shares(spec, it)) for name, it in spec.purposes.items()]
        lines.append(terminal.indented(terminal.table(("Purpose", "Effective share"), shares)))
        lines.append(Text(spec.hash, terminal.QUIET))
    if table:
        size = f"{wording.scope(table)}, {counted(len(table.values), 'metric')}"
        lines.append(Text(f"{table.origin.file} fits it: {size}.", terminal.GOOD))
    yield Group(*lines)
