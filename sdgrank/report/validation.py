"""What `validate` found, for the terminal."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from sdgrank.core.phrases import counted
from sdgrank.report import problems
from sdgrank.report.ranking import wording
from sdgrank.report.toolkit import terminal
from sdgrank.validation import Validation


def to_terminal(validations: Sequence[Validation]) -> RenderableType:
    return terminal.sections(part for validation in validations for part in _parts(validation))


def _parts(validation: Validation) -> Iterator[RenderableType]:
    found, spec, table = validation.problems, validation.spec, validation.evaluations
    if found:
        yield problems.to_terminal(found)
    if not problems.is_valid(found):
        yield Text(f"{validation.file}: {problems.tally(found)}.", terminal.BAD)
        return
    caveat = f", with {problems.tally(found)}" if found else ""
    lines: list[RenderableType] = [Text(f"{validation.file} is valid{caveat}.", terminal.GOOD)]
    if spec:
        shares = [(name, wording.shares(spec, it)) for name, it in spec.purposes.items()]
        lines.append(terminal.indented(terminal.table(("Purpose", "Effective share"), shares)))
        lines.append(Text(spec.hash, terminal.QUIET))
    if table:
        size = f"{wording.scope(table)}, {counted(len(table.values), 'metric')}"
        lines.append(Text(f"{table.origin.file} fits it: {size}.", terminal.GOOD))
    yield Group(*lines)
