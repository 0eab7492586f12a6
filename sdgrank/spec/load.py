"""A YAML file to a checked Spec, with every fault found in one pass."""

import os
from dataclasses import replace
from itertools import islice
from pathlib import Path

from sdgrank.core.errors import Problem, ProblemsError, raise_errors
from sdgrank.spec import rules
from sdgrank.spec.build import build_spec
from sdgrank.spec.document import Document
from sdgrank.spec.model import Spec
from sdgrank.spec.schema import MOST_FAULTS, blank_out, schema_faults
from sdgrank.spec.versions import NEWEST, version_of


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
    document.check_version("spec", NEWEST.number)
    version = version_of(document.data)
    too_early = list(islice(version.key_faults(document.data), MOST_FAULTS))
    faults = schema_faults(document.data, "spec")
    spec = None
    if len(faults) < MOST_FAULTS:
        # The rest of a file that needs a later version is checked as that version.
        version = NEWEST if too_early else version
        spec, unreadable = build_spec(blank_out(document.data, faults), version)
        spec = replace(spec, source=document)
        causes = [*faults, *unreadable[:MOST_FAULTS]]
        broken_rules = islice(version.errors(spec), MOST_FAULTS)
        faults = [*causes, *(it for it in broken_rules if not any(map(it.follows_from, causes)))]
    faults += too_early
    if faults or document.duplicates:
        spec = None
    elif spec:
        faults = list(rules.warnings(spec))
    problems = [*document.duplicates[:MOST_FAULTS], *map(document.problem, faults)]
    return spec, sorted(problems, key=lambda problem: problem.line or 0)
