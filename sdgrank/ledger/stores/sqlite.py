"""A ledger in one SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sdgrank.core.errors import InputError, UnfinishedError
from sdgrank.core.versions import check_version
from sdgrank.ledger.contract import apply as contract
from sdgrank.ledger.contract import limits, signed
from sdgrank.ledger.contract.refusal import BrokenLedgerError, RefusalError
from sdgrank.ledger.contract.signing import Key
from sdgrank.ledger.contract.state import State
from sdgrank.ledger.contract.statement import parse
from sdgrank.ledger.stores.store import LedgerStore

VERSION = 1
APPLICATION_ID = int.from_bytes(b"sdgr")
_SCHEMA = {
    "CREATE TABLE statements (position INTEGER PRIMARY KEY, statement TEXT NOT NULL)",
    "CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",
}
_DAMAGE = {
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_TOOBIG,
    sqlite3.SQLITE_CONSTRAINT,
    sqlite3.SQLITE_ERROR,
}
_LOCK_WAIT_SECONDS = 60
_PAGE = 16


class SqliteStore(LedgerStore):
    """Uses a rollback journal, not WAL: at rest the ledger is one file, which can be copied,
    committed, or read in a read-only folder. No read holds a lock for longer than one query.
    """

    def __init__(self, path: Path) -> None:
        self.where = path.as_posix()
        self._path = path
        self._connection: sqlite3.Connection | None = None
        self._is_founded = False

    def statements(self, start: int = 1) -> Iterator[bytes]:
        while rows := self._select(
            "SELECT position, CAST(statement AS BLOB) FROM statements WHERE position >= ? "
            f"ORDER BY position LIMIT {_PAGE}",
            start,
        ):
            yield from (raw or b"" for _, raw in rows)
            start = rows[-1][0] + 1

    def read(self, key: str) -> bytes | None:
        rows = self._select("SELECT CAST(value AS BLOB) FROM state WHERE key = ?", key)
        return rows[0][0] if rows else None

    def state(self) -> dict[str, bytes]:
        rows = self._select("SELECT CAST(key AS BLOB), CAST(value AS BLOB) FROM state")
        return {key.decode(errors="replace"): value for key, value in rows}

    def append(self, raw: bytes, carrier: Key) -> None:
        statement = parse(raw)
        with self._explained(), self._connect() as database:
            database.execute("BEGIN IMMEDIATE")
            head = State(self.read).head()
            if head and head.moved:
                raise RefusalError(
                    "moved",
                    f"Statement {head.length} sealed {self.where}: the ledger has moved to "
                    f"{head.moved}. If that move was cut short, run `sdgrank ledger push` again.",
                )
            changes = contract.apply(self.read, statement)
            if not self._has_ledger():
                _found(database)
            database.execute(
                "INSERT INTO statements VALUES (?, ?)", (statement.position, raw.decode())
            )
            database.executemany(
                "INSERT OR REPLACE INTO state VALUES (?, ?)",
                [(key, value.decode()) for key, value in changes.items()],
            )

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def _select(self, query: str, *values: object) -> list[Any]:
        with self._explained():
            return self._connect().execute(query, values).fetchall() if self._has_ledger() else []

    def _has_ledger(self) -> bool:
        if not self._is_founded and self._path.exists():
            # SQLite takes a file of one byte for an empty database, and would write over it.
            if self._path.stat().st_size == 1:
                raise self._damaged("file is not a database")
            database = self._connect()
            if schema := {sql for (sql,) in database.execute("SELECT sql FROM sqlite_master")}:
                self._check_format(database, schema)
                self._is_founded = True
        return self._is_founded

    def _check_format(self, database: sqlite3.Connection, schema: set[str]) -> None:
        if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise InputError(f"{self.where} is a database, but not a ledger.")
        version = database.execute("PRAGMA user_version").fetchone()[0]
        check_version("ledger file", version, VERSION)
        # A view or a trigger could run without end, or drop a write that was acknowledged.
        if schema != _SCHEMA or version != VERSION:
            raise self._damaged("its tables have been altered")
        if database.execute("SELECT 1 FROM statements WHERE position < 1").fetchone():
            raise self._damaged("a row stands before statement 1")

    def _connect(self) -> sqlite3.Connection:
        if not self._connection:
            # An absolute path, so that a name such as `:memory:` means a file too.
            self._connection = sqlite3.connect(
                self._path.absolute(), timeout=_LOCK_WAIT_SECONDS, isolation_level=None
            )
            longest = 2 * max(signed.MAX_BYTES, limits.MAX_RANKINGS)
            self._connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, longest)
            self._connection.execute("PRAGMA synchronous = EXTRA")
        return self._connection

    def _damaged(self, why: object) -> BrokenLedgerError:
        return BrokenLedgerError("damaged", f"{self.where} is damaged, or is no ledger: {why}.")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except UnicodeDecodeError:
            raise self._damaged("its tables have been altered") from None
        except sqlite3.Error as error:
            # An error without a code is Python's own: text in the file that is not UTF-8.
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            if code in _DAMAGE:
                raise self._damaged(error) from None
            raise UnfinishedError(f"{self.where}: {error}. The ledger is as it was.") from None


def _found(database: sqlite3.Connection) -> None:
    for table in sorted(_SCHEMA):
        database.execute(table)
    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    database.execute(f"PRAGMA user_version = {VERSION}")
