"""Evaluating what a generator wrote, or saying why its run failed."""

import os
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import counted, listed, quoted
from sdgrank.evaluation import sizes
from sdgrank.evaluation.evaluate import evaluate
from sdgrank.evaluation.result import Row
from sdgrank.metrics.metric import Cause, Family, Request, Value
from sdgrank.study.data.splits import Split
from sdgrank.study.execution.task import Failure, FailureCode, RunOutcome, Task
from sdgrank.study.generators import commands
from sdgrank.tables.microdata.data import Data, read_data
from sdgrank.tables.microdata.headers import match_names
from sdgrank.tables.microdata.roles import Kind

ROWS_SLACK = 0.1
# The limit on threads and the filter on warnings are the whole process's, and a Dask worker may
# have several threads.
_measuring = threading.Lock()


def measure_output(task: Task, split: Split, output: Path) -> RunOutcome:
    if not output.is_file():
        return _failed(FailureCode.NO_OUTPUT, "wrote no file at {output}")
    if not output.stat().st_size:
        return _failed(FailureCode.NO_OUTPUT, "wrote a file that is empty")
    with _measuring:
        start = time.perf_counter()
        # An error's own message is left out, since it may quote what the generator wrote.
        try:
            outcome = _evaluate(task, split, read_data(output))
        except InputError:
            return _failed(FailureCode.MALFORMED, "wrote a malformed table")
        except Exception as error:
            # One odd table must not stop the other runs.
            if os.environ.get("SDGRANK_DEBUG"):
                raise
            message = f"wrote a table that sdgrank failed on ({type(error).__name__})"
            return _failed(FailureCode.METRIC_ERROR, message)
        return replace(outcome, metric_seconds=time.perf_counter() - start)


def measure_reference(task: Task, split: Split) -> RunOutcome:
    with _measuring:
        start = time.perf_counter()
        rows = evaluate(split.evaluator, {}, _computed(task), references=[task.name], jobs=1).rows
        # There are no fresh rows if the holdout cannot serve as one.
        why = Value.undefined(str(split.evaluator.real_data.holdout_fault), Cause.NEEDS_INPUT)
        undefined = {request.name: why for request in _computed(task)}
        values = next((row.values for row in rows if row.name == task.name), undefined)
        return RunOutcome(values, metric_seconds=time.perf_counter() - start)


def _evaluate(task: Task, split: Split, data: Data) -> RunOutcome:
    rows, wanted = data.table.num_rows, split.train.num_rows
    if lacking := _lacking_columns(split, data):
        message = f"wrote a table that lacks columns that the real table has: {lacking}"
        return _failed(FailureCode.MISSING_COLUMNS, message)
    # Fewer rows would look more private, and more rows more faithful.
    if _is_told_the_size(task) and abs(rows - wanted) > ROWS_SLACK * wanted:
        return _failed(FailureCode.WRONG_SIZE, f"wrote {counted(rows, 'row')}, not {wanted:,}")
    if not (requests := _computed(task)):
        return RunOutcome(sha256=data.sha256, rows=rows)
    (row,) = evaluate(
        split.evaluator, {task.name: data}, requests, references=(), intervals=False, jobs=1
    ).rows
    if row.error:
        raise row.error
    values = row.values
    if sizes.balance(rows, wanted) < sizes.COMPARABLE:
        values = sizes.withheld(values, requests, "have it write {rows} rows")
    return RunOutcome(values, sha256=data.sha256, rows=rows, cautions=tuple(_cautions(split, row)))


def _failed(code: FailureCode, message: str) -> RunOutcome:
    return RunOutcome(failure=Failure(code, message))


def _lacking_columns(split: Split, data: Data) -> str:
    measured = [name for name, kind in split.dataset.roles.types.items() if Kind(kind).measured]
    found = match_names(measured, data.table.column_names)
    lacking = [quoted(name) for name in measured if name not in found]
    return listed(lacking) if lacking else ""


def _is_told_the_size(task: Task) -> bool:
    assert task.generator
    return any("{rows}" in word for word in commands.template(task.generator))


def _cautions(split: Split, row: Row) -> Iterator[str]:
    # Extra columns go unnamed: the header of a malformed file may be a row of data.
    if row.extra_columns:
        yield "wrote columns that it was not given. They are not measured; check them for leaks."
    if row.source.rows != split.train.num_rows:
        yield "wrote another number of rows than it was given, which moves some metrics."
    for column in row.leaked_identifiers:
        yield f"repeats real values of {quoted(column)}. If they identify people, that is a leak."


def _computed(task: Task) -> list[Request]:
    return [request for request in task.requests if request.metric.family is not Family.COST]
