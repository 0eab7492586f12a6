"""A YAML file to a checked Spec, with every fault found in one pass."""

import os
from itertools import islice
from pathlib import Path

from sdgrank.core.errors import Problem, ProblemsError, raise_errors
from sdgrank.spec import rules
from sdgrank.spec.build import build_spec
from sdgrank.spec.document import Document
from sdgrank.spec.model import Spec
from sdgrank.spec.schema import MOST_FAULTS, blank_out, schema_faults


def load_spec(path: str | os.PathLike[str]) -> Spec:
    """Read and check a spec. A faulty one raises an error that lists each fault with its line."""
    return valid_spec(Document.read(Path(path)))


def valid_spec(document: Document) -> Spec:
    spec, problems = check_spec(document)
    raise_errors(problems)
    assert spec
    return spec


def check_spec(document: Document) -> tuple[Spec | None, list[Problem]]:
    """The spec, if it is valid, and its errors and warnings in the order of their lines."""
    if not isinstance(document.data, dict):
        message = "A spec has `version`, `metrics` and `purposes`. `sdgrank init` writes one."
        raise ProblemsError([Problem(document.file, 1, "schema", message)])
    faults = schema_faults(document.data, "spec")
    spec = None
    if len(faults) < MOST_FAULTS:
        spec, unreadable = build_spec(blank_out(document.data, faults))
        causes = [*faults, *unreadable[:MOST_FAULTS]]
        broken_rules = islice(rules.errors(spec), MOST_FAULTS)
        faults = [*causes, *(it for it in broken_rules if not any(map(it.follows_from, causes)))]
    if faults or document.duplicates:
        spec = None
    elif spec:
        faults = list(rules.warnings(spec))
    problems = [*document.duplicates[:MOST_FAULTS], *map(document.problem, faults)]
    return spec, sorted(problems, key=lambda problem: problem.line or 0)
