"""A study from its file to its table: plan it, run what has no result yet, and write it out."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from sdgrank.core.errors import ProblemsError, UsageError
from sdgrank.study.config.load import load_study
from sdgrank.study.execution.agenda import Agenda, Executor, execute, make_agenda
from sdgrank.study.execution.cluster import run_on_cluster
from sdgrank.study.execution.eta import Eta
from sdgrank.study.execution.local import run_locally
from sdgrank.study.execution.task import FinishedTask
from sdgrank.study.options import Options
from sdgrank.study.plan import Plan, make_plan
from sdgrank.study.results import files
from sdgrank.study.results.keep import Keep
from sdgrank.study.results.store import ResultStore, open_store
from sdgrank.study.results.summary import RunRecord, Summary, summarise
from sdgrank.tables.scores.write import ScoreTable

Observer = Callable[[Eta], AbstractContextManager[Callable[[FinishedTask], None]]]
"""Entered before the first task. What it yields is called after each."""


@dataclass(frozen=True)
class Session:
    """A study that is ready to run: its data is read, and its earlier results are known."""

    plan: Plan
    agenda: Agenda
    options: Options
    cautions: tuple[str, ...]
    store: ResultStore
    keep: Keep | None

    @property
    def reused(self) -> int:
        return self.plan.study.run_count - self.agenda.runs

    def run(self, observe: Observer, warn: Callable[[str], None]) -> Summary:
        if self.options.fresh:
            self.store.forget(task.key for task in self.plan.tasks())
        if (eta := Eta(self.agenda.pending)).total:
            executor = self._executor(eta.total, warn)
            results = execute(self.plan, self.agenda, self.store, self.keep, executor)
            with observe(eta) as tell, closing(results):
                for finished in results:
                    eta.note(finished)
                    tell(finished)
        _guard_table(self.plan, self.store, self.options)
        files.write_lines(self.options.out / files.RUNS, files.run_lines(self.plan, self.records()))
        files.write_lines(self.options.table, self.score_table().lines())
        return summarise(self.plan, self.records())

    def records(self) -> Iterator[RunRecord]:
        return _records(self.plan, self.store)

    def score_table(self) -> ScoreTable:
        return files.score_table(self.plan, self.records())

    def _executor(self, tasks: int, warn: Callable[[str], None]) -> Executor:
        if self.options.cluster:
            return partial(run_on_cluster, address=self.options.cluster, warn=warn)
        return partial(run_locally, jobs=min(self.options.jobs, tasks))


@contextmanager
def open_session(file: Path, options: Options, *, dry_run: bool = False) -> Iterator[Session]:
    """Refuses what it can before the work, not after it. A dry run writes nothing."""
    study, problems = load_study(file)
    if absent := [problem for problem in problems if problem.code == "missing-file"]:
        raise ProblemsError(replace(problem, severity="error") for problem in absent)
    options.check(study)
    plan = make_plan(study)
    cautions = (*map(str, problems), *plan.cautions(on_this_machine=not options.cluster))
    keep = Keep(options.keep, options.keep_only) if options.keep else None
    saved = options.out / files.STORE
    if not dry_run:
        options.out.mkdir(parents=True, exist_ok=True)
        if options.fresh or not saved.exists():
            _guard_table(plan, None, options)
    with open_store(None if dry_run and not saved.exists() else saved) as store:
        if not dry_run:
            _guard_table(plan, store, options)
        # Trying a failed run again may change the table, which only --force may replace.
        retry = options.force or not options.table.exists()
        agenda = make_agenda(plan, store, keep, fresh=options.fresh, retry=retry)
        yield Session(plan, agenda, options, cautions, store, keep)


def _records(plan: Plan, store: ResultStore) -> Iterator[RunRecord]:
    """In the plan's order, whatever order the tasks finished in."""
    for task in plan.tasks():
        outcome = store.get(task.key)
        assert outcome
        yield RunRecord(task, outcome, plan.values(task, outcome))


def _guard_table(plan: Plan, store: ResultStore | None, options: Options) -> None:
    """Without --force, a table that exists may only be written again with the same bytes."""
    if options.force or not options.table.exists():
        return
    is_complete = store is not None and all(store.get(task.key) for task in plan.tasks())
    if not (
        store
        and is_complete
        and files.holds_lines(options.table, files.score_table(plan, _records(plan, store)).lines())
    ):
        raise UsageError(
            f"{options.table} exists already. Add --force to replace it, or give --out."
        )
