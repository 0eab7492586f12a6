"""A ledger as JSON Lines, one statement a line: for reading offline, never for writing."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path
from typing import NoReturn

from sdgrank.core.errors import InputError, UsageError
from sdgrank.core.files import replacing
from sdgrank.ledger.contract.signed import MAX_BYTES
from sdgrank.ledger.contract.signing import Key
from sdgrank.ledger.stores.store import LedgerStore


class ExportStore(LedgerStore):
    def __init__(self, path: Path) -> None:
        self.where = path.as_posix()
        self._path = path

    def statements(self, start: int = 1) -> Iterator[bytes]:
        with self._path.open("rb") as stream:
            # An overlong line comes in pieces, and the first is refused for its size.
            lines = iter(partial(stream.readline, MAX_BYTES + 8), b"")
            # Git, mail and editors may add line ends and a byte-order mark; neither is signed.
            bare = (line.removeprefix(b"\xef\xbb\xbf").rstrip(b"\r\n") for line in lines)
            yield from islice(filter(None, bare), start - 1, None)

    def read(self, key: str) -> bytes | None:
        self._refuse_to_write()

    def state(self) -> None:
        return None

    def append(self, raw: bytes, carrier: Key) -> None:
        self._refuse_to_write()

    def close(self) -> None:
        """No file stays open between reads."""

    def _refuse_to_write(self) -> NoReturn:
        raise InputError(f"{self.where} is an export, which can be read but not added to.")


def write_export(path: Path, statements: Iterable[bytes]) -> int:
    """How many statements were written.

    A file is replaced only if every line of it is kept: an old export may be evidence of a fork.
    """
    taken = UsageError(
        f"{path} is not an earlier export of this ledger, and will not be overwritten. "
        "Choose another name."
    )
    if path.exists() and not path.is_file():
        raise taken
    earlier = ExportStore(path).statements() if path.exists() else iter(())
    count = 0
    with replacing(path) as stream:
        for raw, old in zip_longest(statements, earlier):
            if old not in (None, raw):
                raise taken
            stream.write(raw + b"\n")
            count += 1
    return count
