"""The ways in which a ledger says no."""

from collections.abc import Iterator
from contextlib import contextmanager

from sdgrank.core.errors import InputError
from sdgrank.core.versions import UPGRADE, UpgradeError

# Two codes that a writer acts on. The others are listed in docs/formats.md.
OUT_OF_PLACE = "out-of-place"
UNCHANGED = "unchanged"


class RefusalError(InputError):
    """The contract does not accept a statement. Nothing has changed."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(code, reason)
        self.code = code
        self.reason = reason

    def __str__(self) -> str:
        return self.reason


class TooNewError(RefusalError, UpgradeError):
    """A refusal to judge what a later release wrote. It is no sign of tampering."""

    def __init__(self, reason: str) -> None:
        super().__init__(UPGRADE, reason)
        self.args, self.problem = (reason,), None


@contextmanager
def refusing_newer() -> Iterator[None]:
    """Every node of one release must refuse such a statement alike, so it is a RefusalError."""
    try:
        yield
    except UpgradeError as error:
        raise TooNewError(str(error)) from None


class BrokenLedgerError(InputError):
    """What a store holds is not what was signed, or not what a pin saw."""

    def __init__(self, code: str, message: str, statement: int | None = None) -> None:
        super().__init__(code, message, statement)
        self.code = code
        self.message = message
        self.statement = statement

    def __str__(self) -> str:
        return self.message
