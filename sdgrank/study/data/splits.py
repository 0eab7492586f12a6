"""Seeded, stratified splits, each prepared once for all the runs that use it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdgrank.evaluation.evaluator import Evaluator, prepare
from sdgrank.metrics.context import ALPHA
from sdgrank.metrics.encoding.table import Integers
from sdgrank.study.data.datasets import ONLY, Dataset
from sdgrank.study.data.plain import KeyColumn, PlainTable
from sdgrank.tables.microdata.data import Data

Tables = Mapping[str, pa.Table]


def holdout_mask(strata: Integers, count: int, seed: int, split: int) -> NDArray[np.bool_]:
    """Exactly `count` rows, with each stratum within one row of its share.

    Rows are shuffled within their strata and then taken at even steps, so a rare class needs no
    special case.
    """
    # The raw stream is the one thing that NumPy promises to keep the same in every release.
    draws = np.random.PCG64([seed, split]).random_raw(len(strata) + 1)
    order = np.lexsort((draws[1:], strata))
    steps = (np.arange(count) * len(strata) + int(draws[0]) % len(strata)) // count
    mask = np.zeros(len(strata), bool)
    mask[order[steps]] = True
    return mask


@dataclass(frozen=True, eq=False)
class Split:
    dataset: Dataset
    seed: int
    number: int
    alpha: float = ALPHA

    @cached_property
    def _is_held_out(self) -> dict[str, NDArray[np.bool_]]:
        units = self.dataset.units
        mask = holdout_mask(units.strata, units.held_out, self.seed, self.number)
        return {table: mask[of_rows] for table, of_rows in units.of_rows.items()}

    @cached_property
    def train(self) -> Tables:
        return self._side(held_out=False)

    @cached_property
    def holdout(self) -> Tables:
        return self._side(held_out=True)

    @property
    def people(self) -> int:
        """How many people are in the training data."""
        return int(np.count_nonzero(~self._is_held_out[self.dataset.people or ONLY]))

    @property
    def rows(self) -> int:
        """Of the training table; among linked tables, of the table of people."""
        return self.people if self.dataset.is_linked else len(self.train[ONLY])

    @cached_property
    def train_csv(self) -> dict[str, bytes]:
        tables = self.dataset.tables
        return {name: table_csv(it.drop(tables[name].hidden)) for name, it in self.train.items()}

    @cached_property
    def types_csv(self) -> bytes:
        columns = zip(*self._described(), strict=True)
        table = pa.table(list(columns), names=["column", "type", "table", "role", "parent"])
        return table_csv(table if any(table["role"].to_pylist()) else table.select([0, 1]))

    @cached_property
    def evaluator(self) -> Evaluator:
        dataset = self.dataset
        train, holdout = (
            self._data(self.train, "training rows"),
            self._data(self.holdout, "holdout"),
        )
        settings: dict[str, Any] = {"seed": self.seed, "spec": dataset.spec, "alpha": self.alpha}
        if dataset.is_linked:
            return prepare(train, {it: holdout[it] for it in self._is_held_out}, **settings)
        return prepare(train[ONLY], holdout[ONLY], dataset.tables[ONLY].roles, **settings)

    def _data(self, tables: Tables, side: str) -> dict[str, Data]:
        origin = f"{self.dataset.name}, {side} of split {self.number}"
        return {
            name: Data(origin, it, value_labels=self.dataset.tables[name].value_labels)
            for name, it in tables.items()
        }

    def _side(self, *, held_out: bool) -> Tables:
        tables = {}
        for name, table in self.dataset.tables.items():
            columns = {
                column: self._keys(it, held_out=held_out) if isinstance(it, KeyColumn) else it
                for column, it in table.columns.items()
            }
            tables[name] = pa.table(columns)
            if name in self._is_held_out:
                tables[name] = tables[name].filter(self._is_held_out[name] == held_out)
        return tables

    def _keys(self, key: KeyColumn, *, held_out: bool) -> pa.Array:
        """The holdout's numbers follow the training rows'. A link to the other side is empty."""
        numbers, is_empty = key.rows + 1, key.rows < 0
        if key.table in self._is_held_out:
            is_here = self._is_held_out[key.table] == held_out
            rows = np.maximum(key.rows, 0)
            numbers = np.cumsum(is_here)[rows] + held_out * np.count_nonzero(~is_here)
            is_empty |= ~is_here[rows]
        if key.labels is not None:
            return key.labels.take(pa.array(key.rows, mask=is_empty))
        return pa.array(numbers, mask=is_empty).cast(pa.string())

    def _described(self) -> Iterator[tuple[str, str, str, str, str]]:
        for name, table in self.dataset.tables.items():
            for column, kind in table.given.items():
                yield column, kind, name, *self._role(name, table, column)

    def _role(self, name: str, table: PlainTable, column: str) -> tuple[str, str]:
        """A column's role, and for a link the parent table."""
        if not isinstance(key := table.columns[column], KeyColumn):
            is_keyed = self.dataset.people and not table.hidden
            return "order" if is_keyed and column == table.roles.order else "", ""
        if name not in (ONLY, key.table):
            return "link", key.table
        if key.table == self.dataset.people:
            return "person", ""
        return "lookup" if key.table in self.dataset.lookups else "key", ""


def table_csv(table: pa.Table) -> bytes:
    """Quoted only where it must be, which Arrow's writer cannot do for text."""
    header = [pa.array([name]) for name in table.column_names]
    batches = (batch.columns for batch in table.to_batches(100_000) if len(batch))
    return b"".join(map(_lines, [header, *batches]))


def _lines(columns: Sequence[pa.Array]) -> bytes:
    cells = []
    for column in (it.cast(pa.string()).fill_null("") for it in columns):
        # A line with nothing on it would be skipped.
        needs_quotes = pc.match_substring_regex(column, '[,"\r\n]' + "|^$" * (len(columns) == 1))
        if needs_quotes.true_count:
            inner = pc.replace_substring(column, '"', '""')
            column = pc.if_else(
                needs_quotes, pc.binary_join_element_wise('"', inner, '"', ""), column
            )
        cells.append(column)
    return ("\n".join(pc.binary_join_element_wise(*cells, ",").to_pylist()) + "\n").encode()
