"""Evaluating what a generator wrote, or saying why its run failed."""

import os
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from sdgrank.core.errors import InputError
from sdgrank.core.files import folder_files, hash_path
from sdgrank.core.phrases import counted, listed, quoted
from sdgrank.evaluation import sizes
from sdgrank.evaluation.document import to_document
from sdgrank.evaluation.evaluate import evaluate
from sdgrank.evaluation.plot_data import with_plot_data
from sdgrank.evaluation.result import Row, Source
from sdgrank.evaluation.verdict import leak_verdict
from sdgrank.metrics.metric import Cause, Request, Value
from sdgrank.ranking.leak_verdict import worst_verdict
from sdgrank.study.data.datasets import ONLY
from sdgrank.study.data.splits import Split
from sdgrank.study.execution.task import Failure, FailureCode, RunOutcome, Task
from sdgrank.study.generators import commands
from sdgrank.tables.microdata.data import Data, read_data
from sdgrank.tables.microdata.headers import UNNAMED, match_names
from sdgrank.tables.microdata.roles import Kind

SIZE_SLACK = 0.1
# The limit on threads and the filter on warnings are the whole process's, and a Dask worker may
# have several threads.
_measuring = threading.Lock()


class _RunFailedError(Exception):
    def __init__(self, code: FailureCode, message: str) -> None:
        super().__init__(message)
        self.failure = Failure(code, message)


def measure_output(task: Task, split: Split, output: Path) -> RunOutcome:
    with _measuring:
        start = time.perf_counter()
        # A fault of the real data stops the study, and is not put down to the generator.
        _ = split.evaluator
        # An error's own message is left out, since it may quote what the generator wrote.
        try:
            return replace(
                _measure(task, split, output), metric_seconds=time.perf_counter() - start
            )
        except _RunFailedError as error:
            failure = error.failure
        except InputError:
            failure = Failure(FailureCode.MALFORMED, "wrote a malformed table")
        except (MemoryError, OSError):
            raise
        except Exception as error:
            # One odd table must not stop the other runs.
            if os.environ.get("SDGRANK_DEBUG"):
                raise
            message = f"wrote a table that sdgrank failed on ({type(error).__name__})"
            failure = Failure(FailureCode.METRIC_ERROR, message)
        return RunOutcome(failure=failure)


def measure_references(task: Task, split: Split) -> RunOutcome:
    with _measuring:
        start = time.perf_counter()
        evaluation = evaluate(
            split.evaluator, {}, task.measuring.requests, jobs=task.measuring.threads
        )
        return RunOutcome(to_document(evaluation), metric_seconds=time.perf_counter() - start)


def _measure(task: Task, split: Split, output: Path) -> RunOutcome:
    _check_written(output, is_linked=split.dataset.is_linked)
    sha256 = hash_path(output)
    if sha256 == task.known_sha256:
        return RunOutcome(sha256=sha256)
    data = output if split.dataset.is_linked else _read_table(split, output)
    requests = task.measuring.requests
    charts = partial(with_plot_data, with_distances=any(it.metric.id == "dcr" for it in requests))
    evaluation = evaluate(
        split.evaluator,
        {task.name: data},
        requests,
        references=(),
        intervals=task.measuring.intervals,
        # A finisher has the table read and checked, also in a study of cost alone.
        finishers=[charts if task.charts else lambda row, _: row],
        jobs=task.measuring.threads,
    )
    (row,) = evaluation.rows
    if row.error:
        raise row.error
    _check_size(task, split, row.source)
    cautions = tuple(_cautions(split, row))
    if sizes.balance(row.source.rows, evaluation.real.rows) < sizes.COMPARABLE:
        row = replace(row, values=sizes.withheld(row.values, requests, "have it write {rows} rows"))
    if split.dataset.withheld and any(_may_identify(data, it) for it in row.extra_columns):
        row = _without_identifier_test(row, requests)
    source = replace(row.source, origin=f"{task.name}, run {task.run}", sha256=sha256)
    # Extra columns go unnamed: the header of a malformed file may be a row of data.
    row = replace(row, source=source, extra_columns=())
    document = to_document(replace(evaluation, rows=(row,)))
    return RunOutcome(document, sha256=sha256, rows=source.rows, cautions=cautions)


def _check_written(output: Path, *, is_linked: bool) -> None:
    if not (output.is_dir() and folder_files(output) if is_linked else output.is_file()):
        raise _RunFailedError(FailureCode.NO_OUTPUT, "wrote no file at {output}")
    if not is_linked and not output.stat().st_size:
        raise _RunFailedError(FailureCode.NO_OUTPUT, "wrote a file that is empty")


def _read_table(split: Split, output: Path) -> Data:
    data = read_data(output)
    given = split.dataset.tables[ONLY].given
    measured = [name for name, kind in given.items() if Kind(kind).measured]
    found = match_names(measured, data.table.column_names)
    if lacking := [quoted(name) for name in measured if name not in found]:
        message = f"wrote a table that lacks columns that the real table has: {listed(lacking)}"
        raise _RunFailedError(FailureCode.MISSING_COLUMNS, message)
    return data


def _check_size(task: Task, split: Split, made: Source) -> None:
    """Fewer rows would look more private, and more rows more faithful. Either count will do."""
    assert task.generator
    people = made.people or made.rows
    counts = {
        "rows": (people if split.dataset.is_linked else made.rows, split.rows),
        "people": (people, split.people),
    }
    told = [
        name for name in counts if commands.uses(task.generator, name) or task.generator.builtin
    ]
    if told and all(abs(counts[it][0] - counts[it][1]) > SIZE_SLACK * counts[it][1] for it in told):
        found, wanted = counts[told[0]]
        noun = counted(found, "row") if told[0] == "rows" else f"{found:,} people"
        raise _RunFailedError(FailureCode.WRONG_SIZE, f"wrote {noun}, not {wanted:,}")


def _may_identify(data: Data | Path, column: str) -> bool:
    """Row numbers, which R and pandas add by default, cannot."""
    if UNNAMED in column or isinstance(data, Path):
        return UNNAMED not in column
    return not set(data.cells(column).distinct.to_pylist()) <= set(
        map(str, range(len(data.table) + 1))
    )


def _without_identifier_test(row: Row, requests: Sequence[Request]) -> Row:
    """A generator may have withheld columns from elsewhere, and workers have none to compare."""
    reason = "it wrote columns that it was not given, which may hold withheld identifiers"
    values = dict(row.values)
    for request in requests:
        if request.metric.id == "leaked_identifiers" and not values[request.name].number:
            values[request.name] = Value.undefined(reason, Cause.NOT_READ)
    verdict = leak_verdict(values, requests)
    return replace(
        row, values=values, leak=verdict and worst_verdict([verdict, row.leak or verdict])
    )


def _cautions(split: Split, row: Row) -> Iterator[str]:
    if row.extra_columns:
        yield "wrote columns that it was not given. They are not measured; check them for leaks."
    if row.bad_cells:
        columns = listed(map(quoted, row.bad_cells))
        yield f"wrote cells that are no number or date in {columns}. They count against it."
    if not split.dataset.people and row.source.rows != split.rows:
        yield "wrote another number of rows than it was given, which moves some metrics."
    written = "a folder" if split.dataset.is_linked else "a file"
    yield from (f"wrote {written}, but {note}." for note in row.notes)
