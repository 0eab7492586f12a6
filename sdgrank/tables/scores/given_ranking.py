"""Reads a ranking that someone else gave, to compare ours with."""

from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal

from sdgrank.core.phrases import quoted, suggestion
from sdgrank.ranking.evaluations import Cell
from sdgrank.ranking.points import Places, half_points
from sdgrank.ranking.result import Result
from sdgrank.spec.model import Ties
from sdgrank.tables.io.delimited import extent
from sdgrank.tables.scores.cells import NumberReader
from sdgrank.tables.scores.grid import Grid, Source, read_grids
from sdgrank.tables.scores.sheet import Sheet, folded, read_sheet, tidy

_GENERATOR = ("generator", "model", "method", "name")
_RANK = ("rank", "place", "position", "ranking", "truth")
_LAYOUTS = (
    "Give the columns `generator` and `rank`, and `purpose` if the ranking differs by purpose; "
    "or a table of places with generators one way and purposes the other."
)

# Row number, purpose (None for all), generator, and a merit of which more is better.
_Entry = tuple[int, str | None, str, Cell]


def read_truth(source: Source, result: Result) -> dict[str, Places]:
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
    columns = [at for at, header in enumerate(sheet.headers) if header and at]
    named, purpose = sheet.find(*_GENERATOR), sheet.find("purpose")
    rank = sheet.find(*_RANK)
    if (column := sheet.find("score") if rank is None else rank) is not None:
        if named is None:
            named = min({0, 1, 2} - {column, purpose}) % len(sheet.headers)
        for number, row, merit in _merits(sheet, column, is_place=rank is not None):
            yield number, None if purpose is None else row[purpose] or None, row[named], merit
    elif named != 0 and any(sheet.headers[at] in generators for at in columns):
        is_labelled = sheet.headers[0] not in generators
        for at in columns if is_labelled else [0, *columns]:
            generators.find(sheet.headers[at], sheet.header_row)
            for number, row, merit in _merits(sheet, at):
                yield number, row[0] if is_labelled else None, sheet.headers[at], merit
    elif any(sheet.headers[at] in purposes for at in columns):
        for at in columns:
            purposes.find(sheet.headers[at], sheet.header_row)
            for number, row, merit in _merits(sheet, at):
                yield number, sheet.headers[at], row[0], merit
    else:
        raise grid.error(sheet.header_row, "layout", f"This is not a ranking. {_LAYOUTS}")


def _merits(
    sheet: Sheet, column: int, *, is_place: bool = True
) -> Iterator[tuple[int, list[str], Cell]]:
    texts = sheet.column(column)
    values, errors = NumberReader([texts], typed=sheet.grid.typed).read(texts)
    for index, error in errors.items():
        place = sheet.place(index, column)
        raise sheet.grid.error(place.row, "wrong-cell", f"{place}: {error}.")
    merits = (it.copy_negate() if it and is_place else it for it in values)
    return zip(sheet.numbers, sheet.rows, merits, strict=True)
