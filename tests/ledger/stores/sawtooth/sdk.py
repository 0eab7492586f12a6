"""The SDK's own message definitions and signing code, as an oracle for the client's bytes.

Its generated modules do not import under today's protobuf without a process-wide switch, so the
classes are built here from the descriptors that those modules hold.
"""

import ast
import hashlib
import re
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import sawtooth_signing
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.message_factory import GetMessages
from sawtooth_signing.secp256k1 import Secp256k1PrivateKey, Secp256k1PublicKey

FOLDER = Path(find_spec("sawtooth_sdk").origin).parent / "protobuf"
MODULES = (
    *("transaction", "batch", "validator", "processor", "events", "state_context"),
    *("setting", "identity"),
)
CONTEXT = sawtooth_signing.create_context("secp256k1")


def descriptor(module):
    source = (FOLDER / f"{module}_pb2.py").read_text()
    literal = re.search(r"serialized_pb=_b\((.*)\)$", source, re.MULTILINE)[1]
    return FileDescriptorProto.FromString(ast.literal_eval(literal).encode("latin1"))


pb = SimpleNamespace(**GetMessages([descriptor(module) for module in MODULES]))


def signer(secret):
    return sawtooth_signing.Signer(CONTEXT, Secp256k1PrivateKey.from_hex(f"{secret:064x}"))


def is_signed(message, header):
    key = Secp256k1PublicKey.from_hex(header.signer_public_key)
    return CONTEXT.verify(message.header_signature, message.header, key)


def batch_list(transactions, key):
    """A batch made as the SDK's guide makes one."""
    public = key.get_public_key().as_hex()
    signed = []
    for transaction in transactions:
        header = pb.TransactionHeader(
            family_name=transaction.family,
            family_version=transaction.version,
            inputs=transaction.prefixes,
            outputs=transaction.prefixes,
            nonce=transaction.nonce,
            signer_public_key=public,
            batcher_public_key=public,
            payload_sha512=hashlib.sha512(transaction.payload).hexdigest(),
        ).SerializeToString()
        signed.append(
            pb.Transaction(
                header=header, header_signature=key.sign(header), payload=transaction.payload
            )
        )
    ids = [transaction.header_signature for transaction in signed]
    header = pb.BatchHeader(signer_public_key=public, transaction_ids=ids).SerializeToString()
    batch = pb.Batch(header=header, header_signature=key.sign(header), transactions=signed)
    return pb.BatchList(batches=[batch])
