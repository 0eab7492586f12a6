"""The `sdgrank` program: finds the command, and turns each failure into words and a status."""

import os
from importlib import import_module
from typing import Any

import click

import sdgrank
from sdgrank.core.errors import ProblemsError, SdgrankError, UnfinishedError
from sdgrank.core.phrases import printable, quoted, suggestion

SECTIONS = {
    "Write a spec": ("init", "validate", "diff", "schema"),
    "Measure generators": ("evaluate", "study", "metrics"),
    "Choose a generator": ("rank", "explain", "sensitivity", "compare"),
    "Sign and audit": ("key", "ledger", "record", "audit", "processor"),
    "Set up": ("completion",),
}
INTERRUPTED = 130


class Program(click.Group):
    """Imports a command's module only when that command is called."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in SECTIONS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in self.list_commands(ctx):
            hint = suggestion(cmd_name, self.list_commands(ctx))
            ctx.fail(f"There is no command {quoted(cmd_name)}. {hint}")
        command: click.Command = import_module(f"sdgrank.cli.commands.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [
                        (f"{name:11}", self.get_command(ctx, name).get_short_help_str(64))
                        for name in names
                    ]
                )

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(INTERRUPTED)
        except Exception as error:
            ctx.exit(_report(_expected(error)))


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
    if isinstance(error, ProblemsError):
        from sdgrank.cli.output import tell
        from sdgrank.report import problems

        tell(problems.to_terminal(error.problems))
    else:
        click.echo(f"Error: {printable(str(error))}", err=True)
    return error.exit_status


@click.group(
    "sdgrank",
    cls=Program,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Start with `sdgrank init`, then `sdgrank rank`. Each command has --help.",
)
@click.version_option(sdgrank.__version__, message="sdgrank %(version)s")
def main() -> None:
    """Choose a synthetic data generator for a purpose, and defend the choice."""
