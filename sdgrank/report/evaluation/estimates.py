"""Real beside synthetic estimates: the forest plot, and the conclusions that change."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sdgrank.core.phrases import quoted
from sdgrank.evaluation.result import Evaluation
from sdgrank.report.evaluation.measured import OnlyGenerators, by_entry
from sdgrank.report.toolkit.blocks import Block, Section, TableBlock, note

EXPLANATION = (
    "Intervals are 95%. Synthetic ones are rescaled to the real table's size. "
    "A conclusion is the direction of an effect and whether it is significant at 5%."
)
_MODELS = {
    "linear": ("linear model", "coefficient"),
    "logistic": ("logistic model", "odds ratio"),
    "poisson": ("Poisson model", "rate ratio"),
    "cox": ("Cox model", "hazard ratio"),
}
_PLOT_WIDTH = 25
_LARGEST_EXPONENT = 700


class TermEstimate(NamedTuple):
    """On the model's own scale, where 0 is no effect."""

    estimate: float
    low: float
    high: float
    sign: int
    """0 unless the effect is significant."""


@dataclass(frozen=True)
class Term:
    name: str
    real: TermEstimate
    synthetic: Mapping[str, TermEstimate | None]
    """None where a table lacks this rare category, or its outcome never varies there."""
    is_ratio: bool

    def change(self, table: str) -> str:
        """`reversed`, `lost`, `spurious` or `not estimable`; nothing if the conclusion stands."""
        if (found := self.synthetic[table]) is None:
            return "not estimable"
        ours, theirs = self.real.sign, found.sign
        if ours == theirs:
            return ""
        return "reversed" if ours and theirs else "lost" if ours else "spurious"

    def at(self, value: float) -> float:
        """From 0 to 1, on an axis of its own that holds every interval and no effect."""
        every = (self.real, *filter(None, self.synthetic.values()))
        low, high = min(0, *(it.low for it in every)), max(0, *(it.high for it in every))
        return 0.02 + 0.96 * (value - low) / (high - low)

    def figure(self, value: float) -> str:
        """With the digits that the real interval needs."""
        shown, width = self._shown(value), self._shown(self.real.high) - self._shown(self.real.low)
        decimals = max(-math.floor(math.log10(width or 1)), 0) + 1
        decimals = max(decimals, 2) if self.is_ratio else decimals
        is_plain = decimals <= 7 and abs(shown) < 1e7 and (shown >= 0.01 or not self.is_ratio)
        return f"{shown:.{decimals}f}" if is_plain else f"{shown:.3g}"

    def text(self, found: TermEstimate | None) -> str:
        if found is None:
            return "none"
        return (
            f"{self.figure(found.estimate)} ({self.figure(found.low)} to {self.figure(found.high)})"
        )

    def _shown(self, value: float) -> float:
        return math.exp(min(value, _LARGEST_EXPONENT)) if self.is_ratio else value


@dataclass(frozen=True)
class Forest:
    """One analysis. `tables` are those on which it could be fitted."""

    name: str
    model: str
    outcome: str
    measure: str
    tables: Sequence[str]
    terms: Sequence[Term]

    @property
    def subject(self) -> str:
        of = "with the event" if self.model == _MODELS["cox"][0] else "of"
        return f"{self.model} {of} {self.outcome}"

    @property
    def no_effect(self) -> str:
        return "1" if self.terms[0].is_ratio else "0"

    def changes(self, table: str) -> list[str]:
        """A sentence for each conclusion that this table changes, the reversed ones first."""
        changed = [term for term in self.terms if term.change(table)]
        changed.sort(key=lambda term: term.change(table) != "reversed")
        return [f"{it.name}: {self._sentence(it, table)}" for it in changed]

    def changes_in_brief(self, table: str) -> list[str]:
        """A line for each kind of change, with its terms."""
        names = {
            kind: [term.name for term in self.terms if term.change(table) == kind]
            for kind in ("reversed", "lost", "spurious", "not estimable")
        }
        return [f"{kind}: {'; '.join(terms)}" for kind, terms in names.items() if terms]

    def _sentence(self, term: Term, table: str) -> str:
        if (found := term.synthetic[table]) is None:
            return "the effect cannot be estimated, for lack of people or events in this category"
        ours, theirs = (
            term.figure(it.estimate) + " (not significant)" * (not it.sign)
            for it in (term.real, found)
        )
        return (
            f"the effect is {term.change(table)}; {self.measure} {ours} in the real data and "
            f"{theirs} here"
        )


