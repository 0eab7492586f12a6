"""The records of a text file or a workbook, as an Arrow table of text."""

import csv
import io
from collections.abc import Mapping
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from sdgrank.core.errors import InputError
from sdgrank.core.files import MIB, decode
from sdgrank.core.phrases import counted, listed, quoted
from sdgrank.tables.io.delimited import SAMPLE_ROWS, find_separator, split_rows
from sdgrank.tables.io.extent import extent, find_footer
from sdgrank.tables.microdata.headers import read_header
from sdgrank.tables.microdata.padding import without_padding

_LONGEST_ROW = 16 * MIB
_LONGEST_FOOTER = 2**16


def from_text(content: bytes, origin: str) -> tuple[pa.Table, str]:
    """The table and its separator."""
    utf8 = content if content.isascii() else decode(content).encode()
    if b"\0" in utf8[:MIB]:
        raise InputError(f"{origin} is not text. Give CSV, or name it .parquet or .xlsx if it is.")
    separator = find_separator(utf8[:MIB].decode(errors="ignore"))
    first_rows = list(islice(split_rows(utf8, separator), 2 * SAMPLE_ROWS))
    # Arrow takes a quotation mark for text if a space stands before it.
    if (padded := f'{separator} "'.encode()) in utf8 and _is_padded(utf8, separator):
        utf8 = utf8.replace(padded, padded.replace(b' "', b'"'))
    header, names = read_header(first_rows, origin)
    start = _offset(utf8, separator, header + 1)
    end = len(utf8) if len(names) == 1 else _footer_offset(utf8, separator, start)
    try:
        table = _parse(pa.py_buffer(utf8)[start:end], names, separator)
    except pa.ArrowInvalid:
        _check_rows(utf8[start:end], len(names), separator, header + 2, origin)
        raise InputError(f"{origin} has a row past the limit of 16 MiB.") from None
    # Arrow lets a stray quotation mark take the following rows into its cell.
    if b'"' in utf8 and any(map(_has_line_breaks, table.columns)):
        _check_rows(utf8[start:end], len(names), separator, header + 2, origin)
    return without_padding(table), separator


def from_sheets(sheets: Mapping[str, list[list[str]]], origin: str) -> pa.Table:
    """A sheet of one column beside a wider one holds notes."""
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
    return without_padding(pa.table(arrays, names=names))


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


def _parse(body: pa.Buffer, names: list[str], separator: str) -> pa.Table:
    def skip_if_blank(row: pyarrow.csv.InvalidRow) -> str:
        return "error" if row.text.strip(f"{separator} \t\x1a") else "skip"

    return pyarrow.csv.read_csv(
        pa.BufferReader(body if len(body) else b"\n"),
        pyarrow.csv.ReadOptions(column_names=names, block_size=_LONGEST_ROW, use_threads=False),
        pyarrow.csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, invalid_row_handler=skip_if_blank
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
        ),
    )


def _has_line_breaks(column: pa.ChunkedArray) -> bool:
    return bool(pc.any(pc.match_substring_regex(column, "[\\r\\n]")).as_py())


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
    except csv.Error:
        raise InputError(
            f"{origin}: row {number + 1} has a quotation mark that is not closed or doubled."
        ) from None
