"""An evaluation as a table of scores: to write, or to rank as it stands. Loads no NumPy."""

from collections import defaultdict
from collections.abc import Mapping

from sdgrank.core.phrases import listed
from sdgrank.evaluation import versions
from sdgrank.evaluation.result import Evaluation, Row
from sdgrank.metrics.metric import Cause, Value
from sdgrank.ranking import leak_verdict
from sdgrank.tables.scores.write import ScoreRow, ScoreTable


def score_table(evaluation: Evaluation) -> ScoreTable:
    """Columns that would say nothing are left out."""
    rows = [
        ScoreRow(
            row.label,
            {name: value.number for name, value in row.values.items()},
            {
                "seed": evaluation.seed,
                "undefined": "; ".join(reasons(row)),
                **(row.leak.cells() if row.leak else {}),
                versions.COLUMN: versions.made_by(),
            },
        )
        for row in evaluation.rows
    ]
    names = [request.name for request in evaluation.requests]
    after = ["reference", "sha256", "seed", "undefined", *leak_verdict.COLUMNS, versions.COLUMN]
    return ScoreTable(rows, names, after=after).without_empty_columns()


def reasons(row: Row) -> list[str]:
    return ["the table could not be read"] if row.error else why_undefined(row.values)


def why_undefined(values: Mapping[str, Value]) -> list[str]:
    """A line for each reason, with the metrics that share it."""
    names = defaultdict(list)
    for name, value in values.items():
        if value.number is None and value.cause is not Cause.NOT_APPLICABLE:
            names[value.reason].append(name)
    return [f"{listed(group, most=len(group))}: {reason}" for reason, group in names.items()]
