"""The one `evaluate`, which the command, the Python API and studies all call.

Tables are measured on several threads, which share the work cached on the real table.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from multiprocessing.pool import ThreadPool
from os import PathLike

from joblib import cpu_count

from sdgrank.core.errors import InputError, SdgrankError, UnfinishedError
from sdgrank.core.phrases import listed, quoted
from sdgrank.core.threads import one_thread
from sdgrank.evaluation.evaluator import Evaluator
from sdgrank.evaluation.holdout import is_holdout
from sdgrank.evaluation.measure import measure
from sdgrank.evaluation.reference_rows import reference_steps
from sdgrank.evaluation.references import copy_of_real
from sdgrank.evaluation.result import Evaluation, Row, Source
from sdgrank.evaluation.sizes import without_size_advantage
from sdgrank.evaluation.standing import scales
from sdgrank.evaluation.steps import Step, Subject
from sdgrank.evaluation.threads import measuring
from sdgrank.evaluation.verdict import leak_verdict
from sdgrank.metrics.context import Comparison, RealData
from sdgrank.metrics.metric import Request
from sdgrank.metrics.requests import computed_metrics
from sdgrank.ranking.references import REFERENCES
from sdgrank.spec.canonical import definition_hashes
from sdgrank.tables.microdata.linked import AnySource

Progress = Callable[[int, int], None]
"""Told how many steps are done, and of how many."""
Finisher = Callable[[Row, Comparison], Row]
"""Adds to a synthetic table's row while that table is still in memory."""

_MANY_ROWS = 200_000
"""From here on the reference rows wait, or their tables would add to the leak tests' memory."""


def evaluate(
    evaluator: Evaluator,
    synthetic: Mapping[str, AnySource],
    wanted: Sequence[Request] | None = None,
    *,
    references: Sequence[str] = REFERENCES,
    intervals: bool = True,
    finishers: Sequence[Finisher] = (),
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """With no requests, every metric that the inputs allow. `jobs` defaults to every core."""
    if reserved := set(REFERENCES) & set(synthetic):
        raise InputError(f"{quoted(min(reserved))} names a reference row. Choose another name.")
    real_data = evaluator.real_data
    requests = evaluator.possible() if wanted is None else tuple(wanted)
    steps: list[Step] = []
    for name, source in synthetic.items():
        subject = Subject(partial(_read, evaluator, name, source))
        steps += [*subject.measuring(requests, intervals=intervals), *map(subject.then, finishers)]
        del subject  # Or the last table would stay in memory beside the reference rows.
    if len(synthetic) == 1 and (jobs or cpu_count()) > 1:
        steps.insert(1, partial(_count_real, real_data, requests))
    stages = [steps, [*reference_steps(evaluator, requests, references, intervals=intervals)]]
    if evaluator.real.rows < _MANY_ROWS:
        steps += stages.pop()

    with measuring(requests):
        rows = [_finished(row, requests) for row in _run(stages, jobs, progress)]
        found = scales(real_data, requests, rows) if references else {}
    lacking = {m.id: real_data.lacks(m.needs) for m in computed_metrics() if not wanted}
    evaluation = Evaluation(
        evaluator.real,
        evaluator.holdout,
        real_data.roles,
        real_data.seed,
        evaluator.typing,
        requests,
        tuple(rows),
        {metric: f"needs {listed(needs)}" for metric, needs in lacking.items() if needs},
        evaluator.notes,
        found,
        definitions=definition_hashes(real_data.spec),
    )
    return without_size_advantage(evaluation)


def _count_real(real_data: RealData, requests: Sequence[Request]) -> None:
    """Fills the real table's caches, on a thread that would wait while the only table is read."""
    for request in requests:
        if request.metric.resampled:
            measure(copy_of_real(real_data), request)


def _run(stages: list[list[Step]], jobs: int | None, progress: Progress | None) -> Iterator[Row]:
    """Takes the steps out of their lists, which frees each table when its last step is done."""
    rows: dict[str, Row] = {}
    total = sum(map(len, stages))
    # Unlike an executor's threads, these do not hold up Ctrl-C until their step is done.
    with ThreadPool(min(jobs or cpu_count(), total) or 1) as pool:
        parts = (part for steps in stages for part in pool.imap(_take, _drained(steps)))
        for done, part in enumerate(parts, 1):
            if part:
                earlier = rows.get(part.name, part)
                rows[part.name] = replace(
                    earlier,
                    values={**earlier.values, **part.values},
                    plot_data=earlier.plot_data or part.plot_data,
                )
            if progress:
                progress(done, total)
    yield from rows.values()


def _drained(steps: list[Step]) -> Iterator[Step]:
    while steps:
        yield steps.pop(0)


def _take(step: Step) -> Row | None:
    with one_thread():
        return step()


def _finished(row: Row, requests: Sequence[Request]) -> Row:
    values = {request.name: row.values[request.name] for request in requests}
    verdict = None if row.reference else leak_verdict(values, requests)
    return replace(row, values=values, leak=verdict)


def _read(evaluator: Evaluator, name: str, source: AnySource) -> tuple[Row, Comparison | None]:
    origin = str(source) if isinstance(source, str | PathLike) else f"The table {quoted(name)}"
    error: SdgrankError
    try:
        row, table = evaluator.read(name, source, origin)
        if is_holdout(table, evaluator.real_data):
            raise InputError(
                f"{origin} holds the rows of the holdout, which are real people. "
                "Leave it out of the synthetic tables."
            )
    except InputError as refused:
        error = InputError(str(refused))
    except OSError as failure:
        error = UnfinishedError(f"{origin}: {failure.strerror or failure}.")
    else:
        return row, Comparison(evaluator.real_data, table)
    return Row(name, Source(origin, 0), {}, error=error), None