def forests(evaluation: Evaluation, names: OnlyGenerators = None) -> list[Forest]:
    return [_forest(name, it) for name, it in by_entry(evaluation, "analyses", names).items()]


def _forest(name: str, tables: Mapping[str, Any]) -> Forest:
    first = next(iter(tables.values()))
    terms = [
        Term(
            coefficient["name"],
            TermEstimate(**coefficient["real"]),
            {table: _estimate(it["coefficients"][at]["synthetic"]) for table, it in tables.items()},
            is_ratio=first["model"] != "linear",
        )
        for at, coefficient in enumerate(first["coefficients"])
    ]
    model, measure = _MODELS[first["model"]]
    return Forest(name, model, first["outcome"], measure, list(tables), terms)


def _estimate(entry: Mapping[str, Any] | None) -> TermEstimate | None:
    return None if entry is None else TermEstimate(**entry)


def estimates_table(forest: Forest, keys: Mapping[str, str], *, intervals: bool) -> TableBlock:
    """A column a table, with a star where the conclusion changes. `keys` names the tables."""

    def cell(term: Term, found: TermEstimate | None, change: str = "") -> str:
        text = term.figure(found.estimate) if found and not intervals else term.text(found)
        return "*" * bool(change) + text

    lines = [
        [
            it.name,
            cell(it, it.real),
            *(cell(it, it.synthetic[t], it.change(t)) for t in forest.tables),
        ]
        for it in forest.terms
    ]
    headers = [forest.measure, "real", *(keys[it] for it in forest.tables)]
    return TableBlock(headers, lines, "l" + "r" * (len(headers) - 1))


def forest_section(
    forest: Forest, keys: Mapping[str, str], estimates: TableBlock, *, brief: bool = False
) -> Section:
    described = forest.changes_in_brief if brief else forest.changes
    changes = [
        (keys[table] * (not at), sentence)
        for table in forest.tables
        for at, sentence in enumerate(described(table))
    ]
    outcome: Block = note("No conclusion changes.")
    if changes:
        outcome = TableBlock(("", ""), changes, title="* Conclusions that change")
    return Section(f"Analysis {quoted(forest.name)}", forest.subject, [estimates, outcome])


def text_plot(forest: Forest, keys: Mapping[str, str]) -> TableBlock:
    """The forest plot in characters, for a terminal."""

    def lines(term: Term) -> Iterator[list[str]]:
        yield [term.name, "real", _drawn(term, term.real), term.text(term.real)]
        for table, found in term.synthetic.items():
            yield [
                "",
                keys[table],
                _drawn(term, found) if found else "",
                term.text(found) + " *" * bool(term.change(table)),
            ]

    headers = ["", "", f"│ marks {forest.no_effect}", f"{forest.measure} (95%)"]
    return TableBlock(headers, [line for term in forest.terms for line in lines(term)])


def _drawn(term: Term, found: TermEstimate) -> str:
    estimate, low, high, none = (round(term.at(it) * (_PLOT_WIDTH - 1)) for it in (*found[:3], 0))
    # A plain space would let the terminal break the line there.
    marks = ["─" if low <= at <= high else "\N{NO-BREAK SPACE}" for at in range(_PLOT_WIDTH)]
    marks[none] = "┼" if low <= none <= high else "│"
    marks[estimate] = "●"
    return "".join(marks)
