"""From a WHERE, which is a SQLite file, an export or a Sawtooth REST URL, to its store."""

import re
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from sdgrank.core.errors import UsageError
from sdgrank.core.phrases import quoted
from sdgrank.ledger.client.pin import Pin
from sdgrank.ledger.stores.export import ExportStore
from sdgrank.ledger.stores.sqlite import SqliteStore
from sdgrank.ledger.stores.store import LedgerStore

Progress = Callable[[str], None]

DEFAULT = "ledger.db"
_URL = re.compile(r"https?://", re.IGNORECASE)
_LIKE_A_URL = re.compile(r".*://|https?:|[^/\\]+:[^\\]*@|[\w.-]{2,}:[0-9]+/?\Z", re.IGNORECASE)
_LEDGER_ID = re.compile(r"#(?:sha256:)?([0-9a-f]{64})\Z")
_SAWTOOTH_EXTRA = ("httpx", "google")


def is_url(where: str) -> bool:
    return bool(_URL.match(where))


def resembles_url(where: str) -> bool:
    """Even a mistyped URL may hold a password, so it must not be echoed as a file's name."""
    return bool(_LIKE_A_URL.match(where))


def shown(where: str) -> str:
    """The place as messages and pins give it: a URL loses its credentials, query and fragment."""
    if not is_url(where):
        return Path(where).as_posix()
    scheme, _, rest = where.partition("://")
    # Up to the last @, since a password that was not escaped may hold any character.
    place = re.split("[?#]", rest.rpartition("@")[2])[0]
    return f"{scheme.lower()}://{place.rstrip('/')}"


def open_pinned(
    where: str | None, pin: Pin | None, progress: Progress = lambda _: None
) -> LedgerStore:
    """The ledger at `where`, else at the place in the pin, else in ledger.db."""
    return open_store(
        where or (pin and pin.where) or DEFAULT, pin.ledger if pin else None, progress
    )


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
