"""Evaluations in the plain form: one row for each generator, data set and run."""

from sdgrank.ranking.evaluations import Evaluations, Label
from sdgrank.report.toolkit.markup import csv_text


def to_csv(evaluations: Evaluations) -> str:
    """Label columns that no row uses are left out; the long hashes come last."""
    labels = evaluations.labels
    used = {
        field: [getattr(label, field) for label in labels]
        for field in Label._fields
        if field == "generator" or any(getattr(label, field) for label in labels)
    }
    hashes = [("sha256", used.pop("sha256"))] if "sha256" in used else []
    columns = [*used.items(), *evaluations.values.items(), *hashes]
    return csv_text(zip(*([name, *cells] for name, cells in columns), strict=True))
