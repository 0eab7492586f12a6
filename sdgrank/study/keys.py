"""All that a run's result depends on, as one hash; and each run's seed."""

import hashlib
import hmac
import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

import sdgrank
from sdgrank.evaluation.reference_rows import rows_named
from sdgrank.metrics.custom.decorator import CustomMetric
from sdgrank.metrics.metric import Family
from sdgrank.spec.model import Points, Spec
from sdgrank.study.config.model import Generator
from sdgrank.study.data.datasets import Dataset
from sdgrank.study.execution.task import Measuring
from sdgrank.study.generators.fingerprint import Fingerprint

# R takes a seed of 31 bits, and some generators add a little to theirs.
_PUBLIC_SEEDS = 2**30
_LIBRARIES = (
    "numba",
    "numpy",
    "pandas",
    "pyarrow",
    "scikit-learn",
    "scipy",
    "sqlglot",
    "statsmodels",
)


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def rows_key(dataset: Dataset, seed: int) -> str:
    """What decides the rows that a generator gets."""
    return digest(
        dataset.name,
        dataset.source.sha256,
        [asdict(it) for it in dataset.typing],
        {name: [asdict(it.roles), it.hidden, it.blanked] for name, it in dataset.tables.items()},
        dataset.stand_ins,
        [asdict(it) for it in dataset.spec.database.values()] if dataset.spec else [],
        dataset.units.column,
        dataset.units.held_out,
        seed,
    )


def measuring_key(measuring: Measuring, dataset: Dataset, plugins: Sequence[Fingerprint]) -> str:
    """Cost is no part of it: it is always measured, so asking for it later runs nothing again."""
    spec, requests = dataset.spec, measuring.requests
    uses_alpha = any(it.metric.family is Family.PRIVACY for it in requests)
    return digest(
        libraries(),
        _own_code(),
        {it.name: [it.metric.id, dict(it.options), it.table] for it in requests},
        measuring.alpha if uses_alpha else None,
        measuring.intervals,
        [asdict(it) for it in spec.analyses.values()] if spec else [],
        dict(spec.rules) if spec else {},
        spec is not None and spec.method.points is Points.SCALE,
        [it.metric.code.digest for it in requests if isinstance(it.metric, CustomMetric)],
        [[it.files, it.installed] for it in plugins],
    )


def reference_key(data: str, split: int, measuring: Measuring, spec: Spec | None) -> str:
    """Some metrics are measured for a reference row only if the spec names that row."""
    named = [
        [row for row in rows_named(spec, it.name) if isinstance(row, str)] if spec else []
        for it in measuring.requests
    ]
    return digest(data, split, named)


def generator_key(generator: Generator, found: Fingerprint, secret: bytes) -> str:
    return digest(
        _defined(generator),
        found.files,
        found.installed,
        found.library,
        hmac.digest(secret, b"key", "sha256").hex() if generator.secret_bits else None,
    )


def public_seed(study_seed: int, split: int, repeat: int) -> int:
    return int(digest(study_seed, split, repeat), 16) % _PUBLIC_SEEDS


def secret_seed(secret: bytes, generator: Generator, *run: object) -> int:
    """No two runs share one, since two tables with the same noise would give it away."""
    message = digest(_defined(generator), *run).encode()
    number = int.from_bytes(hmac.digest(secret, message, "sha256"))
    return number >> (256 - generator.secret_bits)


def libraries() -> dict[str, str]:
    """The version of sdgrank, and of each library that can move a value."""
    return {"sdgrank": sdgrank.__version__} | {name: version(name) for name in _LIBRARIES}


@cache
def _own_code() -> str:
    """A hash of the code that measures, since a checkout can change while its version stays."""
    package, code = Path(sdgrank.__file__).parent, hashlib.sha256()
    for part in ("tables", "metrics", "evaluation", "study"):
        for file in sorted((package / part).rglob("*.py")):
            code.update(file.read_bytes())
    return code.hexdigest()


def _defined(generator: Generator) -> object:
    return asdict(replace(generator, description=""))
