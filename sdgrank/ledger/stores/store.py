"""What every store of a ledger offers. Nothing read from one is trusted until it is replayed."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import Self

from sdgrank.ledger.contract.signing import Key

Progress = Callable[[str], None]


class LedgerStore(ABC):
    """One ledger: its statements in order, and the contract's state after the last of them.

    A store that cannot be reached raises UnfinishedError. One that answers nonsense raises
    BrokenLedgerError. One that holds no ledger yet has no statements and no state.
    """

    where: str
    """The place, fit for a message or a pin: it holds no credentials."""

    @abstractmethod
    def statements(self, start: int = 1) -> Iterator[bytes]:
        """Each statement from position `start` to the end, without holding them all at once."""

    def statement(self, position: int) -> bytes | None:
        return next(self.statements(position), None)

    @abstractmethod
    def read(self, key: str) -> bytes | None:
        """The present value of one state key."""

    @abstractmethod
    def state(self) -> dict[str, bytes] | None:
        """Every state key as it stood at one moment. None if this kind of store keeps no state."""

    @abstractmethod
    def append(self, raw: bytes, carrier: Key) -> None:
        """Put a statement to the contract, and return once it and its effects are safely kept.

        Raises the contract's RefusalError, with its code and reason, and then keeps nothing.
        `carrier` signs whatever the store wraps a statement in; it need not be the author.
        """

    def extend(self, statements: Iterable[bytes], carrier: Key) -> None:
        """Append in order. After a failure, the store holds some first part of them."""
        for raw in statements:
            self.append(raw, carrier)

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
