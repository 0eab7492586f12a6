"""The ways in which a synthetic table is read before it is linked to the real one."""

from enum import StrEnum
from typing import NamedTuple

from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.table import Integers
from sdgrank.metrics.privacy.leaks.alignment import as_written, difference, realigned
from sdgrank.metrics.privacy.leaks.histories import whole_histories
from sdgrank.metrics.privacy.leaks.links import Links, link
from sdgrank.metrics.privacy.leaks.population import attributes, axis, drifted, population
from sdgrank.metrics.privacy.leaks.text import has_column

Cells = dict[str, Integers]
"""By column, the synthetic rows' levels."""

_NEGLIGIBLE = 0.02
"""A column is left as it is written if its distribution is this close to the real one."""


class Reading(StrEnum):
    ROWS = "rows"
    REALIGNED = "realigned rows"
    HISTORIES = "histories"
    REALIGNED_HISTORIES = "realigned histories"


_WEIGHTS = dict(zip(Reading, (6, 1, 6, 1), strict=True))
"""A disguise changes the whole table, which is a large leak and needs little of `alpha`."""


class View(NamedTuple):
    reading: Reading
    links: Links
    share: float
    """Of the false alarms that a test may raise."""


def views(comparison: Comparison, *, like_holdout: bool = False) -> list[View]:
    """With `like_holdout`, only by the columns in which members and holdout are alike."""
    subjects = [(comparison, Reading.ROWS, Reading.REALIGNED)]
    if histories := whole_histories(comparison):
        subjects.append((histories, Reading.HISTORIES, Reading.REALIGNED_HISTORIES))
    total = sum(_WEIGHTS[reading] for _, *readings in subjects for reading in readings)
    found = []
    for subject, *readings in subjects:
        without = drifted(population(subject.real_data)) if like_holdout else frozenset()
        for reading, is_realigned in zip(readings, (False, True), strict=True):
            if links := linked(subject, without, is_realigned):
                found.append(View(reading, links, _WEIGHTS[reading] / total))
    return found


@cached
def linked(comparison: Comparison, without: frozenset[str], is_realigned: bool, /) -> Links | None:
    """None if no column is left, or if realigning changes nothing."""
    cells = _realigned_cells(comparison) if is_realigned else written_cells(comparison)
    kept = {name: levels for name, levels in cells.items() if name not in without}
    everyone = population(comparison.real_data)
    return link(everyone, comparison.synthetic, kept, comparison.seed) if kept else None


@cached
def written_cells(comparison: Comparison) -> Cells:
    """A column that was blanked would only put every synthetic row far from every real one."""
    everyone, synthetic = population(comparison.real_data), comparison.synthetic
    names = [name for name in attributes(everyone) if has_column(synthetic, name)]
    cells = {name: as_written(axis(everyone, name), synthetic, name) for name in names}
    return {
        name: levels
        for name, levels in cells.items()
        if levels.min() < levels.max()
        or (
            axis(everyone, name).rows.max() > len(everyone.person) / 2
            and levels[0] == axis(everyone, name).rows.argmax()
        )
    }


@cached
def _realigned_cells(comparison: Comparison) -> Cells:
    everyone, synthetic = population(comparison.real_data), comparison.synthetic
    written, cells = written_cells(comparison), {}
    for name in attributes(everyone):
        if not has_column(synthetic, name):
            continue
        column = axis(everyone, name)
        levels = written[name] if name in written else as_written(column, synthetic, name)
        if difference(column, levels) > _NEGLIGIBLE:
            levels = realigned(column, synthetic, name, levels)
        if levels is written.get(name) or levels.min() < levels.max():
            cells[name] = levels
    return {} if all(it is written.get(name) for name, it in cells.items()) else cells
