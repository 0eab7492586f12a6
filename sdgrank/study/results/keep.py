"""The folder of `--keep`. A file's name holds the start of its hash, so none is overwritten."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from sdgrank.core.files import hash_file, replacing
from sdgrank.study.data.datasets import Dataset
from sdgrank.study.data.splits import Split, table_csv
from sdgrank.study.execution.task import FinishedTask, RunOutcome, Task

HASH_DIGITS = 12


@dataclass(frozen=True)
class Keep:
    folder: Path
    generators: Collection[str] = ()
    """Those whose files are kept; none stands for all."""
    _splits_saved: set[tuple[str, int]] = field(default_factory=set)

    def wants(self, task: Task) -> bool:
        return task.generator is not None and (not self.generators or task.name in self.generators)

    def synthetic_file(self, task: Task, outcome: RunOutcome) -> Path:
        name = f"{task.run}-{(outcome.sha256 or '')[:HASH_DIGITS]}.csv"
        return self.folder / "synthetic" / _safe(task.dataset) / _safe(task.name) / name

    def has(self, task: Task, outcome: RunOutcome) -> bool:
        file = self.synthetic_file(task, outcome)
        return file.is_file() and hash_file(file) == outcome.sha256

    def save(self, done: FinishedTask, dataset: Dataset) -> None:
        task = done.task
        # Real rows and logs lie apart from the files that may be released.
        real = self.folder / "real" / _safe(task.dataset)
        if (task.dataset, task.split) not in self._splits_saved:
            split = Split(dataset, task.study_seed, task.split)
            for name, content in (
                ("train", split.train_csv),
                ("holdout", table_csv(split.holdout)),
            ):
                digest = hashlib.sha256(content).hexdigest()[:HASH_DIGITS]
                self._write(real / f"s{task.split}-{name}-{digest}.csv", content)
            self._splits_saved.add((task.dataset, task.split))
        if done.synthetic is not None:
            self._write(self.synthetic_file(task, done.outcome), done.synthetic)
        if done.log:
            self._write(real / "logs" / f"{_safe(task.name)}-{task.run}.log", done.log.encode())

    def _write(self, file: Path, content: bytes) -> None:
        top = self.folder / file.relative_to(self.folder).parts[0]
        if not top.is_dir():
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            top.mkdir(0o700)
            (top / ".gitignore").write_text("*\n")
        file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(file) as stream:
            stream.write(content)


def _safe(name: str) -> str:
    """A name that stays one step of a path."""
    kept = "".join(c if c.isalnum() or c in " -_.=" else quote(c, safe="") for c in name)
    return f"%2E{kept[1:]}" if kept.startswith(".") else kept
