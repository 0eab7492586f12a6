import click

from sdgrank.cli import options
from sdgrank.cli.output import Output


@click.group("key", epilog=options.examples("sdgrank key new data-team"))
def command() -> None:
    """Make a key to sign with."""


@command.command(epilog=options.examples("sdgrank key new data-team"))
@click.argument("name")
@options.output("text", "json")
def new(name: str, output: Output) -> None:
    """Write NAME.priv and NAME.pub, in Sawtooth's format.

    They go to the folder SDGRANK_KEYS, by default ~/.sawtooth/keys. No key is ever overwritten.
    """
    from sdgrank.ledger.client.keys import key_file, new_key
    from sdgrank.report.toolkit.markup import json_text

    key = new_key(name)
    private, public = key_file(key.name), key_file(key.name, ".pub")
    output.write(
        text=lambda: (
            f"Wrote {private}. Keep it to yourself.\n"
            f"Wrote {public}. Give it to the ledger's admin:\n  {key.public}"
        ),
        json=lambda: json_text({"key": key.public, "private": str(private), "public": str(public)}),
    )
