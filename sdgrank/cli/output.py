"""Where a command's words go: results to stdout or a file, all else to stderr."""

import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import typer
from rich.console import RenderableType
from rich.text import Text

from sdgrank.core.errors import UsageError
from sdgrank.core.files import write_atomically
from sdgrank.report.toolkit import terminal

_KEPT_SUFFIXES = {".priv": "a key", ".pub": "a key", ".pin": "a pin", ".db": "a ledger"}
_KEPT_CONTENTS = {
    rb"\ASQLite format 3\0": "a ledger or another database",
    rb"\A[0-9a-fA-F]{64,66}\s*\Z": "a key",
    rb'"sdgrank-pin/': "a pin",
    rb'"sdgrank-statement/': "a ledger export",
}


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


def refuse_to_destroy(file: Path, inputs: Iterable[Path]) -> None:
    """Refuse to write over an input, a key, a ledger or a pin."""
    if file.is_dir():
        raise UsageError(f"{file} is a folder. Name a file to write.")
    if not file.is_file():
        return
    with file.open("rb") as stream:
        start = stream.read(4096)
    kinds = [
        *("an input of this command" for path in inputs if path.exists() and file.samefile(path)),
        *(kind for pattern, kind in _KEPT_CONTENTS.items() if re.search(pattern, start)),
        *(kind for suffix, kind in _KEPT_SUFFIXES.items() if file.suffix == suffix),
    ]
    if kinds:
        raise UsageError(f"{file} is {kinds[0]}, and will not be overwritten. Choose another name.")


@dataclass(frozen=True)
class Output:
    """The format and file that the user chose. See `options.output`."""

    format: str
    file: Path | None

    def write(self, **renderers: Callable[[], RenderableType]) -> None:
        """Write the chosen format: `text` gives a Rich renderable, the others a string."""
        report = renderers[self.format]()
        if self.file:
            text = terminal.render(report) if self.format == "text" else str(report)
            write_atomically(self.file, text)
            tell(f"Wrote {self.file}")
        elif self.format == "text":
            show(report)
        else:
            # As bytes, so that neither the locale nor Windows line ends change them.
            sys.stdout.buffer.write(str(report).encode())
            sys.stdout.buffer.flush()
