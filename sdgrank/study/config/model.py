"""A checked study file. Loads no NumPy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from sdgrank.metrics.metric import Request
from sdgrank.spec.model import Spec
from sdgrank.tables.microdata.roles import Roles
from sdgrank.tables.microdata.source import DatabaseUrl

MOST_RUNS = 1_000_000
PLACEHOLDERS = (
    "train",
    "output",
    "rows",
    "people",
    "seed",
    "seed_file",
    "types",
    "target",
    "dataset",
)
SECRET_SEED_BITS = 128
_SECONDS_IN_KWH_AT_ONE_WATT = 3_600_000


@dataclass(frozen=True)
class DatasetEntry:
    name: str
    place: Path | DatabaseUrl
    roles: Roles
    pass_on: tuple[str, ...] = ()
    """Identifiers, free text or ignored columns that generators get all the same."""
    source: str = ""
    group: str | None = None
    """A column whose equal values stay on one side of a split, or `none`."""

    @property
    def path(self) -> Path | None:
        """None for a database on a server."""
        if isinstance(self.place, Path):
            return self.place
        return Path(self.place.location) if self.place.system == "sqlite" else None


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
    epsilon: float | None = None
    secret_bits: int = 0
    """The length of its seeds if they are secret, and else 0."""
    entry: str = ""
    """Its key in the study file, which all the generators of a sweep share."""
    swept: Mapping[str, str] = field(default_factory=dict)
    description: str = ""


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
    """None stands for every metric that the data allows. Empty if they could not be read."""
    carbon: Carbon | None = None
    spec_file: Path | None = None
    name: str = ""
    spec: Spec | None = None
    metrics_are_named: bool = False
    """Whether the file says exactly which metrics to compute, so that no leak test is added."""
    plugins: tuple[Path, ...] = ()
    own_metrics: tuple[str, ...] = ()
    """The ids that the plugins define."""

    @property
    def folder(self) -> Path:
        return self.file.absolute().parent

    @property
    def runs_of_a_generator(self) -> int:
        return len(self.datasets) * self.protocol.splits * self.protocol.repeats

    @property
    def run_count(self) -> int:
        return len(self.generators) * self.runs_of_a_generator
