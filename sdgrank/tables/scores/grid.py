"""Any source of evaluations as rows of text."""

import csv
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from sdgrank.core.errors import Problem, ProblemsError, UsageError
from sdgrank.core.files import MIB, decode
from sdgrank.ranking.panel import MAX_ROWS
from sdgrank.tables.io.delimited import find_separator, generator_names, read_bytes, split_rows
from sdgrank.tables.io.missing import is_missing
from sdgrank.tables.io.workbook import WORKBOOK_SUFFIXES, read_sheets
from sdgrank.tables.microdata.source import is_url

if TYPE_CHECKING:
    from pandas import DataFrame


class ArrowStream(Protocol):
    """A table of Arrow, Polars or any other library that hands its columns over as Arrow does."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


ScoresSource: TypeAlias = "str | os.PathLike[str] | DataFrame | ArrowStream"

MAX_BYTES = 256 * MIB
MAX_CELLS = 20_000_000
_SUFFIXES = (".csv", ".tsv", ".txt", ".gz", *WORKBOOK_SUFFIXES)


@dataclass
class Grid:
    """The rows of a file or sheet that hold anything, and the number of each."""

    file: str
    name: str  # what to call the generator, if the file holds only one
    sheet: str = ""
    separator: str = ""  # empty unless the source is delimited text
    margin: int = 0  # how many empty columns stood to the left of `rows`
    rows: list[list[str]] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)

    def error(self, row: int | None, code: str, message: str) -> ProblemsError:
        return ProblemsError([Problem(self.file, row, code, message)])

    def cells(self) -> Iterator[str]:
        return chain.from_iterable(self.rows)

    def check_size(self, rows: int, cells: int) -> None:
        if rows > MAX_ROWS or cells > MAX_CELLS:
            limits = f"{MAX_ROWS:,} rows and {MAX_CELLS:,} cells"
            raise self.error(None, "limit", f"The table is past the limit of {limits}.")

    def filled(self, rows: Iterable[list[str]]) -> "Grid":
        number = cells = 0
        try:
            for number, row in enumerate(rows, start=1):
                self.check_size(number, cells := cells + len(row))
                if not all(map(is_missing, row)):
                    self.rows.append(row)
                    self.numbers.append(number)
        except csv.Error as error:
            message = f"Row {number + 1} cannot be read: {error}. Check its quotation marks."
            raise self.error(number + 1, "syntax", message) from None
        starts = (next(at for at, cell in enumerate(row) if cell.strip()) for row in self.rows)
        self.margin = min(starts, default=0) if not any(row[0] for row in self.rows) else 0
        if self.margin:
            self.rows = [row[self.margin :] for row in self.rows]
        return self


def is_table(path: Path) -> bool:
    return str(path) == "-" or path.suffix.lower() in _SUFFIXES


def read_grids(sources: Sequence[ScoresSource]) -> Iterator[list[Grid]]:
    """For each source, its one grid, or one for each sheet of a workbook."""
    paths = [Path(source) for source in sources if isinstance(source, str | os.PathLike)]
    if any(is_url(str(path)) for path in paths):
        # No message may repeat the URL, which may hold a password.
        raise UsageError("Evaluations cannot be read from a database. Give a file or a DataFrame.")
    names = generator_names(paths)
    for source in sources:
        if isinstance(source, str | os.PathLike):
            yield _file_grids(Path(source), names[Path(source)])
        else:
            yield [Grid("DataFrame", "DataFrame").filled(_frame_rows(source))]


def _frame_rows(frame: Any) -> Iterable[list[str]]:
    if hasattr(frame, "iloc"):  # pandas, whose index may name the generators.
        unnamed = frame.index.names == [None] and frame.index.dtype.kind in "iu"
        return split_rows(frame.to_csv(index=not unnamed), ",")
    from sdgrank.tables.microdata.formats.arrow import as_arrow, simplified

    if (table := as_arrow(frame)) is None:
        raise UsageError(
            "Give evaluations as a path, or as a table of pandas, Polars or Arrow, "
            f"not as {type(frame).__name__}."
        )
    records = zip(*(simplified(column).to_pylist() for column in table.columns), strict=True)
    texts = (["" if cell is None else str(cell) for cell in record] for record in records)
    return chain([table.column_names], texts)


def _file_grids(path: Path, name: str) -> list[Grid]:
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        sheets = read_sheets(path, MAX_BYTES).visible
        grids = [
            Grid(f"{path}[{sheet}]" if len(sheets) > 1 else str(path), name, sheet).filled(it)
            for sheet, it in sheets.items()
        ]
        return grids or [Grid(str(path), name)]
    grid = Grid("stdin" if str(path) == "-" else str(path), name)
    text = decode(read_bytes(path, MAX_BYTES))
    if "\0" in text:
        raise grid.error(None, "syntax", "This is not text. Save the table as CSV or xlsx.")
    separator = grid.separator = find_separator(text)
    # Counted before it is split: one endless line would fill the memory with its cells.
    grid.check_size(text.count("\n"), text.count(separator))
    return [grid.filled(split_rows(text, separator, strict=True))]
