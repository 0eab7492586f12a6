"""Where a ledger lies in Sawtooth's state. Both versions of the transaction family share it.

    namespace 00 ledger                the ledger's id, so that ledgers can be listed
    namespace 01 ledger 00 group slot  a statement, as it was signed
    namespace 01 ledger 01 hash        a key of the contract's state, a line feed, and its value

`ledger` is the first 32 digits of the id. All of one ledger is read by prefix, so what else the
network holds costs its readers nothing.
"""

import hashlib

FAMILY = "sdgrank"
# Version 1 answers a refusal with an invalid transaction. Under PBFT only the primary learns of
# that, and the batch stays in every queue. Version 2 commits it, and writes nothing.
VERSION_1, VERSION_2 = "1", "2"
VERSIONS = (VERSION_1, VERSION_2)
NAMESPACE = hashlib.sha512(FAMILY.encode()).hexdigest()[:6]
INDEX = f"{NAMESPACE}00"
ADDRESS_DIGITS = 70
# For each page of a listing the validator loads the whole prefix, so prefixes are kept small.
GROUP_SIZE = 32


class AddressLayout:
    def __init__(self, ledger: str) -> None:
        digits = ledger.removeprefix("sha256:")[:32]
        self.index_entry = f"{INDEX}{digits}".ljust(ADDRESS_DIGITS, "0")
        self.prefix = f"{NAMESPACE}01{digits}"
        self.state_prefix = f"{self.prefix}01"

    def group(self, position: int) -> str:
        """The prefix that a statement shares with its neighbours."""
        return f"{self.prefix}00{(position - 1) // GROUP_SIZE:026x}"

    def statement(self, position: int) -> str:
        return f"{self.group(position)}{(position - 1) % GROUP_SIZE:02x}"

    def state(self, key: str) -> str:
        return (self.state_prefix + hashlib.sha256(key.encode()).hexdigest())[:ADDRESS_DIGITS]


def pack(key: str, value: bytes) -> bytes:
    return f"{key}\n".encode() + value


def unpack(key: str, entry: bytes | None) -> bytes | None:
    """The value in an entry, if it is this key's."""
    label = pack(key, b"")
    return entry[len(label) :] if entry and entry.startswith(label) else None


def key_of(entry: bytes) -> str:
    return entry.partition(b"\n")[0].decode(errors="replace")
