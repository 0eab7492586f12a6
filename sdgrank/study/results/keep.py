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
    folder: Path
    datasets: Mapping[str, Dataset]
    generators: Collection[str]
    """Those whose runs are all kept, with their splits and logs."""
    release: str | None = None
    """The generator whose first file is wanted."""
    _splits_saved: set[tuple[str, int]] = field(default_factory=set)

    def wants(self, task: Task) -> bool:
        return task.generator is not None and (task.name in self.generators or self.releases(task))

    def releases(self, task: Task) -> bool:
        return task.generator is not None and task.name == self.release and task.is_first

    def synthetic_path(self, task: Task, outcome: RunOutcome) -> Path:
        """A folder, for linked tables."""
        suffix = "" if self.datasets[task.dataset].is_linked else ".csv"
        name = f"{task.run}-{(outcome.sha256 or '')[:HASH_DIGITS]}{suffix}"
        return self.folder / "synthetic" / path_step(task.dataset) / path_step(task.name) / name

    def has(self, task: Task, outcome: RunOutcome) -> bool:
        path = self.synthetic_path(task, outcome)
        return path.exists() and hash_path(path) == outcome.sha256

    def save(self, done: FinishedTask) -> None:
        task = done.task
        for name, content in done.files.items():
            self._write(self.synthetic_path(task, done.outcome) / name, content)
        if task.name not in self.generators:
            return
        # Real rows and logs lie apart from the files that may be released.
        real = self.folder / "real" / path_step(task.dataset)
        if done.log:
            self._write(real / "logs" / log_name(task), done.log.encode())
        if (task.dataset, task.split) not in self._splits_saved:
            self._splits_saved.add((task.dataset, task.split))
            split = Split(self.datasets[task.dataset], task.measuring.seed, task.split)
            for side, tables in (("train", split.train), ("holdout", split.holdout)):
                files = {name: table_csv(it) for name, it in tables.items()}
                digest = hashlib.sha256(b"".join(files.values())).hexdigest()[:HASH_DIGITS]
                stem = f"s{task.split}-{side}-{digest}"
                for name, content in files.items():
                    self._write(real / (f"{stem}/{name}.csv" if name else f"{stem}.csv"), content)

    def _write(self, file: Path, content: bytes) -> None:
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        make_private(self.folder / file.relative_to(self.folder).parts[0])
        write_private(file, content)
