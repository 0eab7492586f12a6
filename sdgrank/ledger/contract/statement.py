"""A statement: who said what, at which place in which ledger."""

from dataclasses import dataclass, field

from sdgrank.core.canonical import Json
from sdgrank.ledger.contract import schema, signed
from sdgrank.ledger.contract.refusal import RefusalError
from sdgrank.ledger.contract.signing import Key
from sdgrank.ledger.contract.state import Head

FORMATS = ("sdgrank-statement/1", "sdgrank-statement/2")
# Each kind keeps the format that brought it in, so an older release reads all that it can.
_SECOND_KINDS = ("withdraw", "abandon")


@dataclass(frozen=True)
class Statement:
    """A statement whose form and signature hold. `ledger` is the id, also in the first one."""

    ledger: str
    position: int
    previous: str | None
    kind: str
    body: Json = field(repr=False)
    author: str
    tool: str
    time: str
    hash: str
    raw: bytes = field(repr=False)


def _format_of(kind: str) -> str:
    return FORMATS[kind in _SECOND_KINDS]


def parse(raw: bytes) -> Statement:
    """All the checks that need no state. Whatever the bytes, raises nothing but RefusalError."""
    document, digest = signed.open_signed(raw, FORMATS, schema.ENVELOPE)
    if document["format"] != (expected := _format_of(document["kind"])):
        raise RefusalError("malformed", f"A statement of its kind has the format {expected}.")
    schema.check(document["body"], schema.BODIES[document["kind"]])
    marks_of_the_first = {
        document["kind"] == "genesis",
        document["position"] == 1,
        document["ledger"] is None,
        document["previous"] is None,
    }
    if len(marks_of_the_first) > 1:
        reason = "A genesis, and nothing else, stands at position 1 with no `ledger` or `previous`."
        raise RefusalError("malformed", reason)
    del document["format"], document["signature"]
    return Statement(**{**document, "ledger": document["ledger"] or digest}, hash=digest, raw=raw)


def sign(head: Head | None, kind: str, body: Json, key: Key, time: str) -> bytes:
    """The statement that follows `head`; with no head, the first."""
    fields = {
        "format": _format_of(kind),
        "ledger": head and head.ledger,
        "position": head.length + 1 if head else 1,
        "previous": head and head.hash,
        "kind": kind,
        "body": body,
    }
    return signed.sign(fields, key, time)
