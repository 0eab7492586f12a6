"""secp256k1 signatures as Sawtooth writes them: over SHA-256, compact, low-S, RFC 6979."""

import re
from functools import lru_cache

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import (
    decode_dss_signature,
    encode_dss_signature,
)
from cryptography.hazmat.primitives.hashes import SHA256

ORDER = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141
_PUBLIC_KEY = re.compile("0[23][0-9a-f]{64}")
_SIGNATURE = re.compile("[0-9a-f]{128}")


class Key:
    """A private key, with the name that its owner knows it by."""

    def __init__(self, secret: int, name: str = "") -> None:
        self._key = ec.derive_private_key(secret, ec.SECP256K1())
        self.name = name
        self.public = _spelling(self._key.public_key())

    def sign(self, message: bytes) -> str:
        encoded = self._key.sign(message, ec.ECDSA(SHA256(), deterministic_signing=True))
        r, s = decode_dss_signature(encoded)
        return f"{r:064x}{min(s, ORDER - s):064x}"


def verify(public_key: str, message: bytes, signature: str) -> bool:
    """Anyone can turn a signature (r, s) into (r, ORDER − s), so only the lower one counts."""
    if not is_public_key(public_key) or not _SIGNATURE.fullmatch(signature):
        return False
    r, s = int(signature[:64], 16), int(signature[64:], 16)
    try:
        _point(public_key).verify(encode_dss_signature(r, s), message, ec.ECDSA(SHA256()))
    except InvalidSignature:
        return False
    return s <= ORDER // 2


def is_public_key(text: object) -> bool:
    """Whether this is a key in its one accepted spelling. With two, it could hold two roles."""
    try:
        return isinstance(text, str) and bool(_PUBLIC_KEY.fullmatch(text) and _point(text))
    except ValueError:
        return False


def respell(public_key: str) -> str:
    """The accepted spelling of a key in either case, compressed or not. Raises ValueError."""
    return _spelling(_point(public_key))


def short(public_key: str) -> str:
    return public_key[:12]


@lru_cache(maxsize=256)
def _point(public_key: str) -> ec.EllipticCurvePublicKey:
    return ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256K1(), bytes.fromhex(public_key))


def _spelling(point: ec.EllipticCurvePublicKey) -> str:
    numbers = point.public_numbers()
    return f"{2 + numbers.y % 2:02x}{numbers.x:064x}"
