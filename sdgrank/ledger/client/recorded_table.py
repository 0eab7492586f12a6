"""What a statement of evaluations says of the files and generators that it measured."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from sdgrank.core.exact import decimal_text
from sdgrank.core.phrases import figure, listed, quoted
from sdgrank.ledger.contract.notes import with_notes
from sdgrank.ledger.contract.statement import Statement
from sdgrank.ranking.evaluations import Budget, Evaluations, Label
from sdgrank.ranking.leak_verdict import Finding, LeakVerdict


def noted_rows(statement: Statement) -> Evaluations:
    """The table's labels and notes, without its values, which take longer to read."""
    labels = [Label(*row[: len(Label._fields)]) for row in statement.body["table"]["rows"]]
    return with_notes(Evaluations(labels, {}), statement.body.get("notes", {}))


class RecordedTable:
    def __init__(self, statement: Statement) -> None:
        self.position = statement.position
        table = noted_rows(statement)
        self.leaks = table.leak_verdicts
        self.budgets = table.privacy_budgets
        self.files: dict[str, set[str]] = defaultdict(set)  # their hashes, by generator
        self._owners: dict[str, set[str]] = defaultdict(set)
        for it in (it for it in table.labels if it.sha256):
            self.files[it.generator].add(it.sha256)
            self._owners[it.sha256].add(it.generator)

    def owners(self, sha256: str) -> list[str]:
        """The generators that were measured on this file."""
        return sorted(self._owners.get(sha256, ()))

    def has(self, generator: str, sha256: str) -> bool:
        return generator in self.owners(sha256)

    def mismatch(self, generator: str, sha256: str) -> str:
        """Why the file is known not to be the generator's. Without hashes, nothing is known."""
        source = f"statement {self.position}"
        if self.has(generator, sha256):
            return ""
        if owners := self.owners(sha256):
            return f"In {source} that file is the output of {listed(map(quoted, owners))}."
        if self.files.get(generator):
            return f"It is none of the files of {quoted(generator)} that {source} evaluated."
        return ""

    def untied(self, generator: str) -> str:
        return (
            f"The table of statement {self.position} has no `sha256` for {quoted(generator)}, so "
            "only the manager's word ties the file to the values."
        )

    def dangers(self, generator: str) -> dict[str, str]:
        return dangers(self.leaks.get(generator), self.budgets.get(generator))


@dataclass
class LatestTests:
    """The latest word on one file. A table that is silent on it changes nothing."""

    leak: LeakVerdict | None = None
    budget: Budget | None = None

    def learn(self, table: RecordedTable, generator: str) -> None:
        leak, budget = table.leaks.get(generator), table.budgets.get(generator)
        if leak and (leak.finding is not Finding.NOT_TESTED or not self.leak):
            self.leak = leak
        if budget and (budget.epsilon_lower_bound is not None or not self.budget):
            self.budget = budget

    def dangers_beyond(self, known: Collection[str]) -> list[str]:
        return [it for kind, it in dangers(self.leak, self.budget).items() if kind not in known]


def dangers(leak: LeakVerdict | None, budget: Budget | None) -> dict[str, str]:
    """What speaks against a release whatever the spec requires: a sentence for each kind."""
    found = {}
    if leak and leak.finding is Finding.FOUND:
        found["leak"] = str(leak)
    if budget and budget.is_refuted:
        found["budget"] = budget_sentence(budget)
    return found


def budget_sentence(budget: Budget) -> str:
    declared = f"It declares differential privacy with epsilon {decimal_text(budget.epsilon)}"
    if budget.epsilon_lower_bound and budget.is_refuted:
        return f"{declared}, but attacks prove at least {figure(budget.epsilon_lower_bound)}."
    return f"{declared}."
