"""A table or a query from SQLite or PostgreSQL. Connections can only read."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from sdgrank.core.errors import InputError, UnfinishedError, UsageError
from sdgrank.core.phrases import listed, quoted, suggestion
from sdgrank.tables.microdata.formats.arrow import from_values, simplified
from sdgrank.tables.microdata.formats.contents import Contents
from sdgrank.tables.microdata.source import DatabaseUrl

SQLITE_SIGNATURE = b"SQLite format 3\0"
_BATCH_ROWS = 20_000
# PostgreSQL's dates and timestamps by OID. They are fetched as text, since Python has no infinity.
_MOMENTS = {1082: pa.date32(), 1114: pa.timestamp("us"), 1184: pa.timestamp("us", "UTC")}
_AS_TEXT: tuple[int | str, ...] = (*_MOMENTS, "json", "jsonb", "uuid", "inet", "timetz")

# Rows of (name, name as SQL, whether it is a table of the default schema and no view).
_TABLES = {
    "sqlite": """
        SELECT name, printf('"%w"', name), type = 'table' FROM sqlite_master
        WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite~_%' ESCAPE '~' ORDER BY name""",
    "postgresql": """
        SELECT DISTINCT name, c.oid::regclass::text, name = relname AND relkind IN ('r', 'p')
        FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace, LATERAL (VALUES
            (nspname || '.' || relname), (CASE WHEN pg_table_is_visible(c.oid) THEN relname END)
        ) AS spelt(name)
        WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition AND name IS NOT NULL
            AND nspname <> 'information_schema' AND nspname !~ '^pg_' ORDER BY 1""",
}
# Rows of (table, column, parent table or NULL for a primary key), for keys of one column.
_KEYS = {
    "sqlite": """
        SELECT t.name, min(c.name), NULL FROM sqlite_master t, pragma_table_info(t.name) c
        WHERE t.type = 'table' AND c.pk GROUP BY t.name HAVING count(*) = 1
        UNION ALL
        SELECT t.name, min(k."from"), min(p.name)
        FROM sqlite_master t, pragma_foreign_key_list(t.name) k, sqlite_master p
        WHERE t.type = 'table' AND p.name = k."table" COLLATE NOCASE
        GROUP BY t.name, k.id HAVING count(*) = 1""",
    "postgresql": """
        SELECT t.relname, attname, p.relname FROM pg_constraint
        JOIN pg_class t ON t.oid = conrelid LEFT JOIN pg_class p ON p.oid = confrelid
        JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[1]
        WHERE contype IN ('p', 'f') AND cardinality(conkey) = 1 AND pg_table_is_visible(t.oid)""",
}


@dataclass(frozen=True)
class Connection:
    """All that one connection reads is from one moment."""

    database: DatabaseUrl
    driver: Any

    def table_names(self) -> list[str]:
        return [name for name, _, is_table in self._rows(_TABLES) if is_table]

    def keys(self) -> list[tuple[str, str, str | None]]:
        """Table, column, and the parent of a foreign key or None for a primary key."""
        return self._rows(_KEYS)

    def read(self, table: str | None = None) -> Contents:
        query = self.database.query
        # As a subquery, the user's SQL can be nothing but one SELECT.
        relation = f"({query.strip().rstrip(';')}\n) AS query" if query else self._relation(table)
        # A cursor with a name stays on the server, which sends a batch at a time.
        name = () if self.database.system == "sqlite" else ("sdgrank",)
        with closing(self.driver.cursor(*name)) as cursor:
            cursor.execute(f"SELECT * FROM {relation}")
            names = [column[0] for column in cursor.description]
            parts: list[list[pa.ChunkedArray]] = [[] for _ in names]
            while rows := cursor.fetchmany(_BATCH_ROWS):
                for part, values in zip(parts, zip(*rows, strict=True), strict=True):
                    part.append(simplified(pa.chunked_array([from_values(values)])))
            kinds = [_MOMENTS.get(column[1]) for column in cursor.description]
        records = pa.table(list(map(_as_moments, map(_joined, parts), kinds)), names=names)
        return Contents(records, sha256=_hash_rows(records))

    def _relation(self, table: str | None) -> str:
        relations = {name: sql for name, sql, _ in self._rows(_TABLES)}
        if table is None:
            if len(names := self.table_names()) != 1:
                tables = f"the tables {listed(map(quoted, names))}" if names else "no table"
                raise InputError(
                    f"{self.database} has {tables}. Name one, as in '{self.database}?table=NAME'."
                )
            table = names[0]
        found = [it for it in relations if it == table] or [
            it for it in relations if it.casefold() == table.casefold()
        ]
        if not found:
            hint = suggestion(table, relations)
            raise InputError(f"{self.database}: there is no table {quoted(table)}. {hint}")
        return str(relations[found[0]])

    def _rows(self, queries: dict[str, str]) -> list[Any]:
        return list(self.driver.execute(queries[self.database.system]))


