"""Files as they were at a git revision. Git only reads, and no name can pass for an option."""

import io
import os
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from sdgrank.core.errors import InputError, UnfinishedError, UsageError
from sdgrank.core.files import too_large
from sdgrank.core.phrases import nearest, quoted, suggestion

SHALLOW = "This clone is shallow; `git fetch --unshallow` brings the rest."
_TIMEOUT_SECONDS = 60
# A merge that is under way is history as soon as it is committed.
_TIPS = ("--ignore-missing", "HEAD", "MERGE_HEAD")


class FileChange(NamedTuple):
    """Paths are from the top of the work tree. `source` is where a moved file came from."""

    commit: str
    path: PurePosixPath
    blob: str
    source: PurePosixPath | None


class NoRepositoryError(UsageError):
    """Git is not installed, or finds no repository that it will read."""


class UnknownRevisionError(UsageError):
    pass


class NotCommittedError(InputError):
    """The revision exists and does not hold the file."""


def read_at(revision: str, file: Path, limit: int) -> bytes:
    """The bytes that `file`, a path in a work tree, had at a branch, tag or commit."""
    commit = _commit(revision, file.parent)
    for blob, (_, size) in _blobs(file, [commit], "--follow-symlinks").items():
        if size > limit:
            raise too_large(f"{revision}:{file}", limit)
        return _run(file.parent, "cat-file", "blob", blob)
    names = _run(file.parent, "ls-tree", "-z", "--name-only", commit).decode(errors="replace")
    similar = nearest(file.name, set(names.split("\0")) - {file.name})
    hint = f" Did you mean {quoted(file.with_name(similar))}?" if similar else ""
    raise NotCommittedError(f"Revision {quoted(revision)} has no file {file}.{hint}")


def history(file: Path, limit: int, most: int | None = None) -> list[tuple[str, bytes]]:
    """Each distinct content of at most `limit` bytes, with a commit that has it; newest first."""
    # Without --full-history, a merge that keeps one side's file would hide the other side's.
    options = ("--full-history", *_TIPS, "--", f":(literal){file.name}")
    commits = _run(file.parent, "rev-list", *options).decode().split()
    blobs = [(blob, *it) for blob, it in _blobs(file, commits).items() if it[1] <= limit][:most]
    contents = _contents(file.parent, {blob: size for blob, _, size in blobs})
    return [(commit, contents[blob]) for blob, commit, _ in blobs]


def changes(folder: Path, names: Sequence[str]) -> list[FileChange]:
    """Each time that a file of one of these names was written or moved, in any folder."""
    commits = _run(folder, "rev-list", *_TIPS).decode()
    options = ("--stdin", "--root", "-m", "-r", "-z", "--find-renames", "--diff-filter=d")
    output = _run(folder, "diff-tree", *options, "--", *_anywhere(names), stdin=commits)
    fields, found, commit = iter(os.fsdecode(output).split("\0")[:-1]), [], ""
    for field in fields:
        if not field.startswith(":"):
            commit = field
            continue
        *_, blob, status = field.split()
        source = PurePosixPath(next(fields)) if status.startswith("R") else None
        found.append(FileChange(commit, PurePosixPath(next(fields)), blob, source))
    return found


def tracked(folder: Path, name: str) -> dict[PurePosixPath, str]:
    """The blob of each file of this name that the index holds, by its path from the top."""
    output = _run(folder, "ls-files", "--stage", "--full-name", "-z", "--", *_anywhere([name]))
    entries = (it.partition("\t") for it in os.fsdecode(output).split("\0")[:-1])
    return {PurePosixPath(path): about.split()[1] for about, _, path in entries}


def read_blobs(folder: Path, blobs: Iterable[str], limit: int) -> dict[str, bytes]:
    """The contents of those of at most `limit` bytes."""
    answers = _run(folder, "cat-file", "--batch-check", stdin="".join(f"{it}\n" for it in blobs))
    sizes = {}
    for answer in answers.decode().splitlines():
        match answer.split():
            case [blob, "blob", size] if int(size) <= limit:
                sizes[blob] = int(size)
    return _contents(folder, sizes)


def from_top(folder: Path) -> PurePosixPath:
    """The folder's path from the top of its work tree."""
    return PurePosixPath(os.fsdecode(_run(folder, "rev-parse", "--show-prefix")).rstrip("\n"))


def is_shallow(folder: Path) -> bool:
    return _run(folder, "rev-parse", "--is-shallow-repository").strip() == b"true"


def _anywhere(names: Sequence[str]) -> list[str]:
    return [f":(top,glob)**/{name}" for name in names]


def _contents(folder: Path, sizes: Mapping[str, int]) -> dict[str, bytes]:
    wanted = "".join(f"{blob}\n" for blob in sizes)
    stream = io.BytesIO(_run(folder, "cat-file", "--batch=", stdin=wanted))
    # With an empty header, each content stands between two line feeds.
    return {blob: stream.read(size + 2)[1:-1] for blob, size in sizes.items()}


def _blobs(file: Path, commits: list[str], *options: str) -> dict[str, tuple[str, int]]:
    """For each content that the file has in these commits, the last such commit and its size."""
    wanted = "".join(f"{commit}:./{file.name}\n" for commit in commits)
    answers = _run(file.parent, "cat-file", "--batch-check", *options, stdin=wanted)
    blobs = {}
    for commit, answer in zip(commits, answers.splitlines(), strict=False):
        match answer.decode(errors="replace").split():
            case [blob, "blob", size] if size.isdigit():
                blobs[blob] = commit, int(size)
    return blobs


def _commit(revision: str, folder: Path) -> str:
    # Asked on stdin, a name is never read as an option.
    if revision and revision.isprintable():
        found = _run(folder, "cat-file", "--batch-check", stdin=f"{revision}^{{commit}}\n")
        match found.decode(errors="replace").split():
            case [commit, "commit", size] if size.isdigit():
                return commit
    refs = _run(folder, "for-each-ref", "--format=%(refname:short)").decode(errors="replace")
    hint = suggestion(revision, ["HEAD", *refs.split()]) if refs else "There is no commit yet."
    if is_shallow(folder):
        hint += f" {SHALLOW}"
    raise UnknownRevisionError(f"Git has no revision {quoted(revision)}. {hint}")


def _run(folder: Path, *arguments: str, stdin: str = "") -> bytes:
    """Git's output. Pass users' names on stdin or after `--`, where they cannot be options."""
    try:
        done = subprocess.run(
            ["git", "--no-replace-objects", "-C", folder, *arguments],
            input=os.fsencode(stdin),
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            env={
                **os.environ,
                "LC_ALL": "C",
                "GIT_TERMINAL_PROMPT": "0",
                "GIT_LITERAL_PATHSPECS": "0",
            },
            check=False,
        )
    except FileNotFoundError:
        raise NoRepositoryError("Git is not installed.") from None
    except subprocess.TimeoutExpired:
        raise UnfinishedError(f"Git did not answer in {_TIMEOUT_SECONDS} seconds.") from None
    if not done.returncode:
        return done.stdout
    said = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
    if "not a git repository" in said:
        raise NoRepositoryError(f"{folder.absolute()} is not in a git repository.")
    if "dubious ownership" in said or "cannot change to" in said:
        raise NoRepositoryError(f"Git says: {said}")
    raise UsageError(f"Git says: {said}")
