"""Canonical JSON (RFC 8785) and its hash, for documents that hold no floats."""

import hashlib
from typing import Any

import rfc8785

Json = Any


def canonical_json(document: Json) -> bytes:
    return rfc8785.dumps(document)


def hash_bytes(data: bytes) -> str:
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def hash_json(document: Json) -> str:
    return hash_bytes(canonical_json(document))
