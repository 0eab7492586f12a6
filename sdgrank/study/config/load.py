"""A YAML file to a checked Study, with every fault found in one pass."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from sdgrank.core.canonical import Json
from sdgrank.core.errors import InputError, Problem, ProblemsError, UsageError, raise_errors
from sdgrank.core.versions import UPGRADE, UpgradeError, upgrade_message
from sdgrank.evaluation.plan import choose_requests, choose_roles, spec_requests
from sdgrank.metrics.custom.plugins import load_plugins
from sdgrank.metrics.metric import Request
from sdgrank.metrics.requests import request
from sdgrank.spec.build import build_columns
from sdgrank.spec.document import Document
from sdgrank.spec.fault import Fault
from sdgrank.spec.load import check_spec
from sdgrank.spec.model import Points, Spec
from sdgrank.spec.schema import MOST_FAULTS, blank_out, schema_faults
from sdgrank.spec.versions import COLUMN_KEYS_2, later_keys
from sdgrank.study.config import rules
from sdgrank.study.config.generators import read_generators
from sdgrank.study.config.model import Carbon, DatasetEntry, Protocol, Study
from sdgrank.study.config.reader import StudyReader, words
from sdgrank.tables.microdata.source import DatabaseUrl, is_url, parse_source

NEWEST_VERSION = 2
NEW_KEYS = {
    2: (
        "plugins",
        *(f"datasets.*.{key}" for key in COLUMN_KEYS_2),
        *(f"generators.*.{key}" for key in ("epsilon", "sweep", "secret_seed", "seed_bits")),
    ),
}
USUAL_SPEC = "spec.yaml"


def load_study(path: str | os.PathLike[str]) -> tuple[Study, list[Problem]]:
    """The study and its warnings. A faulty one raises an error that lists each fault.

    It runs the study's plugins.
    """
    study, problems = check_study(Document.read(Path(path)), run_plugins=True)
    raise_errors(problems)
    assert study
    return study, problems


def check_study(
    document: Document, *, run_plugins: bool = False
) -> tuple[Study | None, list[Problem]]:
    """The study, if it is valid, and its errors and warnings in the order of their lines.

    Unless its plugins are run, the metrics of a study that has some cannot be checked.
    """
    if not isinstance(document.data, dict):
        message = "A study has `version`, `datasets` and `generators`."
        raise ProblemsError([Problem(document.file, 1, "schema", message)])
    stated = document.data.get("version")
    if advice := upgrade_message("study", stated, NEWEST_VERSION):
        raise UpgradeError(advice, document.problem(Fault(("version",), UPGRADE, advice)))
    version = 1 if stated == "1" else NEWEST_VERSION
    faults = schema_faults(document.data, "study")
    too_new = list(later_keys(document.data, version, NEW_KEYS))
    builder = _Builder(Path(document.file), version, run_plugins=run_plugins)
    study = None
    if len(faults) < MOST_FAULTS:
        study = builder.study(blank_out(document.data, faults))
        # The generators of a sweep share their faults.
        later = [*dict.fromkeys([*too_new, *builder.faults, *rules.faults(study)])][:MOST_FAULTS]
        faults += [fault for fault in later if not any(map(fault.follows_from, faults))]
    own = [*document.duplicates[:MOST_FAULTS], *map(document.problem, faults)]
    problems = [*sorted(own, key=lambda problem: problem.line or 0), *builder.spec_problems]
    return None if any(it.severity == "error" for it in problems) else study, problems


class _Builder(StudyReader):
    def __init__(self, file: Path, version: int, *, run_plugins: bool) -> None:
        super().__init__()
        self.file = file
        self.version = version
        self.run_plugins = run_plugins and version > 1
        self.spec: Spec | None = None
        self.spec_problems: list[Problem] = []

    def study(self, data: Json) -> Study:
        spec_file = self.read_spec(data.get("spec"))
        plugins = tuple(map(self.beside, words(data.get("plugins"))))
        own_metrics = self.own_metrics(plugins)
        return Study(
            self.file,
            tuple(
                self.dataset(name, it or {}) for name, it in (data.get("datasets") or {}).items()
            ),
            tuple(
                generator
                for name, entry in (data.get("generators") or {}).items()
                for generator in read_generators(self, name, entry or {})
            ),
            self.protocol(data.get("protocol") or {}),
            () if own_metrics is None else self.requests(data.get("metrics") or []),
            self.carbon(data["carbon"]) if data.get("carbon") else None,
            spec_file,
            data.get("name") or "",
            self.spec,
            bool(data.get("metrics")),
            plugins,
            own_metrics or (),
        )

    def own_metrics(self, plugins: Sequence[Path]) -> tuple[str, ...] | None:
        """None if a plugin was not run, so that its metrics are not known."""
        loaded = []
        for at, file in enumerate(plugins):
            try:
                if self.run_plugins or not file.is_file():
                    loaded.append(load_plugins(file))
            except InputError as error:
                self.faults.append(Fault(("plugins", at), "plugin", str(error)))
        return tuple(chain(*loaded)) if len(loaded) == len(plugins) else None

    def beside(self, name: str) -> Path:
        return self.file.parent / os.path.expanduser(name)  # noqa: PTH111 (it never raises)

    def read_spec(self, name: str | None) -> Path | None:
        file = self.beside(name or USUAL_SPEC)
        if name == "none" or not (name or file.is_file()):
            return None
        if not file.is_file():
            message = f"There is no spec {file}. Paths start from the study file's folder."
            self.faults.append(Fault(("spec",), "missing-file", message))
            return None
        self.spec, problems = check_spec(Document.read(file))
        self.spec_problems = [problem for problem in problems if problem.severity == "error"]
        return file

    def dataset(self, name: str, data: Json) -> DatasetEntry:
        columns = vars(build_columns(data))
        years = columns.pop("latest_year")
        roles = choose_roles(self.spec, **columns)
        return DatasetEntry(
            name,
            self.place(data.get("file") or "", name),
            replace(roles, latest_year={**roles.latest_year, **years}),
            words(data.get("pass_on")),
            data.get("source") or "",
            data.get("group"),
        )

    def place(self, text: str, dataset: str) -> Path | DatabaseUrl:
        try:
            place = parse_source(text if "://" in text and is_url(text) else self.beside(text))
        except UsageError as error:
            self.faults.append(Fault(("datasets", dataset, "file"), "schema", str(error)))
            return self.file
        if isinstance(place, DatabaseUrl) and place.system == "sqlite" and "://" in text:
            return replace(place, location=str(self.beside(place.location)))
        return place

    def protocol(self, data: Json) -> Protocol:
        holdout = self.number(data.get("holdout"), ("protocol", "holdout"))
        references = data.get("references", "false" if self.version == 1 else "true") == "true"
        # A spec on the scale cannot be ranked without its anchors.
        on_scale = self.spec is not None and self.spec.method.points is Points.SCALE
        return Protocol(
            splits=int(data.get("splits") or Protocol.splits),
            holdout=Protocol.holdout if holdout is None else holdout,
            repeats=int(data.get("repeats") or Protocol.repeats),
            seed=int(data.get("seed") or Protocol.seed),
            references=references or on_scale,
        )

    def carbon(self, data: Json) -> Carbon:
        watts, grams = (
            self.positive(data.get(key), ("carbon", key)) or 0
            for key in ("watts_per_core", "grams_per_kwh")
        )
        return Carbon(watts, grams)

    def requests(self, metrics: Json) -> tuple[Request, ...] | None:
        try:
            in_spec = spec_requests(self.spec) if self.spec else {}
        except InputError as error:
            self.faults.append(Fault(("spec",), "unknown-metric", str(error)))
            return ()
        if not metrics:
            return tuple(in_spec.values()) or None
        return tuple({each.name: each for each in self.named_requests(metrics)}.values())

    def named_requests(self, metrics: Json) -> Iterator[Request]:
        for at, name in enumerate(metrics):
            entry = metrics[name] if isinstance(metrics, dict) else None
            path = ("metrics", name if isinstance(metrics, dict) else at)
            try:
                if entry:
                    options = {
                        key: self.option(value, (*path, "with", key))
                        for key, value in (entry.get("with") or {}).items()
                    }
                    yield request(name, entry.get("compute") or name, options)
                elif name:
                    yield from choose_requests([name], self.spec) or ()
            except (InputError, UsageError) as error:
                self.faults.append(Fault(path, "unknown-metric", str(error)))
