"""A column of records as numbers. Arrow reads the plain ones, and the grammar all others."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdgrank.core.errors import InputError
from sdgrank.tables.io import numbers
from sdgrank.tables.microdata.column import Cells, Parsed, as_numpy, floats_where, matches
from sdgrank.tables.microdata.data import Data

_PLAIN = r"[+-]?((\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?|inf(inity)?)"
_UNCLEAR = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"
_EVIDENCE_ROWS = 2000


def read_numbers(cells: Cells, data: Data) -> Parsed:
    plain = _cast(cells)
    if plain is not None:
        return plain
    text = cells.distinct
    is_plain = matches(text, _PLAIN) & ~matches(text, _UNCLEAR)
    values = floats_where(pc.replace_substring(text, ",", "."), is_plain)
    others = np.flatnonzero(~is_plain & ~cells.is_missing)
    parsed = zip(others, map(numbers.parse_number, text.take(others).to_pylist()), strict=True)
    found = {at: number for at, number in parsed if number}
    marked = text.filter(is_plain & matches(text, ".*[.,].*"))[:_EVIDENCE_ROWS]
    column = [*found.values(), *_parse(marked.to_pylist())]
    unclear = {number.unclear_mark for number in found.values()} - {""}
    settled = {mark: _settle(mark, column, cells, data) for mark in unclear}
    percent = np.zeros(len(text), bool)
    for at, number in found.items():
        values[at] = float(number.plain(settled.get(number.unclear_mark, ".")))
        percent[at] = number.percent
    if percent.any():
        values[percent] /= 100
        if numbers.lost_percent_signs(percent.tolist(), (np.abs(values) > 1).tolist()):
            raise InputError(
                f"{cells.place} has percentages, and numbers above 1 without a percent sign. "
                "Write the whole column with percent signs, or without."
            )
    return cells.spread(values)


def may_be_numbers(cells: Cells) -> bool:
    """A quick look that spares columns of words a full reading."""
    if not pa.types.is_string(cells.array.type) and not pa.types.is_large_string(cells.array.type):
        return not pa.types.is_boolean(cells.array.type)
    first = cells.array[0].as_py()
    return bool(first and numbers.parse_number(first)) or bool(_parse(cells.sample))


def _parse(texts: Iterable[str]) -> list[numbers.Number]:
    return list(filter(None, map(numbers.parse_number, texts)))


def _head(cells: Cells) -> list[numbers.Number]:
    return _parse(Cells(cells.origin, cells.name, cells.array[:_EVIDENCE_ROWS]).sample)


def _cast(cells: Cells) -> Parsed | None:
    """Most columns are stored as numbers, or written as Arrow writes them."""
    if pa.types.is_temporal(cells.array.type):
        return None
    if pa.types.is_string(cells.array.type):
        head = _head(cells)
        if any(number.unclear_mark for number in head) and not numbers.decimal_marks(head):
            return None
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        # A cast that fails still visits every cell, so try it on a few first.
        cells.array[:200].cast(pa.float64(), safe=False)
        return Parsed(as_numpy(cells.array.cast(pa.float64(), safe=False)))
    return None


def _settle(mark: str, column: list[numbers.Number], cells: Cells, data: Data) -> str:
    if mark == "." and not data.separator:
        return mark
    heads = (_head(data.cells(name)) for name in data.table.column_names)
    in_file = numbers.decimal_marks(number for head in heads for number in head)
    settled = numbers.settle(mark, column, in_file, data.separator or ",")
    if settled is None:
        raise InputError(
            f"{cells.place} has numbers spelled like 1{mark}234, and nothing in the file "
            "shows whether that mark groups thousands or starts decimals. "
            "Save it without thousands separators, with commas between the columns."
        )
    return settled


def truth_as_numbers(cells: Cells) -> Parsed:
    """Some generators write a column of 0 and 1 as false and true, or as no and yes."""
    values = np.full(len(cells.distinct), np.nan)
    values[matches(cells.distinct, "false|no")] = 0
    values[matches(cells.distinct, "true|yes")] = 1
    return cells.spread(values)