def read_database(database: DatabaseUrl) -> Contents:
    with connect(database) as connection:
        return connection.read(database.table)


def read_sqlite_file(path: Path) -> Contents:
    """The file's only table. It is known by the file's own hash, as in any other format."""
    return replace(read_database(DatabaseUrl("sqlite", str(path))), sha256=None)


@contextmanager
def connect(database: DatabaseUrl) -> Iterator[Connection]:
    with (_sqlite if database.system == "sqlite" else _postgresql)(database) as driver:
        yield Connection(database, driver)


@contextmanager
def _sqlite(database: DatabaseUrl) -> Iterator[sqlite3.Connection]:
    uri = Path(database.location).resolve(strict=True).as_uri()
    try:
        with closing(sqlite3.connect(f"{uri}?mode=ro", uri=True)) as driver:
            driver.execute("BEGIN")
            yield driver
    except sqlite3.Error as error:
        cause = str(error).split(" with text ")[0]  # What follows is a cell.
        raise InputError(f"{database} cannot be read with SQLite: {cause}.") from None


@contextmanager
def _postgresql(database: DatabaseUrl) -> Iterator[Any]:
    try:
        import psycopg
        from psycopg.types.string import TextLoader
    except ImportError:
        raise UsageError(f'Reading {database} needs pip install "sdgrank[postgresql]".') from None
    settings: dict[str, Any] = {"connect_timeout": 15, "client_encoding": "utf8"}
    settings.update(database.settings)
    try:
        with closing(psycopg.connect(**settings)) as driver:
            driver.read_only = True
            driver.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
            driver.execute("SET DateStyle = ISO; SET IntervalStyle = postgres; SET TimeZone = UTC")
            for name in _AS_TEXT:
                driver.adapters.register_loader(name, TextLoader)
            yield driver
    except psycopg.Error as error:
        cause = " ".join((error.diag.message_primary or str(error)).split())
        if isinstance(error, psycopg.DataError):  # The server's own words may quote a cell.
            cause = f"a value does not fit its type ({type(error).__name__})"
        for key, secret in database.settings.items():
            cause = cause.replace(secret, "***") if "password" in key else cause
        failed = UnfinishedError if isinstance(error, psycopg.OperationalError) else InputError
        raise failed(f"{database} cannot be read: {cause.rstrip('.')}.") from None


def _joined(parts: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    """One type for all batches: SQLite lets each cell have its own."""
    kinds = {part.type for part in parts} - {pa.null()}
    if len(kinds) > 1:
        kinds = {pa.float64() if kinds == {pa.int64(), pa.float64()} else pa.string()}
    kind = next(iter(kinds), pa.null())
    return pa.chunked_array([it for part in parts for it in part.cast(kind, False).chunks], kind)


def _as_moments(text: pa.ChunkedArray, kind: pa.DataType | None) -> pa.ChunkedArray:
    """An end that is left open, as `infinity`, is a missing value."""
    if kind is None or not pa.types.is_string(text.type):
        return text
    with suppress(pa.ArrowInvalid):  # Years that no calendar has are named as bad cells later.
        return pc.if_else(pc.ends_with(text, "infinity"), None, text).cast(kind)
    return text


def _hash_rows(table: pa.Table) -> str:
    """The SHA-256 of the table as CSV with its rows sorted, since a server may reorder them."""
    digest = hashlib.sha256()
    numbered = table.rename_columns(list(map(str, range(table.num_columns))))
    order = pc.sort_indices(numbered, [(name, "ascending") for name in numbered.column_names])
    for start in range(0, len(table), _BATCH_ROWS):
        text = pa.BufferOutputStream()
        rows = table.take(order[start : start + _BATCH_ROWS])
        pyarrow.csv.write_csv(rows, text, pyarrow.csv.WriteOptions(include_header=not start))
        digest.update(text.getvalue())
    return digest.hexdigest()
