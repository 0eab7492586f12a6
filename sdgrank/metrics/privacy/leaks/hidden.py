"""Records in cells that no metric measures: in extra columns, or written out as one text."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.optimize import linear_sum_assignment

from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.table import Table
from sdgrank.metrics.privacy.leaks.alignment import as_written
from sdgrank.metrics.privacy.leaks.population import RankedColumn, attributes, axis, population

_SEPARATORS = (";", ",", "|", "\t", " ")
_WRAPPING = r"""^.*[:=]|[\s"'{}()\[\]]+$"""
"""A name before a value, as in JSON, and what closes the value."""
_TRIAL_CELLS = 1000
_MOST_DIFFERENCE = 0.3
"""Between two distributions, for one to be read as the other. A wrong guess only finds nothing."""


class _Source:
    """A whole column, or the part at one place between the separators of its texts."""

    def __init__(self, texts: pa.Array, separator: str = "", place: int = 0) -> None:
        self._texts, self._separator, self._place = texts, separator, place
        self.trial = Table((), (), {"": self._read(_some(texts))})

    def cells(self) -> pa.Array:
        return self._read(self._texts)

    def _read(self, texts: pa.Array) -> pa.Array:
        if not self._separator:
            return texts
        parts = pc.split_pattern(texts, self._separator)
        part = pc.list_slice(parts, self._place, self._place + 1, return_fixed_size_list=True)
        bare = pc.replace_substring_regex(part.values, _WRAPPING, "")
        return pc.utf8_ltrim(bare, " \"'{([")


@cached
def hidden_records(comparison: Comparison) -> Comparison | None:
    """Those cells as a table, each column under the name of the real one that it is like.

    None unless there are two such columns, since one value is no record.
    """
    everyone, synthetic = population(comparison.real_data), comparison.synthetic
    names = attributes(everyone)
    unread = (texts for name, texts in sorted(synthetic.withheld.items()) if name not in names)
    sources = [it for texts in unread for it in _sources(texts)]
    if min(len(sources), len(names)) < 2:
        return None
    differences = np.array(
        [[_difference(axis(everyone, name), it.trial) for it in sources] for name in names]
    )
    found = {
        names[name]: sources[source].cells()
        for name, source in zip(*linear_sum_assignment(differences), strict=True)
        if differences[name, source] < _MOST_DIFFERENCE
    }
    if len(found) < 2:
        return None
    return replace(comparison, synthetic=Table((), (), found, person=synthetic.person))


def _sources(texts: pa.Array) -> Iterator[_Source]:
    if not len(some := _some(texts)):
        return
    yield _Source(texts)
    for separator in _SEPARATORS:
        if count := int(np.median(pc.count_substring(some, separator).to_numpy())):
            yield from (_Source(texts, separator, place) for place in range(count + 1))
            return


def _some(texts: pa.Array) -> pa.Array:
    filled = texts.drop_null()
    return filled.take(np.arange(0, len(filled), len(filled) // _TRIAL_CELLS + 1))


def _difference(column: RankedColumn, trial: Table) -> float:
    """Between the values that are there, since the trial has no empty cells."""
    levels = as_written(column, trial, "").levels
    counts = np.bincount(levels, minlength=len(column.rows) + 1)[1:]
    if np.count_nonzero(counts[:-1]) < 2:
        return 1
    gaps = counts[:-1] / counts.sum() - column.rows[1:] / column.rows[1:].sum()
    return min(float(np.abs(gaps.cumsum()).max()), _MOST_DIFFERENCE)
