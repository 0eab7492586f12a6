"""Several named tables: a folder with a file for each, a database, or a mapping of DataFrames."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from sdgrank.core.errors import InputError
from sdgrank.core.files import folder_files, hash_listing, hash_path
from sdgrank.core.phrases import quoted, suggestion
from sdgrank.tables.microdata.data import Data, DataSource, NoRowsError, as_data, read_data
from sdgrank.tables.microdata.formats import READERS, reader_for
from sdgrank.tables.microdata.formats.database import connect, read_sqlite_file
from sdgrank.tables.microdata.headers import match_names
from sdgrank.tables.microdata.source import DatabaseUrl, parse_source

AnySource: TypeAlias = "DataSource | Mapping[str, DataSource]"
"""One table, or linked tables."""


@dataclass(frozen=True)
class LinkedData:
    origin: str
    tables: Mapping[str, Data]
    sha256: str | None = None
    """Of a folder or a SQLite file as it lies on disk. DataFrames have none."""
    others: tuple[str, ...] = ()
    """The tables that are there, but were not asked for."""
    keys: Mapping[str, str] = field(default_factory=dict)
    """By table, the primary key that a database declares, if it is one column."""
    links: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """By table, the parent table of each foreign key that a database declares."""
    empty: tuple[str, ...] = ()
    """The tables that have no rows, and so are not among `tables`."""

    def require_rows(self, names: Collection[str]) -> None:
        for name in (it for it in self.empty if it in names):
            raise InputError(f"{self.origin}: the table {quoted(name)} has no rows of data.")


def holds_tables(source: AnySource) -> bool:
    """Whether it is several tables, and not one."""
    if not isinstance(source, str | PathLike | DatabaseUrl):
        return isinstance(source, Mapping)
    place = parse_source(source)
    if isinstance(place, Path) and not _is_sqlite(place):
        return place.is_dir()
    database = DatabaseUrl("sqlite", str(place)) if isinstance(place, Path) else place
    if database.table or database.query:
        return False
    with connect(database) as connection:
        return len(connection.table_names()) > 1


def _is_sqlite(path: Path) -> bool:
    return path.is_file() and reader_for(path) is read_sqlite_file


def read_tables(
    source: AnySource,
    names: Collection[str] | None = None,
    origin: str = "The tables",
    *,
    optional: Collection[str] = (),
) -> LinkedData:
    """Every table, or those with these `names`. `origin` stands for a mapping in messages."""
    if isinstance(source, Mapping):
        chosen = _choose(names, list(source), origin, optional)
        tables, empty = _with_rows(
            chosen, lambda it: read_data(source[it], f"{origin}: {quoted(it)}")
        )
        others = tuple(it for it in source if it not in chosen.values())
        return LinkedData(origin, tables, _hash_of(tables), others, empty=empty)
    place = parse_source(source) if isinstance(source, str | PathLike | DatabaseUrl) else None
    if isinstance(place, DatabaseUrl) and not (place.table or place.query):
        return _read_database(place, names, optional)
    if isinstance(place, Path) and _is_sqlite(place):
        return _read_database(DatabaseUrl("sqlite", str(place)), names, optional)
    if isinstance(place, Path) and place.resolve(strict=True).is_dir():
        data = read_tables(_files(place, names), names, str(place), optional=optional)
        return replace(data, sha256=hash_path(place))
    raise InputError(
        f"{place or origin} is one table, but linked tables are expected. Give a folder with a "
        "file for each table, a database, or in Python a dict of DataFrames."
    )


def _files(folder: Path, wanted: Collection[str] | None) -> dict[str, Path]:
    """By table. Those in subfolders are listed only beside wanted names, which they never match."""
    found = {
        name: path
        for name, path in folder_files(folder).items()
        # Names that start so are hidden files, and the locks of open workbooks.
        if path.suffix.lower() in READERS
        and not path.name.startswith((".", "~$"))
        and path.stem.casefold() not in ("readme", "license", "licence")
        and (wanted is not None or "/" not in name)
    }
    if wanted is None:  # Beside tables of another format, a .txt file is somebody's notes.
        found = {name: it for name, it in found.items() if it.suffix.lower() != ".txt"} or found
    files: dict[str, Path] = {}
    for relative, path in found.items():
        name = relative if "/" in relative else Path(relative.removesuffix(".gz")).stem
        if files.setdefault(name, path) != path:
            raise InputError(
                f"{files[name]} and {path} would both be the table {quoted(name)}. Remove one."
            )
    return files


def _choose(
    wanted: Collection[str] | None, present: list[str], origin: str, optional: Collection[str]
) -> dict[str, str]:
    if not present:
        raise InputError(f"{origin} holds no table.")
    found = match_names(present if wanted is None else wanted, present)
    for name in wanted or ():
        if name not in found and name not in optional:
            spare = [it for it in present if it not in found.values()]
            hint = suggestion(name, spare) if spare else "Add it."
            raise InputError(f"{origin} has no table {quoted(name)}. {hint}")
    return {name: found[name] for name in wanted or present if name in found}


def _with_rows(
    chosen: Mapping[str, str], read: Callable[[str], Data]
) -> tuple[dict[str, Data], tuple[str, ...]]:
    """The tables that have rows, and the names of the others."""
    tables = {}
    for name, theirs in chosen.items():
        with suppress(NoRowsError):
            tables[name] = read(theirs)
    return tables, tuple(name for name in chosen if name not in tables)


def _hash_of(tables: Mapping[str, Data]) -> str | None:
    hashes = {name: data.sha256 for name, data in tables.items() if data.sha256}
    return hash_listing(hashes) if len(hashes) == len(tables) else None


def _read_database(
    database: DatabaseUrl, names: Collection[str] | None, optional: Collection[str]
) -> LinkedData:
    with connect(database) as connection:
        present = connection.table_names()
        chosen = _choose(names, present, str(database), optional)
        tables, empty = _with_rows(
            chosen, lambda it: as_data(connection.read(it), str(database.with_table(it)))
        )
        declared = connection.keys()
    ours = {theirs: name for name, theirs in chosen.items() if name in tables}
    keys: dict[str, str] = {}
    links: dict[str, dict[str, str]] = {}
    for table, column, parent in declared:
        if table in ours and parent is None:
            keys[ours[table]] = column
        elif table in ours and parent in ours:
            links.setdefault(ours[table], {})[column] = ours[parent]
    is_file = database.system == "sqlite"
    sha256 = hash_path(Path(database.location)) if is_file else _hash_of(tables)
    others = tuple(it for it in present if it not in chosen.values())
    return LinkedData(str(database), tables, sha256, others, keys, links, empty)
