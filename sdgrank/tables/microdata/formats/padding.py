"""Dropping what spreadsheets and people add to records: empty rows and columns, headers, totals."""

import re
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdgrank.tables.microdata.column import Mask, Rows, as_numpy
from sdgrank.tables.microdata.headers import UNNAMED

_TOTAL = re.compile(r"((grand )?totals?|sum):?", re.IGNORECASE)


def without_padding(table: pa.Table) -> tuple[pa.Table, Rows]:
    """The records, and the places of the rows that were dropped."""
    table = table.select(
        [
            name
            for name in table.column_names
            if not name.startswith(UNNAMED) or table[name].null_count < len(table)
        ]
    )
    if table.num_columns < 2:
        return table, np.empty(0, np.intp)
    padding = _repeated_headers(table)
    if all(column.null_count for column in table.columns):
        padding |= _empty_rows(table)
    table = table.filter(~padding) if padding.any() else table
    if _ends_with_totals(table):
        table = table[:-1]
        padding[np.flatnonzero(~padding)[-1]] = True
    return table, np.flatnonzero(padding)


def _ends_with_totals(table: pa.Table) -> bool:
    if len(table) < 2:
        return False
    first, *others = (column[-1].as_py() or "" for column in table.columns)
    return (
        _TOTAL.fullmatch(first.strip()) is not None
        and not any(re.search("[a-zA-Z]{2}", cell) for cell in others)
        and pc.index(table.column(0).cast(pa.string()), first).as_py() == len(table) - 1
    )


def _repeated_headers(table: pa.Table) -> Mask:
    found = np.ones(len(table), bool)
    for name in table.column_names:
        if found.any() and not name.startswith(UNNAMED):
            found &= as_numpy(pc.equal(table[name], name).fill_null(False))
    return found & any(not name.startswith(UNNAMED) for name in table.column_names)


def _empty_rows(table: pa.Table) -> Mask:
    missing = [as_numpy(column.is_null()) for column in table.columns]
    empty: Mask = reduce(np.logical_and, missing).copy()
    # Where every column has missing values anyway, an empty row may well be a record.
    if all((column & ~empty).any() for column in missing):
        empty[: np.flatnonzero(~empty)[-1]] = False
    return empty
