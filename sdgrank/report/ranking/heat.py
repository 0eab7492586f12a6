"""A purpose's values as a heat map, and the places across purposes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import ceil
from typing import NamedTuple

from sdgrank.analysis.skill import Skill
from sdgrank.core.phrases import figure
from sdgrank.ranking.result import Outcome, Result
from sdgrank.ranking.scale import FULL_POINTS
from sdgrank.report.ranking.bars import by_indicator
from sdgrank.report.ranking.scores import score_format
from sdgrank.report.ranking.summary import leak_marks
from sdgrank.report.toolkit import palette

# As many as fit across a printed page. Wider tables are cut into several.
_MOST_COLUMNS, _MOST_LONG_NAMED, _SHORT_NAME = 8, 5, 8


class Cell(NamedTuple):
    text: str
    shade: palette.Shade | None = None
    fails: bool = False
    skill: str = ""


@dataclass(frozen=True)
class HeatRow:
    name: str
    remark: str
    cells: Sequence[Cell]


@dataclass(frozen=True)
class Heat:
    columns: Sequence[str]
    rows: Sequence[HeatRow]


def values(
    result: Result,
    outcome: Outcome,
    mean: Callable[[str, str], Fraction | None],
    skills: Mapping[str, Skill],
) -> list[Heat]:
    """Shaded by points: blue where they add to the score, and orange where they take from it."""
    metrics = by_indicator(result.spec, outcome.purpose.metrics)
    shades = {name: _shades(outcome, name) for name in metrics}
    digits = {name: _digits({mean(it, name) for it in outcome.generators}) for name in metrics}

    def row(name: str, remark: str = "", failed: Sequence[str] = ()) -> HeatRow:
        cells = [
            Cell(
                "–" if value is None else figure(value, digits[it]),
                shades[it].get(name),
                it in failed,
                _skill(skills.get(it), name),
            )
            for it in metrics
            for value in [mean(name, it)]
        ]
        return HeatRow(name, remark, cells)

    marks = leak_marks(result.ranked.leak_verdicts)
    rows = [
        *(row(it.generator, marks.get(it.generator, "")) for it in outcome.ranking),
        *(
            row(it.generator, "excluded", [b.metric for b in it.breaches])
            for it in outcome.excluded
        ),
        *(row(name, "reference row") for name in result.ranked.references),
    ]
    return _cut(metrics, rows)


def _skill(skill: Skill | None, generator: str) -> str:
    share = skill.shares.get(generator) if skill else None
    return "" if share is None else f"{float(share):.0%}"


def _digits(column: set[Fraction | None]) -> int:
    """Four, or as many more as tell most of the values apart."""
    numbers = [float(it) for it in column if it is not None]
    enough = (n for n in range(4, 10) if 2 * len({figure(it, n) for it in numbers}) > len(numbers))
    return next(enough, 4)


def _shades(outcome: Outcome, metric: str) -> dict[str, palette.Shade]:
    points = outcome.points[metric].numerators if metric in outcome.points else ()
    if len(set(points)) < 2 or not outcome.weights[metric]:
        return {}
    low, high = min(points), max(points)
    if score_format(outcome).is_scale:
        # Over the whole scale, so that a small difference looks small.
        low, high = 0, FULL_POINTS * outcome.points[metric].denominator
    span = (high - low) * (1 if outcome.weights[metric] > 0 else -1)
    shades = (palette.diverging((it - low) / span) for it in points)
    return dict(zip(outcome.generators, shades, strict=True))


def places(result: Result) -> list[Heat]:
    """Generators by their mean place, counting an exclusion as last."""
    size = len(result.ranked.generators)
    columns = [{it.generator: it.rank for it in each.ranking} for each in result.purposes.values()]

    def cell(name: str, ranks: dict[str, int]) -> Cell:
        if name not in ranks:
            return Cell("out")
        return Cell(str(ranks[name]), palette.sequential((1 - (ranks[name] - 1) / len(ranks)) ** 2))

    names = sorted(result.ranked.generators, key=lambda it: sum(c.get(it, size) for c in columns))
    marks = leak_marks(result.ranked.leak_verdicts)
    rows = [HeatRow(it, marks.get(it, ""), [cell(it, ranks) for ranks in columns]) for it in names]
    return _cut(list(result.purposes), rows)


def _cut(columns: Sequence[str], rows: Sequence[HeatRow]) -> list[Heat]:
    most = _MOST_COLUMNS if max(map(len, columns)) <= _SHORT_NAME else _MOST_LONG_NAMED
    width = ceil(len(columns) / ceil(len(columns) / most))
    parts = (slice(start, start + width) for start in range(0, len(columns), width))
    return [
        Heat(columns[at], [HeatRow(it.name, it.remark, it.cells[at]) for it in rows])
        for at in parts
    ]
