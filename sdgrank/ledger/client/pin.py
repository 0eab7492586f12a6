"""A pin: where a ledger is, its id, and its length and head when last seen.

A chain of hashes shows a change in its middle. Only a pin, kept elsewhere, shows that the end
was cut off or that the whole was replaced.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path

from sdgrank.core.files import write_atomically
from sdgrank.core.phrases import counted, quoted
from sdgrank.core.versions import check_format
from sdgrank.ledger.contract import schema
from sdgrank.ledger.contract.refusal import BrokenLedgerError
from sdgrank.ledger.contract.state import Head

FORMAT = "sdgrank-pin/1"
FILE = Path("ledger.pin")
MAX_BYTES = 16_384
CONFLICT = b"<<<<<<<"
_SHAPE: schema.Shape = {
    "where": ("a path or a URL", lambda it: isinstance(it, str) and it.isprintable()),
    "ledger": schema.HASH,
    "length": schema.POSITION,
    "head": schema.HASH,
}


@dataclass(frozen=True)
class Pin:
    where: str
    ledger: str
    length: int
    head: str
    source: str = field(default=str(FILE), compare=False)
    commit: str = field(default="", compare=False)

    def check(self, where: str, head: Head | None, seen: str | None) -> None:
        """Raise unless the ledger extends this pin. `seen` is its hash at the pin's length."""
        if not head:
            message = (
                f"{self.source} saw {counted(self.length, 'statement')}, but {where} has none."
            )
            raise BrokenLedgerError("missing", f"{message} Restore the ledger.", 1)
        if head.ledger != self.ledger:
            raise BrokenLedgerError(
                "swapped",
                f"{where} is not the ledger that {self.source} saw: statement 1 founds "
                f"{brief(head.ledger)}, not {brief(self.ledger)}.",
                1,
            )
        if head.length < self.length:
            raise BrokenLedgerError(
                "truncated",
                f"{self.source} saw statement {self.length}, but {where} ends at statement "
                f"{head.length}. It is an old copy, or its end was cut off.",
                head.length + 1,
            )
        if seen != self.head:
            raise BrokenLedgerError(
                "forked",
                f"Statement {self.length} of {where} is not the one that {self.source} saw. "
                "History was rewritten, or two copies were both added to.",
                self.length,
            )


def brief(digest: str) -> str:
    """Enough of a hash to tell two apart by eye."""
    return digest.removeprefix("sha256:")[:16]


def read_pin(file: Path) -> Pin:
    with file.open("rb") as stream:
        return parse_pin(stream.read(MAX_BYTES), str(file))


def folder_pin() -> Pin | None:
    return read_pin(FILE) if FILE.exists() else None


def parse_pin(data: bytes, source: str) -> Pin:
    try:
        document = json.loads(data)
        found = document.pop("format")
    except (ValueError, RecursionError, AttributeError, KeyError, TypeError):
        fault: str | None = "It is not JSON with a `format`."
        if CONFLICT in data:
            fault = (
                "It holds a merge conflict: two branches have both added to the ledger. Take "
                "ledger.pin and ledger.db from the same side, then run `sdgrank ledger abandon`."
            )
    else:
        check_format(found, FORMAT)
        wrong_format = f"Its format is {quoted(found)}, not {FORMAT}."
        fault = schema.fault(document, _SHAPE) if found == FORMAT else wrong_format
    if fault:
        raise BrokenLedgerError("bad-pin", f"{source} cannot be read as a pin. {fault}")
    return Pin(**document, source=source)


def write_pin(pin: Pin) -> None:
    document = {"format": FORMAT, **{name: getattr(pin, name) for name in _SHAPE}}
    write_atomically(FILE, json.dumps(document, indent=2) + "\n")
