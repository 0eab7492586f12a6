"""The transaction processor, on sawtooth-sdk. Call `sdk_fixes.apply_fixes` before importing it."""

import logging
import signal
import threading
import time
from contextlib import suppress
from typing import Any, NoReturn

from sawtooth_sdk.messaging.exceptions import ValidatorConnectionError
from sawtooth_sdk.messaging.future import FutureTimeoutError
from sawtooth_sdk.processor.core import TransactionProcessor
from sawtooth_sdk.processor.exceptions import AuthorizationException, InvalidTransaction

from sdgrank.core.errors import UnfinishedError
from sdgrank.ledger.contract.refusal import RefusalError
from sdgrank.ledger.stores.sawtooth import layout
from sdgrank.ledger.stores.sawtooth.family import execute

STATE_SECONDS = 60
DRAIN_SECONDS = 1
_LOST = (ValidatorConnectionError, FutureTimeoutError)

log = logging.getLogger(__name__)


class Handler:
    family_name = layout.FAMILY
    family_versions = (layout.VERSION,)
    namespaces = (layout.NAMESPACE,)

    def apply(self, transaction: Any, context: Any) -> None:
        def get(address: str) -> bytes | None:
            entries = context.get_state([address], STATE_SECONDS)
            return entries[0].data if entries else None

        try:
            context.set_state(execute(transaction.payload, get), STATE_SECONDS)
        except RefusalError as refusal:
            _refuse(refusal.code, refusal.reason)
        except AuthorizationException:
            _refuse("other-ledger", "It was signed for another ledger than its transaction names.")
        except (*_LOST, MemoryError):
            # These say nothing of the transaction. To refuse it would part this node from the rest.
            raise
        except Exception:
            # A validator hands the same transaction to each new processor, and retries an
            # InternalError for ever: either would stall the chain.
            log.exception("The contract failed on transaction %s.", transaction.signature)
            _refuse("failed", "The contract failed on it. This is a bug; see the processor's log.")


def _refuse(code: str, reason: str) -> NoReturn:
    # A reason may quote a lone surrogate, which protobuf cannot carry.
    raise InvalidTransaction(reason.encode(errors="replace").decode(), code.encode())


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
            log.info("Connecting to %s for %s %s.", self._url, layout.FAMILY, layout.VERSION)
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
