"""One run of one generator, and what comes of it. Loads no NumPy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any

from sdgrank.core.canonical import Json
from sdgrank.evaluation.document import from_document
from sdgrank.evaluation.result import Evaluation
from sdgrank.metrics.metric import Request
from sdgrank.study.config.model import Generator

REFERENCE_ROWS = "reference rows"


@dataclass(frozen=True)
class Measuring:
    """What is the same for all the tasks of a study."""

    requests: tuple[Request, ...]
    """Those that are computed from tables."""
    seed: int
    alpha: float
    intervals: bool
    threads: int | None = 1
    """None stands for every core. It changes no value."""


@dataclass(frozen=True)
class Task:
    """All that a worker needs but the rows. With no generator, it measures the reference rows."""

    key: str
    """A hash of everything that the outcome depends on."""
    dataset: str
    split: int
    measuring: Measuring
    folder: Path
    generator: Generator | None = None
    repeat: int = 0
    seed: int = field(default=0, repr=False)
    charts: bool = False
    keep: bool = False
    known_sha256: str | None = None
    """The hash of a file that was measured before, and need not be again."""

    @property
    def name(self) -> str:
        return self.generator.name if self.generator else REFERENCE_ROWS

    @property
    def run(self) -> str:
        """`s2r3` is split 2, repeat 3. A spreadsheet would take `2.10` for `2.1`."""
        return f"s{self.split}r{self.repeat}" if self.generator else f"s{self.split}"

    @property
    def is_first(self) -> bool:
        """The first run is the one that is charted, and the one that is offered for release."""
        return self.split == 1 and self.repeat <= 1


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

    document: Json = None
    """The evaluation as JSON. None if the run failed."""
    failure: Failure | None = None
    sha256: str | None = None
    rows: int | None = None
    seconds: float = 0
    cpu_seconds: float = 0
    peak_memory: float = 0
    metric_seconds: float = 0
    cautions: tuple[str, ...] = ()

    @cached_property
    def evaluation(self) -> Evaluation | None:
        return from_document(self.document) if self.document else None

    def fields(self) -> dict[str, Any]:
        """All but the evaluation, as JSON."""
        return {
            "failure": self.failure and self.failure.message,
            "failure_code": self.failure and self.failure.code,
            "sha256": self.sha256,
            "rows": self.rows,
            "seconds": self.seconds,
            "cpu_seconds": self.cpu_seconds,
            "peak_memory": self.peak_memory,
            "metric_seconds": self.metric_seconds,
            "cautions": self.cautions,
        }


@dataclass(frozen=True)
class FinishedTask:
    """A worker's answer. The files and the log are personal data, for private folders only."""

    task: Task
    outcome: RunOutcome
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """What the generator wrote, if it is to be kept. A single file has the empty name."""
    log: str = field(default="", repr=False)

    @property
    def is_unchanged(self) -> bool:
        """Whether the run made the file again that was measured before."""
        return self.task.known_sha256 is not None and self.outcome.sha256 == self.task.known_sha256
