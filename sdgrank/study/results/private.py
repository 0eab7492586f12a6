"""What a study must keep to itself: its generators' logs, and the secret behind secret seeds."""

import secrets
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from sdgrank.core.errors import InputError
from sdgrank.core.private import make_private, write_private
from sdgrank.study.execution.task import FinishedTask, Task

_SECRET_BYTES = 32


@dataclass(frozen=True)
class PrivateFolder:
    """It is made when there is first something to put in it."""

    folder: Path

    def log_file(self, task: Task) -> Path:
        return self.folder / "logs" / path_step(task.dataset) / log_name(task)

    def save_log(self, finished: FinishedTask) -> None:
        """Only a failed run leaves one. No mask can make free text safe, so it is never shown."""
        if finished.task.generator is None:
            return
        file = self.log_file(finished.task)
        if finished.outcome.failure and finished.log.strip():
            make_private(self.folder)
            write_private(file, finished.log.encode())
        else:
            file.unlink(missing_ok=True)

    def secret(self) -> bytes:
        """The one that was saved, or else a new one."""
        file = self.folder / "secret"
        secret = file.read_bytes() if file.exists() else secrets.token_bytes(_SECRET_BYTES)
        if len(secret) != _SECRET_BYTES:
            raise InputError(f"{file} is damaged. Delete it, and the study draws a new secret.")
        return secret

    def save_secret(self, secret: bytes) -> None:
        make_private(self.folder)
        write_private(self.folder / "secret", secret)


def log_name(task: Task) -> str:
    return f"{path_step(task.name)}-{task.run}.log"


def path_step(name: str) -> str:
    """A name that stays one step of a path."""
    kept = "".join(c if c.isalnum() or c in " -_.=" else quote(c, safe="") for c in name)
    return f"%2E{kept[1:]}" if kept.startswith(".") else kept
