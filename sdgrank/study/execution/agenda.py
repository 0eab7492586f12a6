"""Deciding which tasks must run, and running them."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import compress

from sdgrank.study.data.datasets import Dataset
from sdgrank.study.execution import process
from sdgrank.study.execution.eta import Pair
from sdgrank.study.execution.task import FinishedTask, Task
from sdgrank.study.plan import Plan
from sdgrank.study.results.keep import Keep
from sdgrank.study.results.store import ResultStore

Executor = Callable[[Iterable[Task], Mapping[str, Dataset]], Generator[FinishedTask, None, None]]


@dataclass(frozen=True)
class Agenda:
    """Which of the plan's tasks are to run. A byte each, so that memory stays flat."""

    chosen: bytes
    pending: Counter[Pair]
    runs: int
    """How many of them run a generator."""
    for_files: int
    """How many of those have a result, and run only because their file is to be kept."""
    failures_left: int
    """Runs that failed before and are not tried again."""


def make_agenda(
    plan: Plan, store: ResultStore, keep: Keep | None, *, fresh: bool, retry: bool
) -> Agenda:
    chosen, runs, for_files, failures_left = bytearray(), 0, 0, 0
    pending: Counter[Pair] = Counter()
    for task in plan.tasks():
        outcome = None if fresh else store.get(task.key)
        if outcome is None or outcome.failure:
            must_run = outcome is None or retry
            failures_left += not must_run
        else:
            must_run = bool(keep and keep.wants(task) and not keep.has(task, outcome))
            for_files += must_run
        chosen.append(must_run)
        pending[task.dataset, task.name] += must_run
        runs += must_run and task.generator is not None
    return Agenda(bytes(chosen), pending, runs, for_files, failures_left)


def execute(
    plan: Plan, agenda: Agenda, store: ResultStore, keep: Keep | None, executor: Executor
) -> Generator[FinishedTask, None, None]:
    """Each task as it finishes, once its outcome is saved."""
    tasks = (
        replace(task, keep=True) if keep and keep.wants(task) else task
        for task in compress(plan.tasks(), agenda.chosen)
    )
    process.clean_up()
    try:
        with closing(executor(tasks, plan.datasets)) as results:
            for done in results:
                if keep and done.task.keep:
                    keep.save(done, plan.datasets[done.task.dataset])
                if _replaces_stored(done, store):
                    store.put(done.task.key, done.outcome)
                yield done
    finally:
        process.clean_up()


def _replaces_stored(done: FinishedTask, store: ResultStore) -> bool:
    """A run that makes the same file again keeps its stored cost, so the table does not change."""
    earlier = store.get(done.task.key)
    return not earlier or bool(earlier.failure) or earlier.sha256 != done.outcome.sha256
