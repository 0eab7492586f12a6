"""Where a table stands among the rows of a file: under its title, above its notes."""

import re
from collections import Counter
from collections.abc import Sequence

from sdgrank.tables.io.delimited import SAMPLE_ROWS

NOTE = re.compile(
    r"(sources?|notes?|key|legend|table\b[^:]*):|```|---+$|\(\d+ rows?\b.*\)$", re.IGNORECASE
)
"""How the first line under a table starts, if no empty row sets it apart."""


def extent(row: Sequence[str]) -> int:
    """How many cells a row has, up to its last one that holds anything."""
    return next((index + 1 for index in reversed(range(len(row))) if row[index].strip()), 0)


def find_header(rows: Sequence[Sequence[str]]) -> int:
    """The index of the first row that is as wide as the table: titles above it are narrower."""
    extents = [extent(row) for row in rows[:SAMPLE_ROWS]]
    counts = Counter(width for width in extents if width > 1) or Counter(filter(None, extents))
    usual = max(counts, key=lambda width: (counts[width], width), default=0)
    # R leaves out the header of its row names, so a header may be one cell short.
    least = usual - 1 if usual > 3 else usual
    return next((index for index, width in enumerate(extents) if width >= least), 0)


def find_footer(rows: Sequence[Sequence[str]]) -> int:
    """The index where the notes under a table of several columns start, or else its length."""
    end = len(rows)
    for index in reversed(range(len(rows))):
        cells = [cell.strip() for cell in rows[index][: extent(rows[index])]]
        is_note = bool(cells and NOTE.match(cells[0]))
        if len(cells) > 1 and not (is_note and len(cells) < len(rows[0]) - 1):
            break
        if cells and not is_note and re.fullmatch(r"\S*\d\S*", cells[0]):
            break  # A number or a code alone is a record whose other cells are empty.
        if is_note or not cells:
            end = index
    return end
