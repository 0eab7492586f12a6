"""`sdgrank.new_key`"""

from dataclasses import dataclass
from pathlib import Path

from sdgrank.ledger.client import keys


@dataclass(frozen=True)
class KeyPair:
    """`public` is the public key in hex. The private key stays in its file."""

    name: str
    public: str
    private_file: Path
    public_file: Path


def new_key(name: str) -> KeyPair:
    """Write NAME.priv and NAME.pub to SDGRANK_KEYS, by default ~/.sawtooth/keys."""
    key = keys.new_key(name)
    return KeyPair(name, key.public, keys.key_file(name), keys.key_file(name, ".pub"))
