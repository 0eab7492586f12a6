"""What the metrics found for each synthetic table, gathered from their details. Loads no NumPy."""

from collections.abc import Collection, Iterator
from typing import Any

from sdgrank.evaluation.result import Evaluation
from sdgrank.report.evaluation.standing import measured_rows

OnlyGenerators = Collection[str] | None
"""The synthetic tables to report on, or None for all."""


def details_with(
    evaluation: Evaluation, key: str, names: OnlyGenerators
) -> Iterator[tuple[str, Any]]:
    """Each table's name with the details of every metric that has that key."""
    for row in measured_rows(evaluation):
        for request in evaluation.requests if names is None or row.name in names else ():
            details = row.values[request.name].details
            if key in details:
                yield row.name, details


def by_entry(evaluation: Evaluation, key: str, names: OnlyGenerators) -> dict[str, dict[str, Any]]:
    """For a detail with an entry for each analysis or rule: by entry, and then by table."""
    found: dict[str, dict[str, Any]] = {}
    for table, details in details_with(evaluation, key, names):
        for name, entry in details[key].items():
            found.setdefault(name, {})[table] = entry
    return found
