"""Signed documents: canonical JSON whose `signature` covers all its other fields."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NoReturn

from sdgrank import __version__
from sdgrank.core.canonical import Json, canonical_json, hash_bytes
from sdgrank.core.errors import InputError
from sdgrank.core.files import MIB
from sdgrank.core.phrases import listed, quoted
from sdgrank.core.versions import check_format
from sdgrank.ledger.contract import schema
from sdgrank.ledger.contract.refusal import RefusalError, refusing_newer
from sdgrank.ledger.contract.signing import Key, short, verify

MAX_BYTES = 4 * MIB
MAX_DEPTH = 10


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def sign(fields: Json, key: Key, time: str) -> bytes:
    unsigned = {"tool": __version__, **fields, "author": key.public, "time": time}
    try:
        message = canonical_json(unsigned)
    except ValueError:
        raise InputError("A name or reason is not valid Unicode, so it cannot be signed.") from None
    return canonical_json({**unsigned, "signature": key.sign(message)})


def open_signed(raw: bytes, formats: Sequence[str], shape: schema.Shape) -> tuple[Json, str]:
    """The document and its hash, once its size, form and signature hold. Raises RefusalError."""
    document = _canonical_object(raw)
    if (found := document.get("format", "")) not in formats:
        with refusing_newer():
            check_format(found, formats[-1])
        reason = f"Its format is {quoted(found)}; this release of sdgrank reads {listed(formats)}."
        raise RefusalError("format", reason)
    schema.check(document, shape)
    # Only `time` and `tool` follow the signature, and a quote inside them would be escaped.
    before, _, after = raw.rpartition(f'"signature":"{document["signature"]}",'.encode())
    if not verify(document["author"], before + after, document["signature"]):
        raise RefusalError(
            "signature",
            f"Its signature is not a low-S signature of these contents by the key "
            f"{short(document['author'])}. It was changed after it was signed.",
        )
    return document, hash_bytes(before + after)


def nested(level: list[Json]) -> list[Json]:
    """The lists and objects that lie directly inside these ones."""
    return [
        item
        for holder in level
        for item in (holder.values() if type(holder) is dict else holder)
        if type(item) in (dict, list)
    ]


def _canonical_object(raw: bytes) -> Json:
    if len(raw) > MAX_BYTES:
        raise RefusalError("limit", f"It is past the limit of {MAX_BYTES // MIB} MiB.")
    try:
        document = json.loads(
            raw.decode(), parse_int=_integer, parse_float=_no_number, parse_constant=_no_number
        )
        if isinstance(document, dict) and _is_shallow(document) and canonical_json(document) == raw:
            return document
    except (ValueError, RecursionError):
        pass
    raise RefusalError(
        "malformed",
        f"It is not an object in canonical JSON, without floats, at most {MAX_DEPTH} levels deep.",
    )


def _is_shallow(document: Json) -> bool:
    level = [document]
    return any(not (level := nested(level)) for _ in range(MAX_DEPTH))


def _integer(text: str) -> int:
    # Larger numbers have no one spelling in RFC 8785.
    return int(text) if len(text) <= 15 else _no_number(text)


def _no_number(text: str) -> NoReturn:
    raise ValueError(text)
