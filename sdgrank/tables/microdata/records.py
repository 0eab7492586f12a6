"""The records of a text file or a workbook, as an Arrow table of text."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import reduce
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from sdgrank.core.errors import InputError
from sdgrank.core.files import MIB, decode
from sdgrank.core.phrases import counted, listed, quoted
from sdgrank.tables.io.delimited import SAMPLE_ROWS, find_separator, split_rows
from sdgrank.tables.io.extent import extent, find_header
from sdgrank.tables.microdata.column import as_numpy
from sdgrank.tables.microdata.headers import (
    UNNAMED,
    column_names,
    refuse_data_as_header,
    refuse_units_as_data,
)

_TOTAL = re.compile(r"((grand )?totals?|sum):?", re.IGNORECASE)


def from_text(content: bytes, origin: str) -> tuple[pa.Table, str]:
    """The table and its separator."""
    utf8 = content if content.isascii() else decode(content).encode()
    sample = utf8[:MIB].decode(errors="ignore")
    if "\0" in sample:
        raise InputError(f"{origin} is not text. Give CSV, or name it .parquet or .xlsx if it is.")
    separator = find_separator(sample)
    try:
        table = _read_regular(utf8, sample, separator, origin)
        if table is None:
            table = _from_rows(list(split_rows(utf8.decode(), separator, strict=True)), origin)
    except csv.Error:
        raise InputError(f"{origin} has a quotation mark that is not closed or doubled.") from None
    return _without_padding(table), separator


def from_sheets(sheets: Mapping[str, list[list[str]]], origin: str) -> pa.Table:
    """A sheet of one column beside a wider one holds notes."""
    tables = {name: rows for name, rows in sheets.items() if len(rows[0]) > 1} or sheets
    if len(tables) > 1:
        raise InputError(
            f"{origin} has tables on the sheets {listed(map(quoted, tables))}. "
            "Save the one that holds the data as a file of its own."
        )
    rows = [row for sheet in tables.values() for row in sheet]
    return _without_padding(_from_rows(rows, origin))


def _header(rows: Sequence[list[str]], origin: str) -> tuple[int, list[str]]:
    """Where the header is, and the names that it gives."""
    if not any(map(extent, rows)):
        raise InputError(f"{origin} is empty.")
    start = find_header(rows)
    header, *body = rows[start : start + SAMPLE_ROWS]
    refuse_data_as_header([header, *body], origin)
    refuse_units_as_data(body, origin)
    # R's write.table gives its row labels no header cell.
    labels = {row[0] for row in body if len(row) == len(header) + 1}
    if len(labels) == sum(map(bool, body)) and any(row[-1] for row in body if row):
        header = ["", *header]
    return start, column_names(header, origin)


def _read_regular(utf8: bytes, sample: str, separator: str, origin: str) -> pa.Table | None:
    """Arrow is many times faster than the csv module, but reads only well-formed files alike."""
    if f'{separator} "' in sample or (b'"' in utf8 and utf8.count(b'"') % 2):
        return None
    start, names = _header(list(islice(split_rows(sample, separator), 2 * SAMPLE_ROWS)), origin)
    lines = io.StringIO(sample, newline="")
    list(islice(csv.reader(lines, delimiter=separator), start + 1))
    body = pa.py_buffer(utf8)[len(sample[: lines.tell()].encode()) :]
    with suppress(pa.ArrowInvalid):
        return pyarrow.csv.read_csv(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(column_names=names, block_size=16 * MIB, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
    return None


def _from_rows(rows: list[list[str]], origin: str) -> pa.Table:
    start, names = _header(rows, origin)
    width, body = len(names), []
    after_gap = False
    for number, row in enumerate(rows[start + 1 :], start + 2):
        filled = extent(row)
        is_note = after_gap and filled == 1
        if filled > width or (len(row) < width and filled and not is_note):
            raise InputError(
                f"{origin}: row {number} has {counted(len(row), 'cell')}, but the header has "
                f"{width}. Is the file cut short, or a separator inside a cell not quoted?"
            )
        after_gap = not filled or is_note
        body.append((row + [""] * width)[:width])
    columns = zip(*body, strict=True) if body else [()] * width
    arrays = [pa.array([cell or None for cell in column], pa.string()) for column in columns]
    return pa.table(arrays, names=names)


def _without_padding(table: pa.Table) -> pa.Table:
    """Drop what spreadsheets and people add: empty rows and columns, notes, headers, totals."""
    table = table.select(
        [
            name
            for name in table.column_names
            if not name.startswith(UNNAMED) or table[name].null_count < len(table)
        ]
    )
    if table.num_columns < 2:
        return table
    padding = _repeated_headers(table)
    if all(column.null_count for column in table.columns[1:]):
        padding |= _empty_rows_and_notes(table)
    table = table.filter(~padding) if padding.any() else table
    return table[:-1] if _ends_with_totals(table) else table


def _ends_with_totals(table: pa.Table) -> bool:
    if len(table) < 2:
        return False
    first, *others = (column[-1].as_py() or "" for column in table.columns)
    return (
        _TOTAL.fullmatch(first.strip()) is not None
        and not any(re.search("[a-zA-Z]{2}", cell) for cell in others)
        and pc.index(table.column(0), first).as_py() == len(table) - 1
    )


def _repeated_headers(table: pa.Table) -> np.typing.NDArray[np.bool_]:
    found = np.ones(len(table), bool)
    for name in table.column_names:
        if found.any() and not name.startswith(UNNAMED):
            found &= as_numpy(pc.equal(table[name], name).fill_null(False))
    return found & any(not name.startswith(UNNAMED) for name in table.column_names)


def _empty_rows_and_notes(table: pa.Table) -> np.typing.NDArray[np.bool_]:
    first, *others = (as_numpy(column.is_null()) for column in table.columns)
    others_empty = reduce(np.logical_and, others)
    empty = first & others_empty
    # Notes stand in the first column, below an empty row, with no record after them.
    records = np.flatnonzero(~others_empty)
    end = records[-1] + 1 if len(records) else len(table)
    padding = empty.copy()
    padding[end:] = np.logical_or.accumulate(empty[end:])
    # Where every column has gaps anyway, a row of nothing but gaps may well be a record.
    if all((gaps & ~padding).any() for gaps in (first, *others)):
        padding[:end] = False
    return np.asarray(padding, bool)
