"""What a generator's output depends on, as far as that can be seen from outside."""

import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sdgrank.core.errors import InputError
from sdgrank.core.files import hash_file
from sdgrank.core.phrases import quoted
from sdgrank.study.config.model import Generator
from sdgrank.study.generators import commands

# Other files in a command, such as a log or a saved model, may be ones that it writes.
_CODE = (".py", ".r", ".sh", ".jl", ".js", ".jar", ".ipynb")
_SETTINGS = (".json", ".yaml", ".yml", ".toml", ".ini", ".cfg")
_PROBE_SECONDS = 120


@dataclass(frozen=True)
class Fingerprint:
    files: Mapping[str, str]
    """The SHA-256 of each file, by its name in the study."""
    library: str = ""
    """The version of a ready generator's library."""
    lacking: str = ""
    """What is not installed on this machine."""


def fingerprint(generator: Generator, folder: Path) -> Fingerprint:
    program = commands.template(generator)[0]
    path = commands.environment(generator).get("PATH")
    found = shutil.which(folder / program if "/" in program else program, path=path)
    lacking = "" if found else f"the program {quoted(program)}"
    files = {name: hash_file(folder / name) for name in _watched(generator, folder)}
    if not generator.builtin:
        return Fingerprint(files, lacking=lacking)
    files[generator.builtin] = hash_file(commands.script(generator.builtin))
    if lacking or generator.builtin in commands.CONTROLS:
        return Fingerprint(files, lacking=lacking)
    library = _library_version(generator, program, folder)
    lacking = "" if library else f"{generator.builtin} in the environment of {quoted(program, 200)}"
    return Fingerprint(files, library, lacking)


def _watched(generator: Generator, folder: Path) -> Iterator[str]:
    for at, word in enumerate(generator.command):
        name = word.partition("=")[2] if word.startswith("-") else word
        is_code = at <= 1 or name.lower().endswith(_CODE + _SETTINGS)
        # A whole program, as after `python -c`, is too long to be the name of a file.
        with suppress(OSError):
            if is_code and (folder / name).is_file():
                yield name
    for name in generator.files:
        if not (folder / name).exists():
            raise InputError(f"There is no {name}, of the `files` of {quoted(generator.name)}.")
        for file in [folder / name, *sorted((folder / name).rglob("*"))]:
            if file.is_file() and "__pycache__" not in file.parts:
                yield os.path.relpath(file, folder)


def _library_version(generator: Generator, program: str, folder: Path) -> str:
    with suppress(OSError, subprocess.SubprocessError):
        return subprocess.run(
            [program, *commands.launcher(generator)[1:]],
            cwd=folder,
            env={**os.environ, **commands.environment(generator)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=_PROBE_SECONDS,
            check=True,
        ).stdout.strip()
    return ""
