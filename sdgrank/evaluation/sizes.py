"""Keeping a synthetic table from beating its rivals by its number of rows. Loads no NumPy.

With c the synthetic share of the stacked rows, the pooled metrics scale with c(1 - c). Twelve rows
of noise would score better than a good table of the real one's size.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from sdgrank.core.phrases import counted, listed, quoted
from sdgrank.evaluation.result import Evaluation, Row
from sdgrank.metrics.metric import Cause, Request, Value

COMPARABLE = 0.5
_ALIKE = 0.9
"""Each is a share of the best rival's `balance`."""


def balance(rows: int, real_rows: int) -> float:
    """4c(1 - c), which is 1 for tables of one size."""
    return 4 * rows * real_rows / (rows + real_rows) ** 2


def withheld(
    values: Mapping[str, Value], requests: Iterable[Request], advice: str
) -> dict[str, Value]:
    """The values with those of pooled metrics undefined. Each number stays as a detail."""
    reason = f"its number of rows alone would give it a good score; {advice}"
    return dict(values) | {
        request.name: Value(
            None, {"value": value.number, **value.details}, reason, Cause.SIZE_ADVANTAGE
        )
        for request in requests
        if request.metric.pooled and (value := values[request.name]).number is not None
    }


def without_size_advantage(evaluation: Evaluation) -> Evaluation:
    pooled = [request.name for request in evaluation.requests if request.metric.pooled]
    balances = {
        row.name: balance(row.source.rows, evaluation.real.rows)
        for row in evaluation.rows
        if not row.reference and row.error is None
    }
    if not pooled or not balances:
        return evaluation
    best = max(sorted(balances), key=balances.__getitem__)
    size = next(row.source.rows for row in evaluation.rows if row.name == best)
    rival = f"the {size:,} of {quoted(best)}"

    def judged(row: Row) -> Row:
        share = balances.get(row.name, balances[best]) / balances[best]
        if share < COMPARABLE:
            return replace(row, values=withheld(row.values, evaluation.requests, f"match {rival}"))
        if share < _ALIKE:
            rows = counted(row.source.rows, "row")
            note = f"having {rows}, beside {rival}, flatters its {listed(pooled)}"
            return replace(row, notes=(*row.notes, note))
        return row

    return replace(evaluation, rows=tuple(map(judged, evaluation.rows)))
