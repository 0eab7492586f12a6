"""What one transaction does to Sawtooth's state: the contract, with addresses for its keys."""

from collections.abc import Callable
from functools import cache

from sdgrank.ledger.contract import apply as contract
from sdgrank.ledger.contract.refusal import OUT_OF_PLACE, RefusalError
from sdgrank.ledger.contract.statement import parse
from sdgrank.ledger.stores.sawtooth.layout import AddressLayout, pack, unpack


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
