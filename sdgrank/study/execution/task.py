"""One run of one generator, and what comes of it. Loads no NumPy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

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


@dataclass(frozen=True)
class RunOutcome:
    """Aggregates only: this is what is stored."""

    values: Mapping[str, Value] = field(default_factory=dict)
    failure: str | None = None
    """Worded to follow the generator's name."""
    log: str = ""
    sha256: str | None = None
    rows: int | None = None
    seconds: float = 0
    cpu_seconds: float = 0
    peak_memory: float = 0
    metric_seconds: float = 0
    cautions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Done:
    """A worker's answer. The files are personal data, and come only when they are to be kept."""

    task: Task
    outcome: RunOutcome
    synthetic: bytes | None = field(default=None, repr=False)
    log: str = field(default="", repr=False)
