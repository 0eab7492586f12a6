"""What writing to a ledger and reading one return."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rich.console import RenderableType

from sdgrank.api.report import Report, frame
from sdgrank.core.canonical import Json
from sdgrank.ledger.audit.releases import Release
from sdgrank.ledger.client.in_force import shared_table
from sdgrank.ledger.client.writer import Receipt
from sdgrank.ledger.contract.state import RoleHolder
from sdgrank.ranking.evaluations import Evaluations
from sdgrank.ranking.result import result_format
from sdgrank.report.ledger import releases, roles, statements
from sdgrank.report.ranking import privacy, summary
from sdgrank.report.toolkit import terminal
from sdgrank.report.toolkit.blocks import Section
from sdgrank.spec.model import Spec

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False)
class RecordResult:
    """`recorded` is false, and `position` None, if the ledger already said the same."""

    receipt: Receipt
    details: Sequence[str] = ()

    @property
    def recorded(self) -> bool:
        return self.receipt.statement is not None

    @property
    def position(self) -> int | None:
        return self.receipt.statement.position if self.receipt.statement else None

    def to_dict(self) -> Json:
        return {**statements.receipt_to_dict(self.receipt), "details": list(self.details)}

    def __rich__(self) -> RenderableType:
        return statements.receipt_to_terminal(self.receipt, self.details)

    def __repr__(self) -> str:
        return terminal.render(self.__rich__())


@dataclass(frozen=True)
class PushResult:
    """`sent` statements went from the file `sealed` to the network at `where`."""

    ledger: str
    where: str
    sealed: str
    sent: int


@dataclass(frozen=True, repr=False)
class Log(Report):
    """Statements without the bulk of their bodies, oldest first."""

    entries: Sequence[Json]
    of_audits: bool = False

    def sections(self) -> list[Section]:
        return [statements.log_section(self.entries, findings=self.of_audits)]

    def to_dict(self) -> Json:
        return {"audits" if self.of_audits else "statements": self.entries}

    def to_frame(self) -> "DataFrame":
        return frame(self.entries)

    def __rich__(self) -> RenderableType:
        return statements.log_to_terminal(self.entries, findings=self.of_audits)


@dataclass(frozen=True, repr=False)
class RecordedRankings(Report):
    """What the ledger computed for each purpose. `tables` has the notes that go with each."""

    spec: Spec
    purposes: Json
    tables: Mapping[str, Evaluations]

    def sections(self) -> list[Section]:
        found = {it["statement"]: self.tables[name] for name, it in self.purposes.items()}
        leading = [section for it in found.values() for section in privacy.sections(it)]
        return [*leading, *statements.ranking_sections(self.spec, self.purposes, self.tables)]

    def to_dict(self) -> Json:
        """The same as that of `sdgrank.rank`, so the purposes must share one table."""
        hashes = {"spec": self.spec.hash, "evaluations": shared_table(self.purposes)}
        canonical = {"format": result_format(self.purposes), **hashes, "purposes": self.purposes}
        latest = max(self.purposes, key=lambda name: self.purposes[name]["statement"])
        return {**summary.to_dict(canonical), **privacy.to_dict(self.tables[latest])}

    def to_frame(self) -> "DataFrame":
        outcomes = summary.to_dict({"purposes": self.purposes})["purposes"].items()
        rows = (
            {"purpose": name, **row}
            for name, outcome in outcomes
            for row in (*outcome["ranking"], *outcome["excluded"])
        )
        columns = ("purpose", "generator", "rank", "score", "exact", "failed")
        return frame(rows, columns).astype({"rank": "Int64"})


@dataclass(frozen=True, repr=False)
class RecordedReleases(Report):
    releases: Sequence[Release]

    def sections(self) -> list[Section]:
        return releases.sections(self.releases)

    def to_dict(self) -> Json:
        return {"releases": list(map(releases.record, self.releases))}

    def to_frame(self) -> "DataFrame":
        return frame(map(releases.record, self.releases))


@dataclass(frozen=True, repr=False)
class RecordedRoles(Report):
    members: Sequence[RoleHolder]

    def sections(self) -> list[Section]:
        return [roles.section(self.members)]

    def to_dict(self) -> Json:
        return {"roles": roles.records(self.members)}

    def to_frame(self) -> "DataFrame":
        return frame(roles.records(self.members))
