"""A column whose type is known, as numbers: strictly in real data, and leniently in synthetic."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import quoted
from sdgrank.tables.io.missing import FORMULA_ERRORS
from sdgrank.tables.microdata.column import Cells, Floats, Mask, Parsed, as_numpy
from sdgrank.tables.microdata.data import Data
from sdgrank.tables.microdata.dates import (
    DURATION,
    may_be_durations,
    read_dates,
    read_dates_like,
    read_durations,
)
from sdgrank.tables.microdata.numbers import FORMATS, read_numbers, truth_as_numbers
from sdgrank.tables.microdata.roles import Kind, Typing

LARGEST_NUMBER = 1e100


def kind_of_format(format_: str) -> Kind:
    return Kind.NUMERIC if format_ in (DURATION, *FORMATS.values()) else Kind.DATE


def read_values(typing: Typing, cells: Cells, data: Data, like: Floats | None = None) -> Parsed:
    """`like` has the real column's distinct values, if this is another table's. It may then be
    written otherwise than its format says, and those values settle what its own leave open."""
    if typing.kind is Kind.DATE:
        if like is None:
            return read_dates(cells, typing.format, typing.latest_year)
        return read_dates_like(like, cells, typing.format, typing.latest_year)
    if may_be_durations(cells):
        return read_durations(cells)
    parsed = read_numbers(cells.as_codes(), data, typing.format, like)
    if parsed.unread is not None and np.isnan(parsed.values).all():
        reader = read_durations if typing.format == DURATION else truth_as_numbers
        return replace(reader(cells), format=typing.format)
    return parsed


def bad_rows(parsed: Parsed, cells: Cells) -> Mask:
    """The rows whose cell could not be read, or is infinite."""
    too_large: Mask = np.abs(parsed.values) > LARGEST_NUMBER
    return too_large if parsed.unread is None else too_large | parsed.unread[cells.positions]


def refuse_bad_cells(parsed: Parsed, kind: Kind, cells: Cells) -> None:
    """Messages give rows, never cells, which are personal data."""
    if parsed.unread is not None:
        refuse_formula_errors(cells)
        wanted = "a date" if kind is Kind.DATE else "a number"
        fix = "give its format with --column-format, " if kind is Kind.DATE else ""
        raise InputError(
            f"{_rows(cells, parsed.unread[cells.positions])}: the cell is not {wanted}, though "
            f"the column is {kind}. If it stands for a missing value, say so with --missing. Else "
            f"correct it, {fix}or make the column categorical with --type. In a spec, these are "
            "keys of `columns`."
        )
    if (too_large := bad_rows(parsed, cells)).any():
        raise InputError(
            f"{_rows(cells, too_large)}: the number is infinite or beyond {LARGEST_NUMBER:g}. "
            "Correct such cells, or give inf and -inf to --missing or columns.missing."
        )


def refuse_formula_errors(cells: Cells) -> None:
    suspects = np.flatnonzero(as_numpy(pc.starts_with(cells.distinct, "#")) & ~cells.is_missing)
    for at, text in zip(suspects, cells.distinct.take(suspects).to_pylist(), strict=True):
        if text.lower() in FORMULA_ERRORS:
            raise InputError(
                f"{_rows(cells, cells.positions == at)}: the cell holds the formula error {text}. "
                f"Correct the formula, or give {quoted(text)} to --missing or columns.missing."
            )


def _rows(cells: Cells, wrong: Mask) -> str:
    others = int(wrong.sum()) - 1
    return f"{cells.place}, data row {wrong.argmax() + 1}" + f" and {others:,} more" * bool(others)
