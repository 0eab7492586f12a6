"""Delimited text: its bytes, its separator and its rows."""

import csv
import gzip
import io
import re
import sys
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from sdgrank.core.errors import Problem, ProblemsError
from sdgrank.core.files import read_limited

SEPARATORS = "\t;,|"
SAMPLE_ROWS = 50
_SAMPLE_CHARACTERS = 2**16
# R's write.table separates with spaces, and quotes the headers.
_R_TABLE = re.compile(r'"[^"\r\n]*" "')


def read_bytes(path: Path, limit: int) -> bytes:
    """A file's bytes, unpacked if it ends in `.gz`; `-` is standard input."""
    if str(path) == "-":
        return read_limited(sys.stdin.buffer, "stdin", limit)
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            content = read_limited(stream, str(path), limit)  # type: ignore[arg-type]
    except (gzip.BadGzipFile, EOFError, zlib.error):
        message = "This is not a whole gzip file."
        raise ProblemsError([Problem(str(path), None, "syntax", message)]) from None
    refuse_lfs_pointer(content, str(path))
    return content


def refuse_lfs_pointer(head: bytes, file: str) -> None:
    if head.startswith(b"version https://git-lfs.github.com/spec/"):
        message = "This is a Git LFS pointer, not the file itself. Run `git lfs pull`."
        raise ProblemsError([Problem(file, None, "syntax", message)])


def generator_names(paths: Sequence[Path]) -> dict[Path, str]:
    """A file that holds one generator is named by its stem, or its folder where stems are equal."""
    stems = {
        path: path.name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem
        for path in paths
    }
    counts = Counter(stems.values())
    names = {
        path: stem if counts[stem] == 1 else path.absolute().parent.name
        for path, stem in stems.items()
    }
    return names | {Path("-"): "stdin"}


def split_rows(text: str | bytes, separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))
    # StringIO would hold four bytes for each character.
    utf8 = text.encode(errors="replace") if isinstance(text, str) else text
    lines = io.TextIOWrapper(io.BytesIO(utf8), "utf-8", "replace", newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ", strict=strict)


def find_separator(text: str) -> str:
    lines = text[:_SAMPLE_CHARACTERS].splitlines()[:SAMPLE_ROWS]
    sample = "\n".join(lines)
    if _R_TABLE.match(sample):
        return " "
    candidates = [separator for separator in SEPARATORS if separator in sample]
    # Told not to quote, R writes every row with as many spaces, or one more for its name.
    spaces = [line.count(" ") for line in lines[:-1] if line]
    is_regular = len(set(spaces[1:])) == 1 and spaces[1] - spaces[0] in (0, 1)
    if not candidates and is_regular and spaces[0] > 1:
        return " "
    if len(candidates) < 2:
        return "".join(candidates) or ","
    from clevercsv import Detector  # Importing it takes longer than a whole `rank`.

    dialect = Detector().detect(sample, delimiters=candidates)
    return (dialect and dialect.delimiter) or ","
