"""An encoded table as a DataFrame. The real table decides each column's type for all tables."""

from typing import Any

import numpy as np
import pandas as pd

from sdgrank.metrics.encoding import labels
from sdgrank.metrics.encoding.table import Floats, Table
from sdgrank.tables.microdata.roles import Kind

_LATEST = 9e12
"""The seconds that microseconds can hold. A garbled date may lie beyond."""


def to_frame(table: Table) -> pd.DataFrame:
    """Identifiers, free text and ignored columns come last, as text."""
    measured = {name: _column(table, index) for index, name in enumerate(table.names)}
    return pd.DataFrame(measured | {name: it.to_pandas() for name, it in table.withheld.items()})


def _column(table: Table, index: int) -> Any:
    """Categories are numbers or booleans where pandas would have read them so, without loss."""
    column, values = table.columns[index], table.values[index]
    if column.kind is Kind.DATE:
        seconds = np.where(np.abs(values) < _LATEST, values, np.nan)
        return np.round(seconds * 1e6).astype("datetime64[us]")
    if column.is_numeric:
        return _whole_if_possible(values)
    if column.labels and all(f"{labels.label_number(it):.15g}" == it for it in column.labels):
        return _whole_if_possible(labels.as_numbers(table, index))
    cells: list[Any] = list(labels.all_labels(table, index))
    if {it.casefold() for it in column.labels} == {"true", "false"}:
        cells = [{"true": True, "false": False}.get(it.casefold(), it) for it in cells]
    found = np.array([np.nan, *cells, np.nan], object).take(values, mode="clip")
    return pd.Series(found).infer_objects()


def _whole_if_possible(numbers: Floats) -> Any:
    is_whole = np.all((numbers % 1 == 0) & (np.abs(numbers) < 2**53))
    return numbers.astype(np.int64 if is_whole else np.float64)
