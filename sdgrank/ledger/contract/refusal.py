"""The two ways in which a ledger says no."""

from sdgrank.core.errors import InputError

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


class BrokenLedgerError(InputError):
    """What a store holds is not what was signed, or not what a pin saw."""

    def __init__(self, code: str, message: str, statement: int | None = None) -> None:
        super().__init__(code, message, statement)
        self.code = code
        self.message = message
        self.statement = statement

    def __str__(self) -> str:
        return self.message
