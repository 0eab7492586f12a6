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
from sdgrank.spec.model import Runs, Spec

# The size of a value in the contract's state, which is the same under every version of a spec.
MAX_RANKINGS = 4 * MIB
MOST_SUGGESTIONS = 50


@dataclass(frozen=True)
class WorkLimits:
    spec_entries: int
    cells: int
    steps: int
    # Rounding to a `precision` divides fractions, which costs this many comparisons.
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
        used = (spec.metrics[name] for it in purposes for name in it.metrics)
        steps = _rows(spec, table) * sum(self.rounding_steps if it.precision else 1 for it in used)
        _within(steps, self.steps, "steps of ranking", " Record fewer purposes at a time.")
        # Every purpose repeats every generator's name, with each requirement that it may fail.
        names = sum(len(name) + 30 for name in table.generators)
        failures = sum(len(name) + 3 for it in purposes for name in it.require)
        check_rankings(names * len(purposes) + failures * len(table.generators))


_VERSION_1 = WorkLimits(spec_entries=50_000, cells=250_000, steps=2_000_000, rounding_steps=10)
BY_SPEC_VERSION = {1: _VERSION_1, 2: _VERSION_1}
MAX_SPEC_ENTRIES, MAX_CELLS = _VERSION_1.spec_entries, _VERSION_1.cells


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
