"""Writing CSV in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from sdgrank.core.exact import decimal_text

# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[-=+@\t\r]")


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """Pass numbers as numbers and missing values as None: text is guarded against formulas."""
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return stream.getvalue()


def _cell(cell: object) -> object:
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, Decimal):
        return decimal_text(cell)
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
