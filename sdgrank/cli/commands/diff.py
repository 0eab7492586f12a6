from pathlib import Path
from typing import Annotated

import typer

from sdgrank.cli import options
from sdgrank.cli.analysis import FORMATS, renderers
from sdgrank.cli.app import App, argument, examples
from sdgrank.cli.output import Output, warn
from sdgrank.core.errors import ProblemsError
from sdgrank.core.outputs import refuse_input

app = App()


@app.command(
    "diff",
    epilog=examples(
        "sdgrank diff HEAD",
        "sdgrank diff origin/main specs/release.yaml --format markdown",
        "sdgrank diff old.yaml new.yaml --evaluations results.csv --exit-code",
    ),
)
@options.output(*FORMATS, "github")
def command(
    output: Output,
    old: Annotated[str, argument("OLD")],
    new: Annotated[str | None, argument("[NEW]")] = None,
    tables: Annotated[
        tuple[Path, ...],
        options.evaluations(
            "Rank this table under both specs. [default: evaluations.csv, if it exists]"
        ),
    ] = (),
    exit_code: Annotated[
        bool, typer.Option("--exit-code", help="Exit with status 1 if the meaning changed.")
    ] = False,
) -> None:
    """Say what a change of spec means and whom it moves.

    OLD and NEW are files, git revisions or REVISION:FILE. NEW is spec.yaml unless you name
    another. Comments, key order and the spelling of numbers are no change.
    """
    from sdgrank.api.diff import diff
    from sdgrank.spec.revisions import versions

    options.refuse_stdin(tables)
    if output.file:
        refuse_input(output.file, [version.file for version in versions(old, new)])
    usual = [options.EVALUATIONS] if options.EVALUATIONS.is_file() else None
    try:
        reviewed = diff(old, new, tables or usual)
    except ProblemsError as error:
        if tables or error.problems[0].file != str(options.EVALUATIONS):
            raise
        reviewed = diff(old, new)
        warn(f"The usual table fits neither spec, so it is left out. {error.problems[0]}")
    output.write(**renderers(reviewed), github=reviewed.to_github)
    if exit_code and reviewed.changes:
        raise typer.Exit(1)
