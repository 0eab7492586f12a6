"""Deciding which tasks must run."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import compress

from sdgrank.study.execution.eta import DatasetAndGenerator
from sdgrank.study.execution.task import Task
from sdgrank.study.plan import Plan
from sdgrank.study.results.keep import Keep
from sdgrank.study.results.store import ResultStore


@dataclass(frozen=True)
class Agenda:
    """Which of the plan's tasks are to run. A byte each, so that memory stays flat."""

    chosen: bytes
    pending: Counter[DatasetAndGenerator]
    runs: int
    """How many of them run a generator."""
    reused: int
    """How many other runs the study has."""
    for_files: Mapping[str, str | None]
    """By key, the file's hash of each that has a result, and runs only so that its file is kept."""
    failures_left: int
    """Runs that failed before and are not tried again."""

    def tasks(self, plan: Plan, keep: Keep) -> Iterator[Task]:
        """It needs no store, since joblib takes tasks on a thread of its own."""
        for task in compress(plan.tasks(), self.chosen):
            yield replace(task, keep=keep.wants(task), known_sha256=self.for_files.get(task.key))


def make_agenda(plan: Plan, store: ResultStore, keep: Keep, *, fresh: bool, retry: bool) -> Agenda:
    chosen, runs, for_files, failures_left = bytearray(), 0, {}, 0
    pending: Counter[DatasetAndGenerator] = Counter()
    for task in plan.tasks():
        outcome = None if fresh else store.get(task.key)
        if outcome is None or outcome.failure:
            must_run = outcome is None or retry
            failures_left += not must_run
        else:
            must_run = keep.needs(task) and not keep.has(task, outcome)
            if must_run:
                for_files[task.key] = outcome.sha256
        chosen.append(must_run)
        pending[task.dataset, task.name] += must_run
        runs += must_run and task.generator is not None
    return Agenda(
        bytes(chosen), pending, runs, plan.study.run_count - runs, for_files, failures_left
    )


def trial_runs(plan: Plan, store: ResultStore, keep: Keep) -> list[Task]:
    """A finished run of each generator that may have changed unseen, such as one in a container.

    Its results are reused only if this run makes the same file again.
    """
    unseen = {name for name, found in plan.fingerprints.items() if not found.is_complete}
    trials: dict[str, Task] = {}
    for task in plan.tasks() if unseen else ():
        if task.generator and task.name in unseen and task.name not in trials:
            outcome = store.get(task.key)
            if outcome and not outcome.failure:
                trials[task.name] = replace(
                    task, keep=keep.wants(task), known_sha256=outcome.sha256
                )
    return list(trials.values())
