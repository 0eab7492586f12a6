"""Seeded, stratified splits, each prepared once for all the runs that use it."""

import csv
import io
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sdgrank.evaluation.evaluator import Evaluator, prepare
from sdgrank.metrics.encoding.table import Integers
from sdgrank.study.data.datasets import Dataset
from sdgrank.study.execution import logs
from sdgrank.tables.microdata.data import Data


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

    @cached_property
    def _mask(self) -> NDArray[np.bool_]:
        units = holdout_mask(self.dataset.strata, self.dataset.held_out, self.seed, self.number)
        return units[self.dataset.units]

    @cached_property
    def train(self) -> pa.Table:
        return self.dataset.table.filter(~self._mask)

    @cached_property
    def holdout(self) -> pa.Table:
        return self.dataset.table.filter(self._mask)

    @cached_property
    def train_csv(self) -> bytes:
        return table_csv(self.train)

    @cached_property
    def types_csv(self) -> bytes:
        return _csv([("column", "type"), *self.dataset.roles.types.items()])

    @cached_property
    def evaluator(self) -> Evaluator:
        real, holdout = Data("The training table", self.train), Data("The holdout", self.holdout)
        return prepare(real, holdout, self.dataset.roles, self.seed)

    @cached_property
    def private_tokens(self) -> Set[str | float]:
        cells = (cell for column in self.train.columns for cell in column.unique().drop_null())
        return logs.tokens("\n".join(cell.as_py() for cell in cells))


def table_csv(table: pa.Table) -> bytes:
    """Quoted only where it must be, which Arrow's writer cannot do for text."""
    batches = (batch.to_pydict().values() for batch in table.to_batches(50_000))
    rows = chain.from_iterable(zip(*columns, strict=True) for columns in batches)
    return _csv(chain([table.column_names], rows))


def _csv(rows: Iterable[Sequence[object]]) -> bytes:
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(rows)
    return stream.getvalue().encode()
