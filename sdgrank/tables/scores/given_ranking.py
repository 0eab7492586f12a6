"""Reads a ranking that someone else gave, to compare ours with."""

from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal

from sdgrank.core.phrases import quoted, suggestion
from sdgrank.ranking.evaluations import Cell
from sdgrank.ranking.points import Places, half_points
from sdgrank.ranking.result import Result
from sdgrank.spec.model import TableNames, Ties
from sdgrank.tables.io.extent import extent
from sdgrank.tables.scores.cells import NumberReader
from sdgrank.tables.scores.grid import Grid, ScoresSource, read_grids
from sdgrank.tables.scores.layout import Layout
from sdgrank.tables.scores.sheet import Sheet, folded, read_sheet, tidy
from sdgrank.tables.scores.vocabulary import USUAL_HEADERS

_GENERATOR = (*USUAL_HEADERS["generator"], "name")
_RANK = ("rank", "place", "position", "ranking", "truth")
_LAYOUTS = (
    "Give the columns `generator` and `rank`, and `purpose` if the ranking differs by purpose; "
    "or a table of places with generators one way and purposes the other."
)

# Row number, purpose (None for all), generator, and a merit of which more is better.
_Entry = tuple[int, str | None, str, Cell]


def read_truth(source: ScoresSource, result: Result) -> dict[str, Places]:
    """The places for each of the spec's purposes that the file covers."""
    [[grid, *_]] = read_grids([source])
    table = result.evaluations
    generators = _Names(grid, "generator", (*table.generators, *table.references))
    purposes = _Names(grid, "purpose", result.spec.purposes)
    merits: dict[str, dict[str, Decimal]] = {}
    for row, purpose, generator, merit in _entries(grid, generators, purposes):
        name = generators.find(generator, row)
        for each in result.spec.purposes if purpose is None else [purposes.find(purpose, row)]:
            if name in merits.setdefault(each, {}):
                message = f"Row {row} gives {quoted(name)} a second place. Keep one."
                raise grid.error(row, "repeated-row", message)
            if merit is not None:
                merits[each][name] = merit
    if not any(merits.values()):
        raise grid.error(None, "empty", f"The file gives no places. {_LAYOUTS}")
    return {purpose: _places(own) for purpose, own in merits.items()}


def _places(merits: Mapping[str, Decimal]) -> Places:
    halves = half_points(list(merits.values()), Ties.MIN)
    return {name: len(merits) + 1 - it // 2 for name, it in zip(merits, halves, strict=True)}


class _Names:
    """Finds a name whatever its case, and `Purpose A` for `A`."""

    def __init__(self, grid: Grid, kind: str, names: Iterable[str]) -> None:
        self._grid, self._kind, self._names = grid, kind, dict.fromkeys(names)
        self.spellings = {folded(f"{it} {name}"): name for it in (kind, "") for name in self._names}

    def __contains__(self, text: str) -> bool:
        return folded(text) in self.spellings

    def find(self, text: str, row: int) -> str:
        if text not in self:
            hint = suggestion(tidy(text), self._names)
            message = f"Row {row}: there is no {self._kind} {quoted(text)}. {hint}"
            raise self._grid.error(row, f"unknown-{self._kind}", message)
        return tidy(text) if tidy(text) in self._names else self.spellings[folded(text)]


def _entries(grid: Grid, generators: _Names, purposes: _Names) -> Iterator[_Entry]:
    if grid.rows and all(extent(row) == 1 for row in grid.rows):
        for number, (name, *_) in zip(grid.numbers, grid.rows, strict=True):
            if name in generators or folded(name) not in (*_GENERATOR, *_RANK):
                yield number, None, name, Decimal(-number)
        return
    known = {"purpose", "score", *_GENERATOR, *_RANK, *generators.spellings, *purposes.spellings}
    sheet = read_sheet(grid, known)
    rank, purpose = sheet.find(*_RANK), sheet.find("purpose")
    merit = sheet.find("score") if rank is None else rank
    # Purposes stand where a table of evaluations has metrics, unless one column holds all places.
    wanted = purposes.spellings if merit is None else [sheet.headers[merit]]
    named = sheet.find(*_GENERATOR)
    if named is None and merit is not None:
        named = min({0, 1, 2} - {merit, purpose}) % len(sheet.headers)
    table = TableNames(generator=() if named is None else (sheet.headers[named],))
    layout = Layout(sheet, {name: name for name in wanted}, table)
    naming = layout.generator_columns
    if merit is not None and naming:
        for number, row, value in _merits(sheet, merit, is_place=rank is not None):
            yield number, None if purpose is None else row[purpose] or None, row[naming[0]], value
    elif layout.is_transposed or sheet.headers[0] in generators:
        down = layout.metric_column
        for at in (at for at, header in enumerate(sheet.headers) if header and at != down):
            generators.find(sheet.headers[at], sheet.header_row)
            for number, row, value in _merits(sheet, at):
                yield number, None if down is None else row[down], sheet.headers[at], value
    elif layout.found and layout.metric_column is None and naming:
        for at in (at for at, header in enumerate(sheet.headers) if header and at > naming[0]):
            purposes.find(sheet.headers[at], sheet.header_row)
            for number, row, value in _merits(sheet, at):
                yield number, sheet.headers[at], row[naming[0]], value
    else:
        raise grid.error(sheet.header_row, "layout", f"This is not a ranking. {_LAYOUTS}")


def _merits(
    sheet: Sheet, column: int, *, is_place: bool = True
) -> Iterator[tuple[int, list[str], Cell]]:
    texts = sheet.column(column)
    values, errors = NumberReader([texts], sheet.grid.separator).read(texts)
    for index, error in errors.items():
        place = sheet.place(index, column)
        raise sheet.grid.error(place.row, "wrong-cell", f"{place}: {error}.")
    merits = (it.copy_negate() if it and is_place else it for it in values)
    return zip(sheet.numbers, sheet.rows, merits, strict=True)
