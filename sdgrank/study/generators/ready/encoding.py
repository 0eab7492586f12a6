"""Columns of text as values that no library can misread, and the way back.

Libraries take the category `NA` for missing and `007` for 7, and few of them know dates.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

MODELLED = ("numeric", "date", "categorical")


class Recoded:
    """The columns that can be modelled, under names of our own.

    DataSynthesizer evaluates column names as Python, so it gets none of the user's.
    """

    def __init__(self, cells: pd.DataFrame, kinds: Mapping[Any, str]) -> None:
        self._names = [str(name) for name in cells if kinds.get(str(name)) in MODELLED]
        self.aliases = {
            plain_name("v", at, name): name
            for at, name in enumerate(self._names)
            if cells[name].notna().any()
        }
        self._columns = {it: _encode(cells[name], kinds[name]) for it, name in self.aliases.items()}
        self.frame = pd.DataFrame(
            {it: column for it, (column, _) in self._columns.items()}, cells.index
        )
        self.categorical = [it for it, name in self.aliases.items() if kinds[name] == "categorical"]

    def alias(self, name: str) -> str | None:
        return next((alias for alias, it in self.aliases.items() if it == name), None)

    def decode(self, made: pd.DataFrame) -> pd.DataFrame:
        decoded = {self.aliases[it]: back(made[it]) for it, (_, back) in self._columns.items()}
        return pd.DataFrame(decoded, made.index).reindex(columns=self._names)


def plain_name(prefix: str, place: int, name: str) -> str:
    """A valid name in any language, in which the reader of a library's error knows the real one."""
    return f"{prefix}{place}_{re.sub('[^A-Za-z0-9]+', '_', name)[:40]}"


def _encode(cells: Any, kind: str) -> tuple[Any, Callable[[Any], Any]]:
    if kind == "categorical":
        codes = {label: f"c{at}" for at, label in enumerate(sorted(cells.dropna().unique()))}
        labels = {code: label for label, code in codes.items()}
        return cells.map(codes), lambda column: column.map(labels)
    if kind == "date":
        # Microseconds reach the year 9999, which registers use for "no end".
        moments = cells.fillna("NaT").to_numpy().astype("datetime64[us]")
        unit = "D" if cells.str.len().max() <= len("2000-01-01") else "s"
        steps = moments.astype(f"datetime64[{unit}]").astype("int64")

        def to_dates(column: Any) -> Any:
            whole = column.astype(float).fillna(0).round().to_numpy("int64")
            text = whole.astype(f"datetime64[{unit}]").astype(str)
            return pd.Series(text, column.index).mask(column.isna())

        return pd.Series(steps, cells.index).mask(cells.isna()), to_dates
    numbers = pd.to_numeric(cells)
    if (numbers.dropna() % 1 == 0).all() and numbers.abs().max() < 2**53:
        return numbers, lambda column: column.astype(float).round().astype("Int64")
    return numbers, lambda column: column
