"""Carrying out one task: the same code in this process, a joblib worker or a Dask worker."""

import weakref
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

from sdgrank.metrics.cache import cached
from sdgrank.study.data.datasets import Dataset
from sdgrank.study.data.splits import Split
from sdgrank.study.execution import logs
from sdgrank.study.execution.measure import measure_output, measure_reference
from sdgrank.study.execution.process import Abandoned, private_folder
from sdgrank.study.execution.task import FinishedTask, RunOutcome, Task
from sdgrank.study.generators import commands


def perform(task: Task, dataset: Dataset, abandoned: Abandoned = lambda: False) -> FinishedTask:
    split = _recent_splits(dataset)(task.study_seed, task.split)
    if task.generator is None:
        return FinishedTask(task, measure_reference(task, split))
    with private_folder() as (supervisor, folder):
        train, output, types = (folder / f"{name}.csv" for name in ("train", "output", "types"))
        # A copy for each run, since a generator may change its input.
        train.write_bytes(split.train_csv)
        types.write_bytes(split.types_csv)
        values = {
            "train": train,
            "output": output,
            "types": types,
            "rows": split.train.num_rows,
            "seed": task.seed,
            "target": dataset.roles.target or "",
            "dataset": dataset.name,
        }
        ended = supervisor.run(
            commands.arguments(task.generator, values),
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
        if outcome.failure:
            log = ended.log.replace(f"{folder}/", "")
            outcome = replace(outcome, log=logs.masked_end(log, split.private_tokens))
        if not task.keep:
            return FinishedTask(task, outcome)
        synthetic = None if outcome.failure else output.read_bytes()
        return FinishedTask(task, outcome, synthetic, ended.log)


@cached
def _recent_splits(dataset: Dataset) -> Callable[[int, int], Split]:
    """Tasks come split by split, so two are enough to prepare each only once in a worker."""
    # A proxy makes no cycle, so the rows are freed as soon as a cluster lets go of the data set.
    return lru_cache(maxsize=2)(partial(Split, weakref.proxy(dataset)))
