"""A checked study file. Loads no NumPy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from sdgrank.metrics.metric import Request
from sdgrank.tables.microdata.roles import Roles

MOST_RUNS = 1_000_000
PLACEHOLDERS = ("train", "output", "rows", "seed", "types", "target", "dataset")
_SECONDS_IN_KWH_AT_ONE_WATT = 3_600_000


@dataclass(frozen=True)
class DatasetEntry:
    name: str
    file: Path
    roles: Roles
    pass_on: tuple[str, ...] = ()
    """Identifiers, free text or ignored columns that generators get all the same."""
    source: str = ""
    group: str | None = None
    """The column whose equal values stay on one side of a split. None looks for one."""


@dataclass(frozen=True)
class Generator:
    """Either a command, or a built-in with its settings."""

    name: str
    command: tuple[str, ...] = ()
    builtin: str = ""
    settings: Mapping[str, str] = field(default_factory=dict)
    interpreter: tuple[str, ...] = ()
    timeout: float | None = None
    threads: int = 1
    env: Mapping[str, str] = field(default_factory=dict)
    files: tuple[str, ...] = ()
    version: str = ""


@dataclass(frozen=True)
class Protocol:
    splits: int = 4
    holdout: Fraction = Fraction(3, 10)
    repeats: int = 5
    seed: int = 0
    references: bool = False


@dataclass(frozen=True)
class Carbon:
    watts_per_core: float
    grams_per_kwh: float

    def grams(self, cpu_seconds: float) -> float:
        return cpu_seconds * self.watts_per_core / _SECONDS_IN_KWH_AT_ONE_WATT * self.grams_per_kwh


@dataclass(frozen=True)
class Study:
    file: Path
    datasets: tuple[DatasetEntry, ...]
    generators: tuple[Generator, ...]
    protocol: Protocol
    requests: tuple[Request, ...] | None
    """None stands for every metric that the data allows."""
    carbon: Carbon | None = None
    spec_file: Path | None = None
    name: str = ""

    @property
    def folder(self) -> Path:
        return self.file.absolute().parent

    @property
    def run_count(self) -> int:
        runs_of_a_pair = self.protocol.splits * self.protocol.repeats
        return len(self.datasets) * len(self.generators) * runs_of_a_pair
