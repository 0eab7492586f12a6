"""A YAML file to a checked Study, with every fault found in one pass. Runs nothing."""

import os
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from sdgrank.core.canonical import Json
from sdgrank.core.errors import InputError, Problem, ProblemsError, UsageError, raise_errors
from sdgrank.core.phrases import quoted
from sdgrank.evaluation.plan import choose_requests, choose_roles, spec_requests
from sdgrank.metrics.metric import Request
from sdgrank.metrics.requests import request
from sdgrank.spec.build import Reader, build_columns
from sdgrank.spec.document import Document
from sdgrank.spec.fault import Fault, KeyPath, dotted
from sdgrank.spec.load import check_spec
from sdgrank.spec.model import Spec
from sdgrank.spec.schema import MOST_FAULTS, blank_out, schema_faults
from sdgrank.study.config import rules
from sdgrank.study.config.model import Carbon, DatasetEntry, Generator, Protocol, Study

USUAL_SPEC = "spec.yaml"


def load_study(path: str | os.PathLike[str]) -> tuple[Study, list[Problem]]:
    """The study and its warnings. A faulty one raises an error that lists each fault."""
    study, problems = check_study(Document.read(Path(path)))
    raise_errors(problems)
    assert study
    return study, problems


def check_study(document: Document) -> tuple[Study | None, list[Problem]]:
    """The study, if it is valid, and its errors and warnings in the order of their lines."""
    if not isinstance(document.data, dict):
        message = "A study has `version`, `datasets` and `generators`."
        raise ProblemsError([Problem(document.file, 1, "schema", message)])
    faults = schema_faults(document.data, "study")
    builder = _Builder(Path(document.file))
    study = None
    if len(faults) < MOST_FAULTS:
        study = builder.study(blank_out(document.data, faults))
        later = [*builder.faults, *rules.faults(study, builder.spec)][:MOST_FAULTS]
        faults += [fault for fault in later if not any(map(fault.follows_from, faults))]
    own = [*document.duplicates[:MOST_FAULTS], *map(document.problem, faults)]
    problems = [*sorted(own, key=lambda problem: problem.line or 0), *builder.spec_problems]
    return None if any(it.severity == "error" for it in problems) else study, problems


class _Builder(Reader):
    """A value of None stands for one that is absent or already found faulty."""

    def __init__(self, file: Path) -> None:
        super().__init__()
        self.file = file
        self.spec: Spec | None = None
        self.spec_problems: list[Problem] = []

    def study(self, data: Json) -> Study:
        spec_file = self.read_spec(data.get("spec"))
        return Study(
            self.file,
            tuple(
                self.dataset(name, it or {}) for name, it in (data.get("datasets") or {}).items()
            ),
            tuple(self.generator(n, it or {}) for n, it in (data.get("generators") or {}).items()),
            self.protocol(data.get("protocol") or {}),
            self.requests(data.get("metrics") or []),
            self.carbon(data["carbon"]) if data.get("carbon") else None,
            spec_file,
            data.get("name") or "",
        )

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
        return DatasetEntry(
            name,
            self.beside(data.get("file") or ""),
            choose_roles(self.spec, **vars(build_columns(data))),
            _words(data.get("pass_on")),
            data.get("source") or "",
            data.get("group"),
        )

    def generator(self, name: str, data: Json) -> Generator:
        timeout = self.positive(data.get("timeout"), ("generators", name, "timeout"))
        return Generator(
            name,
            _words(data.get("command")),
            data.get("builtin") or "",
            _settings(data.get("with")),
            _words(data.get("interpreter")),
            timeout,
            int(data.get("threads") or 1),
            _settings(data.get("env")),
            _words(data.get("files")),
            data.get("version") or "",
        )

    def protocol(self, data: Json) -> Protocol:
        holdout = self.number(data.get("holdout"), ("protocol", "holdout"))
        return Protocol(
            splits=int(data.get("splits") or Protocol.splits),
            holdout=Protocol.holdout if holdout is None else holdout,
            repeats=int(data.get("repeats") or Protocol.repeats),
            seed=int(data.get("seed") or Protocol.seed),
            references=data.get("references") == "true",
        )

    def carbon(self, data: Json) -> Carbon:
        watts, grams = (
            self.positive(data.get(key), ("carbon", key)) or 0
            for key in ("watts_per_core", "grams_per_kwh")
        )
        return Carbon(watts, grams)

    def positive(self, text: str | None, path: KeyPath) -> float | None:
        number = self.number(text, path)
        if number is not None and not Fraction(0) < number <= 10**9:
            message = f"{dotted(path)} must be above 0 and at most a billion, not {quoted(text)}."
            self.faults.append(Fault(path, "schema", message))
            return None
        return None if number is None else float(number)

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


def _words(value: Json) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(word or "" for word in value or ())


def _settings(value: Json) -> dict[str, str]:
    return {key: text for key, text in (value or {}).items() if text is not None}
