from pathlib import Path
from typing import Annotated

import typer

from sdgrank.cli import ledger_options, options
from sdgrank.cli.app import App, argument, examples
from sdgrank.cli.output import Output

app = App()


@app.command(
    "verify",
    epilog=examples(
        "sdgrank verify synthetic.csv",
        "sdgrank verify synthetic.csv --ledger ledger.jsonl --purpose education",
        "sdgrank verify tables/ --ledger http://host:8008",
    ),
)
@options.output("text", "json", "markdown")
def command(
    output: Output,
    released: Annotated[Path, argument("FILE")],
    purpose: Annotated[
        str | None, typer.Option(metavar="NAME", help="It must be released for this purpose.")
    ] = None,
    pins: ledger_options.Pins = (),
    where: ledger_options.Where = None,
) -> None:
    """Tell whether a file is a release that still stands.

    FILE may be a folder of linked tables. An export of the ledger is enough; ledger.jsonl is found
    by itself. The exit status is 1 unless the file is recorded and its release stands.
    """
    from sdgrank.api.verify import verify

    result = verify(released, where, purpose=purpose, pins=pins)
    output.write(text=result.__rich__, json=result.to_json, markdown=result.to_markdown)
    if not result.stands:
        raise typer.Exit(1)
