"""Delimited text: its bytes, its separator, and the row where the table starts."""

import csv
import gzip
import io
import re
import sys
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path

from sdgrank.core.errors import Problem, ProblemsError
from sdgrank.core.files import read_limited

# In order of preference: a file with decimal commas splits on the comma too.
SEPARATORS = "\t;,|"
SAMPLE_ROWS = 50
_SAMPLE_CHARACTERS = 2**20
_QUOTED_WORDS = re.compile(r'"[^"\r\n]*" "')


def read_bytes(path: Path, limit: int) -> bytes:
    """A file's bytes, unpacked if it ends in `.gz`; `-` is standard input."""
    if str(path) == "-":
        return read_limited(sys.stdin.buffer, "stdin", limit)
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            return read_limited(stream, str(path), limit)  # type: ignore[arg-type]
    except (gzip.BadGzipFile, EOFError, zlib.error):
        message = "This is not a whole gzip file."
        raise ProblemsError([Problem(str(path), None, "syntax", message)]) from None


def generator_names(paths: Sequence[Path]) -> dict[Path, str]:
    """A file that holds one generator is named by its stem, or its folder where stems are equal."""
    stems = {path: Path(path.name.removesuffix(".gz")).stem for path in paths}
    counts = Counter(stems.values())
    names = {
        path: stem if counts[stem] == 1 else path.absolute().parent.name
        for path, stem in stems.items()
    }
    return names | {Path("-"): "stdin"}


def split_rows(text: str, separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    # StringIO would hold four bytes for each character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8", newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ", strict=strict)


def find_separator(text: str) -> str:
    """The separator that splits the longest run of rows, and most evenly, at the file's start."""
    sample = text[:_SAMPLE_CHARACTERS]
    # R's write.table separates with spaces, and shows it by quoting the headers.
    candidates = SEPARATORS + (" " if _QUOTED_WORDS.match(sample) else "")
    fits = {separator: _fit(sample, separator) for separator in candidates}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best][0] else ","


def _fit(sample: str, separator: str) -> tuple[int, int]:
    try:
        widths = [len(row) for row in islice(split_rows(sample, separator), SAMPLE_ROWS) if row]
    except csv.Error:
        return 0, 0
    runs = [list(run) for is_split, run in groupby(widths, lambda width: width > 1) if is_split]
    longest = max(runs, key=len, default=[])
    return len(longest), max(Counter(longest).values(), default=0)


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
