"""Sawtooth's protobuf messages, declared without the SDK, and the signing of batches."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass

from sdgrank.ledger.contract.signing import Key

# Text, bytes and nested messages are alike on the wire, and so are one value and a list of one.
# The field numbers are thus all that is needed, except of the enums.
_FIELD_NUMBERS = {
    "TransactionHeader": {
        "batcher_public_key": 1,
        "family_name": 3,
        "family_version": 4,
        "inputs": 5,
        "nonce": 6,
        "outputs": 7,
        "payload_sha512": 9,
        "signer_public_key": 10,
    },
    "Transaction": {"header": 1, "header_signature": 2, "payload": 3},
    "BatchHeader": {"signer_public_key": 1, "transaction_ids": 2},
    "Batch": {"header": 1, "header_signature": 2, "transactions": 3},
    "BatchList": {"batches": 1},
    "Setting": {"entries": 1},
    "SettingEntry": {"key": 1, "value": 2},
    "SettingsPayload": {"action": 1, "data": 2},
    "SettingProposal": {"setting": 1, "value": 2, "nonce": 3},
    "IdentityPayload": {"type": 1, "data": 2},
    "PolicyList": {"policies": 1},
    "Policy": {"name": 1, "entries": 2},
    "PolicyEntry": {"type": 1, "key": 2},
    "Role": {"name": 1, "policy_name": 2},
}
_ENUMS = ("action", "type")


@dataclass(frozen=True)
class Transaction:
    family: str
    version: str
    prefixes: Sequence[str]  # the state that it may read and write
    nonce: str
    payload: bytes
    read_only: Sequence[str] = ()


@dataclass(frozen=True)
class Batch:
    """Transactions that are committed together or not at all."""

    id: str
    body: bytes  # what is posted: a BatchList of one
    transaction_ids: Sequence[str]


def sign_batch(transactions: Sequence[Transaction], key: Key) -> Batch:
    ids, signed = [], []
    for transaction in transactions:
        header = encode(
            "TransactionHeader",
            batcher_public_key=key.public,
            family_name=transaction.family,
            family_version=transaction.version,
            inputs=[*transaction.prefixes, *transaction.read_only],
            nonce=transaction.nonce,
            outputs=transaction.prefixes,
            payload_sha512=hashlib.sha512(transaction.payload).hexdigest(),
            signer_public_key=key.public,
        )
        ids.append(key.sign(header))
        signed.append(
            encode(
                "Transaction", header=header, header_signature=ids[-1], payload=transaction.payload
            )
        )
    header = encode("BatchHeader", signer_public_key=key.public, transaction_ids=ids)
    batch_id = key.sign(header)
    batch = encode("Batch", header=header, header_signature=batch_id, transactions=signed)
    return Batch(batch_id, encode("BatchList", batches=batch), ids)


def _declare() -> DescriptorPool:
    file = FileDescriptorProto(name="sawtooth.proto", syntax="proto3")
    for message, numbers in _FIELD_NUMBERS.items():
        fields = file.message_type.add(name=message).field
        for name, number in numbers.items():
            field = fields.add(name=name, number=number)
            field.type = field.TYPE_INT32 if name in _ENUMS else field.TYPE_BYTES
            field.label = field.LABEL_OPTIONAL if name in _ENUMS else field.LABEL_REPEATED
    pool = DescriptorPool()
    pool.Add(file)
    return pool


_POOL = _declare()


def encode(message_name: str, /, **fields: int | str | bytes | Sequence[str | bytes]) -> bytes:
    message = decode(message_name, b"")
    for field, value in fields.items():
        if isinstance(value, int):
            setattr(message, field, value)
            continue
        # Protobuf leaves out an empty value.
        for item in filter(None, [value] if isinstance(value, str | bytes) else value):
            getattr(message, field).append(item.encode() if isinstance(item, str) else item)
    return bytes(message.SerializeToString())


def decode(message_name: str, data: bytes) -> Any:
    """A message in which each field but an enum is a list of bytes."""
    return GetMessageClass(_POOL.FindMessageTypeByName(message_name)).FromString(data)


def text(field: Sequence[bytes]) -> str:
    return b"".join(field).decode(errors="replace")
