"""Arguments and options that several commands share."""

import functools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

from sdgrank.cli.output import Output, refuse_to_destroy
from sdgrank.core.errors import UsageError
from sdgrank.core.phrases import listed

Command = Callable[..., Any]

SPEC = Path("spec.yaml")
EVALUATIONS = Path("evaluations.csv")
PATH = click.Path(path_type=Path)

_SUFFIXES = {
    ".txt": "text",
    ".json": "json",
    ".csv": "csv",
    ".md": "markdown",
    ".html": "html",
    ".htm": "html",
    ".yaml": "yaml",
    ".yml": "yaml",
}

purpose = click.option("--purpose", metavar="NAME", help="Only this purpose.")
dataset = click.option("--dataset", metavar="NAME", help="Only this data set.")


def evaluations(help_text: str) -> Callable[[Command], Command]:
    """`--evaluations F`, repeatable, passed on as `tables`."""
    return click.option(
        "--evaluations",
        "tables",
        type=PATH,
        multiple=True,
        metavar="FILE",
        help=f"{help_text} Repeat for several files.",
    )


def refuse_stdin(tables: tuple[Path, ...]) -> None:
    if Path("-") in tables:
        raise UsageError("Each spec reads the table anew, so name a file, not standard input.")


def examples(*lines: str) -> str:
    """A command's epilog. Click leaves a paragraph unwrapped if it starts with `\\b`."""
    return "\b\nExamples:\n" + "\n".join(f"  {line}" for line in lines)


def spec_and_evaluations(command: Command) -> Command:
    """`[SPEC] [EVALUATIONS]...`, passed on as `spec_file` and `tables`, with their defaults."""

    @click.argument("files", nargs=-1, type=PATH, metavar="[SPEC] [EVALUATIONS]...")
    @functools.wraps(command)
    def wrapper(files: tuple[Path, ...], **others: Any) -> Any:
        from sdgrank.tables.scores.grid import is_table

        # `sdgrank rank results.csv` means the table, beside the usual spec.
        spec_file = next((it for it in files if it.suffix.lower() in (".yaml", ".yml")), None)
        if spec_file is None:
            spec_file = files[0] if files and not is_table(files[0]) else SPEC
        tables = [file for file in files if file is not spec_file]
        return command(spec_file=spec_file, tables=tuple(tables) or (EVALUATIONS,), **others)

    return wrapper


def output(*formats: str) -> Callable[[Command], Command]:
    """`--format` and `-o`, passed on as `output`. The first format is the default.

    Put it last among the decorators. It refuses an `-o` that names any path passed to the command.
    """

    def decorate(command: Command) -> Command:
        @click.option(
            "--format",
            "output_format",
            type=click.Choice(formats, case_sensitive=False),
            help=f"[default: {formats[0]}, or by the suffix of -o]",
        )
        @click.option(
            "-o", "--output", "output_file", type=PATH, metavar="FILE", help="Write to a file."
        )
        @functools.wraps(command)
        def wrapper(**others: Any) -> Any:
            chosen, file = others.pop("output_format"), others.pop("output_file")
            if file is None or str(file) == "-":
                return command(output=Output(chosen or formats[0], None), **others)
            refuse_to_destroy(file, _paths(tuple(others.values())))
            if file.name in (SPEC.name, EVALUATIONS.name) and "force" not in others:
                refuse_to_destroy(file, [file])
            return command(output=Output(chosen or _format_of(file, formats), file), **others)

        return wrapper

    return decorate


def _format_of(file: Path, formats: tuple[str, ...]) -> str:
    offered = {suffix: name for suffix, name in _SUFFIXES.items() if name in formats}
    if file.suffix.lower() not in offered:
        raise UsageError(
            f"The name {file} does not tell the format. "
            f"End it in {listed(offered, 'or')}, or give --format."
        )
    return offered[file.suffix.lower()]


def _paths(value: object) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, tuple | list):
        for item in value:
            yield from _paths(item)
