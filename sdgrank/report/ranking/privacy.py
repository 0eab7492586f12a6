"""What a table of scores says of privacy, whichever spec reads it."""

from collections.abc import Mapping

from sdgrank.core.canonical import Json
from sdgrank.core.phrases import figure
from sdgrank.ranking.evaluations import Budget, Evaluations
from sdgrank.ranking.leak_verdict import Finding, LeakVerdict
from sdgrank.ranking.references import COPY
from sdgrank.report.leaks import leak_sections
from sdgrank.report.toolkit.blocks import Section, TableBlock, note

BUDGET_TITLE = "Differential privacy"
EPSILON = (
    "Epsilon limits how much any one person can change what a generator writes: the smaller, the "
    "more private. Attacks can prove a declared epsilon false, but never true."
)
OUTSIDE_THE_GUARANTEE = (
    "The guarantee covers the generator’s output alone. Every value that was measured on the real "
    "data lies outside it, and so does a choice between generators that rests on such values."
)
_OLD_TABLE = LeakVerdict(
    Finding.NOT_TESTED,
    detail="This table was computed without the leak tests. Run `sdgrank evaluate` again.",
)


def verdicts(table: Evaluations) -> Mapping[str, LeakVerdict]:
    """A table that sdgrank computed should have them. Nothing is said of another tool's."""
    if table.leak_verdicts or COPY not in table.references:
        return table.leak_verdicts
    return dict.fromkeys(table.generators, _OLD_TABLE)


def sections(table: Evaluations) -> list[Section]:
    found = leak_sections(verdicts(table))
    if budgets := table.privacy_budgets:
        meaning = note(f"{EPSILON} {OUTSIDE_THE_GUARANTEE}")
        found.append(Section(BUDGET_TITLE, blocks=[budget_table(budgets), meaning]))
    return found


def budget_table(budgets: Mapping[str, Budget]) -> TableBlock:
    ordered = sorted(budgets.items(), key=lambda it: (not it[1].is_refuted, it[1].epsilon))
    rows = [(name, figure(it.epsilon), audit(it)) for name, it in ordered]
    return TableBlock(("Generator", "Declared epsilon", "Audit"), rows, "lrl")


def audit(budget: Budget) -> str:
    if (bound := budget.epsilon_lower_bound) is None:
        return "not audited"
    if budget.is_refuted:
        return f"FALSE: attacks prove at least {figure(bound, 3)}"
    return f"not refuted: attacks prove only {figure(bound, 3)}" if bound else "not refuted"


def to_dict(table: Evaluations) -> Json:
    """The keys that a result's JSON gains from a table that carries verdicts or budgets."""
    return findings(table.leak_verdicts, table.privacy_budgets)


def findings(verdicts: Mapping[str, LeakVerdict], declared: Mapping[str, Budget]) -> Json:
    leaks = {name: it.to_dict() for name, it in verdicts.items()}
    budgets = {
        name: {key: it if it is None else float(it) for key, it in budget._asdict().items()}
        for name, budget in declared.items()
    }
    return {key: it for key, it in (("leaks", leaks), ("budgets", budgets)) if it}
