"""Running a command under a supervisor, in a private folder that does not outlast the run."""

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
from sdgrank.study.execution import supervisor as program
from sdgrank.study.execution.task import Failure, FailureCode

Abandoned = Callable[[], bool]
"""Asked from time to time whether the result is no longer wanted."""


@dataclass(frozen=True)
class Exit:
    """How a command ended, or in `start_error` why it did not start. The log may hold real rows."""

    start_error: str = ""
    status: int = 0
    timed_out: bool = False
    seconds: float = 0
    cpu_seconds: float = 0
    peak_bytes: int = 0
    log: str = ""

    @property
    def failure(self) -> Failure | None:
        if self.start_error:
            return Failure(FailureCode.NOT_STARTED, f"could not start {self.start_error}")
        if self.timed_out:
            return Failure(FailureCode.TIMEOUT, "ran past its timeout")
        if self.status == -signal.SIGKILL:
            return Failure(FailureCode.KILLED, "was killed, perhaps for lack of memory")
        if self.status < 0:
            name = signal.strsignal(-self.status)
            return Failure(FailureCode.SIGNAL, f"was ended by signal {-self.status} ({name})")
        if self.status:
            return Failure(FailureCode.EXIT_STATUS, f"exited with status {self.status}")
        return None


class Supervisor:
    """One supervisor process, which runs one command at a time."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", program.__file__],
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
        job = {
            "arguments": arguments,
            "folder": str(folder),
            "environment": {**os.environ, **environment},
            "timeout": timeout,
        }
        self._process.stdin.write(json.dumps(job).encode() + b"\n")
        self._process.stdin.flush()
        return Exit(**self._report(abandoned))

    def stop(self) -> None:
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
            raise UnfinishedError("The generator's supervisor process was ended.")
        return json.loads(line)


_idle: list[Supervisor] = []


@contextmanager
def private_folder() -> Iterator[tuple[Supervisor, Path]]:
    """An empty folder that only this user can open, and the supervisor that will remove it."""
    supervisor = _take_supervisor()
    folder = supervisor.folder / "run"
    try:
        folder.mkdir()
        yield supervisor, folder
        shutil.rmtree(folder, ignore_errors=True)
    finally:
        if folder.exists():
            supervisor.stop()
        else:
            _idle.append(supervisor)


def _take_supervisor() -> Supervisor:
    with suppress(IndexError):
        while not (supervisor := _idle.pop()).is_ready:
            supervisor.stop()
        return supervisor
    return Supervisor()


def clean_up() -> None:
    """Stop this process's supervisors, and remove folders whose supervisor was killed outright."""
    while _idle:
        _idle.pop().stop()
    for folder in Path(tempfile.gettempdir()).glob(f"{program.FOLDER_PREFIX}*"):
        with suppress(OSError):
            handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                # An empty folder may be one whose supervisor has yet to lock it.
                if os.fstat(handle).st_uid == os.getuid() and (folder / "run").is_dir():
                    fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder)
            finally:
                os.close(handle)
