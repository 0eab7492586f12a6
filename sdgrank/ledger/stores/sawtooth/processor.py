"""The transaction processor, on sawtooth-sdk. Call `sdk_fixes.apply_fixes` before importing it."""

import logging
import signal
import threading
import time
from contextlib import suppress
from typing import Any

from sawtooth_sdk.messaging.exceptions import ValidatorConnectionError
from sawtooth_sdk.messaging.future import FutureTimeoutError
from sawtooth_sdk.processor.core import TransactionProcessor
from sawtooth_sdk.processor.exceptions import (
    AuthorizationException,
    InternalError,
    InvalidTransaction,
)

from sdgrank.core.errors import UnfinishedError
from sdgrank.ledger.contract.refusal import RefusalError
from sdgrank.ledger.stores.sawtooth import layout
from sdgrank.ledger.stores.sawtooth.family import execute, is_committed

STATE_SECONDS = 60
DRAIN_SECONDS = 1
_LOST = (ValidatorConnectionError, FutureTimeoutError)

log = logging.getLogger(__name__)


class Handler:
    family_name = layout.FAMILY
    family_versions = layout.VERSIONS
    namespaces = (layout.NAMESPACE,)

    def apply(self, transaction: Any, context: Any) -> None:
        if not (refusal := self._execute(transaction, context)):
            return
        # A reason may quote a lone surrogate, which protobuf cannot carry.
        reason = refusal.reason.encode(errors="replace").decode()
        if not is_committed(refusal, transaction.header.family_version):
            raise InvalidTransaction(reason, refusal.code.encode())
        # The validator turns a receipt down if it has abandoned the block, which is no fault.
        with suppress(InternalError):
            context.add_receipt_data(f"{refusal.code}: {reason}".encode(), STATE_SECONDS)

    def _execute(self, transaction: Any, context: Any) -> RefusalError | None:
        def get(address: str) -> bytes | None:
            entries = context.get_state([address], STATE_SECONDS)
            return entries[0].data if entries else None

        try:
            context.set_state(execute(transaction.payload, get), STATE_SECONDS)
        except RefusalError as refusal:
            return refusal
        except AuthorizationException:
            reason = "It was signed for another ledger than its transaction names."
            return RefusalError("other-ledger", reason)
        except (*_LOST, MemoryError):
            # These say nothing of the transaction. To refuse it would part this node from the rest.
            raise
        except Exception:
            # A validator hands the same transaction to each new processor, and retries an
            # InternalError for ever: either would stall the chain.
            log.exception("The contract failed on transaction %s.", transaction.signature)
            reason = "The contract failed on it. This is a bug; see the processor's log."
            return RefusalError("failed", reason)
        return None


def serve(url: str) -> None:
    """Judge transactions until SIGINT or SIGTERM."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # The SDK hangs or spins if a signal finds it at the wrong moment, so it has its own thread.
    worker = _Worker(url)
    try:
        worker.start()
        worker.join()
    except KeyboardInterrupt:
        worker.take_leave()
    else:
        raise UnfinishedError(f"The processor for {url} has stopped. The log above says why.")


class _Worker(threading.Thread):
    def __init__(self, url: str) -> None:
        super().__init__(daemon=True)
        self._url = url
        self._processor: Any = None

    def run(self) -> None:
        """The SDK registers again after a restart, unless that falls inside certain exchanges."""
        while True:
            log.info("Connecting to %s.", self._url)
            self._processor = TransactionProcessor(self._url)
            self._processor.add_handler(Handler())
            try:
                self._processor.start()
            except _LOST:
                log.warning("Lost the validator in the middle of an exchange.")
                self._processor.stop()
            else:
                return

    def take_leave(self) -> None:
        """Ask for no more transactions, and give those on their way a moment to finish."""
        if self._processor:
            with suppress(*_LOST):
                self._processor._unregister()
                time.sleep(DRAIN_SECONDS)
