"""The records of a text file or a workbook, as an Arrow table of text."""

import codecs
import csv
import hashlib
import io
from collections.abc import Iterable
from itertools import count, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from sdgrank.core.errors import InputError
from sdgrank.core.files import MIB, decode
from sdgrank.core.phrases import counted, listed, quoted
from sdgrank.tables.io.delimited import find_separator, read_bytes, split_rows
from sdgrank.tables.io.extent import extent, find_footer
from sdgrank.tables.io.workbook import read_sheets
from sdgrank.tables.microdata.column import Rows
from sdgrank.tables.microdata.formats.contents import Contents
from sdgrank.tables.microdata.formats.padding import without_padding
from sdgrank.tables.microdata.headers import read_header, refuse_record_as_header

LARGEST_FILE = 8192 * MIB
_FIRST_ROWS = 1000
_LONGEST_ROW = 16 * MIB
_LONGEST_FOOTER = 2**16


def read_text(path: Path) -> Contents:
    content = read_bytes(path, LARGEST_FILE)
    # Hash what was read: a pipe cannot be read twice.
    sha256 = None if path.suffix.lower() == ".gz" else hashlib.sha256(content).hexdigest()
    content, separator = _prepared(content, path)
    header, table, skipped = _records(content, separator, str(path))
    size, width = table.shape
    table, dropped = _finished(table, str(path))

    def number_rows() -> Rows:
        numbers: Iterable[int] = count(header + 2)
        if path.is_file():
            rows = enumerate(split_rows(*_prepared(read_bytes(path, LARGEST_FILE), path)), 1)
            numbers = (at for at, row in islice(rows, header + 1, None) if len(row) == width)
        return np.delete(np.fromiter(numbers, np.intp, size), dropped)

    return Contents(
        table, False, separator, sha256=sha256, number_rows=number_rows, skipped=skipped
    )


def _prepared(content: bytes, path: Path) -> tuple[bytes, str]:
    """The text in UTF-8, and its separator."""
    is_utf8 = _is_utf8(content)
    utf8 = content.removeprefix(codecs.BOM_UTF8) if is_utf8 else decode(content).encode()
    # Exports of databases have a stray NUL in a cell now and then.
    if b"\0" in (utf8[:MIB].partition(b"\n")[0] if is_utf8 else utf8[:MIB]):
        raise InputError(
            f"{path} is not text. If it is in another format, end its name to match, as in "
            ".parquet, .xlsx, .sav, .dta or .sas7bdat."
        )
    return utf8, find_separator(utf8[:MIB].decode(errors="ignore"))


def _is_utf8(content: bytes) -> bool:
    """Arrow checks it in place, whereas decoding takes several times the file's size."""
    ends = pa.array([0, len(content)]).buffers()[1]
    text = pa.Array.from_buffers(pa.large_string(), 1, [None, ends, pa.py_buffer(content)])
    try:
        text.validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _records(utf8: bytes, separator: str, origin: str) -> tuple[int, pa.Table, int]:
    """Where the header is, the rows between it and any notes, and the length of all else."""
    first_rows = list(islice(split_rows(utf8, separator), _FIRST_ROWS))
    # Arrow takes a quotation mark for text if a space stands before it.
    if _is_padded(utf8, separator):
        utf8 = utf8.replace(f'{separator} "'.encode(), f'{separator}"'.encode())
    header, names = read_header(first_rows, origin)
    start = _offset(utf8, separator, header + 1)
    end = len(utf8) if len(names) == 1 else _footer_offset(utf8, separator, start)
    try:
        table = _parse(pa.py_buffer(utf8)[start:end], _types(names, first_rows), separator)
    except pa.ArrowInvalid:
        _check_rows(utf8[start:end], len(names), separator, header + 2, origin)
        raise InputError(f"{origin} has a row past the limit of 16 MiB.") from None
    # Arrow lets a stray quotation mark take the following rows into its cell.
    if b'"' in utf8 and any(map(_has_line_breaks, table.columns)):
        _check_rows(utf8[start:end], len(names), separator, header + 2, origin)
    return header, table, _length([*first_rows[:header], *split_rows(utf8[end:], separator)])


