"""`sdgrank.run_study`, and the steps that `sdgrank study` shares with it."""

import hashlib
import os
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sdgrank.api.arguments import whole_number
from sdgrank.api.report import Report
from sdgrank.core.errors import ProblemsError, UsageError
from sdgrank.core.files import hash_file, replacing
from sdgrank.core.phrases import quoted, suggestion
from sdgrank.report.study import formats
from sdgrank.report.study import text as study_text
from sdgrank.report.toolkit.blocks import Section
from sdgrank.study.config.load import load_study
from sdgrank.study.execution import cluster as dask
from sdgrank.study.execution import run
from sdgrank.study.execution.eta import Eta
from sdgrank.study.execution.local import run_locally
from sdgrank.study.execution.task import Done
from sdgrank.study.keep import Keep
from sdgrank.study.plan import Plan, make_plan
from sdgrank.study.store import ResultStore, open_store
from sdgrank.study.summary import Summary, summarise

if TYPE_CHECKING:
    import pandas as pd

TABLE, RUNS, STORE = "evaluations.csv", "study-runs.jsonl", "study-results.db"

Observer = Callable[[Eta], AbstractContextManager[Callable[[Done], None]]]


@dataclass(frozen=True)
class Options:
    out: Path = Path()
    jobs: int = 1
    cluster: str | None = None
    allow_plaintext: bool = False
    keep: Path | None = None
    keep_only: Collection[str] = ()
    fresh: bool = False
    force: bool = False


@dataclass(frozen=True, repr=False)
class StudyResult(Report):
    """A finished study. `table` is the path of the file that `sdgrank.rank` reads."""

    table: Path
    summary: Summary
    reused: int

    def to_frame(self) -> "pd.DataFrame":
        """One row a run. NaN is explained in the column `undefined`."""
        import pandas as pd

        # Read as text: a generator may be named NA, and pandas 2 rounds the last digit.
        frame = pd.read_csv(self.table, dtype=str, keep_default_na=False, na_values=[""])
        if "reference" in frame:
            frame["reference"] = frame["reference"] == "true"
        return frame.astype(dict.fromkeys(self.summary.metrics, float))

    def to_dict(self) -> dict[str, Any]:
        """What `sdgrank study --format json` prints."""
        return formats.to_document(self.summary, self.table, self.reused)

    def sections(self) -> list[Section]:
        return study_text.results(self.summary)


@dataclass(frozen=True)
class Session:
    """A study that is ready to run: its data is read, and its earlier results are known."""

    plan: Plan
    agenda: run.Agenda
    options: Options
    cautions: tuple[str, ...]
    store: ResultStore
    keep: Keep | None

    @property
    def reused(self) -> int:
        return self.plan.study.run_count - self.agenda.runs

    def run(self, observe: Observer, warn: Callable[[str], None]) -> StudyResult:
        plan, options, pace = self.plan, self.options, Eta(self.agenda.pending)
        executor: run.Executor = partial(run_locally, jobs=min(options.jobs, pace.total))
        if options.cluster:
            executor = partial(dask.run_on_cluster, address=options.cluster, warn=warn)
        if options.fresh:
            self.store.forget(task.key for task in plan.tasks())
        if pace.total:
            results = run.carry_out(plan, self.agenda, self.store, self.keep, executor)
            with observe(pace) as tell, closing(results):
                for done in results:
                    pace.note(done)
                    tell(done)
        table = options.out / TABLE
        _guard_table(table, plan, self.store, force=options.force)
        _write(options.out / RUNS, formats.run_lines(plan, run.records(plan, self.store)))
        _write(table, formats.table_lines(plan, run.records(plan, self.store)))
        summary = summarise(run.records(plan, self.store))
        return StudyResult(table, summary, self.reused)


