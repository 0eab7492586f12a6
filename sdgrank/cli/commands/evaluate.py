from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from rich.console import Group
from rich.text import Text

from sdgrank.cli import options
from sdgrank.cli.output import Output, refuse_to_destroy, tell, warn
from sdgrank.core.errors import UsageError
from sdgrank.core.phrases import quoted
from sdgrank.report.toolkit import blocks, terminal

if TYPE_CHECKING:
    from sdgrank.evaluation.result import Evaluation


def _split(context: click.Context, option: click.Parameter, given: Any) -> tuple[str, ...]:
    return tuple(name.strip() for text in given for name in text.split(",") if name.strip())


def _types(context: click.Context, option: click.Parameter, given: Any) -> dict[str, str]:
    for text in given:
        if "=" not in text:
            raise click.BadParameter(f"{quoted(text)} is not COLUMN=TYPE.")
    return {text.rpartition("=")[0]: text.rpartition("=")[2].lower() for text in given}


def _names(flag: str, summary: str) -> Callable[[options.Command], options.Command]:
    return click.option(flag, multiple=True, callback=_split, metavar="A,B", help=summary)


def _file(
    *names: str, summary: str, required: bool = False
) -> Callable[[options.Command], options.Command]:
    return click.option(*names, type=options.PATH, metavar="FILE", required=required, help=summary)


@click.command(
    "evaluate",
    epilog=options.examples(
        "sdgrank evaluate synthetic/*.csv --real train.csv --holdout test.csv",
        "sdgrank evaluate ctgan=out.csv --real train.csv --metrics hellinger,pcd",
        "sdgrank evaluate synthetic/*.csv --real train.csv -o evaluations.csv",
        "sdgrank evaluate synthetic/*.csv --real train.csv --check evaluations.csv",
    ),
)
@click.argument("synthetic", nargs=-1, required=True)
@_file("--real", summary="The table that the generators were fitted on.", required=True)
@_file("--holdout", summary="Real rows that no generator has seen.")
@click.option("--target", metavar="COLUMN", help="The column for models to predict.")
@_names("--metrics", "[default: the spec's, or else all that apply]")
@_file("--spec", "spec_file", summary="[default: spec.yaml, if it is there]")
@_names("--quasi-identifiers", "Columns that an attacker may know.")
@_names("--sensitive", "Columns that an attacker wants to learn.")
@_names("--protected", "Columns that define groups, for fairness.")
@_names("--ignore", "Columns to leave out.")
@click.option(
    "--type",
    "types",
    multiple=True,
    callback=_types,
    metavar="COLUMN=TYPE",
    help="numeric, date, categorical, identifier or text.",
)
@click.option("--seed", type=click.IntRange(0), metavar="N", help="[default: 0]")
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="Threads. [default: every core]")
@click.option("--no-references", is_flag=True, help="Omit the copy and the fresh real rows.")
@click.option("--details", is_flag=True, help="Show values by column, pair and model.")
@_file("--check", summary="Confirm a table that was computed before.")
@click.option("--force", is_flag=True, help="Replace a table that exists.")
@options.output("text", "json", "csv", "markdown", "html")
def command(
    synthetic: tuple[str, ...],
    real: Path,
    holdout: Path | None,
    metrics: tuple[str, ...],
    spec_file: Path | None,
    seed: int | None,
    jobs: int | None,
    no_references: bool,
    details: bool,
    check: Path | None,
    force: bool,
    output: Output,
    **columns: Any,
) -> None:
    """Compute metrics for synthetic tables.

    Tables are CSV, Parquet or Excel files. A file's stem names its generator, or write NAME=FILE.
    """
    from sdgrank.evaluation import plan
    from sdgrank.spec.load import load_spec
    from sdgrank.spec.model import TableNames

    files = plan.name_files(synthetic)
    _guard(output, list(files.values()), force=force, checking=check is not None)
    if spec_file is None and options.SPEC.exists():
        spec_file = options.SPEC
        tell(Text(f"Using {spec_file}.", terminal.QUIET))
    spec = load_spec(spec_file) if spec_file else None
    wanted = plan.choose_requests(metrics, spec)
    for warning in plan.spec_warnings(spec) if spec and not metrics else ():
        warn(warning)

    from sdgrank.evaluation.check import Recorded
    from sdgrank.evaluation.evaluator import prepare
    from sdgrank.evaluation.run import run
    from sdgrank.report.evaluation.sections import column_types

    names = spec.table if spec else TableNames()
    recorded = Recorded.read(check, wanted or (), names) if check else None
    if recorded:
        wanted = wanted if metrics else recorded.requests
        seed = recorded.seed if seed is None else seed
        no_references |= not recorded.has_references
    evaluator = prepare(real, holdout, plan.choose_roles(spec, **columns), seed or 0)
    tell(Group(blocks.to_terminal([column_types(evaluator.typing)]), ""))
    with _progress() as progress:
        evaluation = run(
            evaluator,
            files,
            wanted,
            with_references=not no_references,
            jobs=jobs,
            with_pictures=output.format == "html",
            progress=progress,
        )
    for caution in evaluation.cautions:
        warn(caution)

    status = max((error.exit_status for error in evaluation.errors), default=0)
    if recorded:
        from sdgrank.report.evaluation import confirmation

        verdict = recorded.compare(evaluation)
        output.write(
            text=lambda: confirmation.to_terminal(verdict),
            json=lambda: confirmation.to_json(verdict),
        )
        status = status or int(not verdict.confirmed)
    elif len(evaluation.errors) < len(files):
        _write(evaluation, output, details=details)
    for error in evaluation.errors:
        tell(Text.assemble(("Error: ", terminal.BAD), str(error)))
    click.get_current_context().exit(status)


def _guard(output: Output, inputs: list[Path], *, force: bool, checking: bool) -> None:
    """Refuse before the work, not after it."""
    from sdgrank.tables.scores.grid import is_table as is_table_name

    if checking and output.format not in ("text", "json"):
        raise UsageError("--check reports as text or json.")
    if output.file is None:
        return
    refuse_to_destroy(output.file, [*inputs, options.SPEC])
    if not output.file.absolute().parent.is_dir():
        raise UsageError(f"There is no folder {output.file.parent} to write into.")
    is_table = output.format == "csv" or is_table_name(output.file)
    if is_table and output.file.is_file() and not force:
        raise UsageError(f"{output.file} exists already. Add --force to replace it.")


def _html(evaluation: "Evaluation") -> str:
    from sdgrank.report.evaluation.html import render

    return render(evaluation)


def _write(evaluation: "Evaluation", output: Output, *, details: bool) -> None:
    from sdgrank.report.evaluation import formats
    from sdgrank.report.evaluation import sections as evaluation_sections
    from sdgrank.report.evaluation import text as evaluation_text

    if output.format == "csv" and (gaps := evaluation_sections.gaps(evaluation)):
        tell(blocks.to_terminal(gaps))
    output.write(
        text=lambda: evaluation_text.to_terminal(evaluation, details=details),
        json=lambda: formats.to_json(evaluation),
        csv=lambda: formats.to_csv(evaluation),
        markdown=lambda: blocks.to_markdown(evaluation_sections.sections(evaluation)),
        html=lambda: _html(evaluation),
    )


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    screen = terminal.console(stderr=True)
    columns = ("Measuring", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(*columns, console=screen, transient=True, disable=not screen.is_terminal) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
