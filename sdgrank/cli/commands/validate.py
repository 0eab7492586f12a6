from pathlib import Path
from typing import Annotated

import typer

from sdgrank.cli import options
from sdgrank.cli.app import App, argument, examples
from sdgrank.cli.output import Output

app = App()


@app.command(
    "validate",
    epilog=examples(
        "sdgrank validate",
        "sdgrank validate spec.yaml --evaluations evaluations.csv",
        "sdgrank validate specs/*.yaml --format github",
    ),
)
@options.output("text", "json", "markdown", "github")
def command(
    output: Output,
    files: Annotated[tuple[Path, ...], argument("[SPEC]...")] = (),
    tables: Annotated[
        tuple[Path, ...], options.evaluations("Check that this table fits the spec.")
    ] = (),
    plugins: Annotated[
        tuple[Path, ...],
        typer.Option("--plugin", metavar="FILE.py", help="Run a file of your own metrics first."),
    ] = (),
) -> None:
    """Check specs and study files, and report every fault.

    SPEC is spec.yaml unless you name others. The exit status is 1 if there is an error; warnings
    leave it 0.
    """
    from sdgrank.api.validate import validate
    from sdgrank.report import problems as report
    from sdgrank.report.toolkit import markup, terminal

    if len(files) > 1:
        options.refuse_stdin(tables)
    validations = [
        validate(file, tables or None, plugins=plugins) for file in files or (options.SPEC,)
    ]
    problems = [problem for validation in validations for problem in validation.problems]
    output.write(
        text=lambda: terminal.sections(it.__rich__() for it in validations),
        json=lambda: markup.json_text(report.to_dict(problems)),
        markdown=lambda: report.to_markdown(problems),
        github=lambda: report.to_github(problems),
    )
    if not report.is_valid(problems):
        raise typer.Exit(1)
