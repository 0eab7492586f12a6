"""A node's folder: its key, and the files from which its validator starts."""

import base64
import json
import secrets
import string
import tomllib
from collections.abc import Sequence
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

from sdgrank.core.errors import InputError
from sdgrank.core.files import replacing, write_atomically, write_new
from sdgrank.ledger.client.keys import load_key, write_key
from sdgrank.ledger.contract.signing import Key
from sdgrank.ledger.network import members as membership
from sdgrank.ledger.network.genesis import genesis_batch
from sdgrank.ledger.network.members import PEER_PORT, Member

_SECRET_BYTES = 32
# A peer counts once for each link, and a dead link counts for two minutes more.
_MOST_CONNECTIONS = 5 * membership.MOST
# ZeroMQ's Z85 is base 85 in another alphabet than Python's.
_BASE85 = (
    f"{string.digits}{string.ascii_uppercase}{string.ascii_lowercase}!#$%&()*+-;<=>?@^_`{{|}}~"
)
_Z85 = f"{string.digits}{string.ascii_letters}.-:+=^!/*?&<>()[]{{}}@%$#"


class NodeFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.key_file = path / "validator.priv"
        self.card_file = path / "card.txt"
        self.config_file = path / "validator.toml"
        self.genesis_file = path / "genesis.batch"
        self.compose_file = path / "compose.env"

    def create(self, address: str) -> Member:
        host, port = membership.parse_address(address)
        card = Member(write_key(self.key_file).public, host, port)
        write_atomically(self.card_file, f"{card}\n")
        write_atomically(self.path / ".gitignore", "*\n")
        return card

    def key(self) -> Key:
        if not self.key_file.exists():
            raise InputError(
                f"{self.path} is not a node's folder. Name yours with --node, or make one with "
                "`sdgrank network new-node HOST`."
            )
        return load_key(self.key_file)

    def found(self, others: Sequence[Member], file: Path) -> list[Member]:
        """Write the network's file and its genesis, and join as the first member."""
        own = self._unjoined_card()
        members = [own, *(member for member in others if member != own)]
        membership.check_members(members)
        secret = secrets.token_bytes(_SECRET_BYTES)
        write_new(file, membership.seal(members, secret, self._private_key()))
        self.write_genesis([member.key for member in members])
        return self.join(file)

    def join(self, file: Path) -> list[Member]:
        own = self._unjoined_card()
        members, secret = membership.unseal(file, own, self._private_key())
        write_atomically(
            self.compose_file,
            f"SDGRANK_NODE={json.dumps(str(self.path.resolve()), ensure_ascii=False)}\n"
            f"SDGRANK_PEER_PORT={own.port}\n",
        )
        self.configure(own, members, secret)
        return members

    def write_genesis(self, validators: list[str]) -> None:
        with replacing(self.genesis_file) as stream:
            stream.write(genesis_batch(self.key(), validators))

    def configure(self, own: Member, members: Sequence[Member], secret: bytes) -> None:
        public = X25519PrivateKey.from_private_bytes(secret).public_key().public_bytes_raw()
        # Both ends of a pair dial. A 1.2.6 validator leaves its old sockets open when it dials
        # again, and they break the new link, so the reliable call is the restarted node's own.
        peers = [member.endpoint for member in members if member != own]
        lines = [
            f'endpoint = "{own.endpoint}"',
            'peering = "static"',
            f"peers = {json.dumps(peers)}",
            f"maximum_peer_connectivity = {_MOST_CONNECTIONS}",
            "# Both keys are secret: whoever has the public one can open a connection.",
            f"network_public_key = '{_z85(public)}'",
            f"network_private_key = '{_z85(secret)}'",
            "[roles]",
            'network = "challenge"',
        ]
        write_new(self.config_file, "\n".join(lines) + "\n", mode=0o600)

    def shared_secret(self) -> bytes:
        text = tomllib.loads(self.config_file.read_text())["network_private_key"]
        return base64.b85decode(text.translate(str.maketrans(_Z85, _BASE85)))

    def _unjoined_card(self) -> Member:
        self.key()
        if self.config_file.exists():
            raise InputError(f"The node in {self.path} has joined a network already.")
        return membership.parse_card(self.card_file.read_text())

    def _private_key(self) -> int:
        return int(self.key_file.read_text("utf-8-sig"), 16)


def prepare_local(paths: Sequence[Path]) -> list[Member]:
    """Fill the folders of nodes that share a host. Each is named after its validator's host.

    Keys that exist are kept. They belong to a chain that exists, which takes no second genesis.
    """
    folders = [NodeFolder(path) for path in paths]
    founder, keyless = folders[0], [it for it in folders if not it.key_file.exists()]
    if keyless == folders:
        # Should this be interrupted, the empty file tells the next run that the keys are new.
        founder.path.mkdir(parents=True, exist_ok=True)
        founder.genesis_file.touch()
    for folder in keyless:
        write_key(folder.key_file)
    members = [Member(folder.key().public, folder.path.name, PEER_PORT) for folder in folders]
    if founder.genesis_file.exists() and not founder.config_file.exists():
        founder.write_genesis([member.key for member in members] if len(members) > 1 else [])
    known = (folder.shared_secret() for folder in folders if folder.config_file.exists())
    secret = next(known, secrets.token_bytes(_SECRET_BYTES))
    for folder, member in zip(folders, members, strict=True):
        if not folder.config_file.exists():
            folder.configure(member, members, secret)
    return members


def _z85(data: bytes) -> str:
    return base64.b85encode(data).decode().translate(str.maketrans(_BASE85, _Z85))