@contextmanager
def open_session(file: Path, options: Options, *, dry_run: bool = False) -> Iterator[Session]:
    """Refuses what it can before the work, not after it. A dry run writes nothing."""
    study, problems = load_study(file)
    if absent := [problem for problem in problems if problem.code == "missing-file"]:
        raise ProblemsError(replace(problem, severity="error") for problem in absent)
    _check(options, [generator.name for generator in study.generators])
    table, saved = options.out / TABLE, options.out / STORE
    if table.exists() and any(table.samefile(entry.file) for entry in study.datasets):
        raise UsageError(f"{table} is a data set of the study. Choose another folder with --out.")
    plan = make_plan(study)
    cautions = (*map(str, problems), *plan.cautions(on_this_machine=not options.cluster))
    keep = Keep(options.keep, options.keep_only) if options.keep else None
    if not dry_run:
        options.out.mkdir(parents=True, exist_ok=True)
        if options.fresh or not saved.exists():
            _guard_table(table, plan, None, force=options.force)
    with open_store(None if dry_run and not saved.exists() else saved) as store:
        if not dry_run:
            _guard_table(table, plan, store, force=options.force)
        # Trying a failed run again may change the table, so it waits for leave to replace it.
        retry = options.force or not table.exists()
        agenda = run.make_agenda(plan, store, keep, fresh=options.fresh, retry=retry)
        yield Session(plan, agenda, options, cautions, store, keep)


def run_study(
    study: str | os.PathLike[str] = "study.yaml",
    *,
    out: str | os.PathLike[str] = ".",
    jobs: int = 1,
    cluster: str | None = None,
    allow_plaintext: bool = False,
    keep: str | os.PathLike[str] | None = None,
    keep_only: Collection[str] = (),
    fresh: bool = False,
    force: bool = False,
) -> StudyResult:
    """Run a study file, or resume it, and write `evaluations.csv` in `out`.

    The keywords are the options of `sdgrank study`. A run that fails gets a warning and a gap.
    """
    jobs = whole_number("jobs", jobs, least=1)
    kept = None if keep is None else Path(keep)
    names = [keep_only] if isinstance(keep_only, str) else keep_only
    options = Options(Path(out), jobs, cluster, allow_plaintext, kept, names, fresh, force)
    with open_session(Path(study), options) as session:
        for caution in session.cautions:
            warnings.warn(caution, stacklevel=2)
        studied = session.run(lambda pace: nullcontext(lambda done: None), warnings.warn)
    for caution in (*formats.failures(studied.summary), *formats.cautions(studied.summary)):
        warnings.warn(caution, stacklevel=2)
    return studied


def _check(options: Options, generators: list[str]) -> None:
    if options.cluster:
        if options.jobs > 1:
            raise UsageError(
                "With --cluster, its workers decide how many runs go at once. Drop --jobs."
            )
        dask.check_address(options.cluster, allow_plaintext=options.allow_plaintext)
    if options.keep_only and not options.keep:
        raise UsageError("--keep-only needs --keep, with the folder.")
    for name in (name for name in options.keep_only if name not in generators):
        raise UsageError(f"There is no generator {quoted(name)}. {suggestion(name, generators)}")
    for folder in (options.out, options.keep):
        if folder and folder.exists() and not folder.is_dir():
            raise UsageError(f"{folder} is a file. Name a folder.")


def _guard_table(table: Path, plan: Plan, store: ResultStore | None, *, force: bool) -> None:
    """To write the same bytes again replaces nothing."""
    if force or not table.exists():
        return
    if store and run.is_complete(plan, store):
        digest = hashlib.sha256()
        for line in formats.table_lines(plan, run.records(plan, store)):
            digest.update(line.encode())
        if digest.hexdigest() == hash_file(table):
            return
    raise UsageError(f"{table} exists already. Add --force to replace it, or give --out.")


def _write(file: Path, lines: Iterable[str]) -> None:
    with replacing(file) as stream:
        stream.writelines(line.encode() for line in lines)
