"""Running a command under a warden, in a private folder that does not outlast the run."""

import fcntl
import json
import os
import selectors
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from sdgrank.core.canonical import Json
from sdgrank.core.errors import UnfinishedError
from sdgrank.study.execution import supervisor

Abandoned = Callable[[], bool]
"""Asked from time to time whether the result is no longer wanted."""


@dataclass(frozen=True)
class Exit:
    """How a command ended, or in `refusal` why it did not start. The log may hold real rows."""

    refusal: str = ""
    status: int = 0
    timed_out: bool = False
    seconds: float = 0
    cpu_seconds: float = 0
    peak_bytes: int = 0
    log: str = ""

    @property
    def failure(self) -> str | None:
        if self.refusal:
            return f"could not start {self.refusal}"
        if self.timed_out:
            return "ran past its timeout"
        if self.status == -signal.SIGKILL:
            return "was killed, perhaps for lack of memory"
        if self.status < 0:
            return f"was ended by signal {-self.status} ({signal.strsignal(-self.status)})"
        return f"exited with status {self.status}" if self.status else None


class Supervisor:
    """One warden process, which runs one command at a time."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", supervisor.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Out of reach of the terminal and of a signal to the study's whole group.
            start_new_session=True,
        )
        self.folder = Path(self._report(lambda: False))

    @property
    def is_ready(self) -> bool:
        return self._process.poll() is None and self.folder.is_dir()

    def run(
        self,
        arguments: Sequence[str],
        folder: Path,
        environment: Mapping[str, str],
        timeout: float | None,
        abandoned: Abandoned,
    ) -> Exit:
        assert self._process.stdin
        order = {
            "arguments": arguments,
            "folder": str(folder),
            "environment": {**os.environ, **environment},
            "timeout": timeout,
        }
        self._process.stdin.write(json.dumps(order).encode() + b"\n")
        self._process.stdin.flush()
        return Exit(**self._report(abandoned))

    def dismiss(self) -> None:
        """Returns once its processes have ended and its folder is gone."""
        self._process.communicate()

    def _report(self, abandoned: Abandoned) -> Json:
        assert self._process.stdout
        with selectors.DefaultSelector() as selector:
            selector.register(self._process.stdout, selectors.EVENT_READ)
            while not selector.select(0.25):
                if abandoned():
                    raise UnfinishedError("The study was stopped.")
        if not (line := self._process.stdout.readline()):
            raise UnfinishedError("The process that watches over the generator was ended.")
        return json.loads(line)


_idle: list[Supervisor] = []


@contextmanager
def private_folder() -> Iterator[tuple[Supervisor, Path]]:
    """An empty folder that only this user can open, and the warden that answers for it."""
    keeper = _take_warden()
    folder = keeper.folder / "run"
    try:
        folder.mkdir()
        yield keeper, folder
        shutil.rmtree(folder, ignore_errors=True)
    finally:
        if folder.exists():
            keeper.dismiss()
        else:
            _idle.append(keeper)


def _take_warden() -> Supervisor:
    with suppress(IndexError):
        while not (keeper := _idle.pop()).is_ready:
            keeper.dismiss()
        return keeper
    return Supervisor()


def clean_up() -> None:
    """Dismiss this process's wardens, and remove folders whose warden was killed outright."""
    while _idle:
        _idle.pop().dismiss()
    for folder in Path(tempfile.gettempdir()).glob(f"{supervisor.FOLDER_PREFIX}*"):
        with suppress(OSError):
            handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                # An empty folder may be one whose warden has yet to lock it.
                if os.fstat(handle).st_uid == os.getuid() and (folder / "run").is_dir():
                    fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder)
            finally:
                os.close(handle)
