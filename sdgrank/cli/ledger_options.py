"""What the commands that read or write a ledger share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sdgrank.cli.output import Output, tell, warn

if TYPE_CHECKING:
    from sdgrank.api.ledger.ledger import Ledger
    from sdgrank.api.ledger.results import RecordResult

Where = Annotated[
    str | None,
    typer.Option(
        "--ledger",
        metavar="WHERE",
        help="A file, an export or a Sawtooth URL. "
        "[default: SDGRANK_LEDGER, the place in ledger.pin, ledger.db]",
    ),
]
Key = Annotated[
    str | None,
    typer.Option(
        "--key",
        metavar="NAME|PATH",
        help="The key to sign with. [default: SDGRANK_KEY, the login name]",
    ),
]
Reason = Annotated[str, typer.Option("--reason", metavar="TEXT", help="Why; it is signed too.")]
Purposes = Annotated[
    tuple[str, ...],
    typer.Option("--purpose", metavar="NAME", help="Only this purpose. Repeatable."),
]

Pins = Annotated[
    tuple[Path, ...],
    typer.Option(
        "--pin",
        metavar="FILE",
        help="Your own copy of a pin, checked besides ledger.pin and its history in git.",
    ),
]


def ledger_at(where: str | None) -> "Ledger":
    from sdgrank.api.ledger.ledger import Ledger

    return Ledger(where, progress=tell, warn=warn)


def show_recorded(result: "RecordResult", output: Output) -> None:
    from sdgrank.report.toolkit.markup import json_text

    renderers = {"text": result.__rich__, "json": lambda: json_text(result.to_dict())}
    output.write_or_print(**renderers)