def read_workbook(path: Path) -> Contents:
    (sheets, hidden), origin = read_sheets(path, LARGEST_FILE), str(path)
    # A sheet of one column beside a wider one holds notes.
    tables = {name: rows for name, rows in sheets.items() if len(rows[0]) > 1} or sheets
    if len(tables) > 1:
        raise InputError(
            f"{origin} has tables on the sheets {listed(map(quoted, tables))}. "
            "Save the one that holds the data as a file of its own."
        )
    rows = [row for sheet in tables.values() for row in sheet]
    header, names = read_header(rows, origin)
    body = rows[header + 1 : find_footer(rows) if len(names) > 1 else None]
    columns = zip(*body, strict=True) if body else [()] * len(names)
    arrays = [pa.array([cell or None for cell in column], pa.string()) for column in columns]
    table, dropped = _finished(pa.table(arrays, names=names), origin)
    numbers = np.delete(header + 2 + np.arange(len(body)), dropped)
    others = [*hidden.values(), *(it for name, it in sheets.items() if name not in tables)]
    skipped = sum(map(_length, [rows[:header], rows[header + 1 + len(body) :], *others]))
    return Contents(table, is_typed=False, number_rows=lambda: numbers, skipped=skipped)


def _length(rows: Iterable[list[str]]) -> int:
    return sum(len(cell.strip(" -")) for row in rows for cell in row)


def _finished(table: pa.Table, origin: str) -> tuple[pa.Table, Rows]:
    table, dropped = without_padding(table)
    refuse_record_as_header(table, origin)
    return table, dropped


def _types(names: list[str], rows: list[list[str]]) -> dict[str, pa.DataType]:
    """Text that repeats is held once, with a small number for each row."""
    columns = list(zip(*(row for row in rows if len(row) == len(names)), strict=True))
    repeats = [len(set(column)) < len(column) * 0.8 for column in columns] or [False] * len(names)
    kinds = (pa.dictionary(pa.int32(), pa.string()) if it else pa.string() for it in repeats)
    return dict(zip(names, kinds, strict=True))


def _is_padded(utf8: bytes, separator: str) -> bool:
    """Whether a space follows each separator in the file's first row that has any."""
    line = next((it for it in utf8[:MIB].splitlines() if separator.encode() in it), b"")
    return line.count(separator.encode()) == line.count(f"{separator} ".encode())


def _offset(utf8: bytes, separator: str, rows: int) -> int:
    """How many bytes the first rows take."""
    sample = utf8[:MIB].decode(errors="ignore")
    lines = io.StringIO(sample, newline="")
    list(islice(csv.reader(lines, delimiter=separator), rows))
    return len(sample[: lines.tell()].encode())


def _footer_offset(utf8: bytes, separator: str, start: int) -> int:
    lines = utf8[max(start, len(utf8) - _LONGEST_FOOTER) :].splitlines(keepends=True)
    rows = [next(split_rows(line, separator), []) for line in lines]
    footer = b"".join(lines[find_footer(rows) :])
    ends_a_quoted_cell = footer.count(b'"') % 2
    return len(utf8) if ends_a_quoted_cell else len(utf8) - len(footer)


def _parse(body: pa.Buffer, types: dict[str, pa.DataType], separator: str) -> pa.Table:
    def skip_if_blank(row: pyarrow.csv.InvalidRow) -> str:
        return "error" if row.text.strip(f"{separator} \t\x1a") else "skip"

    return pyarrow.csv.read_csv(
        pa.BufferReader(body if len(body) else b"\n"),
        pyarrow.csv.ReadOptions(
            column_names=list(types), block_size=_LONGEST_ROW, use_threads=False
        ),
        pyarrow.csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, invalid_row_handler=skip_if_blank
        ),
        pyarrow.csv.ConvertOptions(
            column_types=types,
            null_values=[""],
            strings_can_be_null=True,
        ),
    )


def _has_line_breaks(column: pa.ChunkedArray) -> bool:
    texts = (bytes(getattr(it, "dictionary", it).buffers()[2] or b"") for it in column.chunks)
    return any(b"\n" in text or b"\r" in text for text in texts)


def _holds_records(cell: str, width: int, separator: str) -> bool:
    """Whether a cell's lines have just the separators of whole rows, too often for chance."""
    breaks = len(cell.splitlines()) - 1
    return breaks > 0 and cell.count(separator) == breaks * (width - 1) >= 10


def _check_rows(body: bytes, width: int, separator: str, first: int, origin: str) -> None:
    """Raise an error that names the first malformed row, which Arrow does not locate."""
    number = first - 1
    try:
        for number, row in enumerate(split_rows(body, separator, strict=True), first):
            if len(row) != width and extent(row):
                raise InputError(
                    f"{origin}: row {number} has {counted(len(row), 'cell')}, but the header has "
                    f"{width}. Is the file cut short, or a separator inside a cell not quoted?"
                )
            if "\n" in "".join(row) and any(_holds_records(it, width, separator) for it in row):
                raise InputError(
                    f"{origin}: row {number} has a quotation mark that is closed only rows later. "
                    "Remove it, or double it inside a quoted cell."
                )
    except csv.Error:
        raise InputError(
            f"{origin}: row {number + 1} has a quotation mark that is not closed or doubled."
        ) from None
