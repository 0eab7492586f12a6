"""The options of `init` and `evaluate` that say what the real table's columns hold."""

from typing import Annotated, Any

import typer

from sdgrank.core.phrases import quoted


def _split(given: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name.strip() for text in given for name in text.split(",") if name.strip())


def names(summary: str) -> Any:
    """An option that takes several names, with commas or by repeating it."""
    return typer.Option(callback=_split, metavar="A,B", help=summary)


def column(summary: str) -> Any:
    return typer.Option(metavar="COLUMN", help=summary)


Target = Annotated[str | None, column("The column for models to predict.")]
Person = Annotated[str | None, column("Rows with one value here are one person's.")]
Order = Annotated[str | None, column("A person's rows follow each other in this order.")]
Weight = Annotated[str | None, column("The survey weight.")]
QuasiIdentifiers = Annotated[tuple[str, ...], names("Columns that an attacker may know.")]
Sensitive = Annotated[tuple[str, ...], names("Columns that an attacker wants to learn.")]
Protected = Annotated[tuple[str, ...], names("Columns that define groups, for fairness.")]
Ignore = Annotated[tuple[str, ...], names("Columns to leave out of all but the leak tests.")]
Missing = Annotated[
    tuple[str, ...], typer.Option(metavar="TEXT", help="Another spelling of a missing value.")
]
Types = Annotated[
    tuple[str, ...],
    typer.Option(
        "--type", metavar="COLUMN=TYPE", help="numeric, date, categorical, identifier or text."
    ),
]
Formats = Annotated[
    tuple[str, ...],
    typer.Option(
        "--column-format",
        metavar="COLUMN=FORMAT",
        help="How dates or numbers are written: %d/%m/%Y.",
    ),
]


def types(given: tuple[str, ...]) -> dict[str, str]:
    return {name: kind.lower() for name, kind in _by_column(given, "--type", "TYPE").items()}


def formats(given: tuple[str, ...]) -> dict[str, str]:
    return _by_column(given, "--column-format", "FORMAT")


def _by_column(given: tuple[str, ...], option: str, setting: str) -> dict[str, str]:
    for text in given:
        if "=" not in text:
            message = f"{quoted(text)} is not COLUMN={setting}."
            raise typer.BadParameter(message, param_hint=f"'{option}'")
    return {text.rpartition("=")[0]: text.rpartition("=")[2] for text in given}


def one(given: tuple[str, ...], option: str) -> str | None:
    """An option that names one table. Typer would keep the last of several without a word."""
    if len(given) > 1:
        message = f"It is given {len(given)} times. Name one table, or a folder of linked tables."
        raise typer.BadParameter(message, param_hint=f"'{option}'")
    return given[0] if given else None
