"""Where a table stands among the rows of a file: under its title, above its notes."""

from collections import Counter
from collections.abc import Sequence

from sdgrank.tables.io.delimited import SAMPLE_ROWS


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
