"""Parquet and Feather files, frames of pandas, Polars and Arrow, and the types that they hold."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from sdgrank.core.errors import InputError
from sdgrank.tables.microdata.formats.contents import Contents


def read_parquet(path: Path) -> Contents:
    from pyarrow.parquet import ParquetFile

    return _read(path, "Parquet", lambda stream: ParquetFile(stream).read(use_threads=False))


def read_feather(path: Path) -> Contents:
    return _read(path, "Feather", lambda stream: pa.ipc.open_file(stream).read_all())


def _read(path: Path, name: str, read: Callable[[IO[bytes]], pa.Table]) -> Contents:
    with path.open("rb") as stream:
        try:
            return Contents(_without_index(read(stream)))
        except (pa.ArrowException, OSError):
            raise InputError(f"{path} is not a whole {name} file.") from None


def read_frame(frame: Any, origin: str) -> Contents:
    if hasattr(frame, "iloc") and frame.ndim == 2:
        # A named index is a column, as it is in any file that the frame is saved to.
        if named := [it for it in frame.index.names if it is not None and it not in frame.columns]:
            frame = frame.reset_index(named)
        arrays = [_from_series(series) for _, series in frame.items()]
        return Contents(pa.table(arrays, names=[str(name) for name in frame.columns]))
    if (table := as_arrow(frame)) is None:
        raise InputError(f"{origin} is a {type(frame).__name__}. Give a path or a DataFrame.")
    return Contents(table)


def as_arrow(frame: Any) -> pa.Table | None:
    """A table of Polars, Arrow, DuckDB or the like. None for anything else."""
    if hasattr(frame, "collect_schema"):  # Polars, whose frames may be lazy.
        frame = frame.lazy().collect()
    if hasattr(frame, "__arrow_c_stream__"):
        with suppress(pa.ArrowInvalid):  # A single column has this method too.
            return _without_index(pa.table(frame))
    return None


def from_values(values: Sequence[object]) -> pa.Array:
    """Python's values, as text if they are of several types."""
    with suppress(pa.ArrowException, OverflowError, TypeError):
        return pa.array(values, from_pandas=True)
    return _as_text(values)


def simplified(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The column in the types that a cell of a spreadsheet could have, with the same values."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        chunks = [
            simplified(pa.chunked_array([it.dictionary])).take(it.indices) for it in column.chunks
        ]
        return pa.chunked_array([part for chunk in chunks for part in chunk.chunks])
    if pa.types.is_decimal(kind) and kind.scale == 0:
        # A float would merge long ids.
        for exact in (pa.int64(), pa.string()):
            with suppress(pa.ArrowInvalid):
                return column.cast(exact)
    if kind in (pa.float16(), pa.float32()) or pa.types.is_decimal(kind):
        # By way of text, so that 7.925 stays 7.925, as it does in CSV.
        return column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_null(kind) or pa.types.is_primitive(kind):
        return column
    if getattr(kind, "extension_name", "") == "pandas.period":
        return pa.chunked_array([_from_series(column.to_pandas())])
    if not pa.types.is_nested(kind) and not isinstance(kind, pa.BaseExtensionType):
        with suppress(pa.ArrowException):
            return column.cast(pa.string())
    return pa.chunked_array([_as_text(column.to_pylist())])


def _as_text(values: Sequence[object]) -> pa.Array:
    return pa.array([None if it is None else str(it) for it in values], pa.string())


def _from_series(series: Any) -> pa.Array | pa.ChunkedArray:
    """Intervals, periods and mixed values are read as they would be from a file."""
    with suppress(pa.ArrowException, OverflowError, TypeError):
        array = pa.array(series, from_pandas=True)
        values = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
        if not isinstance(values, pa.BaseExtensionType):
            return array
    return pa.array(series.astype("string"), from_pandas=True)


def _without_index(table: pa.Table) -> pa.Table:
    names = enumerate(table.column_names)
    return table.select([at for at, name in names if not name.startswith("__index_level_")])
