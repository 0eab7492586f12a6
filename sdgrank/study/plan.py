"""A study with its data read: the tasks, and the key under which each result is stored."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from itertools import product
from pathlib import Path

import sdgrank
from sdgrank.core.errors import InputError
from sdgrank.core.phrases import listed, quoted
from sdgrank.metrics.metric import Cause, Family, Metric, Need, Request, Value
from sdgrank.metrics.registry import METRICS
from sdgrank.metrics.requests import requests
from sdgrank.ranking.references import COPY, FRESH, INDEPENDENT
from sdgrank.study.config.model import Generator, Study
from sdgrank.study.data.datasets import Dataset, load_dataset
from sdgrank.study.execution.task import RunOutcome, Task
from sdgrank.study.generators.fingerprint import Fingerprint, fingerprint

# R takes a seed of 31 bits, and some generators add a little to theirs.
_SEEDS = 2**30


@dataclass(frozen=True)
class Plan:
    study: Study
    datasets: Mapping[str, Dataset]
    requests: tuple[Request, ...]
    fingerprints: Mapping[str, Fingerprint]

    def tasks(self) -> Iterator[Task]:
        """Split by split, so that workers prepare each once and time left can be told early."""
        protocol = self.study.protocol
        generators = {it.name: self._generator_key(it) for it in self.study.generators}
        for dataset in self.datasets.values():
            data = self._data_key(dataset)
            for split in range(1, protocol.splits + 1):
                task = partial(
                    Task,
                    dataset=dataset.name,
                    split=split,
                    study_seed=protocol.seed,
                    requests=self.requests,
                    folder=self.study.folder,
                )
                for repeat, it in product(range(1, protocol.repeats + 1), self.study.generators):
                    key = _digest(data, split, repeat, generators[it.name])
                    seed = int(_digest(protocol.seed, split, repeat), 16) % _SEEDS
                    yield task(key, name=it.name, generator=it, repeat=repeat, seed=seed)
                for name in (FRESH, INDEPENDENT, COPY) if protocol.references else ():
                    yield task(
                        _digest(data, split, name), name=name, generator=None, repeat=0, seed=0
                    )

    def inputs(self) -> Iterator[Path]:
        """The files that the study file names."""
        study = self.study
        yield from filter(None, [study.spec_file, *(entry.file for entry in study.datasets)])
        for found in self.fingerprints.values():
            yield from (study.folder / name for name in found.files)

    def values(self, task: Task, outcome: RunOutcome) -> dict[str, Value]:
        """A value for each column of the table."""
        if outcome.failure:
            undefined = Value.undefined(f"the generator {outcome.failure}", Cause.NOT_READ)
            return {request.name: undefined for request in self.requests}
        return {
            request.name: outcome.values.get(request.name) or self._cost(request, task, outcome)
            for request in self.requests
        }

    def cautions(self, *, on_this_machine: bool) -> Iterator[str]:
        for dataset, request in product(self.datasets.values(), self.requests):
            if needs := _unmet(request.metric, dataset):
                yield (
                    f"{request.name} needs {listed(needs)}, so it will have no values for the "
                    f"data set {quoted(dataset.name)}."
                )
        for name, found in self.fingerprints.items():
            if found.lacking and on_this_machine:
                yield f"{quoted(name)} will fail: this machine lacks {found.lacking}."

    def _cost(self, request: Request, task: Task, outcome: RunOutcome) -> Value:
        if task.generator is None:
            return Value.undefined("no generator ran", Cause.NEEDS_INPUT)
        if request.metric.id == "carbon":
            assert self.study.carbon
            number = self.study.carbon.grams(outcome.cpu_seconds)
        else:
            number = getattr(outcome, request.metric.id)
        return Value(float(f"{number:.4g}"))

    def _data_key(self, dataset: Dataset) -> str:
        # Cost is always measured, so asking for it later runs nothing again.
        computed = [it for it in self.requests if it.metric.family is not Family.COST]
        return _digest(
            sdgrank.__version__,
            dataset.name,
            dataset.sha256,
            asdict(dataset.roles),
            dataset.group,
            dataset.held_out,
            self.study.protocol.seed,
            {it.name: [it.metric.id, dict(it.options)] for it in computed},
        )

    def _generator_key(self, generator: Generator) -> str:
        found = self.fingerprints[generator.name]
        return _digest(asdict(generator), found.files, found.installed, found.library)


def make_plan(study: Study) -> Plan:
    """Reads the data, and asks each ready generator for its version. Runs no command."""
    datasets = {entry.name: load_dataset(entry, study.protocol) for entry in study.datasets}
    wanted = study.requests or requests(
        metric.id
        for metric in METRICS.values()
        if not any(_unmet(metric, dataset) for dataset in datasets.values())
        and (metric.id != "carbon" or study.carbon)
    )
    for request in wanted:
        if all(needs := [_unmet(request.metric, dataset) for dataset in datasets.values()]):
            raise InputError(
                f"{study.file}: the metric {quoted(request.name)} needs {listed(needs[0])}. "
                "Give the data set that, or leave the metric out."
            )
    fingerprints = {it.name: fingerprint(it, study.folder) for it in study.generators}
    return Plan(study, datasets, wanted, fingerprints)


def _unmet(metric: Metric, dataset: Dataset) -> list[Need]:
    return [need for need in metric.needs if need in dataset.lacks]


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
