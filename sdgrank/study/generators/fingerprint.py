"""What a generator's output depends on. A stored result is reused only if all of it is the same."""

import os
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from sdgrank.core.errors import InputError
from sdgrank.core.files import hash_file
from sdgrank.core.phrases import quoted
from sdgrank.study.config.model import Generator
from sdgrank.study.generators import commands
from sdgrank.study.generators.catalogue import BUILTINS, READY_FOLDER
from sdgrank.study.generators.dependencies import CODE, Dependencies


@dataclass(frozen=True)
class Fingerprint:
    files: Mapping[str, str]
    """The SHA-256 of each file: by its path from the study's folder if it lies there."""
    installed: tuple[str, ...] = ()
    """Hashes of the packages in the generator's Python environments."""
    library: str = ""
    """The version of a ready generator's library."""
    lacking: str = ""
    """What is not installed on this machine."""
    is_complete: bool = True
    """False if the command may load more than can be seen, and has no `version` to vouch for it."""

    def edited_code(self, folder: Path) -> str | None:
        """A script in the study's folder that is no longer as it was."""
        for name, digest in self.files.items():
            file = folder / name
            is_script = file.suffix.lower() in CODE and not Path(name).is_absolute()
            if is_script and (not file.is_file() or hash_file(file) != digest):
                return name
        return None


def fingerprint(generator: Generator, folder: Path) -> Fingerprint:
    words = commands.template(generator)
    found = Dependencies(folder, commands.environment(generator))
    lacking, library = "" if found.find(words[0]) else f"the program {quoted(words[0])}", ""
    if not generator.builtin:
        found.add_command(words)
    elif not lacking and (name := BUILTINS[generator.builtin].library):
        library = _library_version(generator, found)
        lacking = "" if library else f"{name} in the environment of {quoted(words[0], 200)}"
    paths = [*found.files, *_listed_files(generator, folder)]
    files = {_name(path, folder): hash_file(path) for path in paths if os.access(path, os.R_OK)}
    own = map(hash_file, _files_under(READY_FOLDER)) if generator.builtin else ()
    is_complete = (found.is_complete and not lacking) or bool(generator.version)
    return Fingerprint(files, (*found.installed, *own), library, lacking, is_complete)


def fingerprint_of_script(file: Path, folder: Path) -> Fingerprint:
    """For the file of a user's metric, which runs in this Python."""
    found = Dependencies(folder, {})
    found.probe([sys.executable], [f"script={file}"] if file.is_file() else [])
    return Fingerprint(
        {_name(it, folder): hash_file(it) for it in found.files}, (*found.installed,)
    )


def _library_version(generator: Generator, found: Dependencies) -> str:
    builtin = BUILTINS[generator.builtin]
    if builtin.is_r:
        return found.output(commands.launcher(generator))
    report = found.probe(commands.interpreter(generator))
    return str(report["packages"].get(builtin.library.replace("-", "_"), "")) if report else ""


def _listed_files(generator: Generator, folder: Path) -> Iterator[Path]:
    for name in generator.files:
        if not (folder / name).exists():
            raise InputError(f"There is no {name}, of the `files` of {quoted(generator.name)}.")
        yield from _files_under(folder / name)


def _files_under(path: Path) -> Iterator[Path]:
    files = filter(Path.is_file, [path, *sorted(path.rglob("*"))])
    return (file for file in files if "__pycache__" not in file.parts)


def _name(path: Path, folder: Path) -> str:
    homes = (home for home in (folder, folder.resolve()) if path.is_relative_to(home))
    return next((str(path.relative_to(home)) for home in homes), str(path))
