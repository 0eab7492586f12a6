"""A network's members, and network.json, which carries their shared secret to each of them."""

import json
import re
import secrets
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from sdgrank.core.errors import InputError, UsageError
from sdgrank.core.files import MIB, decode, read_limited
from sdgrank.core.phrases import quoted
from sdgrank.core.versions import check_format
from sdgrank.ledger.contract.signing import is_public_key

FORMAT = "sdgrank-network/1"
PEER_PORT = 8800
FEWEST, MOST = 4, 20
_ADDRESS = re.compile(r"([a-z0-9][a-z0-9.-]{0,252})(?::([0-9]{1,5}))?")
_NONCE_BYTES = 12


@dataclass(frozen=True)
class Member:
    """A validator's public key, and where its peers reach it. As text, this is its card."""

    key: str
    host: str
    port: int

    @property
    def endpoint(self) -> str:
        return f"tcp://{self.host}:{self.port}"

    def __str__(self) -> str:
        return f"{self.key}@{self.host}:{self.port}"


def parse_address(address: str) -> tuple[str, int]:
    match = _ADDRESS.fullmatch(address.strip().lower())
    port = int(match[2] or PEER_PORT) if match else 0
    if not match or not 0 < port < 2**16:
        raise UsageError(
            f"{quoted(address)} is not a host's name or IPv4 address, with an optional port, "
            f"such as node.hospital.example:{PEER_PORT}."
        )
    return match[1], port


def parse_card(card: str) -> Member:
    key, _, address = card.strip().lower().partition("@")
    if not is_public_key(key) or not address:
        # The card is not quoted, in case it is a private key.
        raise UsageError("A card is the line KEY@HOST:PORT that `sdgrank network new-node` prints.")
    return Member(key, *parse_address(address))


def check_members(members: Sequence[Member]) -> None:
    if not FEWEST <= len(members) <= MOST:
        raise UsageError(
            f"A network takes {FEWEST} to {MOST} nodes, the founder's included; "
            f"these are {len(members)}."
        )
    uses = Counter(part for member in members for part in (member.key, member.endpoint))
    part, count = uses.most_common(1)[0]
    if count > 1:
        raise UsageError(f"Two nodes have {part}. Each needs its own key and its own address.")


def seal(members: Sequence[Member], secret: bytes, founder_key: int) -> str:
    """The text of network.json. The founder is the first member."""
    sealed = []
    for member in members:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        box = _cipher(founder_key, member).encrypt(nonce, secret, _roll(members))
        sealed.append({"card": str(member), "secret": (nonce + box).hex()})
    return json.dumps({"format": FORMAT, "members": sealed}, indent=2) + "\n"


def unseal(file: Path, own: Member, own_key: int) -> tuple[list[Member], bytes]:
    """The members and their secret, if the first member sealed this very list for `own`."""
    with file.open("rb") as stream:
        text = decode(read_limited(stream, str(file), MIB))
    try:
        document = json.loads(text)
        check_format(document["format"], FORMAT)
        boxes = {parse_card(it["card"]): bytes.fromhex(it["secret"]) for it in document["members"]}
        members = list(boxes)
        if own not in boxes:
            raise InputError(f"{file} does not list this node. Send the founder its card: {own}")
        nonce, box = boxes[own][:_NONCE_BYTES], boxes[own][_NONCE_BYTES:]
        return members, _cipher(own_key, members[0]).decrypt(nonce, box, _roll(members))
    except InvalidTag:
        raise InputError(f"{file} was changed after the founder wrote it.") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, UsageError):
        raise InputError(f"{file} is not what `sdgrank network found` writes.") from None


def _roll(members: Sequence[Member]) -> bytes:
    return " ".join(map(str, members)).encode()


def _cipher(own_key: int, other: Member) -> AESGCM:
    """The cipher that these two nodes, and no others, can derive."""
    point = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256K1(), bytes.fromhex(other.key))
    shared = ec.derive_private_key(own_key, ec.SECP256K1()).exchange(ec.ECDH(), point)
    return AESGCM(HKDF(SHA256(), 32, salt=None, info=FORMAT.encode()).derive(shared))
