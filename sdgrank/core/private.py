"""Folders and files for personal data and secrets: only their owner can open them."""

from pathlib import Path

from sdgrank.core.files import replacing


def make_private(folder: Path) -> None:
    """Create a folder that git ignores and others cannot open, or make an existing one so."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    ignore = folder / ".gitignore"
    rules = ignore.read_bytes() if ignore.exists() else b""
    # The last rule wins.
    if rules.split()[-1:] != [b"*"]:
        ignore.write_bytes(rules + b"\n" * bool(rules) + b"*\n")


def write_private(file: Path, content: bytes) -> None:
    """For a file below a private folder. It stays private if it is moved out."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with replacing(file) as stream:
        stream.write(content)
    file.chmod(0o600)
