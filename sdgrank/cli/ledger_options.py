"""What the commands that read or write a ledger share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from sdgrank.cli.output import Output, tell, warn
from sdgrank.core.errors import SdgrankError

if TYPE_CHECKING:
    from sdgrank.ledger.client.pin import Pin
    from sdgrank.ledger.client.writer import Receipt, Writer
    from sdgrank.ledger.stores.store import LedgerStore

Where = Annotated[
    str | None,
    typer.Option(
        "--ledger",
        envvar="SDGRANK_LEDGER",
        show_envvar=False,
        metavar="WHERE",
        help="A file or a Sawtooth URL. "
        "[default: SDGRANK_LEDGER, the place in ledger.pin, ledger.db]",
    ),
]
Key = Annotated[
    str | None,
    typer.Option(
        "--key",
        envvar="SDGRANK_KEY",
        show_envvar=False,
        metavar="NAME|PATH",
        help="The key to sign with. [default: SDGRANK_KEY, the login name]",
    ),
]
Reason = Annotated[str, typer.Option("--reason", metavar="TEXT", help="Why; it is signed too.")]
Purposes = Annotated[
    tuple[str, ...],
    typer.Option("--purpose", metavar="NAME", help="Only this purpose. Repeatable."),
]


@contextmanager
def opened(where: str | None) -> Iterator[tuple["LedgerStore", "Pin | None"]]:
    from sdgrank.ledger.client.pin import folder_pin
    from sdgrank.ledger.stores.location import open_pinned

    pin = folder_pin()
    with open_pinned(where, pin, tell) as store:
        yield store, pin


@contextmanager
def writing(where: str | None, key: str | None) -> Iterator["Writer"]:
    from sdgrank.ledger.client.keys import load_key
    from sdgrank.ledger.client.writer import Writer

    with opened(where) as (store, pin):
        yield Writer(store, load_key(key), pin)


def pin_receipt(receipt: "Receipt") -> None:
    from sdgrank.ledger.client.writer import advance_pin

    if receipt.statement:
        try:
            advance_pin(receipt.where, receipt.statement)
        except (OSError, SdgrankError) as error:
            # The statement stands, and a pin that lags is valid: this is no failure to retry.
            warn(f"The statement is recorded, but ledger.pin could not be advanced: {error}")


def conclude(receipt: "Receipt", output: Output, details: Sequence[str] = ()) -> None:
    """Advance the pin, and show what was recorded."""
    from sdgrank.report.ledger import statements as report

    pin_receipt(receipt)
    output.write(
        text=lambda: report.receipt_to_terminal(receipt, details),
        json=lambda: report.receipt_to_json(receipt),
    )
