"""A study with its data read: its metrics and its tasks."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import product
from pathlib import Path

from sdgrank.core.errors import InputError, ProblemsError
from sdgrank.core.phrases import listed, quoted
from sdgrank.evaluation.plan import with_declared, with_leak_tests
from sdgrank.evaluation.preconditions import checked
from sdgrank.metrics.context import ALPHA
from sdgrank.metrics.custom.decorator import CustomMetric
from sdgrank.metrics.custom.plugins import load_installed
from sdgrank.metrics.metric import Metric, Need, Request
from sdgrank.metrics.registry import METRICS
from sdgrank.metrics.requests import requests
from sdgrank.study import keys
from sdgrank.study.config.model import DatasetEntry, Generator, Study
from sdgrank.study.data.datasets import Dataset
from sdgrank.study.data.linked import load_linked
from sdgrank.study.data.single import load_table
from sdgrank.study.execution.task import Measuring, Task
from sdgrank.study.generators.catalogue import BUILTINS
from sdgrank.study.generators.fingerprint import Fingerprint, fingerprint, fingerprint_of_script
from sdgrank.tables.microdata.linked import holds_tables
from sdgrank.tables.microdata.roles import Roles

EPSILON, EPSILON_LOWER_BOUND = "epsilon", "epsilon_lower_bound"


@dataclass(frozen=True)
class Plan:
    study: Study
    datasets: Mapping[str, Dataset]
    requests: tuple[Request, ...]
    fingerprints: Mapping[str, Fingerprint]
    plugins: tuple[Fingerprint, ...]
    """Of the files that define the user's own metrics."""
    notes: tuple[str, ...]
    """Warnings about the real data."""
    secret: bytes = field(repr=False)

    @cached_property
    def measuring(self) -> Measuring:
        return Measuring(
            tuple(it for it in self.requests if it.metric.is_computed),
            self.study.protocol.seed,
            # A leak in any one run counts, so a generator's runs share the chance of a false alarm.
            ALPHA / self.study.runs_of_a_generator,
            self.study.protocol.references,
        )

    def tasks(self) -> Iterator[Task]:
        """Split by split, so that workers prepare each once and time left can be told early."""
        study, protocol = self.study, self.study.protocol
        generators = {
            it.name: keys.generator_key(it, self.fingerprints[it.name], self.secret)
            for it in study.generators
        }
        for dataset in self.datasets.values():
            rows = keys.rows_key(dataset, protocol.seed)
            data = keys.digest(rows, keys.measuring_key(self.measuring, dataset, self.plugins))
            for split in range(1, protocol.splits + 1):
                task = partial(
                    Task,
                    dataset=dataset.name,
                    split=split,
                    measuring=self.measuring,
                    folder=study.folder,
                )
                for repeat, it in product(range(1, protocol.repeats + 1), study.generators):
                    charts = split == repeat == 1 and not study.metrics_are_named
                    key = keys.digest(data, split, repeat, generators[it.name], charts)
                    seed = self._seed(it, rows, split, repeat)
                    yield task(key, generator=it, repeat=repeat, seed=seed, charts=charts)
                if protocol.references:
                    yield task(keys.reference_key(data, split, self.measuring, dataset.spec))

    def inputs(self) -> Iterator[Path]:
        """The files that the study reads."""
        study = self.study
        yield from filter(None, [study.file, study.spec_file, *(it.path for it in study.datasets)])
        yield from study.plugins
        for found in self.fingerprints.values():
            yield from (study.folder / name for name in found.files)

    def cautions(self, *, on_this_machine: bool) -> Iterator[str]:
        yield from self.notes
        for dataset, request in product(self.datasets.values(), self.requests):
            if needs := _unmet(request.metric, dataset):
                yield (
                    f"{request.name} needs {listed(needs)}, so it will have no values for the "
                    f"data set {quoted(dataset.name)}."
                )
        for dataset, it in product(self.datasets.values(), self.study.generators):
            name, place = quoted(it.name), f"the data set {quoted(dataset.name)}"
            if dataset.is_linked and it.builtin and not BUILTINS[it.builtin].makes_linked:
                yield f"{name} will fail on {place}: it makes one table, not linked ones."
            elif dataset.people and it.builtin and it.epsilon:
                yield f"The epsilon of {name} protects a row, and in {place} a person has several."
        for name, found in self.fingerprints.items():
            if found.lacking and on_this_machine:
                yield f"{quoted(name)} will fail: this machine lacks {found.lacking}."

    def _seed(self, generator: Generator, rows: str, split: int, repeat: int) -> int:
        if generator.secret_bits:
            return keys.secret_seed(self.secret, generator, rows, split, repeat)
        return keys.public_seed(self.study.protocol.seed, split, repeat)


