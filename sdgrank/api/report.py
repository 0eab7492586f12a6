"""What the results of all analyses can do."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from rich.console import RenderableType

from sdgrank.core.canonical import Json
from sdgrank.report.toolkit import blocks, markup, terminal

if TYPE_CHECKING:
    from pandas import DataFrame


class Report(ABC):
    @abstractmethod
    def sections(self) -> Sequence[blocks.Section]: ...

    @abstractmethod
    def to_dict(self) -> Json:
        """What the command prints with `--format json`, as plain data."""

    @abstractmethod
    def to_frame(self) -> "DataFrame": ...

    def to_json(self) -> str:
        return markup.json_text(self.to_dict())

    def to_markdown(self) -> str:
        return blocks.to_markdown(self.sections())

    def to_html(self) -> str:
        """One page that needs no other file."""
        from sdgrank.report.toolkit.page import of_sections

        return of_sections(self.sections())

    def __rich__(self) -> RenderableType:
        return blocks.to_terminal(self.sections())

    def __repr__(self) -> str:
        return terminal.render(self.__rich__())

    def _repr_html_(self) -> str:
        return blocks.to_html(self.sections())


def frame(rows: Iterable[Any], columns: tuple[str, ...] | None = None) -> "DataFrame":
    from pandas import DataFrame

    return DataFrame(rows, columns=columns)
