"""The usual names of a project's files, in the working folder."""

from pathlib import Path

SPEC = Path("spec.yaml")
EVALUATIONS = Path("evaluations.csv")


def evidence_file(table: Path) -> Path:
    """`evaluations.evidence.json` for `evaluations.csv`."""
    return table.with_suffix(".evidence.json")
