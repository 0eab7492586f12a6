"""The cells of a sheet by label and metric, whichever way it lies."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from sdgrank.ranking.evaluations import Label, Place
from sdgrank.tables.scores.labels import LabelCells, Labeller
from sdgrank.tables.scores.layout import Found, Layout
from sdgrank.tables.scores.sheet import folded


@dataclass(frozen=True)
class Block:
    """Cells of one or more metrics that share their labels. `place` takes an index and a metric."""

    labels: Sequence[Label]
    texts: Mapping[str, Sequence[str]]
    place: Callable[[int, str], Place]


def read_blocks(layout: Layout, labeller: Labeller, found: Found) -> Iterator[Block]:
    """`found` says where each metric stands, as `Layout.find` does."""
    if layout.metric_column is None:
        return iter([wide_block(layout, labeller, found)])
    if layout.value_column is None:
        return _transposed(layout, labeller, found, layout.metric_column)
    return _long(layout, labeller, found, layout.value_column)


def wide_block(layout: Layout, labeller: Labeller, found: Found) -> Block:
    sheet = layout.sheet
    columns = {name: sheet.only(at, sheet.headers[at[0]]) for name, at in found.items()}
    texts = {name: sheet.column(column) for name, column in columns.items()}
    labels = _row_labels(layout, labeller)
    return Block(labels, texts, lambda row, name: sheet.place(row, columns.get(name, 0)))


def _long(layout: Layout, labeller: Labeller, found: Found, value: int) -> Iterator[Block]:
    sheet, labels = layout.sheet, _row_labels(layout, labeller)

    def place(rows: Sequence[int], index: int, _: str) -> Place:
        return sheet.place(rows[index], value)

    # A generator with none of the spec's metrics has missing values; it does not vanish.
    yield Block(labels, {}, partial(place, range(len(labels))))
    for name, rows in found.items():
        texts = [sheet.rows[row][value] for row in rows]
        yield Block([labels[row] for row in rows], {name: texts}, partial(place, rows))


def _transposed(layout: Layout, labeller: Labeller, found: Found, metric: int) -> Iterator[Block]:
    sheet = layout.sheet
    titles = list(map(folded, sheet.column(metric)))
    in_rows = {field: titles.index(field) for field in Label._fields if field in titles}

    def label(row: int, column: int) -> Label:
        cells = {field: (at, column) for field, at in in_rows.items()}
        cells |= {field: (row, at) for field, at in layout.label_columns.items()}
        texts = {field: sheet.rows[down][across] for field, (down, across) in cells.items()}
        return labeller.label(
            LabelCells(**{"generator": sheet.headers[column], **texts}),
            lambda field: sheet.place(*cells.get(field, (row, column))),
        )

    def place(cells: Sequence[tuple[int, int]], index: int, _: str) -> Place:
        return sheet.place(*cells[index])

    for name, rows in found.items():
        cells = [(row, column) for row in rows for column in layout.generator_columns]
        texts = [sheet.rows[row][column] for row, column in cells]
        yield Block([label(*cell) for cell in cells], {name: texts}, partial(place, cells))


def _row_labels(layout: Layout, labeller: Labeller) -> list[Label]:
    sheet, generator, columns = layout.sheet, layout.generator_columns, layout.label_columns

    def place(row: int, field: str) -> Place:
        return sheet.place(row, columns.get(field, generator[0] if generator else 0))

    absent = [None] * len(sheet.rows)
    names: Iterable[str] = [sheet.grid.name] * len(sheet.rows)
    if generator:
        parts = zip(*(map(str.strip, sheet.column(at)) for at in generator), strict=True)
        names = ["/".join(part) if any(part) else "" for part in parts]
    others = (sheet.column(columns[it]) if it in columns else absent for it in Label._fields[1:])
    return [
        labeller.label(LabelCells(*cells), partial(place, row))
        for row, cells in enumerate(zip(names, *others, strict=True))
    ]
