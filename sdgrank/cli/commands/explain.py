from typing import Annotated

import typer

from sdgrank.cli import options
from sdgrank.cli.analysis import FORMATS, finish
from sdgrank.cli.app import App, examples
from sdgrank.cli.output import Output

app = App()


@app.command(
    "explain",
    epilog=examples(
        "sdgrank explain",
        "sdgrank explain --purpose public-release --generator ctgan",
    ),
)
@options.output(*FORMATS)
def command(
    output: Output,
    files: options.SpecAndTables = (),
    purpose: options.Purpose = None,
    generator: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this generator, against the winner.")
    ] = None,
    dataset: options.Dataset = None,
) -> None:
    """Say why each generator stands where it does.

    Shows what each metric adds to a score, which values it favours, and what separates first from
    second.
    """
    from sdgrank.api.explain import explain

    spec, tables = options.spec_and_tables(files)
    explained = explain(spec, tables, purpose=purpose, generator=generator, dataset=dataset)
    finish(output, explained, explained.result)
