from pathlib import Path
from typing import Annotated

import typer

from sdgrank.cli import options
from sdgrank.cli.analysis import FORMATS, finish
from sdgrank.cli.app import App, examples
from sdgrank.cli.output import Output

app = App()


@app.command(
    "compare",
    epilog=examples("sdgrank compare", "sdgrank compare --truth panel.csv --format json"),
)
@options.output(*FORMATS)
def command(
    output: Output,
    files: options.SpecAndTables = (),
    truth: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A ranking to compare with: columns generator, rank and perhaps purpose.",
        ),
    ] = None,
    purpose: options.Purpose = None,
    dataset: options.Dataset = None,
) -> None:
    """Measure how far purposes, methods and metrics agree.

    Gives Kendall's tau-b and Spearman's rho between purposes, with two simpler methods and with a
    ranking of your own. With several data sets, it adds each metric's wins and stability.
    """
    from sdgrank.api.compare import compare

    spec, tables = options.spec_and_tables(files)
    compared = compare(spec, tables, truth=truth, purpose=purpose, dataset=dataset)
    finish(output, compared, compared.result)
