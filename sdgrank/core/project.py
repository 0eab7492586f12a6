"""The usual names of a project's files, in the working folder."""

from pathlib import Path

SPEC = Path("spec.yaml")
EVALUATIONS = Path("evaluations.csv")
