"""How a study made its table: the data in aggregate, and each generator's settings and versions.

It is saved beside the table, for the dossier. It holds no secret seed, no environment variable and
no password. Loads no NumPy.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import counted
from sdgrank.core.versions import check_format

FORMAT = "sdgrank-study-provenance/1"


@dataclass(frozen=True)
class DatasetFacts:
    origin: str
    sha256: str | None
    rows: int
    people: int | None
    """None where each row is one person."""
    columns: Mapping[str, str]
    """The type of each column that generators got."""
    withheld: Sequence[str]


@dataclass(frozen=True)
class GeneratorFacts:
    entry: str
    """Its key in the study file, which all the generators of a sweep share."""
    description: str
    builtin: str
    command: Sequence[str]
    settings: Mapping[str, str]
    swept: Mapping[str, str]
    library: str
    """Such as `dpmm 0.1.9`. Empty for a command and for a control."""
    version: str
    """The label that the study file gives it."""
    files: Mapping[str, str]
    """The SHA-256 of each file in the study's folder that it depends on."""
    epsilon: float | None
    secret_seed: bool
    seeds: Sequence[int]
    """Of the first runs. Empty if they are secret."""
    outside_guarantee: Sequence[str]
    """Sentences on what its epsilon does not cover."""
    runs: int
    failed: int


@dataclass(frozen=True)
class Provenance:
    name: str
    table_sha256: str
    """Of the table as the study wrote it."""
    splits: int
    repeats: int
    holdout: float
    seed: int
    versions: Mapping[str, str]
    datasets: Mapping[str, DatasetFacts]
    generators: Mapping[str, GeneratorFacts]

    @property
    def protocol(self) -> str:
        return (
            f"Each generator ran {counted(self.repeats, 'time')} on each of "
            f"{counted(self.splits, 'split')}, with {self.holdout:.0%} of the people held out."
        )

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)}, indent=2) + "\n"


def provenance_file(table: Path) -> Path:
    """`evaluations.study.json` for `evaluations.csv`."""
    return table.with_suffix(".study.json")


def read_provenance(table: Path) -> Provenance | None:
    """None if no study wrote one. The table may since have been replaced: see `table_sha256`."""
    if not (file := provenance_file(table)).exists():
        return None
    try:
        fields = json.loads(file.read_bytes())
        check_format(found := fields.pop("format"), FORMAT)
        if found == FORMAT:
            datasets = {name: DatasetFacts(**it) for name, it in fields.pop("datasets").items()}
            generators = {
                name: GeneratorFacts(**it) for name, it in fields.pop("generators").items()
            }
            return Provenance(**fields, datasets=datasets, generators=generators)
    except (AttributeError, LookupError, TypeError, ValueError):
        pass
    raise InputError(f"{file} is not the file that `sdgrank study` writes. Move it away.")
