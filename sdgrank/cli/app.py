"""Typer as every command uses it: plain help, and no traceback that shows local values."""

from collections.abc import Callable
from typing import Any

import typer
from typer.core import TyperArgument, TyperCommand
from typer.models import CommandFunctionType


class App(typer.Typer):
    def __init__(self, **settings: Any) -> None:
        super().__init__(
            add_completion=False,
            no_args_is_help=True,
            pretty_exceptions_enable=False,
            rich_markup_mode=None,
            **settings,
        )

    def command(
        self, name: str | None = None, **settings: Any
    ) -> Callable[[CommandFunctionType], CommandFunctionType]:
        return super().command(name, cls=_Command, **settings)


class _Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        """Each argument as its metavar spells it. Typer would add brackets or braces."""
        arguments = (it for it in self.params if isinstance(it, TyperArgument))
        return ["[OPTIONS]", *(it.metavar or it.name.upper() for it in arguments)]


def argument(metavar: str, **settings: Any) -> Any:
    """An argument that the usage line shows and the command's docstring explains."""
    return typer.Argument(metavar=metavar, hidden=True, **settings)


def examples(*lines: str) -> str:
    """A command's epilog. Typer leaves a paragraph unwrapped if it starts with `\\b`."""
    return "\b\nExamples:\n" + "\n".join(f"  {line}" for line in lines)
