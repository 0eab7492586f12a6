"""A column of records as numbers. Arrow reads the plain ones, and the grammar all others."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdgrank.core.errors import InputError
from sdgrank.tables.io import numbers
from sdgrank.tables.microdata.column import Cells, Floats, Parsed, as_numpy, floats_where, matches
from sdgrank.tables.microdata.data import Data

FORMATS = {".": "1,234.5", ",": "1.234,5"}
"""What `columns.formats` says for each decimal mark."""
_PLAIN = r"[+-]?((\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?|inf(inity)?)"
_UNCLEAR = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"
_EVIDENCE_ROWS = 2000


def read_numbers(
    cells: Cells, data: Data, format_: str | None = None, *, strict: bool = True
) -> Parsed:
    """The format settles what `1,234` means. Unless `strict`, the file's own numbers go first."""
    told = next((mark for mark, it in FORMATS.items() if it == format_), None)
    if not (told == "," and cells.is_text) and (plain := _cast(cells)) is not None:
        return Parsed(_without_missing(plain, cells))
    text = cells.distinct
    is_plain = matches(text, _PLAIN) & ~matches(text, _UNCLEAR)
    values = floats_where(pc.replace_substring(text, ",", "."), is_plain)
    others = np.flatnonzero(~is_plain & ~cells.is_missing)
    parsed = zip(others, map(numbers.parse_number, text.take(others).to_pylist()), strict=True)
    found = {at: number for at, number in parsed if number}
    settled = {}
    for mark in sorted({number.unclear_mark for number in found.values()} - {""}):
        marked = text.filter(is_plain & matches(text, ".*[.,].*"))[:_EVIDENCE_ROWS]
        column = [*found.values(), *_parse(marked.to_pylist())]
        settled[mark] = told if told and strict else _settle(mark, column, cells, data, told)
    percent = np.zeros(len(text), bool)
    for at, number in found.items():
        values[at] = float(number.plain(settled.get(number.unclear_mark, ".")))
        percent[at] = number.percent
    values[percent] /= 100
    lost = percent.any() and numbers.lost_percent_signs(list(percent), list(np.abs(values) > 1))
    if lost and strict:
        raise InputError(
            f"{cells.place} has percentages, and numbers above 1 without a percent sign. "
            "Write the whole column with percent signs, or without."
        )
    read = cells.spread(values)
    groups = [decimal for mark, decimal in settled.items() if decimal != mark]
    guess = FORMATS[groups[0]] if groups else None
    return replace(read, values=_without_missing(read.values, cells), format=format_ or guess)


def may_be_numbers(cells: Cells) -> bool:
    """A quick look that spares columns of words a full reading."""
    if not cells.is_text:
        return bool(pa.types.is_integer(cells.array.type) or pa.types.is_floating(cells.array.type))
    return bool(_head(cells) or _parse(cells.sample))


def truth_as_numbers(cells: Cells) -> Parsed:
    """Some generators write a column of 0 and 1 as false and true, or as no and yes."""
    values = np.full(len(cells.distinct), np.nan)
    values[matches(cells.distinct, "false|no")] = 0
    values[matches(cells.distinct, "true|yes")] = 1
    return cells.spread(values)


def _parse(texts: Iterable[str]) -> list[numbers.Number]:
    return list(filter(None, map(numbers.parse_number, texts)))


def _head(cells: Cells) -> list[numbers.Number]:
    return _parse(cells.head(_EVIDENCE_ROWS).sample) if cells.is_text else []


def _cast(cells: Cells) -> Floats | None:
    """Most columns are stored as numbers, or written as Arrow writes them."""
    if pa.types.is_temporal(cells.array.type):
        return None
    head = _head(cells)
    if any(number.unclear_mark for number in head) and not numbers.decimal_marks(head):
        return None
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        if pa.types.is_dictionary(cells.array.type):
            parts = (it.dictionary.cast(pa.float64()).take(it.indices) for it in cells.array.chunks)
            return np.concatenate(list(map(as_numpy, parts)))
        # A cast that fails still visits every cell, so try it on a few first.
        cells.array[:200].cast(pa.float64(), safe=False)
        return as_numpy(cells.array.cast(pa.float64(), safe=False))
    return None


def _without_missing(values: Floats, cells: Cells) -> Floats:
    """Numbers such as -99 that stand for a missing value, however they are written."""
    codes = [float(number.plain()) for number in _parse(cells.missing)]
    return np.where(np.isin(values, codes), np.nan, values) if codes else values


def _settle(
    mark: str, column: list[numbers.Number], cells: Cells, data: Data, told: str | None
) -> str:
    if mark == "." and not data.separator:
        return mark
    heads = (_head(data.cells(name)) for name in data.table.column_names)
    in_file = numbers.decimal_marks(number for head in heads for number in head)
    settled = numbers.settle(mark, column, in_file or told or "", data.separator or ",") or told
    if settled is None:
        raise InputError(
            f"{cells.place} has numbers spelled like 1{mark}234, and nothing in the file shows "
            "whether that mark groups thousands or starts decimals. Give the column's format as "
            f"{FORMATS['.']} or {FORMATS[',']} with --column-format or columns.formats."
        )
    return settled
