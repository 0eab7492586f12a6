"""Bounds on the work that one statement can ask of every node and every auditor.

Each is checked before the work that it bounds. They are frozen with the spec's version: if one
changed, two releases would disagree on whether a ledger is valid.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from sdgrank.core.canonical import Json
from sdgrank.core.files import MIB
from sdgrank.ledger.contract.refusal import RefusalError
from sdgrank.ledger.contract.schema import MAX_NAME
from sdgrank.ledger.contract.signed import nested
from sdgrank.ranking.evaluations import Evaluations
from sdgrank.spec.model import MetricSpec, Purpose, Runs, Spec

# The size of a value in the contract's state, which is the same under every version of a spec.
MAX_RANKINGS = 4 * MIB
MOST_SUGGESTIONS = 50


@dataclass(frozen=True)
class WorkLimits:
    spec_entries: int
    cells: int
    steps: int
    # The steps that one value costs, and what it costs if a `precision` or `beats` divides it.
    value_steps: int
    rounding_steps: int

    def check_spec(self, document: Json) -> None:
        level, entries = [document], 0
        while level:
            entries += sum(map(len, level))
            _within(entries, self.spec_entries, "entries in the spec")
            names = (name for it in level if isinstance(it, dict) for name in it)
            _within(max(map(len, names), default=0), MAX_NAME, "characters in a name in the spec")
            level = nested(level)

    def check_table(self, document: Json) -> None:
        parts = nested([document])
        _within(sum(map(len, [*parts, *nested(parts)])), self.cells, "cells in the table")

    def check_work(self, spec: Spec, table: Evaluations, purpose_names: Iterable[str]) -> None:
        purposes = [spec.purposes[name] for name in purpose_names]
        longest_label = max((len(text) for it in table.labels for text in it.key), default=0)
        _within(longest_label, MAX_NAME, "characters in a row's label")
        steps = _rows(spec, table) * sum(
            self._steps(spec.metrics[name], it) for it in purposes for name in it.metrics
        )
        _within(steps, self.steps, "steps of ranking", " Record fewer purposes at a time.")
        # Every purpose repeats every generator's name, with each requirement that it may fail.
        names = sum(len(name) + 30 for name in table.generators)
        failures = sum(len(name) + 3 for it in purposes for name in it.require)
        check_rankings(names * len(purposes) + failures * len(table.generators))

    def _steps(self, metric: MetricSpec, purpose: Purpose) -> int:
        beats = metric.name in purpose.require and purpose.require[metric.name].beats
        return self.rounding_steps if metric.precision or beats else self.value_steps


BY_SPEC_VERSION = {
    1: WorkLimits(50_000, cells=250_000, steps=2_000_000, value_steps=1, rounding_steps=10),
    # Version 2 also holds intervals, and asks whether the first two are too close to call.
    2: WorkLimits(50_000, cells=500_000, steps=2_000_000, value_steps=4, rounding_steps=20),
}


def check_rankings(size: int) -> None:
    _within(size, MAX_RANKINGS, "bytes of rankings")


def _rows(spec: Spec, table: Evaluations) -> int:
    """At least as many as are ranked, once absent rows are filled in with missing values."""
    pooled = spec.method.runs is Runs.POOLED
    occasions = {(it.dataset, it.run if pooled else "") for it in table.labels}
    return max(len(table.labels), len(table.generators) * len(occasions))


def _within(count: int, most: int, what: str, fix: str = "") -> None:
    if count > most:
        raise RefusalError("limit", f"It takes {count:,} {what}; the limit is {most:,}.{fix}")
