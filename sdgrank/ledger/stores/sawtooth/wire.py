"""Signed transactions and batches as Sawtooth's protobuf messages, declared without the SDK."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass

from sdgrank.ledger.contract.signing import Key

# Text, bytes and nested messages are alike on the wire, and so are one value and a list of one.
# The field numbers are thus all that a writer needs.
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
}


@dataclass(frozen=True)
class Transaction:
    family: str
    version: str
    prefixes: Sequence[str]  # the state that it may read and write
    nonce: str
    payload: bytes


@dataclass(frozen=True)
class Batch:
    """Transactions that are committed together or not at all."""

    id: str
    body: bytes  # what is posted: a BatchList of one


def sign_batch(transactions: Sequence[Transaction], key: Key) -> Batch:
    ids, signed = [], []
    for transaction in transactions:
        header = _encode(
            "TransactionHeader",
            batcher_public_key=key.public,
            family_name=transaction.family,
            family_version=transaction.version,
            inputs=transaction.prefixes,
            nonce=transaction.nonce,
            outputs=transaction.prefixes,
            payload_sha512=hashlib.sha512(transaction.payload).hexdigest(),
            signer_public_key=key.public,
        )
        ids.append(key.sign(header))
        signed.append(
            _encode(
                "Transaction", header=header, header_signature=ids[-1], payload=transaction.payload
            )
        )
    header = _encode("BatchHeader", signer_public_key=key.public, transaction_ids=ids)
    batch_id = key.sign(header)
    batch = _encode("Batch", header=header, header_signature=batch_id, transactions=signed)
    return Batch(batch_id, _encode("BatchList", batches=batch))


def _declare() -> DescriptorPool:
    file = FileDescriptorProto(name="sawtooth.proto", syntax="proto3")
    for message, numbers in _FIELD_NUMBERS.items():
        fields = file.message_type.add(name=message).field
        for name, number in numbers.items():
            fields.add(
                name=name,
                number=number,
                type=FieldDescriptorProto.TYPE_BYTES,
                label=FieldDescriptorProto.LABEL_REPEATED,
            )
    pool = DescriptorPool()
    pool.Add(file)
    return pool


_POOL = _declare()


def _encode(name: str, **fields: str | bytes | Sequence[str | bytes]) -> bytes:
    message = GetMessageClass(_POOL.FindMessageTypeByName(name))()
    for field, value in fields.items():
        # Protobuf leaves out an empty value.
        for item in filter(None, [value] if isinstance(value, str | bytes) else value):
            getattr(message, field).append(item.encode() if isinstance(item, str) else item)
    return message.SerializeToString()
