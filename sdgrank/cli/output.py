"""Where a command's words go: results to stdout or a file, all else to stderr."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import typer
from rich.console import RenderableType
from rich.text import Text

from sdgrank.core.outputs import write_output
from sdgrank.report.toolkit import terminal


def show(report: RenderableType) -> None:
    screen = terminal.console()
    # A pipe on Windows has a code page, which lacks most of the letters that names may hold.
    text = terminal.render(report, screen).encode(screen.encoding, "replace")
    typer.echo(text.decode(screen.encoding), nl=False, color=True)


def tell(message: RenderableType) -> None:
    """Progress and notes, which are no part of the result."""
    text = terminal.render(message, terminal.console(stderr=True))
    typer.echo(text, nl=False, err=True, color=True)


def warn(message: str) -> None:
    tell(Text.assemble(("warning: ", terminal.CAUTION), message))


@dataclass(frozen=True)
class Output:
    """The format and file that the user chose. See `options.output`."""

    format: str
    file: Path | None

    def write_or_print(self, **renderers: Callable[[], RenderableType]) -> None:
        """For the report of something that is done for good, which a failed file must not hide."""
        try:
            self.write(**renderers)
        except OSError as error:
            if not self.file:
                raise
            warn(
                f"{self.file} could not be written ({error.strerror}), so the result follows here."
            )
            Output(self.format, None).write(**renderers)

    def write(self, **renderers: Callable[[], RenderableType]) -> None:
        """Write the chosen format: `text` gives a Rich renderable, the others a string."""
        report = renderers[self.format]()
        if self.file:
            text = terminal.render(report) if self.format == "text" else str(report)
            write_output(self.file, text)
            tell(f"Wrote {self.file}")
        elif self.format == "text":
            show(report)
        else:
            # As bytes, so that neither the locale nor Windows line ends change them.
            sys.stdout.buffer.write(str(report).encode())
            sys.stdout.buffer.flush()
