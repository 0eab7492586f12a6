"""Several named tables: a folder with a file for each, or a database."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import quoted, suggestion
from sdgrank.tables.microdata.data import Data, DataSource, as_data, read_data
from sdgrank.tables.microdata.formats import READERS
from sdgrank.tables.microdata.formats.database import connect
from sdgrank.tables.microdata.headers import match_names
from sdgrank.tables.microdata.source import Database, parse_source


@dataclass(frozen=True)
class LinkedData:
    origin: str
    tables: Mapping[str, Data]
    keys: Mapping[str, str] = field(default_factory=dict)
    """By table, the primary key that a database declares, if it is one column."""
    links: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """By table, the parent table of each foreign key that a database declares."""

    @property
    def sha256(self) -> str | None:
        """Of a line for each table in order of name: its hash, two spaces and its name."""
        lines = [f"{data.sha256}  {name}\n" for name, data in sorted(self.tables.items())]
        is_hashed = all(data.sha256 for data in self.tables.values())
        return hashlib.sha256("".join(lines).encode()).hexdigest() if is_hashed else None


def read_tables(
    source: "str | PathLike[str] | Database | Mapping[str, DataSource]",
    names: Collection[str] | None = None,
    origin: str = "The tables",
) -> LinkedData:
    """Every table, or those with these `names`. `origin` stands for a mapping in messages."""
    if not isinstance(source, Mapping):
        place = parse_source(source)
        if isinstance(place, Database):
            return _read_database(place, names)
        if not place.is_dir():
            return _read_database(Database("sqlite", str(place)), names)
        source, origin = _files(place), str(place)
    chosen = _choose(names, list(source), origin).items()
    tables = {name: read_data(source[it], f"{origin}: {quoted(it)}") for name, it in chosen}
    return LinkedData(origin, tables)


def _files(folder: Path) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        # Names that start so are hidden files, and the locks of open workbooks.
        if path.suffix.lower() in READERS and not path.name.startswith((".", "~$")):
            name = Path(path.name.removesuffix(".gz")).stem
            if files.setdefault(name, path) != path:
                raise InputError(
                    f"{files[name]} and {path} would both be the table {quoted(name)}. Remove one."
                )
    return files


def _choose(wanted: Collection[str] | None, present: list[str], origin: str) -> dict[str, str]:
    if not present:
        raise InputError(f"{origin} holds no table.")
    found = match_names(present if wanted is None else wanted, present)
    for name in wanted or ():
        if name not in found:
            raise InputError(f"{origin} has no table {quoted(name)}. {suggestion(name, present)}")
    return {name: found[name] for name in wanted or present}


def _read_database(database: Database, names: Collection[str] | None) -> LinkedData:
    if database.table or database.query:
        raise InputError(f"{database} is one table. For linked tables, name the database alone.")
    with connect(database) as connection:
        chosen = _choose(names, connection.table_names(), str(database))
        tables = {
            name: as_data(connection.read(theirs), str(database.with_table(theirs)))
            for name, theirs in chosen.items()
        }
        declared = connection.keys()
    ours = {theirs: name for name, theirs in chosen.items()}
    keys: dict[str, str] = {}
    links: dict[str, dict[str, str]] = {}
    for table, column, parent in declared:
        if table in ours and parent is None:
            keys[ours[table]] = column
        elif table in ours and parent in ours:
            links.setdefault(ours[table], {})[column] = ours[parent]
    return LinkedData(str(database), tables, keys, links)
