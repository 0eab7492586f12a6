"""Each run's outcome, saved as soon as it is known. No rows are stored.

A key covers the release that made it, so an outcome in an earlier form is never looked up.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sdgrank.core.errors import InputError, UnfinishedError
from sdgrank.study.execution.task import Failure, FailureCode, RunOutcome

VERSION = 1
_APPLICATION_ID = int.from_bytes(b"sdgS")


class ResultStore:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def get(self, key: str) -> RunOutcome | None:
        query = "SELECT outcome FROM outcomes WHERE key = ?"
        if not (found := self._connection.execute(query, (key,)).fetchone()):
            return None
        fields = json.loads(found[0])
        message, code = fields.pop("failure"), fields.pop("failure_code")
        failure = Failure(FailureCode(code), message) if message else None
        return RunOutcome(failure=failure, cautions=tuple(fields.pop("cautions")), **fields)

    def put(self, key: str, outcome: RunOutcome) -> None:
        text = json.dumps({"document": outcome.document, **outcome.fields()})
        self._connection.execute("INSERT OR REPLACE INTO outcomes VALUES (?, ?)", (key, text))

    def forget(self, keys: Iterable[str]) -> None:
        """All or none, so that a fresh start that is cut short leaves no mix of old and new."""
        self._connection.execute("BEGIN")
        self._connection.executemany("DELETE FROM outcomes WHERE key = ?", zip(keys))
        self._connection.execute("COMMIT")


@contextmanager
def open_store(file: Path | None) -> Iterator[ResultStore]:
    """Locked for as long as it is open. With no file, the store is empty and is not saved."""
    try:
        with closing(sqlite3.connect(file or ":memory:", timeout=0, isolation_level=None)) as db:
            # An exclusive lock also lets the write-ahead log work on a network file system.
            db.execute("PRAGMA locking_mode = EXCLUSIVE")
            _check_format(db, file)
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = NORMAL")
            db.executescript(f"""
                BEGIN EXCLUSIVE;
                PRAGMA application_id = {_APPLICATION_ID};
                PRAGMA user_version = {VERSION};
                CREATE TABLE IF NOT EXISTS outcomes (key TEXT PRIMARY KEY, outcome TEXT NOT NULL);
                COMMIT;
            """)
            yield ResultStore(db)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise UnfinishedError(f"Another study is using {file}. Wait, or give --out.") from None
        raise UnfinishedError(f"{file}: {error}.") from None
    except sqlite3.ProgrammingError:
        raise
    except sqlite3.DatabaseError:
        raise InputError(f"{file} is damaged. Move it away to run the study anew.") from None


def _check_format(db: sqlite3.Connection, file: Path | None) -> None:
    changes, application, version = (
        db.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("schema_version", "application_id", "user_version")
    )
    if changes and application != _APPLICATION_ID:
        raise InputError(f"{file} is another program's database. Move it away, or give --out.")
    if version > VERSION:
        raise InputError(f"{file} was written by a later sdgrank. Upgrade, or give --out.")
