"""`sdgrank.diff`."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sdgrank.analysis.review import Review, review
from sdgrank.api.inputs import EvaluationsLike, SpecLike, as_evaluations
from sdgrank.api.report import Report, frame
from sdgrank.core.canonical import Json
from sdgrank.report.analysis import review as report
from sdgrank.report.toolkit.blocks import Section
from sdgrank.spec.document import Document
from sdgrank.spec.load import valid_spec
from sdgrank.spec.model import Spec
from sdgrank.spec.revisions import Version, versions

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False)
class DiffResult(Report, Review):
    """`changes` is empty if the two specs mean the same. `purposes[name]` has the `moves`."""

    names: tuple[str, str]
    file: Path
    document: Document | None

    def sections(self) -> list[Section]:
        return report.sections(self, self.names)

    def to_dict(self) -> Json:
        return report.to_document(self)

    def to_frame(self) -> "DataFrame":
        """One row for each change."""
        return frame(map(report.record, self.changes), report.COLUMNS)

    def to_markdown(self) -> str:
        return report.to_markdown(self, self.names)

    def to_github(self) -> str:
        return report.to_github(self, self.document, self.file.as_posix())


def diff(
    old: SpecLike, new: SpecLike | None = None, evaluations: "EvaluationsLike | None" = None
) -> DiffResult:
    """Say what changed in meaning and, given evaluations, who moves.

    Each spec is a loaded spec, a path, a git revision or `REVISION:FILE`; `new` is spec.yaml
    unless you give another.
    """
    first, second = versions(_text(old), _text(new))
    (before, _, old_name), (after, document, new_name) = _load(old, first), _load(new, second)
    read_table = None if evaluations is None else partial(as_evaluations, evaluations)
    found = review(before, after, read_table)
    return DiffResult(
        **vars(found), names=(old_name, new_name), file=second.file, document=document
    )


def _text(spec: SpecLike | None) -> str | None:
    return None if spec is None or isinstance(spec, Spec) else os.fspath(spec)


def _load(given: SpecLike | None, version: Version) -> tuple[Spec, Document | None, str]:
    if isinstance(given, Spec):
        return given, None, given.hash[:15]
    document = version.read()
    return valid_spec(document), document, str(version)
