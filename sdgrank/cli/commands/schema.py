from typing import Annotated, Literal

from sdgrank.cli import options
from sdgrank.cli.app import App, argument, examples
from sdgrank.cli.output import Output

app = App()


@app.command("schema", epilog=examples("sdgrank schema spec -o spec.schema.json"))
@options.output("json")
def command(
    output: Output,
    kind: Annotated[
        Literal["spec", "study", "result", "dossier"], argument("[spec|study|result|dossier]")
    ] = "spec",
) -> None:
    """Print a JSON Schema, for editors and other tools."""
    from sdgrank.spec.schema import schema_text

    output.write(json=lambda: schema_text(kind))
