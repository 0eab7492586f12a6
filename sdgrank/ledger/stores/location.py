"""From a WHERE, which is a SQLite file, an export or a Sawtooth REST URL, to its store."""

import re
from importlib import import_module
from pathlib import Path

from sdgrank.core.errors import UsageError
from sdgrank.core.phrases import quoted
from sdgrank.ledger.stores.export import ExportStore
from sdgrank.ledger.stores.sqlite import SqliteStore
from sdgrank.ledger.stores.store import LedgerStore, Progress
from sdgrank.ledger.stores.urls import is_url, resembles_url, shown

DEFAULT = "ledger.db"
_LEDGER_ID = re.compile(r"#(?:sha256:)?([0-9a-f]{64})\Z")
_SAWTOOTH_EXTRA = ("httpx", "google")


def open_store(
    where: str, ledger: str | None = None, progress: Progress = lambda _: None
) -> LedgerStore:
    """Opening writes nothing. `ledger` is the id to look for on a network, unless `#ID` ends it."""
    if is_url(where):
        if named := _LEDGER_ID.search(where):
            where, ledger = where[: named.start()], f"sha256:{named[1]}"
        return _sawtooth_store(where, ledger, progress)
    if resembles_url(where):
        place = quoted(re.split("[?#]", where.rpartition("@")[2])[0])
        raise UsageError(f"The URL of a ledger starts with http:// or https://; {place} does not.")
    path = Path(where)
    if path.exists() and not path.is_file():
        raise UsageError(f"{where} is not a file. Name the ledger's file, such as {DEFAULT}.")
    return ExportStore(path) if _is_export(path) else SqliteStore(path)


def _is_export(path: Path) -> bool:
    if not path.exists():
        return False
    with path.open("rb") as stream:
        return stream.read(100).lstrip(b"\xef\xbb\xbf\r\n").startswith(b"{")


def _sawtooth_store(url: str, ledger: str | None, progress: Progress) -> LedgerStore:
    try:
        module = import_module("sdgrank.ledger.stores.sawtooth.store")
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in _SAWTOOTH_EXTRA:
            raise
        raise UsageError(
            f"A ledger at {shown(url)} needs the extra `sawtooth`. In sdgrank's folder, run: "
            'pip install ".[sawtooth]"'
        ) from None
    store: LedgerStore = module.SawtoothStore(url, ledger, progress)
    return store
