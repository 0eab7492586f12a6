"""The one `evaluate`, which the command, the Python API and studies all call.

Tables are measured on several threads, which share the work cached on the real table.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from multiprocessing.pool import ThreadPool
from os import PathLike

from joblib import cpu_count

from sdgrank.core.errors import InputError, SdgrankError, UnfinishedError
from sdgrank.core.phrases import listed, quoted
from sdgrank.core.threads import one_thread
from sdgrank.evaluation import references
from sdgrank.evaluation.evaluator import Evaluator, describe
from sdgrank.evaluation.measure import measure
from sdgrank.evaluation.result import COPY, FRESH, Evaluation, Row, Source
from sdgrank.evaluation.sizes import without_size_advantage
from sdgrank.evaluation.threads import measuring
from sdgrank.metrics.cache import Cache, cached
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.metric import Cause, Need, Request, Value
from sdgrank.metrics.requests import computed_metrics
from sdgrank.tables.microdata.data import DataSource, read_data

Progress = Callable[[int, int], None]
"""Told how many steps are done, and of how many."""


@dataclass(frozen=True)
class _Subject:
    """One row in the making. Its table is read by the first step that needs it."""

    load: Callable[[], tuple[Row, Comparison | None]]
    cache: Cache = field(default_factory=Cache)


def evaluate(
    evaluator: Evaluator,
    synthetic: Mapping[str, DataSource],
    wanted: Sequence[Request] | None = None,
    *,
    with_references: bool = True,
    with_plot_data: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """With no requests, every metric that the inputs allow. `jobs` defaults to every core."""
    if reserved := {FRESH, COPY} & set(synthetic):
        raise InputError(f"{quoted(min(reserved))} names a reference row. Choose another name.")
    requests = evaluator.possible() if wanted is None else tuple(wanted)
    steps = [
        step
        for name, source in synthetic.items()
        for step in _steps(partial(_read, evaluator, name, source), requests, with_plot_data)
    ]
    if with_references:
        steps += _reference_steps(evaluator, requests)

    rows: dict[str, Row] = {}
    total = len(steps)
    # Popping lets go of each table, and of its cache, when its last step is done.
    tasks = (steps.pop(0) for _ in range(total))
    # Unlike an executor's threads, these do not hold up Ctrl-C until their step is done.
    with measuring(requests), ThreadPool(min(jobs or cpu_count(), total) or 1) as pool:
        for done, part in enumerate(pool.imap(lambda step: step(), tasks), 1):
            earlier = rows.get(part.name, part)
            rows[part.name] = replace(
                earlier,
                values={**earlier.values, **part.values},
                plot_data=earlier.plot_data if part.plot_data is None else part.plot_data,
            )
            if progress:
                progress(done, total)

    lacking = {m.id: evaluator.real_data.lacks(m.needs) for m in computed_metrics() if not wanted}
    evaluation = Evaluation(
        evaluator.real,
        evaluator.holdout,
        evaluator.real_data.roles,
        evaluator.real_data.seed,
        evaluator.typing,
        requests,
        tuple(
            replace(row, values={request.name: row.values[request.name] for request in requests})
            for row in rows.values()
        ),
        {metric: f"needs {listed(needs)}" for metric, needs in lacking.items() if needs},
        evaluator.notes,
    )
    return without_size_advantage(evaluation)


def _read(evaluator: Evaluator, name: str, source: DataSource) -> tuple[Row, Comparison | None]:
    origin = str(source) if isinstance(source, str | PathLike) else f"The table {quoted(name)}"
    error: SdgrankError
    try:
        data = read_data(source, origin)
        encoded = evaluator.encoder.encode(data)
    except InputError as refused:
        error = InputError(str(refused))
    except OSError as failure:
        error = UnfinishedError(f"{origin}: {failure.strerror or failure}.")
    else:
        leaked = evaluator.encoder.leaked_identifiers(data)
        row = Row(name, describe(data), {}, extra_columns=encoded.extra, leaked_identifiers=leaked)
        return row, Comparison(evaluator.real_data, encoded.table)
    return Row(name, Source(origin, 0), {}, error=error), None


def _reference_steps(evaluator: Evaluator, requests: Sequence[Request]) -> list[Callable[[], Row]]:
    real_data = evaluator.real_data
    copy = Row(COPY, evaluator.real, {}, reference=True)
    steps = list(_steps(lambda: (copy, references.copy_of_real(real_data)), requests))
    if real_data.held_out is None or evaluator.holdout is None:
        return steps
    fresh = Row(FRESH, evaluator.holdout, {}, reference=True)
    split = [request for request in requests if Need.HOLDOUT in request.metric.needs]
    whole = [request for request in requests if request not in split]
    return [
        *_steps(lambda: (fresh, references.whole_holdout(real_data)), whole),
        *_steps(lambda: (fresh, references.split_holdout(real_data)), split),
        *steps,
    ]


def _steps(
    load: Callable[[], tuple[Row, Comparison | None]],
    requests: Sequence[Request],
    with_plot_data: bool = False,
) -> Iterator[Callable[[], Row]]:
    """Metrics that share slow work go in one step, so that no thread waits for another."""
    groups = defaultdict(list)
    for request in requests:
        groups[request.metric.group or request.metric.id].append(request)
    subject = _Subject(load)
    for group in groups.values():
        yield partial(_step, subject, group)
    if with_plot_data:
        # The distances take a search, which is only worth it beside a metric that shares it.
        yield partial(
            _plot_step, subject, with_distances=any(it.metric.id == "dcr" for it in requests)
        )


@cached
def _loaded(subject: _Subject) -> tuple[Row, Comparison | None]:
    return subject.load()


def _step(subject: _Subject, requests: list[Request]) -> Row:
    with one_thread():
        row, comparison = _loaded(subject)
        if comparison is None:
            unread = Value.undefined("the table could not be read", Cause.NOT_READ)
            return replace(row, values={request.name: unread for request in requests})
        values = {request.name: measure(comparison, request) for request in requests}
        return replace(row, values=values)


def _plot_step(subject: _Subject, *, with_distances: bool) -> Row:
    from sdgrank.evaluation.plot_data import plot_data  # It loads Numba.

    with one_thread():
        row, comparison = _loaded(subject)
        if comparison is None:
            return row
        return replace(row, plot_data=plot_data(comparison, with_distances=with_distances))
