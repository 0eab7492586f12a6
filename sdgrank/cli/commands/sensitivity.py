from typing import Annotated

import typer

from sdgrank.cli import options
from sdgrank.cli.analysis import FORMATS, finish
from sdgrank.cli.app import App, examples
from sdgrank.cli.output import Output

app = App()


@app.command(
    "sensitivity",
    epilog=examples(
        "sdgrank sensitivity",
        "sdgrank sensitivity --purpose public-release --samples 100000 --format json",
    ),
)
@options.output(*FORMATS)
def command(
    output: Output,
    files: options.SpecAndTables = (),
    purpose: options.Purpose = None,
    dataset: options.Dataset = None,
    samples: Annotated[
        int, typer.Option(metavar="INTEGER", help="How many weightings to draw.")
    ] = 10_000,
    seed: Annotated[
        int, typer.Option(metavar="INTEGER", help="The same seed gives the same figures.")
    ] = 0,
) -> None:
    """Say how robust each ranking is.

    Shows who wins under other weights, the smallest change of one weight that changes the winner,
    whose removal reorders the rest, intervals over runs, and which generators are dominated.
    """
    from sdgrank.api.sensitivity import sensitivity

    spec, tables = options.spec_and_tables(files)
    found = sensitivity(spec, tables, purpose=purpose, dataset=dataset, samples=samples, seed=seed)
    finish(output, found, found.result)
