"""A statement: who said what, at which place in which ledger."""

from dataclasses import dataclass, field

from sdgrank.core.canonical import Json
from sdgrank.ledger.contract import schema, signed
from sdgrank.ledger.contract.refusal import RefusalError
from sdgrank.ledger.contract.signing import Key
from sdgrank.ledger.contract.state import Head

_BODIES = {"sdgrank-statement/1": schema.BODIES, "sdgrank-statement/2": schema.BODIES_2}
FORMATS = tuple(_BODIES)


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


def parse(raw: bytes) -> Statement:
    """All the checks that need no state. Whatever the bytes, raises nothing but RefusalError."""
    document, digest = signed.open_signed(raw, FORMATS, schema.ENVELOPE)
    if not (shape := _BODIES[document["format"]].get(document["kind"])):
        raise RefusalError("malformed", f"The format {document['format']} has no such `kind`.")
    schema.check(document["body"], shape)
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
        "format": _earliest_format(kind, body),
        "ledger": head and head.ledger,
        "position": head.length + 1 if head else 1,
        "previous": head and head.hash,
        "kind": kind,
        "body": body,
    }
    return signed.sign(fields, key, time)


def _earliest_format(kind: str, body: Json) -> str:
    """An older release then reads all that it can, and blames the format for the rest."""
    has_later_spec = kind == "spec" and body["spec"].get("version", 1) != 1
    is_later_kind = kind in schema.BODIES_2.keys() - schema.BODIES.keys()
    return FORMATS[has_later_spec or is_later_kind or "notes" in body]
