from typing import Annotated

from sdgrank.cli import options
from sdgrank.cli.app import App, argument, examples
from sdgrank.cli.output import Output

app = App()


@app.callback(epilog=examples("sdgrank key new data-team"))
def key() -> None:
    """Make a key to sign with."""


@app.command(epilog=examples("sdgrank key new data-team"))
@options.output("text", "json")
def new(output: Output, name: Annotated[str, argument("NAME")]) -> None:
    """Write NAME.priv and NAME.pub, in Sawtooth's format.

    They go to the folder SDGRANK_KEYS, by default ~/.sawtooth/keys. No key is ever overwritten.
    """
    from sdgrank.api.ledger.new_key import new_key
    from sdgrank.report.toolkit.markup import json_text

    key = new_key(name)
    private, public = key.private_file, key.public_file
    output.write_or_print(
        text=lambda: (
            f"Wrote {private}. Keep it to yourself.\n"
            f"Wrote {public}. Give it to the ledger's admin:\n  {key.public}"
        ),
        json=lambda: json_text({"key": key.public, "private": str(private), "public": str(public)}),
    )
