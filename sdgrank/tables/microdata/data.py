"""A table of records, real or synthetic, from a file, a database or a DataFrame."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pyarrow as pa

from sdgrank.core.errors import InputError
from sdgrank.core.files import hash_file
from sdgrank.core.phrases import counted, quoted, suggestion
from sdgrank.tables.microdata.column import Cells, Declared, Rows
from sdgrank.tables.microdata.formats import reader_for
from sdgrank.tables.microdata.formats.arrow import read_frame, simplified
from sdgrank.tables.microdata.formats.contents import Contents
from sdgrank.tables.microdata.formats.database import read_database
from sdgrank.tables.microdata.headers import column_names, match_names
from sdgrank.tables.microdata.source import DatabaseUrl, parse_source

if TYPE_CHECKING:
    import pandas as pd

MOST_COLUMNS = 1000


class NoRowsError(InputError):
    """A table with a header and nothing else."""


@dataclass(frozen=True)
class Data:
    """Cells as they were given: those of a text file are still text."""

    origin: str
    table: pa.Table
    sha256: str | None = None
    separator: str = ""
    declared: Mapping[str, Declared] = field(default_factory=dict)
    value_labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    missing: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    number_rows: Callable[[], Rows] | None = None
    skipped: int = 0
    kept: Mapping[tuple[str, tuple[str, ...]], Cells] = field(default_factory=dict)
    """Columns that are read more than once, by name and spellings of a missing value."""

    def row_numbers(self) -> Rows:
        """Each record's row as a spreadsheet shows it, or from 1 in a format with no header row."""
        return self.number_rows() if self.number_rows else np.arange(1, len(self.table) + 1)

    def cells(self, name: str, missing: Collection[str] = ()) -> Cells:
        """`missing` has further spellings of a missing value."""
        if kept := self.kept.get((name, tuple(missing))):
            return kept
        labels = self.value_labels.get(name, {})
        return Cells(self.origin, name, self.table[name], missing, self.declared.get(name), labels)

    def keeping(self, names: Iterable[str], missing: tuple[str, ...]) -> "Data":
        """What is found out about these columns is then found once."""
        return replace(self, kept={(name, missing): self.cells(name, missing) for name in names})

    def spelled(self, name: str) -> str:
        """A name that the user gave, as this table spells it."""
        columns = self.table.column_names
        if name not in (found := match_names([name], columns)):
            hint = suggestion(name, columns)
            raise InputError(f"{self.origin} has no column {quoted(name)}. {hint}")
        return found[name]


DataSource: TypeAlias = "Data | str | PathLike[str] | DatabaseUrl | pd.DataFrame | pa.Table"


def read_data(source: DataSource, name: str = "The table") -> Data:
    """`name` stands for a DataFrame in messages."""
    if isinstance(source, Data):
        return source
    if not isinstance(source, str | PathLike | DatabaseUrl):
        return as_data(read_frame(source, name), name)
    place = parse_source(source)
    if isinstance(place, DatabaseUrl):
        return as_data(read_database(place), str(place))
    return as_data(reader_for(place)(place), str(place), place)


def release_memory() -> None:
    """Arrow keeps what a table's text took, though only NumPy needs memory from here on."""
    pa.default_memory_pool().release_unused()


def as_data(contents: Contents, origin: str, file: Path | None = None) -> Data:
    table = contents.table
    if not table.num_rows:
        raise NoRowsError(f"{origin} has no rows of data.")
    if table.num_columns > MOST_COLUMNS:
        raise InputError(
            f"{origin} has {counted(table.num_columns, 'column')}, "
            f"past the limit of {MOST_COLUMNS:,}."
        )
    declared = {}
    if contents.is_typed:
        table = table.rename_columns(column_names(table.column_names, origin))
        declared = _declared(table.schema)
        table = pa.table(list(map(simplified, table.columns)), names=table.column_names)
    sha256 = contents.sha256 or (hash_file(file) if file else None)
    return Data(
        origin,
        table,
        sha256,
        contents.separator,
        declared,
        contents.value_labels,
        contents.missing,
        contents.number_rows,
        contents.skipped,
    )


def _declared(schema: pa.Schema) -> dict[str, Declared]:
    """A table of nothing but text, as a CSV import leaves it, declares nothing."""
    texts = (pa.string(), pa.large_string(), pa.string_view())
    found = {}
    for column in schema if any(kind not in texts for kind in schema.types) else ():
        if pa.types.is_dictionary(column.type) or column.type in texts:
            found[column.name] = Declared.CATEGORIES
        elif pa.types.is_nested(column.type):
            found[column.name] = Declared.NESTED
    return found
