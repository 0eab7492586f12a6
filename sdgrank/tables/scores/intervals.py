"""Intervals in a table of scores: `ks_low` and `ks_high` beside `ks`."""

from collections.abc import Iterable, Sequence

from sdgrank.ranking.evaluations import Cell, Interval
from sdgrank.spec.model import Spec
from sdgrank.tables.scores.sheet import folded


def ends_of(name: str) -> tuple[str, str]:
    return f"{name}_low", f"{name}_high"


def end_columns(spec: Spec) -> dict[str, str]:
    """The column of each end that the spec's metrics may have. Version 1 knows no intervals."""
    taken = {folded(name) for it in spec.metrics.values() for name in (it.name, it.column)}
    columns: dict[str, str] = {}
    for metric in spec.metrics.values() if spec.version > 1 else ():
        ends, theirs = ends_of(metric.name), ends_of(metric.column)
        if taken.isdisjoint(map(folded, (*ends, *theirs))):
            columns.update(zip(ends, theirs, strict=True))
    return columns


def paired(lows: Iterable[Cell], highs: Iterable[Cell]) -> Sequence[Interval | None]:
    return [
        None if low is None or high is None else Interval(low, high)
        for low, high in zip(lows, highs, strict=True)
    ]
