"""Carrying out one task: the same code in this process, a joblib worker or a Dask worker."""

import os
import re
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import counted, quoted
from sdgrank.evaluation import sizes
from sdgrank.evaluation.evaluator import Evaluator, measure
from sdgrank.evaluation.run import run
from sdgrank.evaluation.threads import measuring
from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.metric import Family, Request, Value
from sdgrank.study.datasets import Dataset
from sdgrank.study.execution import commands, logs
from sdgrank.study.execution.process import Abandoned, Exit, private_folder
from sdgrank.study.execution.task import Done, RunOutcome, Task
from sdgrank.study.splits import Split
from sdgrank.tables.microdata.data import Data, read_data

ROWS_SLACK = 0.1
# The limit on threads and the filter on warnings are the whole process's, and a Dask worker may
# have several threads.
_measuring = threading.Lock()


def perform(task: Task, dataset: Dataset, abandoned: Abandoned = lambda: False) -> Done:
    split = _recent_splits(dataset)(task.study_seed, task.split)
    if task.generator is None:
        return Done(task, _reference(task, split))
    with private_folder() as (warden, folder):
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
        ended = warden.run(
            commands.arguments(task.generator, values),
            task.folder,
            {"TMPDIR": str(folder), **commands.environment(task.generator)},
            task.generator.timeout,
            abandoned,
        )
        outcome = replace(
            _judge(task, split, ended, output),
            seconds=ended.seconds,
            cpu_seconds=ended.cpu_seconds,
            peak_memory=ended.peak_bytes / 1e6,
        )
        if outcome.failure:
            log = ended.log.replace(f"{folder}/", "")
            outcome = replace(outcome, log=logs.masked_end(log, split.private_tokens))
        if not task.keep:
            return Done(task, outcome)
        return Done(task, outcome, None if outcome.failure else output.read_bytes(), ended.log)


@cached
def _recent_splits(dataset: Dataset) -> Callable[[int, int], Split]:
    """Tasks come split by split, so two are enough to prepare each only once in a worker."""
    # A proxy makes no cycle, so the rows are freed as soon as a cluster lets go of the data set.
    return lru_cache(maxsize=2)(partial(Split, weakref.proxy(dataset)))


def _judge(task: Task, split: Split, ended: Exit, output: Path) -> RunOutcome:
    if ended.failure or not output.is_file():
        return RunOutcome(failure=ended.failure or "wrote no file at {output}")
    with _measuring:
        start = time.perf_counter()
        evaluator = split.evaluator
        try:
            outcome = _score(task, split, evaluator, read_data(output))
        except InputError as error:
            return RunOutcome(failure=f"wrote a malformed table: {_cause(error, output, split)}")
        except Exception as error:
            # One odd table must not stop the other runs. The message may quote a cell.
            if os.environ.get("SDGRANK_DEBUG"):
                raise
            return RunOutcome(
                failure=f"wrote a table that sdgrank failed on ({type(error).__name__})"
            )
        return replace(outcome, metric_seconds=time.perf_counter() - start)


def _score(task: Task, split: Split, evaluator: Evaluator, data: Data) -> RunOutcome:
    encoded = evaluator.encoder.encode(data)
    rows, wanted = data.table.num_rows, split.train.num_rows
    # Fewer rows would look more private, and more rows more faithful.
    if _is_told_the_size(task) and abs(rows - wanted) > ROWS_SLACK * wanted:
        return RunOutcome(failure=f"wrote {counted(rows, 'row')}, not {wanted:,}")
    with measuring(_computed(task)):
        comparison = Comparison(evaluator.real_data, encoded.table)
        values = {request.name: measure(comparison, request) for request in _computed(task)}
    if sizes.balance(rows, wanted) < sizes.COMPARABLE:
        values = sizes.withheld(values, _computed(task), "have it write {rows} rows")
    cautions = tuple(_cautions(split, data, encoded.notes))
    return RunOutcome(values, sha256=data.sha256, rows=rows, cautions=cautions)


def _cause(error: InputError, output: Path, split: Split) -> str:
    """The first sentence, since the rest is advice on the options of `evaluate`."""
    # In a file without a header, what is quoted as a column's name is a cell.
    names = set(map(quoted, split.dataset.roles.types))
    message = re.sub(r'"[^"]*"', lambda it: it[0] if it[0] in names else logs.MASK, str(error))
    return re.split(r"\. [A-Z]|\.$", message.replace(str(output), "output.csv"))[0]


def _is_told_the_size(task: Task) -> bool:
    assert task.generator
    return any("{rows}" in word for word in commands.template(task.generator))


def _cautions(split: Split, data: Data, notes: tuple[str, ...]) -> Iterator[str]:
    # Extra columns go unnamed: the header of a malformed file may be a row of data.
    if notes:
        yield "wrote columns that it was not given. They are not measured; check them for leaks."
    if data.table.num_rows != split.train.num_rows:
        yield "wrote another number of rows than it was given, which moves some metrics."
    for column in split.evaluator.encoder.leaked_identifiers(data):
        yield f"repeats real values of {quoted(column)}. If they identify people, that is a leak."


def _computed(task: Task) -> list[Request]:
    return [request for request in task.requests if request.metric.family is not Family.COST]


def _reference(task: Task, split: Split) -> RunOutcome:
    with _measuring:
        start = time.perf_counter()
        rows = run(split.evaluator, {}, _computed(task), jobs=1).rows
        # There are no fresh rows if the holdout cannot serve as one.
        gap = Value.undefined(str(split.evaluator.real_data.holdout_fault))
        gaps = {request.name: gap for request in _computed(task)}
        values = next((row.values for row in rows if row.name == task.name), gaps)
        return RunOutcome(values, metric_seconds=time.perf_counter() - start)
