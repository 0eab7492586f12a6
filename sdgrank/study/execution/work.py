"""Carrying out one task: the same code in this process, a joblib worker or a Dask worker."""

import errno
import os
import shutil
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from sdgrank.core.errors import UnfinishedError
from sdgrank.core.files import folder_files
from sdgrank.metrics.cache import cached
from sdgrank.study.data.datasets import Dataset
from sdgrank.study.data.splits import Split
from sdgrank.study.execution.measure import measure_output, measure_references
from sdgrank.study.execution.process import Abandoned, private_folder
from sdgrank.study.execution.task import FinishedTask, RunOutcome, Task
from sdgrank.study.generators import commands

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)


def perform(task: Task, dataset: Dataset, abandoned: Abandoned = lambda: False) -> FinishedTask:
    split = _recent_splits(dataset)(task.measuring.seed, task.split, task.measuring.alpha)
    if task.generator is None:
        return FinishedTask(task, measure_references(task, split))
    with _stopping_if_full(), private_folder() as (supervisor, folder):
        output = folder / ("output" if dataset.is_linked else "output.csv")
        values = {**_write_inputs(task, split, folder), "output": output}
        if dataset.is_linked:
            output.mkdir()
        ended = supervisor.run(
            [commands.fill(word, values) for word in commands.template(task.generator)],
            task.folder,
            {"TMPDIR": str(folder), **commands.environment(task.generator)},
            task.generator.timeout,
            abandoned,
        )
        failure = ended.failure
        outcome = replace(
            RunOutcome(failure=failure) if failure else measure_output(task, split, output),
            seconds=ended.seconds,
            cpu_seconds=ended.cpu_seconds,
            peak_memory=ended.peak_bytes / 1e6,
        )
        # A program may leave its output cut short on a full disk, and still exit with status 0.
        says_so = outcome.failure and any(os.strerror(it) in ended.log for it in _NO_ROOM)
        if says_so or not shutil.disk_usage(folder).free:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        files = _read(output) if task.keep and not outcome.failure else {}
        return FinishedTask(task, outcome, files, ended.log if task.keep or outcome.failure else "")


def _write_inputs(task: Task, split: Split, folder: Path) -> dict[str, object]:
    """A copy for each run, since a generator may change its input. Returns the placeholders."""
    assert task.generator
    dataset = split.dataset
    train = folder / ("train" if dataset.is_linked else "train.csv")
    for name, content in split.train_csv.items():
        file = train / f"{name}.csv" if dataset.is_linked else train
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(content)
    (folder / "types.csv").write_bytes(split.types_csv)
    if commands.uses(task.generator, "seed_file"):
        (folder / "seed").write_text(str(task.seed))
    return {
        "train": train,
        "types": folder / "types.csv",
        "rows": split.rows,
        "people": split.people,
        "seed": task.seed,
        "seed_file": folder / "seed",
        "target": dataset.target or "",
        "dataset": dataset.name,
    }


def _read(output: Path) -> Mapping[str, bytes]:
    files = folder_files(output) if output.is_dir() else {"": output}
    return {name: file.read_bytes() for name, file in files.items()}


@contextmanager
def _stopping_if_full() -> Iterator[None]:
    """A full disk is no fault of the generator, so nothing is recorded of the run."""
    try:
        yield
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        raise UnfinishedError(
            "The disk for temporary files is full. Make room, or set TMPDIR to a folder on "
            "another disk. Finished runs are saved: run the study again."
        ) from None


@cached
def _recent_splits(dataset: Dataset) -> Callable[[int, int, float], Split]:
    """Tasks come split by split, so two are enough to prepare each only once in a worker."""
    # A proxy makes no cycle, so the rows are freed as soon as a cluster lets go of the data set.
    return lru_cache(maxsize=2)(partial(Split, weakref.proxy(dataset)))
