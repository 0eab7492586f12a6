"""A study from its file to its table: plan it, run what has no result yet, and write it out."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from sdgrank.core import gitignore
from sdgrank.core.errors import InputError, ProblemsError, UsageError
from sdgrank.core.files import hash_file
from sdgrank.core.outputs import check_destination, write_output
from sdgrank.core.phrases import listed, quoted
from sdgrank.core.project import evidence_file
from sdgrank.evaluation.evidence import write_evidence
from sdgrank.study.config.load import load_study
from sdgrank.study.execution import process
from sdgrank.study.execution.agenda import Agenda, make_agenda, trial_runs
from sdgrank.study.execution.cluster import run_on_cluster
from sdgrank.study.execution.eta import Eta
from sdgrank.study.execution.local import run_locally
from sdgrank.study.execution.task import FinishedTask, Task
from sdgrank.study.options import Options
from sdgrank.study.plan import Plan, make_plan
from sdgrank.study.results import describe, files
from sdgrank.study.results.keep import Keep
from sdgrank.study.results.provenance import provenance_file
from sdgrank.study.results.records import RunRecord, records
from sdgrank.study.results.store import ResultStore, open_store
from sdgrank.study.results.summary import Summary, summarise
from sdgrank.tables.scores.write import ScoreTable

Observer = Callable[[Eta], AbstractContextManager[Callable[[FinishedTask], None]]]
"""Entered before the first task. What it yields is called after each."""


@dataclass(frozen=True)
class Session:
    """A study whose data is read, and whose store is open."""

    plan: Plan
    options: Options
    cautions: tuple[str, ...]
    store: ResultStore
    keep: Keep
    warn: Callable[[str], None]

    def trial_runs(self) -> list[Task]:
        options = self.options
        # A release is a file of the table as it stands, whatever the generators have become.
        keeps_table = options.release and options.table.exists() and not options.force
        return [] if options.fresh or keeps_table else trial_runs(self.plan, self.store, self.keep)

    def drop_stale_results(self) -> None:
        """Makes the trial runs, and forgets the results of each generator that has changed."""
        if not (trials := self.trial_runs()):
            return
        with closing(self._execute(trials, len(trials))) as results:
            changed = sorted(it.task.name for it in results if not it.is_unchanged)
        if changed and self.options.table.exists() and not self.options.force:
            raise UsageError(
                f"{listed(map(quoted, changed))} did not make the same file again, and so has "
                "changed or ignores its seed. Add --force to run it anew and replace "
                f"{self.options.table}. A generator with a `version` is not checked in this way."
            )
        self.store.forget(it.key for it in self.plan.tasks() if it.generator and it.name in changed)

    def agenda(self) -> Agenda:
        # Trying a failed run again may change the table, which only --force may replace.
        retry = self.options.force or not self.options.table.exists()
        return make_agenda(self.plan, self.store, self.keep, fresh=self.options.fresh, retry=retry)

    def run(self, agenda: Agenda, observe: Observer) -> Summary:
        if self.options.fresh:
            self.store.forget(task.key for task in self.plan.tasks())
        if (eta := Eta(agenda.pending)).total:
            results = self._execute(agenda.tasks(self.plan, self.keep), eta.total)
            with observe(eta) as tell, closing(results):
                for finished in results:
                    self._refuse_edited(finished.task)
                    # The same file keeps its stored cost, so that the table does not change.
                    if not finished.is_unchanged:
                        if finished.task.known_sha256:  # Storing it would lose the table's result.
                            _guard_table(self.plan, None, self.options)
                        self.store.put(finished.task.key, finished.outcome)
                    eta.note(finished)
                    tell(finished)
        _guard_table(self.plan, self.store, self.options)
        return self._write()

    def records(self) -> Iterator[RunRecord]:
        return records(self.plan, self.store)

    def score_table(self, summary: Summary) -> ScoreTable:
        return files.score_table(self.plan, self.records(), summary)

    def released(self) -> list[Path]:
        """For each data set, the evaluated file of the generator that `--release` names."""
        paths = []
        for _, task, outcome, _, _ in self.records() if self.options.release else ():
            if self.keep.releases(task):
                if outcome.failure:
                    raise InputError(
                        f"There is nothing to release: in run {task.run}, {quoted(task.name)} "
                        f"{outcome.failure}."
                    )
                paths.append(self.keep.synthetic_path(task, outcome))
        return paths

    def _execute(self, tasks: Iterable[Task], count: int) -> Generator[FinishedTask, None, None]:
        """Each task as it finishes, once its files and its log are saved."""
        options, datasets = self.options, self.plan.datasets
        if options.cluster:
            results = run_on_cluster(
                tasks, datasets, options.cluster, self.warn, allow_plaintext=options.allow_plaintext
            )
        else:
            results = run_locally(tasks, datasets, options.jobs and min(options.jobs, count))
        process.clean_up()
        try:
            with closing(results):
                for finished in results:
                    options.private.save_log(finished)
                    if finished.task.keep:
                        self.keep.save(finished)
                    yield finished
        finally:
            process.clean_up()

    def _refuse_edited(self, task: Task) -> None:
        """The run would be stored as one of the program as it was."""
        found = self.plan.fingerprints[task.name] if task.generator else None
        if found and (edited := found.edited_code(self.plan.study.folder)):
            raise InputError(
                f"{edited}, which {quoted(task.name)} runs, was changed during the study. "
                "Run the study again."
            )

    def _write(self) -> Summary:
        plan, table = self.plan, self.options.table
        summary = summarise(plan, self.records())
        files.write_lines(self.options.runs, files.run_lines(plan, self.records()))
        files.write_lines(table, self.score_table(summary).lines())
        provenance = describe.provenance(plan, summary, hash_file(table))
        write_output(provenance_file(table), provenance.to_json())
        if evidence := describe.evidence(plan, self.records()):
            write_evidence(evidence, table)
        else:
            evidence_file(table).unlink(missing_ok=True)
        return summary


@contextmanager
def open_session(
    file: Path, options: Options, warn: Callable[[str], None], *, dry_run: bool = False
) -> Iterator[Session]:
    """Refuses what it can before the work, not after it. A dry run writes nothing."""
    study, problems = load_study(file)
    if absent := [problem for problem in problems if problem.code == "missing-file"]:
        raise ProblemsError(replace(problem, severity="error") for problem in absent)
    options.check(study)
    has_secrets = any(it.secret_bits for it in study.generators)
    plan = make_plan(study, options.private.secret() if has_secrets else b"")
    cautions = (*map(str, problems), *plan.cautions(on_this_machine=not options.cluster))
    if not dry_run:
        options.out.mkdir(parents=True, exist_ok=True)
        if options.fresh or not options.store.exists():
            _guard_table(plan, None, options)
        check_destination(options.table, plan.inputs(), force=True)
        for output in options.beside_the_table:
            check_destination(output, plan.inputs())
    with open_store(None if dry_run and not options.store.exists() else options.store) as store:
        if not dry_run:
            _guard_table(plan, store, options)
            gitignore.add_rule(options.out, f"/{options.store.name}*")
            if has_secrets:
                options.private.save_secret(plan.secret)
        yield Session(plan, options, cautions, store, _keep(plan, options), warn)


def _keep(plan: Plan, options: Options) -> Keep:
    names = options.keep_only or [it.name for it in plan.study.generators if options.keep]
    return Keep(options.private.folder, plan.datasets, options.keep, names, options.release)


def _guard_table(plan: Plan, store: ResultStore | None, options: Options) -> None:
    """Without --force, a table that exists may only be written again with the same bytes."""
    if options.force or not options.table.exists():
        return
    if store and all(store.get(task.key) for task in plan.tasks()):
        table = files.score_table(plan, records(plan, store), summarise(plan, records(plan, store)))
        if files.holds_lines(options.table, table.lines()):
            return
    raise UsageError(
        f"{options.table} exists already, and this study may change it. Add --force to replace "
        "it, or give --out."
    )
