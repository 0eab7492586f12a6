"""One run of one generator, and what comes of it. Loads no NumPy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from sdgrank.metrics.metric import Request, Value
from sdgrank.study.config.model import Generator


@dataclass(frozen=True)
class Task:
    """All that a worker needs but the rows. With no generator, it measures a reference row."""

    key: str
    """A hash of everything that the outcome depends on."""
    dataset: str
    name: str
    generator: Generator | None
    split: int
    repeat: int
    study_seed: int
    seed: int
    requests: tuple[Request, ...]
    folder: Path
    keep: bool = False

    @property
    def run(self) -> str:
        """`s2r3` is split 2, repeat 3. A spreadsheet would take `2.10` for `2.1`."""
        return f"s{self.split}r{self.repeat}" if self.generator else f"s{self.split}"


class FailureCode(StrEnum):
    NOT_STARTED = "not-started"
    TIMEOUT = "timeout"
    KILLED = "killed"
    SIGNAL = "signal"
    EXIT_STATUS = "exit-status"
    NO_OUTPUT = "no-output"
    MALFORMED = "malformed"
    MISSING_COLUMNS = "missing-columns"
    WRONG_SIZE = "wrong-size"
    METRIC_ERROR = "metric-error"
    WORKER_DIED = "worker-died"
    UNKNOWN = "unknown"
    """Stored by the first release, which had no codes."""


@dataclass(frozen=True)
class Failure:
    """Why a run failed. The message follows the generator's name, and quotes none of its output."""

    code: FailureCode
    message: str

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True)
class RunOutcome:
    """Aggregates only: this is what is stored."""

    values: Mapping[str, Value] = field(default_factory=dict)
    failure: Failure | None = None
    log: str = ""
    sha256: str | None = None
    rows: int | None = None
    seconds: float = 0
    cpu_seconds: float = 0
    peak_memory: float = 0
    metric_seconds: float = 0
    cautions: tuple[str, ...] = ()

    def fields(self) -> dict[str, Any]:
        """All but the values, as JSON."""
        fields = {name: value for name, value in vars(self).items() if name != "values"}
        if self.failure:
            fields |= {"failure": self.failure.message, "failure_code": self.failure.code}
        return fields


@dataclass(frozen=True)
class FinishedTask:
    """A worker's answer. The files are personal data, and come only when they are to be kept."""

    task: Task
    outcome: RunOutcome
    synthetic: bytes | None = field(default=None, repr=False)
    log: str = field(default="", repr=False)
