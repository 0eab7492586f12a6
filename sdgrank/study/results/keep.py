"""Synthetic files that are kept. A file's name holds the start of its hash, so none is lost."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from sdgrank.core.files import hash_path
from sdgrank.core.private import make_private, write_private
from sdgrank.study.data.datasets import Dataset
from sdgrank.study.data.splits import Split, table_csv
from sdgrank.study.execution.task import FinishedTask, RunOutcome, Task
from sdgrank.study.results.private import log_name, path_step

HASH_DIGITS = 12


@dataclass(frozen=True)
class Keep:
    private: Path
    datasets: Mapping[str, Dataset]
    folder: Path | None = None
    generators: Collection[str] = ()
    """Those whose runs are all kept in `folder`, with their splits and logs."""
    release: str | None = None
    """The generator whose first file is wanted."""
    _splits_saved: set[tuple[str, int]] = field(default_factory=set)

    def needs(self, task: Task) -> bool:
        """Whether a finished run is repeated if its file is not there."""
        return task.generator is not None and (task.name in self.generators or self.releases(task))

    def wants(self, task: Task) -> bool:
        """A private generator's first file is always saved, since its noise may take no seed."""
        return self.needs(task) or bool(task.generator and task.generator.epsilon and task.is_first)

    def releases(self, task: Task) -> bool:
        return task.generator is not None and task.name == self.release and task.is_first

    def synthetic_path(self, task: Task, outcome: RunOutcome) -> Path:
        """A folder, for linked tables."""
        suffix = "" if self.datasets[task.dataset].is_linked else ".csv"
        name = f"{task.run}-{(outcome.sha256 or '')[:HASH_DIGITS]}{suffix}"
        return (
            self._home(task) / "synthetic" / path_step(task.dataset) / path_step(task.name) / name
        )

    def has(self, task: Task, outcome: RunOutcome) -> bool:
        path = self.synthetic_path(task, outcome)
        return path.exists() and hash_path(path) == outcome.sha256

    def save(self, done: FinishedTask) -> None:
        task = done.task
        for name, content in done.files.items():
            self._write(task, self.synthetic_path(task, done.outcome) / name, content)
        if task.name not in self.generators:
            return
        # Real rows and logs lie apart from the files that may be released.
        real = self._home(task) / "real" / path_step(task.dataset)
        if done.log:
            self._write(task, real / "logs" / log_name(task), done.log.encode())
        if (task.dataset, task.split) not in self._splits_saved:
            self._splits_saved.add((task.dataset, task.split))
            split = Split(self.datasets[task.dataset], task.measuring.seed, task.split)
            for side, tables in (("train", split.train), ("holdout", split.holdout)):
                files = {name: table_csv(it) for name, it in tables.items()}
                digest = hashlib.sha256(b"".join(files.values())).hexdigest()[:HASH_DIGITS]
                stem = f"s{task.split}-{side}-{digest}"
                for name, content in files.items():
                    self._write(
                        task, real / (f"{stem}/{name}.csv" if name else f"{stem}.csv"), content
                    )

    def _home(self, task: Task) -> Path:
        return self.folder if self.folder and task.name in self.generators else self.private

    def _write(self, task: Task, file: Path, content: bytes) -> None:
        """The folder that the user named may hold other things, so only its parts are closed."""
        home = self._home(task)
        home.mkdir(0o700, parents=True, exist_ok=True)
        make_private(home if home == self.private else home / file.relative_to(home).parts[0])
        write_private(file, content)
