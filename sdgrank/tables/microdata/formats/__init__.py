"""The formats of data files. A new one needs a reader, and its suffixes in `READERS`."""

from collections.abc import Callable
from pathlib import Path

from sdgrank.core.errors import InputError
from sdgrank.tables.io.delimited import refuse_lfs_pointer
from sdgrank.tables.io.workbook import WORKBOOK_SUFFIXES
from sdgrank.tables.microdata.formats import arrow, database, statistical, text
from sdgrank.tables.microdata.formats.contents import Contents

READERS: dict[str, Callable[[Path], Contents]] = {
    **dict.fromkeys((".csv", ".tsv", ".txt", ".gz"), text.read_text),
    **dict.fromkeys(WORKBOOK_SUFFIXES, text.read_workbook),
    **dict.fromkeys((".parquet", ".pq"), arrow.read_parquet),
    **dict.fromkeys((".feather", ".arrow"), arrow.read_feather),
    **dict.fromkeys(statistical.SUFFIXES, statistical.read_statistical),
    **dict.fromkeys((".sqlite", ".sqlite3", ".db"), database.read_sqlite_file),
}


def reader_for(path: Path) -> Callable[[Path], Contents]:
    """By suffix. A SQLite file may have any name, and all others are taken for delimited text."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give one of its files.")
    if path.is_file():  # A pipe can be read only once.
        with path.open("rb") as stream:
            head = stream.read(64)
        refuse_lfs_pointer(head, str(path))
        if head.startswith(database.SQLITE_SIGNATURE):
            return database.read_sqlite_file
    return READERS.get(path.suffix.lower(), text.read_text)
