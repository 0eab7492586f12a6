"""What the reader of any format returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import pyarrow as pa

from sdgrank.tables.microdata.column import Rows


@dataclass(frozen=True)
class Contents:
    table: pa.Table
    is_typed: bool = True
    """Whether the format declares a type for each column, as CSV and workbooks do not."""
    separator: str = ""
    value_labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """By column, the label of each code. The table holds the labels."""
    missing: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By column, the codes and labels that the file declares missing. They are nulls here."""
    sha256: str | None = None
    """Only where it is not the hash of a file that can be read again."""
    number_rows: Callable[[], Rows] | None = None
    """In a format with a header row: finds each record's row, as a spreadsheet counts them."""
    skipped: int = 0
    """How many characters stand outside the table: in titles, in notes and on other sheets."""
