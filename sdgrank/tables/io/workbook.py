"""Sheets of Excel and OpenDocument workbooks."""

import io
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from sdgrank.core.errors import Problem, ProblemsError
from sdgrank.core.files import MIB
from sdgrank.tables.io.delimited import read_bytes

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})([0-9]{1,7})"[^>]*+(?<!/)>')
_MOST_EMPTY_CELLS = 2_000_000
_BYTES_PER_CELL = 10  # No filled cell takes less of a sheet's XML.


class Sheets(NamedTuple):
    """The rows of each sheet that holds anything, as text, from cell A1."""

    visible: dict[str, list[list[str]]]
    hidden: dict[str, list[list[str]]]


def read_sheets(path: Path, limit: int) -> Sheets:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    stream = io.BytesIO(read_bytes(path, limit))
    try:
        if zipfile.is_zipfile(stream):
            _check_size(zipfile.ZipFile(stream), path, limit)
        stream.seek(0)
        workbook = CalamineWorkbook.from_filelike(stream)
        merges = path.suffix.lower() != ".ods"  # The library reads none from OpenDocument.
        sheets = Sheets({}, {})
        for about in workbook.sheets_metadata:
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=merges)
            kind = sheets.visible if about.visible == SheetVisibleEnum.Visible else sheets.hidden
            if sheet.height:
                kind[sheet.name] = _rows(sheet, merges=merges)
        return sheets
    except (CalamineError, zipfile.BadZipFile, zlib.error):
        message = "This is not a workbook that can be read. Is it damaged, or locked by a password?"
        raise ProblemsError([Problem(str(path), None, "syntax", message)]) from None


def _rows(sheet: Any, *, merges: bool) -> list[list[str]]:
    rows = [
        list(map(_text, row))
        for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
    ]
    # A label merged down several rows belongs to each of them.
    for (top, column), (bottom, _) in sheet.merged_cell_ranges if merges else ():
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return rows


def _text(cell: object) -> str:
    if type(cell).__name__ == "CellError":
        return str(cell.value)  # type: ignore[attr-defined]
    # A workbook keeps every number as a float, and run 1 must not become run 1.0.
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _check_size(archive: zipfile.ZipFile, path: Path, limit: int) -> None:
    def refusal(message: str) -> ProblemsError:
        return ProblemsError([Problem(str(path), None, "limit", message)])

    if sum(member.file_size for member in archive.infolist()) > limit:
        raise refusal(f"Unpacked, the workbook is past the limit of {limit // MIB:,} MiB.")
    for member in archive.infolist():
        if member.filename.startswith("xl/worksheets/") and (cell := _stray(archive.read(member))):
            raise refusal(
                f"A sheet reaches to cell {cell} and is nearly all empty, past the limit of "
                f"{_MOST_EMPTY_CELLS:,} empty cells. Delete the cells that lie far from the table."
            )


def _stray(xml: bytes) -> str | None:
    """The far corner of a sheet that is too sparse to load: the library stores every empty cell."""
    columns, row = {b"A"}, b"1"
    for cell in _FILLED_CELL.finditer(xml):
        column, row = cell.groups()  # Rows stand in order.
        columns.add(column)
    last = max(columns, key=lambda letters: (len(letters), letters))
    width = sum((letter - ord("A") + 1) * 26**at for at, letter in enumerate(reversed(last)))
    is_sparse = width * int(row) > _MOST_EMPTY_CELLS + len(xml) // _BYTES_PER_CELL
    return (last + row).decode() if is_sparse else None
