"""What `evaluate` prints while it runs."""

from collections.abc import Sequence

from rich.console import Group
from rich.text import Text

from sdgrank.api.evaluate import Observer
from sdgrank.core.errors import SdgrankError
from sdgrank.report.evaluation.sections import column_types
from sdgrank.report.toolkit import blocks, terminal
from sdgrank.report.toolkit.progress import ProgressBar
from sdgrank.tables.microdata.roles import Typing


class Printer(Observer):
    def __init__(self, bar: ProgressBar) -> None:
        self._bar = bar

    def typed(self, columns: Sequence[Typing]) -> None:
        self._bar.say(Group(blocks.to_terminal([column_types(columns)]), ""))

    def advanced(self, done: int, total: int) -> None:
        self._bar.update(done, total)

    def warned(self, message: str) -> None:
        self._bar.say(Text.assemble(("warning: ", terminal.CAUTION), message))

    def failed(self, error: SdgrankError) -> None:
        self._bar.say(Text.assemble(("Error: ", terminal.BAD), str(error)))
