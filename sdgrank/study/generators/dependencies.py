"""The files and packages that a command would load, as far as can be told without running it."""

import json
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from sdgrank.core.canonical import Json

# Other files in a command, such as a log or a saved model, may be ones that it writes.
CODE = (".py", ".r", ".sh", ".bash", ".jl", ".js", ".jar", ".ipynb", ".pl")
_SETTINGS = (".json", ".yaml", ".yml", ".toml", ".ini", ".cfg")
_PYTHON = re.compile(r"(python|pypy)[\d.]*")
_SHELLS = ("sh", "bash", "dash", "zsh", "ksh")
_PATH_FLAGS = re.compile(r"-[ISEsP]+")
_LONGEST_SCRIPT = 2**20
_PROBE_SECONDS = 120


@dataclass
class Dependencies:
    folder: Path
    environment: Mapping[str, str]
    files: dict[Path, None] = field(default_factory=dict)
    installed: list[str] = field(default_factory=list)
    """A hash of the packages of each Python that the command starts."""
    is_complete: bool = True
    """False if it starts a program, such as docker or Rscript, that may load anything."""
    _lines: set[str] = field(default_factory=set)
    """The commands of shell scripts that have been followed, since scripts may call each other."""

    def find(self, program: str) -> Path | None:
        program = str(self.folder / program) if "/" in program else program
        found = shutil.which(program, path=self.environment.get("PATH"))
        return Path(found) if found else None

    def add_command(self, words: Sequence[str]) -> None:
        if program := self.find(words[0]):
            self._add_program(program, words[1:])
        for at, word in enumerate(words[1:]):
            name = word.partition("=")[2] if word.startswith("-") else word
            if (at == 0 and self._is_file(name)) or name.lower().endswith(CODE + _SETTINGS):
                self._add_named(name)

    def probe(self, python: Sequence[str], entries: Sequence[str] = ()) -> Json:
        """What probe.py reports, or None if that Python does not start."""
        report = self.output([*python, str(Path(__file__).with_name("probe.py")), *entries])
        with suppress(ValueError):
            found = json.loads(report.rpartition("\n")[2])
            self.installed.append(found["installed"])
            self.files |= dict.fromkeys(map(Path, found["files"]))
            return found
        return None

    def output(self, words: Sequence[str]) -> str:
        with suppress(OSError, ValueError, subprocess.SubprocessError):
            return subprocess.run(
                words,
                cwd=self.folder,
                env={**os.environ, **self.environment},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=_PROBE_SECONDS,
                check=True,
            ).stdout.strip()
        return ""

    def _add_program(self, program: Path, arguments: Sequence[str]) -> None:
        self.files[program] = None
        if _PYTHON.fullmatch(program.name):
            self._add_python(program, arguments)
        elif program.name in _SHELLS:
            self._add_shell(arguments)
        elif program.name == "env":
            self._add_line([word for word in arguments if not word.startswith("-")])
        elif (text := _text(program)).startswith("#!"):
            self._add_line([*text[2:].partition("\n")[0].split(), str(program)])
        else:
            self.is_complete = False

    def _add_python(self, program: Path, arguments: Sequence[str]) -> None:
        flags, entry = [], []
        for word, following in zip(arguments, [*arguments[1:], ""], strict=False):
            if word in ("-m", "-c"):
                entry = [f"{'module' if word == '-m' else 'code'}={following}"]
            elif self._is_file(word):
                self.files[self.folder / word] = None
                entry = [f"script={word}"]
            elif _PATH_FLAGS.fullmatch(word):
                flags.append(word)
            if entry:
                break
        if not (self.probe([str(program), *flags], entry) and entry):
            self.is_complete = False

    def _add_shell(self, arguments: Sequence[str]) -> None:
        """A shell can compute a name, so the programs that its text names may not be all."""
        self.is_complete = False
        text = next((word for word in arguments if not word.startswith("-")), "")
        if self._is_file(text):
            self.files[self.folder / text] = None
            text = _text(self.folder / text)
        for line in re.split(r"[\n;&|()]+", text.replace("\\\n", " ")):
            with suppress(ValueError):
                self._add_line(shlex.split(line, comments=True))

    def _add_line(self, words: Sequence[str]) -> None:
        start = next((at for at, it in enumerate(words) if "=" not in it and self.find(it)), 0)
        if words and (line := "\0".join(words[start:])) not in self._lines:
            self._lines.add(line)
            self.add_command(words[start:])

    def _add_named(self, name: str) -> None:
        if self._is_file(name):
            self.files[self.folder / name] = None

    def _is_file(self, name: str) -> bool:
        # A whole program, as after `python -c`, is too long to be the name of a file.
        with suppress(OSError, ValueError):
            return (self.folder / name).is_file()
        return False


def _text(file: Path) -> str:
    with suppress(OSError), file.open(errors="replace") as stream:
        return stream.read(_LONGEST_SCRIPT)
    return ""
