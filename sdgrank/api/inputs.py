"""What the API's functions accept."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, TypeAlias, runtime_checkable

from sdgrank.core.errors import UsageError
from sdgrank.core.project import evidence_file
from sdgrank.ranking.evaluations import Evaluations
from sdgrank.spec.load import load_spec
from sdgrank.spec.model import Spec
from sdgrank.tables.scores.grid import ScoresSource
from sdgrank.tables.scores.read import read_evaluations


@runtime_checkable
class Computed(Protocol):
    """The result of `evaluate` or of a study, which is ranked as it stands."""

    def to_evaluations(self, spec: Spec) -> Evaluations: ...


SpecLike: TypeAlias = Spec | str | os.PathLike[str]
EvaluationsLike: TypeAlias = "Evaluations | Computed | ScoresSource | Sequence[ScoresSource]"


def as_spec(spec: SpecLike) -> Spec:
    if isinstance(spec, Spec):
        return spec
    if not isinstance(spec, str | os.PathLike):
        kind = type(spec).__name__
        raise UsageError(f"Give the spec as a path or from `load_spec`, not as {kind}.")
    return load_spec(spec)


def as_evaluations(evaluations: EvaluationsLike, spec: Spec) -> Evaluations:
    if isinstance(evaluations, Evaluations):
        return evaluations
    if isinstance(evaluations, Computed):
        return evaluations.to_evaluations(spec)
    if isinstance(evaluations, Sequence) and not isinstance(evaluations, str):
        return read_evaluations(evaluations, spec)
    return read_evaluations([evaluations], spec)


def current_evaluations(evaluations: EvaluationsLike, spec: Spec) -> Evaluations:
    """A file is refused if the evidence beside it shows it to answer another spec."""
    table = as_evaluations(evaluations, spec)
    sources = evaluations if isinstance(evaluations, list | tuple) else [evaluations]
    files = [Path(it) for it in sources if isinstance(it, str | os.PathLike)]
    if spec.version > 1 and any(evidence_file(it).exists() for it in files):
        from sdgrank.evaluation.evidence import read_evidence
        from sdgrank.release.reconcile import refuse_stale_values

        for evidence in filter(None, map(read_evidence, files)):
            refuse_stale_values(spec, table, evidence)
    return table
