"""The `sdgrank` program: finds the command, and turns each failure into words and a status."""

import os
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer._completion_classes import completion_init
from typer.core import TyperGroup

import sdgrank
from sdgrank.cli.app import App
from sdgrank.core.errors import ProblemsError, SdgrankError, UnfinishedError
from sdgrank.core.phrases import printable, quoted, suggestion
from sdgrank.core.versions import UpgradeError

SECTIONS = {
    "Write a spec": ("init", "validate", "diff", "schema"),
    "Measure generators": ("evaluate", "study", "metrics"),
    "Choose a generator": ("rank", "explain", "sensitivity", "compare"),
    "Sign and audit": (
        "dossier",
        "key",
        "ledger",
        "record",
        "audit",
        "verify",
        "network",
        "processor",
    ),
    "Set up": ("completion",),
}
# For these, status 1 is a verdict, which a format that is too new does not allow.
_JUDGES = ("audit", "verify")
INTERRUPTED = 130
COMPLETE = "_SDGRANK_COMPLETE"


class Program(TyperGroup):
    """Imports a command's module only when that command is called."""

    def list_commands(self, ctx: Any) -> list[str]:
        return [name for names in SECTIONS.values() for name in names]

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self.list_commands(ctx):
            hint = suggestion(cmd_name, self.list_commands(ctx))
            ctx.fail(f"There is no command {quoted(cmd_name)}. {hint}")
        return typer.main.get_command(import_module(f"sdgrank.cli.commands.{cmd_name}").app)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [
                        (f"{name:11}", self.get_command(ctx, name).get_short_help_str(64))
                        for name in names
                    ]
                )

    def main(self, *args: Any, **settings: Any) -> Any:
        # Typer would set completion up only along with two options of its own.
        completion_init()
        settings["complete_var"] = COMPLETE
        try:
            return super().main(*args, **settings)
        except OSError as error:
            # The program's own help and version are printed before any command is invoked.
            sys.exit(_report(_expected(error)))

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except typer.BadParameter as error:
            # Pydantic, which checks values for Typer, puts its own category first.
            error.message = error.message.removeprefix("Value error, ")
            raise
        except (typer.TyperException, typer.Exit, typer.Abort, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            typer.echo("Interrupted.", err=True)
            ctx.exit(INTERRUPTED)
        except Exception as error:
            status = _report(_expected(error))
            is_no_verdict = isinstance(error, UpgradeError) and ctx.invoked_subcommand in _JUDGES
            ctx.exit(UnfinishedError.exit_status if is_no_verdict else status)


def _expected(error: Exception) -> SdgrankError:
    if isinstance(error, SdgrankError):
        return error
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        hint = " `sdgrank init` writes an example." if error.filename == "spec.yaml" else ""
        return UnfinishedError(f"{place}{error.strerror or error}.{hint}")
    if isinstance(error, MemoryError):
        return UnfinishedError("The machine ran out of memory.")
    if os.environ.get("SDGRANK_DEBUG"):
        raise error
    # A library's own message is withheld, since it may quote a cell of personal data.
    return UnfinishedError(
        f"sdgrank failed ({type(error).__name__}). This is a bug; "
        "run it again with SDGRANK_DEBUG=1 to see where."
    )


def _report(error: SdgrankError) -> int:
    from sdgrank.report.toolkit.terminal import inert

    if isinstance(error, ProblemsError):
        from sdgrank.cli.output import tell
        from sdgrank.report import problems

        tell(problems.to_terminal(error.problems))
    else:
        typer.echo(inert(f"Error: {printable(str(error))}"), err=True)
    return error.exit_status


def _print_version(is_asked: bool) -> None:
    if is_asked:
        typer.echo(f"sdgrank {sdgrank.__version__}")
        raise typer.Exit


main = App(name="sdgrank", cls=Program, context_settings={"help_option_names": ["--help", "-h"]})


@main.callback(epilog="Start with `sdgrank init`, then `sdgrank rank`. Each command has --help.")
def _program(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Show the version and exit."
        ),
    ] = False,
) -> None:
    """Choose a synthetic data generator for a purpose, and defend the choice."""
