"""Numbers as people and programs spell them, a column at a time."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdgrank.core.errors import InputError
from sdgrank.tables.microdata.column import Cells, Parsed, as_numpy, floats_where, matches
from sdgrank.tables.microdata.data import Data

_EXPONENT = r"(e[+-]?\d+)?"
_WITH_POINT = (
    rf"[+-]?((\d+|[1-9]\d{{0,2}}(,\d\d)*(,\d{{3}})+)(\.\d*)?|\.\d+|inf(inity)?){_EXPONENT}"
)
_WITH_COMMA = rf"[+-]?((\d+|[1-9]\d{{0,2}}(\.\d{{3}})+)(,\d+)?|,\d+){_EXPONENT}"
_DECORATIONS = [
    (r"^\((.*)\)$", r"-\1"),
    ("^\u2212", "-"),
    (r"^([+-]?)[$€£¥]\pZ?|\pZ?[$€£¥%]$", r"\1"),
    ("[\\pZ'\u2019](\\d{3})", r"\1"),
]
_NUMBER_LIKE = re.compile(r"[^\w]{0,9}\d[\W\deE]*")
_EVIDENCE_ROWS = 2000


def read_numbers(cells: Cells, data: Data) -> Parsed:
    """The column as numbers. `data` settles whether `1,234` is near one or a thousand."""
    plain = _plain_numbers(cells, data)
    if plain is not None:
        return plain
    text = _undecorated(cells.distinct)
    with_point, with_comma = matches(text, _WITH_POINT), matches(text, _WITH_COMMA)
    if with_point.sum() != with_comma.sum():
        decimal_comma = bool(with_comma.sum() > with_point.sum())
    else:
        either_way = (with_point | cells.is_gap).all() and matches(text, r".*[.,].*\d").any()
        decimal_comma = bool(either_way) and _has_decimal_commas(data, cells)
    text = pc.replace_substring(text, "." if decimal_comma else ",", "")
    numbers = floats_where(
        pc.replace_substring(text, ",", "."), with_comma if decimal_comma else with_point
    )
    numbers[as_numpy(pc.ends_with(cells.distinct, "%"))] /= 100
    return cells.spread(numbers)


def may_be_numbers(cells: Cells) -> bool:
    """A quick look that spares columns of words a full reading."""
    if not pa.types.is_string(cells.array.type) and not pa.types.is_large_string(cells.array.type):
        return not pa.types.is_boolean(cells.array.type)
    first = cells.array[0].as_py()
    return bool(first and _NUMBER_LIKE.fullmatch(first)) or any(
        map(_NUMBER_LIKE.fullmatch, cells.sample)
    )


def _plain_numbers(cells: Cells, data: Data) -> Parsed | None:
    if pa.types.is_temporal(cells.array.type):
        return None
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        # A cast that fails still visits every cell, so try it on a few first.
        cells.array[:200].cast(pa.float64(), safe=False)
        values = as_numpy(cells.array.cast(pa.float64(), safe=False))
        # Outside comma-separated files, `1.234` may be a thousand.
        if data.separator == "," or not _could_be_grouped(cells):
            return Parsed(values)
    return None


def _could_be_grouped(cells: Cells) -> bool:
    head = cells.array[:_EVIDENCE_ROWS].drop_null().combine_chunks()
    return bool(matches(head, _WITH_COMMA).all() and matches(head, r".*\..*").any())


def _undecorated(text: pa.StringArray) -> pa.StringArray:
    for pattern, replacement in _DECORATIONS:
        text = pc.replace_substring_regex(text, pattern, replacement)
    return text


def _has_decimal_commas(data: Data, asking: Cells) -> bool:
    """Judge by the columns whose numbers can be read in one way only."""
    for column in data.table[:_EVIDENCE_ROWS].columns:
        if column.type != asking.array.type:
            continue
        text = _undecorated(pa.array(Cells(data.origin, "", column).sample, pa.string()))
        with_point, with_comma = matches(text, _WITH_POINT).all(), matches(text, _WITH_COMMA).all()
        if with_point != with_comma:
            return bool(with_comma)
    if data.separator == ";":
        raise InputError(
            f"{asking.place} has numbers spelled like 1,234 or 1.234, and nothing in the file "
            "shows whether that mark groups thousands or starts decimals. "
            "Save it without thousands separators, with commas between the columns."
        )
    return False


def truth_as_numbers(cells: Cells) -> Parsed:
    """Some generators write a column of 0 and 1 as false and true, or as no and yes."""
    numbers = np.full(len(cells.distinct), np.nan)
    numbers[matches(cells.distinct, "false|no")] = 0
    numbers[matches(cells.distinct, "true|yes")] = 1
    return cells.spread(numbers)