def make_plan(study: Study, secret: bytes) -> Plan:
    """Reads the data, and asks each ready generator for its version. Runs no command."""
    datasets, notes = {}, []
    for entry in study.datasets:
        datasets[entry.name], found = _load(entry, study)
        notes += [f"{entry.name}: {note}" for note in found]
    wanted = _requests(study, list(datasets.values()))
    for request in wanted:
        if all(needs := [_unmet(request.metric, dataset) for dataset in datasets.values()]):
            raise InputError(
                f"{study.file}: the metric {quoted(request.name)} needs {listed(needs[0])}. "
                "Give the data set that, or leave the metric out."
            )
    own = {it.metric.code.file for it in wanted if isinstance(it.metric, CustomMetric)}
    plugins = tuple(fingerprint_of_script(Path(it), study.folder) for it in sorted(own))
    return Plan(study, datasets, wanted, _fingerprints(study), plugins, tuple(notes), secret)


def _load(entry: DatasetEntry, study: Study) -> tuple[Dataset, list[str]]:
    """With what is to be said of the real data."""
    is_linked = (study.spec and study.spec.database) or holds_tables(entry.place)
    dataset, whole = (load_linked if is_linked else load_table)(entry, study.protocol, study.spec)
    try:
        return dataset, [*checked(whole, study.requests if study.metrics_are_named else None).notes]
    except ProblemsError as error:
        # Of several data sets, a spec's analyses and rules may be meant for only some.
        if len(study.datasets) == 1:
            raise
        return dataset, [*map(str, error.problems)]


def _requests(study: Study, datasets: list[Dataset]) -> tuple[Request, ...]:
    is_private = any(it.epsilon for it in study.generators)
    if study.requests is None:
        load_installed()
        unwanted = {
            EPSILON_LOWER_BOUND: not is_private,
            "carbon": not study.carbon,
            EPSILON: not is_private,
        }
        return requests(
            metric.id
            for metric in METRICS.values()
            if not unwanted.get(metric.id) and not any(_unmet(metric, it) for it in datasets)
        )
    wanted, added = study.requests, [EPSILON] if is_private else []
    if not study.metrics_are_named:
        tables = (table for it in datasets for table in it.tables.values())
        roles = next((it.roles for it in tables if it.roles.sensitive), Roles())
        assert study.spec
        wanted = with_leak_tests(with_declared(wanted, study.spec, study.own_metrics), roles)
        added += [EPSILON_LOWER_BOUND] if is_private else []
    names = {it.name.casefold() for it in wanted}
    return (*wanted, *requests(it for it in added if it not in names))


def _fingerprints(study: Study) -> dict[str, Fingerprint]:
    """The generators of a sweep over a ready generator's settings share one."""
    found: dict[object, Fingerprint] = {}
    by_name = {}
    for it in study.generators:
        program = it.entry, it.command, *it.env.values()
        if program not in found:
            found[program] = fingerprint(it, study.folder)
        by_name[it.name] = found[program]
    return by_name


def _unmet(metric: Metric, dataset: Dataset) -> list[Need]:
    return [need for need in metric.needs if need in dataset.lacks]
