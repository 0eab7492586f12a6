"""The settings that a network keeps on its chain."""

import hashlib
import json
import secrets

from google.protobuf.message import DecodeError

from sdgrank.core.canonical import Json
from sdgrank.ledger.stores.sawtooth import layout, rest, wire

FAMILY, VERSION, NAMESPACE = "sawtooth_settings", "1.0", "000000"
FAMILIES = "sawtooth.validator.transaction_families"
MEMBERS = "sawtooth.consensus.pbft.members"
OPERATORS = "sawtooth.identity.allowed_keys"
VOTERS = "sawtooth.settings.vote.authorized_keys"
THRESHOLD = "sawtooth.settings.vote.approval_threshold"
_PROPOSE = 1


def address(name: str) -> str:
    parts = [*name.split(".", 3), "", "", ""][:4]
    return NAMESPACE + "".join(hashlib.sha256(part.encode()).hexdigest()[:16] for part in parts)


def read(node: rest.Node, name: str) -> str:
    """A setting's value, which is empty if it is not set."""
    try:
        stored = wire.decode("Setting", node.value(address(name)) or b"")
        entries = [wire.decode("SettingEntry", entry) for entry in stored.entries]
    except DecodeError:
        raise rest.NodeError(f"What {node.url} holds as {name} is no setting.") from None
    return next((wire.text(it.value) for it in entries if wire.text(it.key) == name), "")


def proposal(name: str, value: str) -> wire.Transaction:
    """With one vote needed, it sets the value."""
    data = wire.encode("SettingProposal", setting=name, value=value, nonce=secrets.token_hex(8))
    payload = wire.encode("SettingsPayload", action=_PROPOSE, data=data)
    return wire.Transaction(FAMILY, VERSION, [NAMESPACE], "", payload)


def validators(node: rest.Node) -> list[str]:
    """The keys of PBFT's members. In dev mode there are none."""
    return [str(key) for key in read_list(node, MEMBERS)]


def released_quorum(members: int) -> int:
    """How many nodes must run. PBFT needs 2f + 1, for the f faulty nodes that it bears.

    Every released engine waits for 2f + 1 Prepare messages, though the primary sends none.
    """
    return 2 * _bearable(members) + 2


def least_quorum(members: int) -> int:
    """Below this, no engine that is safe with this many members can commit."""
    return min(released_quorum(members), members - _bearable(members))


def _bearable(members: int) -> int:
    return (members - 1) // 3


def families(node: rest.Node) -> list[tuple[str, str]]:
    """The names and versions that the network allows. If there are none, it allows any."""
    listed = (it for it in read_list(node, FAMILIES) if isinstance(it, dict))
    return [(str(it.get("family")), str(it.get("version"))) for it in listed]


def family_version(node: rest.Node) -> str:
    """Version 2 only where it is listed: a version that no processor serves stalls the chain."""
    is_listed = (layout.FAMILY, layout.VERSION_2) in families(node)
    return layout.VERSION_2 if is_listed else layout.VERSION_1


def read_list(node: rest.Node, name: str) -> list[Json]:
    """Like a validator, this takes a setting that is not JSON for one that is not set."""
    try:
        value = json.loads(read(node, name))
    except (ValueError, RecursionError):
        return []
    return value if isinstance(value, list) else []
