"""An evaluation as a table of scores: to write, or to rank as it stands. Loads no NumPy."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from sdgrank.core.phrases import listed
from sdgrank.evaluation import versions
from sdgrank.evaluation.result import Evaluation, Row
from sdgrank.metrics.metric import Cause, Value
from sdgrank.ranking import leak_verdict
from sdgrank.ranking.evaluations import Label
from sdgrank.ranking.leak_verdict import LeakVerdict
from sdgrank.tables.scores.write import ScoreRow, ScoreTable

REMARKS = ("undefined", *leak_verdict.COLUMNS, versions.COLUMN)
"""The columns that `score_row` fills besides the labels and the numbers."""


def score_table(evaluation: Evaluation) -> ScoreTable:
    """Columns that would say nothing are left out."""
    rows = [
        score_row(row.label, row.values, row.leak, reasons(row), seed=evaluation.seed)
        for row in evaluation.rows
    ]
    names = [request.name for request in evaluation.requests]
    after = ["reference", "sha256", "seed", *REMARKS]
    return ScoreTable(rows, names, after=after, with_intervals=names).without_empty_columns()


def score_row(
    label: Label,
    values: Mapping[str, Value],
    leak: LeakVerdict | None,
    undefined: Sequence[str],
    **annotations: object,
) -> ScoreRow:
    return ScoreRow(
        label,
        {name: value.number for name, value in values.items()},
        {"undefined": "; ".join(undefined), versions.COLUMN: versions.made_by(), **annotations},
        {name: value.interval for name, value in values.items()},
        leak,
    )


def reasons(row: Row) -> list[str]:
    return ["the table could not be read"] if row.error else why_undefined(row.values)


def why_undefined(values: Mapping[str, Value]) -> list[str]:
    """A line for each reason, with the metrics that share it."""
    names = defaultdict(list)
    for name, value in values.items():
        if value.number is None and value.cause is not Cause.NOT_APPLICABLE:
            names[value.reason].append(name)
    return [f"{listed(group, most=len(group))}: {reason}" for reason, group in names.items()]
