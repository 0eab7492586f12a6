"""What one transaction does to Sawtooth's state: the contract, with addresses for its keys."""

from collections.abc import Callable
from functools import cache

from sdgrank.ledger.contract import apply as contract
from sdgrank.ledger.contract.refusal import OUT_OF_PLACE, UNCHANGED, RefusalError
from sdgrank.ledger.contract.statement import parse
from sdgrank.ledger.stores.sawtooth.layout import VERSION_1, AddressLayout, pack, unpack

# A node that joins later replays the chain with a later release, which must refuse the same
# transactions. So these are only what a signature or the ledger's state decides: no limit, schema
# or format, which a release may widen.
LASTING_REFUSALS = frozenset(
    {
        "compromised",
        "excluded",
        "false-result",
        "independence",
        "last-admin",
        "needs-reason",
        "not-held",
        "not-ranked",
        "other-ledger",
        OUT_OF_PLACE,
        "role",
        "signature",
        "stale",
        UNCHANGED,
    }
)


def is_committed(refusal: RefusalError, version: str) -> bool:
    """Whether the refused transaction enters a block, writing nothing, or is invalid."""
    return version != VERSION_1 and refusal.code in LASTING_REFUSALS


def execute(payload: bytes, get: Callable[[str], bytes | None]) -> dict[str, bytes]:
    """The addresses to write, with their values. Raises RefusalError.

    Only the statement's author counts. Whoever signed the transaction merely carries it.
    """
    statement = parse(payload)
    layout = AddressLayout(statement.ledger)
    place = layout.statement(statement.position)
    try:
        changes = contract.apply(cache(lambda key: unpack(key, get(layout.state(key)))), statement)
    except RefusalError as refusal:
        # If a processor dies between writing and answering, the next is given the transaction
        # with those writes in place. To refuse it then would reject a sound block.
        if refusal.code == OUT_OF_PLACE and get(place) == payload:
            return {}
        raise
    writes = {layout.state(key): pack(key, value) for key, value in changes.items()}
    writes[place] = payload
    if statement.position == 1:
        writes[layout.index_entry] = statement.ledger.encode()
    return writes
