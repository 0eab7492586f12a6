"""Whatever a project holds. Any part may be absent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from sdgrank.evaluation.result import Evaluation, Row
from sdgrank.ledger.audit.status import LedgerRecord
from sdgrank.ranking.evaluations import Budget, Evaluations
from sdgrank.ranking.leak_verdict import Finding, LeakVerdict
from sdgrank.ranking.result import Outcome, Result
from sdgrank.release.notes import Notes
from sdgrank.spec.model import Spec
from sdgrank.study.results.provenance import Provenance

if TYPE_CHECKING:
    from sdgrank.ledger.audit.releases import Release

_UNTESTED = LeakVerdict(
    Finding.NOT_TESTED,
    detail="The project holds no result of a leak test. `sdgrank evaluate` makes those tests.",
)


@dataclass(frozen=True)
class Project:
    """`discrepancies` says, in sentences, where one file does not belong with the others."""

    notes: Notes
    spec: Spec | None
    table: Evaluations | None
    result: Result | None
    evidence: Evaluation | None
    study: Provenance | None
    ledger: LedgerRecord | None
    releases: Sequence["Release"]
    discrepancies: Sequence[str]

    @property
    def outcomes(self) -> Sequence[Outcome]:
        return list(self.result.purposes.values()) if self.result else []

    @cached_property
    def rows(self) -> Mapping[str, Row]:
        """The evidence on each generator."""
        rows = self.evidence.rows if self.evidence else ()
        return {row.name: row for row in rows if not row.reference}

    @cached_property
    def generators(self) -> tuple[str, ...]:
        return self.table.generators if self.table else tuple(self.rows)

    @cached_property
    def verdicts(self) -> Mapping[str, LeakVerdict]:
        """Of every generator, and of any other that a release names."""
        known = {name: row.leak for name, row in self.rows.items()}
        known |= self.table.leak_verdicts if self.table else {}
        released = {
            it.generator: it.leak
            for it in self.releases
            # A release's verdict says nothing of the generator's other files.
            if it.generator not in self.generators
            or it.sha256 in self.hashes(it.generator).values()
        }
        names = dict.fromkeys([*self.generators, *released])
        return {name: known.get(name) or released.get(name) or _UNTESTED for name in names}

    @property
    def budgets(self) -> Mapping[str, Budget]:
        return self.table.privacy_budgets if self.table else {}

    def hashes(self, generator: str) -> dict[str, str]:
        """The SHA-256 of each of its files that was evaluated, by data set and run."""
        if self.table:
            labels = (it for it in self.table.labels if it.generator == generator)
            return {it.occasion: it.sha256 for it in labels if it.sha256}
        row = self.rows.get(generator)
        return {"": row.source.sha256} if row and row.source.sha256 else {}
