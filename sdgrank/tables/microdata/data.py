"""A table of records, real or synthetic, from a file or a DataFrame."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pyarrow as pa

from sdgrank.core.errors import InputError
from sdgrank.core.files import MIB, hash_file
from sdgrank.core.phrases import counted, quoted, suggestion
from sdgrank.tables.io.delimited import read_bytes
from sdgrank.tables.io.workbook import WORKBOOK_SUFFIXES, read_sheets
from sdgrank.tables.microdata import records
from sdgrank.tables.microdata.column import Cells
from sdgrank.tables.microdata.headers import column_names, match_names

if TYPE_CHECKING:
    import pandas as pd

LARGEST_FILE = 8192 * MIB
MOST_COLUMNS = 1000
PARQUET_SUFFIXES = (".parquet", ".pq")


@dataclass(frozen=True)
class Data:
    """Cells as they were given: those of a text file are still text."""

    origin: str
    table: pa.Table
    sha256: str | None = None
    separator: str = ""

    def cells(self, name: str) -> Cells:
        return Cells(self.origin, name, self.table[name])

    def spelled(self, name: str) -> str:
        """A name that the user gave, as this table spells it."""
        columns = self.table.column_names
        if name not in (found := match_names([name], columns)):
            hint = suggestion(name, columns)
            raise InputError(f"{self.origin} has no column {quoted(name)}. {hint}")
        return found[name]


DataSource: TypeAlias = "Data | str | PathLike[str] | pd.DataFrame | pa.Table"


def read_data(source: DataSource, name: str = "The table") -> Data:
    """`name` stands for a table that is no file in messages."""
    if isinstance(source, Data):
        data = source
    elif isinstance(source, str | PathLike):
        data = _read_file(Path(source))
    else:
        data = Data(name, _tidy(_from_frame(source, name), name))
    if not data.table.num_rows:
        raise InputError(f"{data.origin} has no rows of data.")
    if data.table.num_columns > MOST_COLUMNS:
        raise InputError(
            f"{data.origin} has {counted(data.table.num_columns, 'column')}, "
            f"past the limit of {MOST_COLUMNS:,}."
        )
    return data


def _read_file(path: Path) -> Data:
    origin, suffix = str(path), path.suffix.lower()
    if suffix in PARQUET_SUFFIXES:
        return Data(origin, _tidy(_from_parquet(path), origin), hash_file(path))
    if suffix in WORKBOOK_SUFFIXES:
        sheets = read_sheets(path, LARGEST_FILE)
        return Data(origin, records.from_sheets(sheets, origin), hash_file(path))
    content = read_bytes(path, LARGEST_FILE)
    # Hash what was read: a pipe cannot be read twice.
    digest = hash_file(path) if suffix == ".gz" else hashlib.sha256(content).hexdigest()
    table, separator = records.from_text(content, origin)
    return Data(origin, table, digest, separator)


def _from_parquet(path: Path) -> pa.Table:
    from pyarrow.parquet import ParquetFile

    with path.open("rb") as stream:
        try:
            table = ParquetFile(stream).read()
        except (pa.ArrowException, OSError):
            raise InputError(f"{path} is not a whole Parquet file.") from None
    return table.select(
        [i for i, name in enumerate(table.column_names) if not name.startswith("__index_level_")]
    )


def _from_frame(frame: Any, origin: str) -> pa.Table:
    if not hasattr(frame, "iloc") or frame.ndim != 2:
        if hasattr(frame, "__arrow_c_stream__") and not hasattr(frame, "iloc"):
            return pa.table(frame)
        raise InputError(f"{origin} is a {type(frame).__name__}. Give a path or a DataFrame.")
    arrays = [_from_series(series) for _, series in frame.items()]
    return pa.table(arrays, names=[str(name) for name in frame.columns])


def _from_series(series: Any) -> pa.Array | pa.ChunkedArray:
    """Intervals, periods and mixed values are read as they would be from a file."""
    with suppress(pa.ArrowException, OverflowError):
        array = pa.array(series, from_pandas=True)
        values = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
        if not isinstance(values, pa.BaseExtensionType):
            return array
    return pa.array(series.astype("string"), from_pandas=True)


def _tidy(table: pa.Table, origin: str) -> pa.Table:
    """Leave only the types that a cell of a spreadsheet could have."""
    names = column_names(table.column_names, origin)
    columns = []
    for name, column in zip(names, table.columns, strict=True):
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        try:
            if pa.types.is_decimal(column.type) or pa.types.is_float16(column.type):
                column = column.cast(pa.float64())
            elif not pa.types.is_primitive(column.type) and not pa.types.is_null(column.type):
                column = column.cast(pa.large_string())
        except pa.ArrowException:
            raise InputError(
                f"{origin}: column {quoted(name)} holds {column.type}, which is not a number, "
                "a date or text. Convert it or drop it."
            ) from None
        columns.append(column)
    return pa.table(columns, names=names)
