"""Which keys may be peers and which may submit, as Sawtooth's identity family keeps them."""

import hashlib
import secrets
from collections.abc import Iterable

from google.protobuf.message import DecodeError

from sdgrank.ledger.stores.sawtooth import layout, rest, settings, wire

FAMILY, VERSION, NAMESPACE = "sawtooth_identity", "1.0", "00001d"
VALIDATORS, WRITERS = "validators", "writers"
# No role uses this policy. Setting it makes a block that changes nothing of note.
HEARTBEAT = "heartbeat"
# `transactor` covers what no narrower role does. A writer can thus send no other family's
# transactions, whose refusals would stay in the queues.
ROLES = {
    "network": VALIDATORS,
    "transactor": VALIDATORS,
    "transactor.batch_signer": WRITERS,
    f"transactor.transaction_signer.{layout.FAMILY}": WRITERS,
}
_POLICY, _ROLE = 1, 2
_PERMIT = 1


def address(name: str) -> str:
    return f"{NAMESPACE}00{hashlib.sha256(name.encode()).hexdigest()[:62]}"


def permitted(node: rest.Node, name: str) -> list[str]:
    """The keys that a policy permits. There are none if it is not set."""
    try:
        stored = wire.decode("PolicyList", node.value(address(name)) or b"")
        policies = [wire.decode("Policy", policy) for policy in stored.policies]
        entries = [wire.decode("PolicyEntry", entry) for it in policies for entry in it.entries]
    except DecodeError:
        raise rest.NodeError(f"What {node.url} holds as the policy {name} is no policy.") from None
    return [wire.text(entry.key) for entry in entries if entry.type == _PERMIT]


def set_policy(name: str, keys: Iterable[str]) -> wire.Transaction:
    """Any other key is denied."""
    entries = [wire.encode("PolicyEntry", type=_PERMIT, key=key) for key in dict.fromkeys(keys)]
    return _transaction(_POLICY, wire.encode("Policy", name=name, entries=entries))


def close_network(validators: list[str], writers: Iterable[str]) -> list[wire.Transaction]:
    """Only the validators may join, and only they and the writers may submit."""
    return [
        set_policy(VALIDATORS, validators),
        set_policy(WRITERS, [*validators, *writers]),
        *(
            _transaction(_ROLE, wire.encode("Role", name=role, policy_name=policy))
            for role, policy in ROLES.items()
        ),
    ]


def _transaction(kind: int, data: bytes) -> wire.Transaction:
    payload = wire.encode("IdentityPayload", type=kind, data=data)
    reads = [settings.address(settings.OPERATORS)]
    return wire.Transaction(FAMILY, VERSION, [NAMESPACE], secrets.token_hex(8), payload, reads)
