"""Which real rows are exposed, and by which synthetic rows. For the data's holder alone."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from urllib.parse import quote

from sdgrank.core.errors import InputError
from sdgrank.core.private import make_private, write_private
from sdgrank.evaluation.result import Row
from sdgrank.metrics.cache import Cache
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.table import Integers
from sdgrank.metrics.linked.parts import View, table_comparisons
from sdgrank.metrics.privacy.leaks.exposures import exposures
from sdgrank.tables.io.csv_text import csv_text
from sdgrank.tables.microdata.data import read_data
from sdgrank.tables.microdata.linked import AnySource, holds_tables, read_tables

HEADER = ("table", "real_row", "synthetic_row", "found")
_SUFFIX = ".exposed.csv"


class ExposedRows:
    """A finisher for `evaluate`, which writes `NAME.exposed.csv` for each synthetic table."""

    def __init__(self, folder: Path, real: AnySource, synthetic: Mapping[str, AnySource]) -> None:
        """Refuses a folder that holds other files, since it is about to be hidden from git."""
        for file in sorted(folder.iterdir()) if folder.exists() else ():
            if file.name != ".gitignore" and not _is_own(file):
                raise InputError(
                    f"{folder} holds {file.name}, which sdgrank did not write. "
                    "Name a new folder for the exposed rows."
                )
        make_private(folder)
        self._folder, self._synthetic, self._real = folder, synthetic, real
        self._cache = Cache()
        for name in synthetic:  # Or a table that cannot be read would keep its earlier list.
            self.file(name).unlink(missing_ok=True)

    def file(self, name: str) -> Path:
        return self._folder / (quote(name, safe=" ") + _SUFFIX)

    def __call__(self, row: Row, comparison: Comparison) -> Row:
        source, read = self._synthetic[row.name], Cache()
        lines: list[tuple[object, ...]] = [HEADER]
        for table, part in table_comparisons(comparison, View.PERSONAL).items():
            for how, real, synthetic in exposures(part) if len(part.synthetic) else ():
                if not len(real):
                    continue
                own = self._cache.get(table, partial(_row_numbers, self._real, table))[real]
                theirs = read.get(table, partial(_row_numbers, source, table))[synthetic]
                pairs = zip(own.tolist(), theirs.tolist(), strict=True)
                lines += [(table, *pair, how) for pair in pairs]
        write_private(self.file(row.name), csv_text(lines).encode())
        return row


def _row_numbers(source: AnySource, table: str) -> Integers:
    """As the file counts them, with its header and any title or empty row."""
    data = read_tables(source, [table]).tables[table] if holds_tables(source) else read_data(source)
    return data.row_numbers()


def _is_own(file: Path) -> bool:
    if not (file.name.endswith(_SUFFIX) and file.is_file()):
        return False
    with file.open("rb") as stream:
        return stream.readline(100).strip() == ",".join(HEADER).encode()
