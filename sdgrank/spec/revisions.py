"""Finds the two versions of a spec that `diff` is asked about: files, or git revisions."""

from dataclasses import dataclass
from pathlib import Path

from sdgrank.core import git
from sdgrank.core.errors import UsageError
from sdgrank.core.phrases import nearest, quoted
from sdgrank.core.project import SPEC
from sdgrank.spec.document import MAX_BYTES, Document

_SUFFIXES = (".yaml", ".yml")


@dataclass(frozen=True)
class Version:
    file: Path
    revision: str | None = None

    def __str__(self) -> str:
        return str(self.file) if self.revision is None else f"{self.revision}:{self.file}"

    def read(self) -> Document:
        if self.revision is None:
            return Document.read(self.file)
        try:
            return Document(git.read_at(self.revision, self.file, MAX_BYTES), str(self))
        except (git.NoRepositoryError, git.UnknownRevisionError) as error:
            raise UsageError(f"{quoted(self.revision)} is not a file. {error}") from None


def versions(old: str | None, new: str | None) -> tuple[Version, Version]:
    """Each is a file, `REVISION:FILE`, or a revision of the file that the other one names."""
    first, second = (_named(str(SPEC) if it is None else it) for it in (old, new))
    usual = next((it.file for it in (second, first) if it), SPEC)
    if new is None and first and first.revision:
        second = Version(first.file)
    return first or Version(usual, old), second or Version(usual, new)


def _named(text: str) -> Version | None:
    """None for a bare revision."""
    path = Path(text)
    # A pipe counts as a file, for `sdgrank diff <(…)`; a folder may share a branch's name.
    if path.exists() and not path.is_dir():
        return Version(path)
    revision, _, file = text.rpartition(":")
    if revision and not path.drive and Path(file).suffix.lower() in _SUFFIXES:
        return Version(Path(file), revision)
    if path.suffix.lower() not in _SUFFIXES:
        return None
    beside = (str(it) for suffix in _SUFFIXES for it in path.parent.glob(f"*{suffix}"))
    if text != str(SPEC) and (match := nearest(text, beside)):
        raise UsageError(f"There is no file {quoted(text)}. Did you mean {quoted(match)}?")
    return Version(path)
