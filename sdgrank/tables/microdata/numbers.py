"""A column of records as numbers. Arrow reads the plain ones, and the grammar all others."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdgrank.core.errors import InputError
from sdgrank.tables.io import numbers
from sdgrank.tables.io.missing import MISSING_MARKS
from sdgrank.tables.microdata.column import (
    Cells,
    Floats,
    Mask,
    Parsed,
    as_numpy,
    floats_where,
    has_fractions,
    matches,
)
from sdgrank.tables.microdata.data import Data

FORMATS = {".": "1,234.5", ",": "1.234,5"}
"""What `columns.formats` says for each decimal mark."""
_PLAIN = r"[+-]?((\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?|inf(inity)?)"
_UNCLEAR = {mark: rf"[+-]?[1-9]\d{{0,2}}[{mark}]\d{{3}}" for mark in FORMATS}
_EVIDENCE_ROWS = 2000
_USUAL_MARKS = {spell(it) for it in MISSING_MARKS for spell in (str.lower, str.upper, str.title)}


def read_numbers(
    cells: Cells, data: Data, format_: str | None = None, like: Floats | None = None
) -> Parsed:
    """The format settles what `1,234` means. In a column that is to be `like` the real one, its
    own numbers go first, then the real ones, and then those of its file."""
    strict = like is None
    told = next((mark for mark, it in FORMATS.items() if it == format_), None)
    if not (told == "," and cells.is_text) and (plain := _cast(cells)) is not None:
        return Parsed(_without_missing(plain, cells))
    text = cells.distinct
    is_plain = matches(text, _PLAIN)
    values = floats_where(pc.replace_substring(text, ",", "."), is_plain)
    others = np.flatnonzero(~is_plain & ~cells.is_missing)
    parsed = zip(others, map(numbers.parse_number, text.take(others).to_pylist()), strict=True)
    found = {at: number for at, number in parsed if number}
    unclear = {mark: matches(text, pattern) for mark, pattern in _UNCLEAR.items()}
    is_clear = is_plain & ~unclear["."] & ~unclear[","]
    settled = {}
    for mark, is_unclear in unclear.items():
        if is_unclear.any() or any(number.unclear_mark == mark for number in found.values()):
            column = [*found.values(), *_evidence(text, is_unclear)]
            column += _evidence(text, is_clear & matches(text, ".*[.,].*"))
            decimal = told if told and strict else _settle(mark, column, data, told, like) or told
            # A few such cells are a generator's slips, and must not stop the others being read.
            if decimal is None and (strict or is_unclear.sum() >= is_clear.sum()):
                raise _unclear(mark, cells)
            if decimal != mark:
                values[is_unclear] = np.round(values[is_unclear] * 1000) if decimal else np.nan
            settled[mark] = decimal or mark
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


def _evidence(text: pa.StringArray, chosen: Mask) -> list[numbers.Number]:
    return _parse(text.filter(chosen)[:_EVIDENCE_ROWS].to_pylist())


def _head(cells: Cells) -> list[numbers.Number]:
    return _parse(cells.head(_EVIDENCE_ROWS).sample) if cells.is_text else []


def _cast(cells: Cells) -> Floats | None:
    """Most columns are stored as numbers, or written as Arrow writes them."""
    if not cells.is_text:
        is_time = pa.types.is_temporal(cells.array.type)
        return None if is_time else as_numpy(cells.array.cast(pa.float64(), safe=False))
    head = _head(cells)
    if any(number.unclear_mark for number in head) and not numbers.decimal_marks(head):
        return None
    missing = pa.array([*_USUAL_MARKS, *cells.missing])

    def cast(text: pa.Array) -> pa.Array:
        if pa.types.is_dictionary(text.type):
            return cast(text.dictionary).take(text.indices)
        is_missing = pc.is_in(text, missing)
        text = pc.if_else(is_missing, None, text) if is_missing.true_count else text
        # A cast that fails still visits every cell, so try it on a few first.
        text[:200].cast(pa.float64())
        return text.cast(pa.float64())

    with suppress(pa.ArrowInvalid):
        values = np.concatenate([as_numpy(cast(chunk)) for chunk in cells.array.chunks])
        # Below whole numbers, as in a sorted column, 1.234 may be a thousand and more.
        if numbers.decimal_marks(head) or not has_fractions(values):
            return values
    return None


def _without_missing(values: Floats, cells: Cells) -> Floats:
    """Numbers such as -99 that stand for a missing value, however they are written."""
    codes = [float(number.plain()) for number in _parse(cells.missing)]
    codes += [float(it) for it in cells.missing_spellings if it in ("inf", "-inf")]
    return np.where(np.isin(values, codes), np.nan, values) if codes else values


def _settle(
    mark: str, column: list[numbers.Number], data: Data, told: str | None, like: Floats | None
) -> str | None:
    if mark == "." and not data.separator:
        return mark
    is_usual = mark == "." and data.separator == "," and not told
    if like is not None and not is_usual and not numbers.decimal_marks(column):
        sizes = np.abs(like)
        has_thousands = ((sizes >= 1000) & (sizes < 10**6)).any()
        units = sizes[(sizes >= 1) & (sizes < 1000)]
        if has_thousands and not has_fractions(units):
            return numbers.OTHER_MARK[mark]
        if len(units) and not has_thousands:
            return mark
    heads = (_head(data.cells(name)) for name in data.table.column_names)
    in_file = numbers.decimal_marks(number for head in heads for number in head)
    return numbers.settle(mark, column, in_file or told or "", data.separator or ",")


def _unclear(mark: str, cells: Cells) -> InputError:
    return InputError(
        f"{cells.place} has numbers spelled like 1{mark}234, and nothing in the file shows "
        "whether that mark groups thousands or starts decimals. Give the column's format as "
        f"{FORMATS['.']} or {FORMATS[',']} with --column-format or columns.formats."
    )
