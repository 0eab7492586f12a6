"""Real columns as text that any program reads as sdgrank did, and keys that name nobody."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sdgrank.metrics.encoding.table import MISSING, Column, Integers, Table
from sdgrank.tables.microdata.column import Cells, as_numpy
from sdgrank.tables.microdata.data import Data
from sdgrank.tables.microdata.roles import Kind, Roles, Typing

_MILLISECONDS = {"D": 86_400_000, "s": 1000, "ms": 1}


@dataclass(frozen=True, eq=False)
class KeyColumn:
    """A column that names rows of `table`. Each split numbers those from 1, as stand-in keys."""

    table: str
    rows: Integers = field(repr=False)
    """Negative where the column is empty."""
    labels: pa.Array | None = field(default=None, repr=False)
    """The real key of each row of `table`, if the study passes it on."""


@dataclass(frozen=True, eq=False)
class PlainTable:
    columns: Mapping[str, pa.Array | KeyColumn] = field(repr=False)
    roles: Roles
    """With a type for every column, so that all splits read it alike."""
    value_labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict, repr=False)
    hidden: tuple[str, ...] = ()
    """Columns that the metrics get and generators do not."""
    blanked: tuple[str, ...] = ()
    """The spellings of a missing value that the source was read with."""

    @property
    def given(self) -> dict[str, str]:
        """The type of each column that generators get."""
        return {name: kind for name, kind in self.roles.types.items() if name not in self.hidden}


def plain_table(
    data: Data,
    encoded: Table,
    typing: Collection[Typing],
    roles: Roles,
    keys: Mapping[str, KeyColumn],
    passed_on: Collection[str],
) -> PlainTable:
    """Without the identifiers, free text and ignored columns that are not passed on."""
    measured = {
        it.name: (it, values) for it, values in zip(encoded.columns, encoded.values, strict=True)
    }
    columns: dict[str, pa.Array | KeyColumn] = {}
    types = {}
    for it in typing:
        if it.name in measured:
            columns[it.name] = _plain(data.cells(it.name), *measured[it.name])
        elif it.name in keys:
            columns[it.name] = keys[it.name]
        elif it.name in passed_on:
            columns[it.name] = encoded.withheld[it.name]
        else:
            continue
        types[it.name] = str(Kind.IDENTIFIER if it.kind is Kind.IGNORED else it.kind)
    plain = replace(roles, ignore=(), types=types, missing=(), formats={}, latest_year={})
    labels = {name: it for name, it in data.value_labels.items() if name in measured}
    return PlainTable(columns, plain, labels, blanked=roles.missing)


def _plain(cells: Cells, column: Column, values: NDArray[Any]) -> pa.Array:
    """Codes as written, decimal points, ISO dates, and null where a value is missing."""
    if column.kind is Kind.CATEGORICAL:
        _, first, code = np.unique(values, return_index=True, return_inverse=True)
        return cells.distinct.take(pa.array(cells.positions[first][code], mask=values == MISSING))
    missing = np.isnan(values)
    if column.kind is Kind.DATE:
        moments = (np.where(missing, 0, values) * 1000).round().astype(np.int64)
        unit = next(it for it, size in _MILLISECONDS.items() if not (moments % size).any())
        text = moments.astype("datetime64[ms]").astype(f"datetime64[{unit}]").astype(str)
        return pa.array(text, pa.string(), mask=missing)
    written = cells.distinct.take(pa.array(cells.positions, mask=missing))
    with suppress(pa.ArrowInvalid):
        if np.array_equal(as_numpy(written.cast(pa.float64())), values, equal_nan=True):
            return written
    return pa.array(values, mask=missing).cast(pa.string())
