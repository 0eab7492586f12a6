"""The transaction family with no client that checks first, and with no processor."""

import secrets

from sdgrank.ledger.contract.refusal import RefusalError
from sdgrank.ledger.stores.sawtooth import layout
from sdgrank.ledger.stores.sawtooth.family import execute
from sdgrank.ledger.stores.sawtooth.wire import Transaction, sign_batch
from tests.ledger.chain import FOUNDER
from tests.ledger.stores.sawtooth.stand_in import InvalidError


def carrying(chain, payload, version=layout.VERSION_2, carrier=FOUNDER):
    at = layout.AddressLayout(chain.head.ledger)
    prefixes = [at.index_entry, at.prefix]
    transaction = Transaction(layout.FAMILY, version, prefixes, secrets.token_hex(8), payload)
    return sign_batch([transaction], carrier)


def in_process(payload, state):
    """The family as version 1 runs it, with no processor."""
    try:
        state |= execute(payload, state.get)
    except RefusalError as refusal:
        raise InvalidError(refusal.reason, refusal.code.encode()) from None
