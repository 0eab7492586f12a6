"""Canonical JSON (RFC 8785) and its hash, for documents that hold no floats."""

import hashlib
import json
from typing import Any

import rfc8785

Json = Any


def canonical_json(document: Json) -> bytes:
    # For ASCII text and small integers, the standard library's C encoder writes the same bytes
    # some twenty times faster. The two sort keys differently only beyond ASCII.
    text = json.dumps(document, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
    return text.encode() if text.isascii() else rfc8785.dumps(document)


def hash_bytes(data: bytes) -> str:
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def hash_json(document: Json) -> str:
    return hash_bytes(canonical_json(document))
