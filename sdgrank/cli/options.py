"""Arguments and options that several commands share."""

import functools
import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from sdgrank.cli.app import argument
from sdgrank.cli.output import Output
from sdgrank.core.errors import UsageError
from sdgrank.core.outputs import check_destination, refuse_input
from sdgrank.core.phrases import listed
from sdgrank.core.project import EVALUATIONS as EVALUATIONS
from sdgrank.core.project import SPEC as SPEC

Command = Callable[..., Any]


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

Purpose = Annotated[
    str | None, typer.Option("--purpose", metavar="NAME", help="Only this purpose.")
]
Dataset = Annotated[
    str | None, typer.Option("--dataset", metavar="NAME", help="Only this data set.")
]
SpecAndTables = Annotated[tuple[Path, ...], argument("[SPEC] [EVALUATIONS]...")]
_OutputFile = Annotated[
    Path | None, typer.Option("-o", "--output", metavar="FILE", help="Write to a file.")
]


def evaluations(help_text: str) -> Any:
    """`--evaluations FILE`, repeatable."""
    return typer.Option(
        "--evaluations", metavar="FILE", help=f"{help_text} Repeat for several files."
    )


def refuse_stdin(tables: tuple[Path, ...]) -> None:
    if Path("-") in tables:
        raise UsageError("Each spec reads the table anew, so name a file, not standard input.")


def spec_and_tables(files: tuple[Path, ...]) -> tuple[Path, tuple[Path, ...]]:
    """What a `SpecAndTables` argument names, with the defaults filled in."""
    from sdgrank.tables.scores.grid import is_table

    # `sdgrank rank results.csv` means the table, beside the usual spec.
    spec = next((it for it in files if it.suffix.lower() in (".yaml", ".yml")), None)
    if spec is None:
        spec = files[0] if files and not is_table(files[0]) else SPEC
    return spec, tuple(file for file in files if file is not spec) or (EVALUATIONS,)


def output(*formats: str) -> Callable[[Command], Command]:
    """Fill a command's parameter `output` from `--format` and `-o`.

    The first format is the default. An `-o` that would destroy a file is refused before any work.
    """
    format_option = typer.Option(
        "--format",
        case_sensitive=False,
        metavar=f"[{'|'.join(formats)}]",
        help=f"[default: {formats[0]}, or by the suffix of -o]",
    )
    added = {
        "output_format": Annotated[Literal[formats] | None, format_option],
        "output_file": _OutputFile,
    }

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(output_format: str | None, output_file: Path | None, **others: Any) -> Any:
            return command(output=_chosen(output_format, output_file, formats, others), **others)

        # Typer finds a command's options in its signature.
        own = [it for it in inspect.signature(command).parameters.values() if it.name != "output"]
        new = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in added
        ]
        wrapper.__dict__["__signature__"] = inspect.Signature([*own, *new])
        wrapper.__annotations__ = command.__annotations__ | added
        return wrapper

    return decorate


def _chosen(
    named: str | None, file: Path | None, formats: tuple[str, ...], others: dict[str, Any]
) -> Output:
    if file is None or str(file) == "-":
        return Output(named or formats[0], None)
    refuse_input(file, _paths(tuple(others.values())))
    if "force" not in others:
        check_destination(file, [SPEC, EVALUATIONS, file.parent / EVALUATIONS])
    elif file.exists():
        # Such a command asks for --force in its own words, where that would help.
        check_destination(file, force=True)
    return Output(named or _format_of(file, formats), file)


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
