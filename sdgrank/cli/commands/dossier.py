from pathlib import Path
from typing import Annotated

import typer

from sdgrank.cli import options
from sdgrank.cli.analysis import renderers
from sdgrank.cli.app import App, examples
from sdgrank.cli.output import Output, tell, warn

app = App()


@app.command(
    "dossier",
    epilog=examples(
        "sdgrank dossier -o dossier.html",
        "sdgrank dossier --purpose public-release --generator cart -o dossier.md",
    ),
)
@options.output("text", "html", "markdown", "json")
def command(
    output: Output,
    files: options.SpecAndTables = (),
    purpose: options.Purpose = None,
    generator: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="[default: those released, or else the winners]"),
    ] = None,
    notes: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Contact, licence and source. [default: dossier.yaml]"),
    ] = None,
) -> None:
    """Write the one document that a privacy board reads.

    It draws on whatever the folder holds: the spec, the evaluations and their evidence, a study's
    record, and the ledger. The exit status is 0 whatever the decision.
    """
    from sdgrank.api.dossier import dossier

    spec, tables = options.spec_and_tables(files)
    written = dossier(
        spec if spec in files else None,
        tables if tables[0] in files else None,
        purpose=purpose,
        generator=generator,
        notes=notes,
    )
    for sentence in written.project.discrepancies:
        warn(sentence)
    output.write(**renderers(written), html=written.to_html)
    if output.format == "text" and not output.file:
        tell("\n`sdgrank dossier -o dossier.html` writes this with its charts, ready to print.")
