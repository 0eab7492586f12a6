"""Reading within a limit, and writing whole files or nothing."""

import codecs
import hashlib
import io
import os
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from sdgrank.core.errors import InputError, Problem, ProblemsError

MIB = 2**20
_FILE_MANAGERS = (".DS_Store", "Thumbs.db", "desktop.ini")


def shipped(folder: str, *name: str) -> str:
    """A file of schemas/ or specs/: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parents[1]
    root = package if (package / folder).is_dir() else package.parent
    return root.joinpath(folder, *name).read_text("utf-8")


def too_large(name: str, limit: int) -> ProblemsError:
    message = f"The file is past the limit of {limit // MIB:,} MiB."
    return ProblemsError([Problem(name, None, "limit", message)])


def read_limited(stream: IO[bytes], name: str, limit: int) -> bytes:
    # In pieces, since one read would reserve memory for the whole limit.
    data = io.BytesIO()
    while piece := stream.read(MIB):
        if data.tell() + len(piece) > limit:
            raise too_large(name, limit)
        data.write(piece)
    return data.getvalue()


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 with a byte-order mark, or else Windows-1252, alike on every machine."""
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("windows-1252", "backslashreplace")


def hash_file(path: Path) -> str:
    """The file's SHA-256 in hex, as `sha256sum` prints it."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def hash_path(path: Path) -> str:
    """The one hash of a release: that of a file, or `hash_listing` of all the files in a folder."""
    if not path.is_dir():
        return hash_file(path)
    hashes = {name: hash_file(file) for name, file in folder_files(path).items()}
    if not hashes:
        raise InputError(f"The folder {path} holds no file.")
    return hash_listing(hashes)


def hash_listing(hashes: Mapping[str, str]) -> str:
    """The SHA-256 of the lines that `sha256sum` prints for these files, sorted by name."""
    lines = (f"{hashes[name]}  {name}\n" for name in sorted(hashes))
    return hashlib.sha256("".join(lines).encode(errors="surrogateescape")).hexdigest()


def folder_files(folder: Path) -> dict[str, Path]:
    """Every file at any depth, by its path from the folder, but for file managers' own."""
    files = {}
    for path in sorted(folder.rglob("*")):
        # macOS may store a name's accents apart from its letters.
        name = unicodedata.normalize("NFC", path.relative_to(folder).as_posix())
        if "\n" in name or (path.is_symlink() and path.is_dir()):
            raise InputError(
                f"{folder} has no hash: it holds a linked folder or a name of two lines."
            )
        if path.is_file() and path.name not in _FILE_MANAGERS:
            files[name] = path
    return files


def line_end_hint(path: Path, *recorded: str) -> str:
    """A sentence if other line ends would give a file or folder a `recorded` hash, else ""."""
    if _hashes_with_other_line_ends(path).isdisjoint(recorded):
        return ""
    return (
        "It differs only in its line ends, which git and some file transfers convert. Copy it "
        "byte for byte; in git, `*.csv -text` in .gitattributes does that."
    )


def _hashes_with_other_line_ends(path: Path) -> set[str]:
    if not path.is_dir():
        return set(_hashes_with_lf_and_crlf(path)) if path.is_file() else set()
    both = {name: _hashes_with_lf_and_crlf(file) for name, file in folder_files(path).items()}
    return {hash_listing({name: it[side] for name, it in both.items()}) for side in (0, 1)}


def _hashes_with_lf_and_crlf(file: Path) -> tuple[str, str]:
    unix, windows = hashlib.sha256(), hashlib.sha256()
    with file.open("rb") as stream:
        # Each piece runs on to the end of a line, so that no CRLF is cut in two.
        while piece := stream.read(MIB) + stream.readline(MIB):
            unix.update(piece := piece.replace(b"\r\n", b"\n"))
            windows.update(piece.replace(b"\n", b"\r\n"))
    return unix.hexdigest(), windows.hexdigest()


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A stream whose bytes take the place of `path` once all of them are on disk."""
    target = path.resolve()
    draft = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.tmp")
    mode = target.stat().st_mode & 0o777 if target.exists() else 0o666
    try:
        with _create(draft, mode) as stream:
            yield stream
        draft.replace(target)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        if draft.exists():
            draft.unlink()


def write_atomically(path: Path, text: str) -> None:
    with replacing(path) as stream:
        stream.write(text.encode())


def write_new(path: Path, text: str, mode: int = 0o666) -> None:
    """Write a file that must not exist yet."""
    try:
        with _create(path, mode) as stream:
            stream.write(text.encode())
    except FileExistsError:
        raise InputError(f"{path} exists already, and sdgrank will not overwrite it.") from None


def write_all_new(files: Mapping[Path, str]) -> None:
    """Write files that must not exist yet: all of them, or none."""
    with ExitStack() as undo:
        for path, text in files.items():
            write_new(path, text)
            undo.callback(path.unlink)
        undo.pop_all()


@contextmanager
def _create(path: Path, mode: int) -> Iterator[IO[bytes]]:
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
        try:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        except BaseException:
            stream.raw.close()  # Windows will not remove an open file.
            path.unlink()
            raise
