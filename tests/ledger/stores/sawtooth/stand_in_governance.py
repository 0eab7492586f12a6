"""The stand-in validator's settings and permissions, stored in the SDK's own messages."""

import hashlib
import json

from sdgrank.ledger.stores.sawtooth import wire
from tests.ledger.stores.sawtooth.sdk import pb


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()


def setting_address(name):
    parts = name.split(".", 3)
    return "000000" + "".join(digest(part)[:16] for part in parts + [""] * (4 - len(parts)))


def policy_address(name):
    return "00001d00" + digest(name)[:62]


def role_address(name):
    first, *rest = [*name.split(".", 3), "", "", ""][:4]
    return "00001d01" + digest(first)[:14] + "".join(digest(part)[:16] for part in rest)


def setting(state, name):
    entries = pb.Setting.FromString(state.get(setting_address(name), b"")).entries
    return entries[0].value if entries else ""


def set_setting(state, name, value):
    entries = [{"key": name, "value": value}]
    state[setting_address(name)] = pb.Setting(entries=entries).SerializeToString()


def members(state):
    return json.loads(setting(state, "sawtooth.consensus.pbft.members") or "[]")


def apply_settings(payload, state):
    """Proposals that need one vote. The client sends no others."""
    assert setting(state, "sawtooth.settings.vote.approval_threshold") in ("", "1")
    proposal = wire.decode("SettingProposal", wire.decode("SettingsPayload", payload).data[0])
    set_setting(state, wire.text(proposal.setting), wire.text(proposal.value))


def apply_identity(payload, state):
    change = wire.decode("IdentityPayload", payload)
    if change.type == 1:
        policy = pb.Policy.FromString(change.data[0])
        state[policy_address(policy.name)] = pb.PolicyList(policies=[policy]).SerializeToString()
    else:
        role = pb.Role.FromString(change.data[0])
        assert policy_address(role.policy_name) in state
        state[role_address(role.name)] = pb.RoleList(roles=[role]).SerializeToString()


FAMILIES = {"sawtooth_settings": apply_settings, "sawtooth_identity": apply_identity}


def is_listed(state, header):
    listed = json.loads(setting(state, "sawtooth.validator.transaction_families") or "[]")
    family = header.family_name, header.family_version
    return not listed or family in [(it["family"], it["version"]) for it in listed]


def may_submit(state, batch):
    signer = pb.BatchHeader.FromString(batch.header).signer_public_key
    headers = [pb.TransactionHeader.FromString(each.header) for each in batch.transactions]
    return _has_role(state, signer, "transactor.batch_signer") and all(
        _has_role(state, it.signer_public_key, f"transactor.transaction_signer.{it.family_name}")
        for it in headers
    )


def _has_role(state, key, name):
    """The narrowest role that is set decides."""
    while name and role_address(name) not in state:
        name = name.rpartition(".")[0]
    if not name:
        return True
    (role,) = pb.RoleList.FromString(state[role_address(name)]).roles
    (policy,) = pb.PolicyList.FromString(state[policy_address(role.policy_name)]).policies
    return any(it.key == key and it.type == pb.Policy.PERMIT_KEY for it in policy.entries)
