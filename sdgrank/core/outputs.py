"""Writing a report to a file, but never over a file that sdgrank did not write.

An earlier report is known by its digest, which is noted in the user's state folder, or else by a
mark of its format, as in a fresh clone.
"""

import hashlib
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sdgrank.core.errors import UnfinishedError, UsageError
from sdgrank.core.files import hash_file, write_atomically
from sdgrank.core.project import EVALUATIONS

_SAMPLE_BYTES = 4096
_KEPT_SUFFIXES = {".priv": "a key", ".pub": "a key", ".pin": "a pin", ".db": "a ledger"}
_KEPT_CONTENTS = {
    rb"\ASQLite format 3\0": "a ledger or another database",
    rb"\A[0-9a-fA-F]{64,66}\s*\Z": "a key",
    rb'"sdgrank-pin/': "a pin",
    rb'"sdgrank-statement/': "a ledger export",
    rb'"sdgrank-verdict/': "a signed verdict",
}
# Only formats that nobody edits by hand. A reader may well write into Markdown or text.
_REPORT = re.compile(
    rb'\A<!DOCTYPE html>.*<meta name="generator" content="sdgrank '
    rb'|\A\{\s*"format": ?"sdgrank-'
    rb'|\A\{\s*"valid": \w+,\s*"problems": '
    rb'|\A\{\s*"\$schema": .*"title": "sdgrank '
    rb"|\Apurpose,generator,rank,score,failed(,of_100)?(,leak)?\r?\n",
    re.DOTALL,
)
_RANKING_END = re.compile(rb"\nEvaluations `sha256:[0-9a-f]{64}`\r?\n\Z")
_SCORES = re.compile(rb'\A(\xef\xbb\xbf)?([^\n]*[,;\t])?"?generator"?[,;\t]', re.IGNORECASE)


def check_destination(file: Path, inputs: Iterable[Path] = (), *, force: bool = False) -> None:
    """Raise unless `file` can be written and nothing of the user's is lost. Call before the work.

    `force` also gives up a table of evaluations that sdgrank did not write.
    """
    if file.is_dir():
        raise UsageError(f"{file} is a folder. Name a file to write.")
    if file.exists() and not file.is_file():
        return
    folder = file.resolve().parent
    if not folder.is_dir():
        raise UnfinishedError(f"{file} cannot be written: there is no folder {file.parent}.")
    if not os.access(folder, os.W_OK):
        raise UnfinishedError(f"{file} cannot be written: its folder is read-only.")
    refuse_input(file, inputs)
    if file.exists() and (kind := _kept_as(file, force=force)):
        raise _kept(file, kind)


def refuse_input(file: Path, inputs: Iterable[Path]) -> None:
    if file.is_file() and any(it.exists() and file.samefile(it) for it in inputs):
        raise _kept(file, "an input of this command")


def write_output(file: Path, text: str) -> None:
    """Write all of the text or none, and note that sdgrank wrote it."""
    if file.exists() and not file.is_file():
        # A device or a pipe is written to, never replaced.
        file.write_bytes(text.encode())
        return
    write_atomically(file, text)
    note_written(file)


def note_written(file: Path) -> None:
    # Without a state folder, the worst that follows is a refusal to replace this file.
    with suppress(OSError, RuntimeError):
        note = _note(file)
        note.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        note.write_text(hash_file(file))


def _kept(file: Path, kind: str) -> UsageError:
    return UsageError(f"{file} is {kind}, and will not be overwritten. Choose another name.")


def _kept_as(file: Path, *, force: bool) -> str | None:
    with file.open("rb") as stream:
        start = stream.read(_SAMPLE_BYTES)
    kinds = [
        *(kind for pattern, kind in _KEPT_CONTENTS.items() if re.search(pattern, start)),
        *(kind for suffix, kind in _KEPT_SUFFIXES.items() if file.suffix == suffix),
    ]
    if kinds:
        return kinds[0]
    is_given_up = force and (file.name == EVALUATIONS.name or _SCORES.match(start))
    if not start or is_given_up or _REPORT.match(start) or _is_as_written(file):
        return None
    return "not a file that sdgrank wrote, or was changed since"


def _is_as_written(file: Path) -> bool:
    with suppress(OSError, RuntimeError):
        return _note(file).read_text() == hash_file(file)
    with file.open("rb") as stream:
        stream.seek(max(0, file.stat().st_size - _SAMPLE_BYTES))
        return bool(_RANKING_END.search(stream.read()))


def _note(file: Path) -> Path:
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
    return state / "sdgrank" / "written" / hashlib.sha256(os.fsencode(file.resolve())).hexdigest()
