"""Tasks on this machine, through joblib."""

import os
import threading
import time
import warnings
from collections.abc import Generator, Iterable, Mapping
from concurrent.futures import BrokenExecutor
from dataclasses import replace

from joblib import Parallel, delayed, parallel_config

from sdgrank.core.errors import UnfinishedError
from sdgrank.study.data.datasets import Dataset
from sdgrank.study.execution.task import FinishedTask, Task
from sdgrank.study.execution.work import perform

_datasets: dict[str, Dataset] = {}
"""In a worker process: the data, which comes once, as the process starts."""


def run_locally(
    tasks: Iterable[Task], datasets: Mapping[str, Dataset], jobs: int | None
) -> Generator[FinishedTask, None, None]:
    """Results as they come. Only a few tasks exist at a time.

    With no number of jobs, generators run one at a time and each output is measured on every core.
    """
    if jobs is None:
        tasks = (replace(it, measuring=replace(it.measuring, threads=None)) for it in tasks)
    if jobs in (None, 1):
        yield from (perform(task, datasets[task.dataset]) for task in tasks)
        return
    with parallel_config(
        "loky", inner_max_num_threads=1, initializer=_receive, initargs=(datasets, os.getpid())
    ):
        # Batches would hold finished results back, to be lost if the study is killed.
        parallel = Parallel(jobs, return_as="generator_unordered", batch_size=1, max_nbytes=None)
    try:
        with warnings.catch_warnings():
            # On leaving early, joblib warns that it has cancelled tasks.
            warnings.filterwarnings("ignore", module="joblib.parallel")
            yield from parallel(delayed(_perform)(task) for task in tasks)
    except BrokenExecutor:
        raise UnfinishedError(
            "A worker was killed, perhaps for lack of memory. "
            "Finished runs are saved: run the study again with fewer --jobs."
        ) from None


def _receive(datasets: Mapping[str, Dataset], parent: int) -> None:
    _datasets.update(datasets)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """A worker would otherwise go on, with its generator, after the study was killed."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _perform(task: Task) -> FinishedTask:
    return perform(task, _datasets[task.dataset])
