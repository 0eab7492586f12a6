"""Which way a sheet lies (wide, long or transposed), and its cells by label and metric."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from sdgrank.core.phrases import quoted, suggestion
from sdgrank.ranking.evaluations import Label, Place
from sdgrank.spec.model import Spec
from sdgrank.tables.scores.cells import is_number
from sdgrank.tables.scores.labels import LabelCells, Labeller
from sdgrank.tables.scores.sheet import Sheet, folded, tidy
from sdgrank.tables.scores.vocabulary import (
    ANNOTATIONS,
    OCCASIONS,
    SPREADS,
    SUMMARIES,
    USUAL_HEADERS,
)


@dataclass(frozen=True)
class Block:
    """Cells of one or more metrics that share their labels. `place` takes an index and a metric."""

    labels: Sequence[Label]
    texts: Mapping[str, Sequence[str]]
    place: Callable[[int, str], Place]


def known_names(spec: Spec) -> set[str]:
    table = spec.table
    own = (*table.generator, table.dataset, table.run, table.metric, table.value)
    metrics = (name for it in spec.metrics.values() for name in (it.name, it.column))
    return {folded(name) for name in (*Label._fields, "metric", "value", *own, *metrics) if name}


def value_column(sheet: Sheet) -> int | None:
    """The column of values, if the sheet looks like a long table."""
    has_spread = any(folded(header) in SPREADS for header in sheet.headers)
    # pandas heads an unnamed series `0`, and R heads a vector `x`.
    unnamed = ("0", "x") if len(sheet.headers) == 2 else ()
    return sheet.find("value", "score", "result", "mean" if has_spread else "", *unnamed)


def is_row_counter(sheet: Sheet, column: int) -> bool:
    """The index that pandas and R write."""
    numbered = (cell.strip().isdigit() for cell in sheet.column(column))
    return not _is_named(sheet.headers[column]) and all(numbered)


def _is_named(header: str) -> bool:
    return bool(header) and not folded(header).startswith("unnamed: ")


class Layout:
    """A sheet as one spec reads it. The plain names work whatever the spec's `table` says."""

    def __init__(self, sheet: Sheet, spec: Spec, *, alone: bool) -> None:
        self._sheet, self._spec, self._alone = sheet, spec, alone
        self._labeller = Labeller(spec.table)
        self._metric_column: int | None = None
        self.metric_names: Sequence[str] = sheet.headers
        self.found = self._match(sheet.headers)
        if len(self.found) < len(spec.metrics) or spec.table.metric:
            self._look_down_columns()

    def _match(self, names: Sequence[str]) -> dict[str, list[int]]:
        """Where each of the spec's metrics stands among the names."""
        positions: dict[str, list[int]] = {}
        for index, name in enumerate(names):
            positions.setdefault(name, []).append(index)
        spellings: dict[str, list[str]] = {}
        for name in positions:
            spellings.setdefault(folded(name), []).append(name)
        own = {name for it in self._spec.metrics.values() for name in (it.name, it.column)}
        taken = {folded(it.column) for it in self._spec.metrics.values()}
        found = {}
        for metric in self._spec.metrics.values():
            # The plain form, as a ledger prints it, has the metric's name and not its column.
            name = metric.column
            if folded(name) not in spellings and folded(metric.name) not in taken:
                name = metric.name
            # Case counts only where the spec itself has two names that differ in nothing else.
            mine = [it for it in spellings.get(folded(name), ()) if it == name or it not in own]
            if mine:
                found[metric.name] = sorted(at for it in mine for at in positions[it])
        return found

    def _look_down_columns(self) -> None:
        sheet = self._sheet
        named = sheet.find(self._spec.table.metric, "metric")
        columns = range(min(len(sheet.headers), 20)) if named is None else [named]
        for column in columns:
            names = sheet.column(column)
            if named is None and not sheet.holds_names(column) and column:
                continue
            found = self._match(names)
            if len(found) > len(self.found) or (named is not None and not self.found):
                self._metric_column, self.found = column, found
                self.metric_names = list(dict.fromkeys(map(tidy, names)))

    def blocks(self) -> Iterator[Block]:
        if self._metric_column is None:
            return self._wide()
        value = self._named(self._spec.table.value, "value", "value")
        if value is None:
            value = self._unnamed_value(self._metric_column)
        if value is None:
            return self._transposed(self._metric_column)
        return self._long(self._metric_column, value)

    def _unnamed_value(self, metric: int) -> int | None:
        """The column of values in a long table that does not call it `value`."""
        sheet = self._sheet
        value = value_column(sheet)
        labels = self._label_columns(()).values()
        numeric = [
            at
            for at, header in enumerate(sheet.headers)
            if at > metric
            and at not in labels
            and folded(header) not in SPREADS
            and any(map(is_number, sheet.column(at)))
        ]
        if sheet.find(*self._spec.table.generator, "generator") not in (None, metric):
            if value is None and len(numeric) != 1:
                message = "No column is called `value`. Name the one to rank as `table.value`."
                raise sheet.grid.error(sheet.header_row, "missing-column", message)
            return numeric[0] if value is None else value
        # A column of means that follows columns of generators is their summary.
        if value is not None and folded(sheet.headers[value]) == "mean":
            before = {folded(sheet.headers[at]) for at in numeric if at < value}
            if len(before - SUMMARIES - OCCASIONS - {"n", "count"}) > 1:
                return None
        return value

    def _wide(self) -> Iterator[Block]:
        sheet = self._sheet
        columns = {
            name: sheet.only(found, sheet.headers[found[0]]) for name, found in self.found.items()
        }
        labels = self._row_labels(set(columns.values()), min(columns.values(), default=1))
        texts = {name: sheet.column(column) for name, column in columns.items()}
        yield Block(labels, texts, lambda row, name: sheet.place(row, columns.get(name, 0)))

    def _long(self, metric: int, value: int) -> Iterator[Block]:
        sheet = self._sheet
        labels = self._row_labels({metric, value}, value)

        def place(rows: Sequence[int], index: int, _: str) -> Place:
            return sheet.place(rows[index], value)

        # A generator with none of the spec's metrics has gaps; it does not vanish.
        yield Block(labels, {}, partial(place, range(len(labels))))
        for name, rows in self.found.items():
            texts = [sheet.rows[row][value] for row in rows]
            yield Block([labels[row] for row in rows], {name: texts}, partial(place, rows))

    def _transposed(self, metric: int) -> Iterator[Block]:
        sheet = self._sheet
        in_columns = self._label_columns(())
        in_columns.pop("reference", None)  # Here that header would name a generator.
        titles = list(map(folded, sheet.column(metric)))
        in_rows = {field: titles.index(field) for field in Label._fields if field in titles}
        generators = [
            at
            for at, header in enumerate(sheet.headers)
            if at not in (metric, *in_columns.values())
            and folded(header) not in ANNOTATIONS | OCCASIONS
            and (at > metric or not (sheet.holds_names(at) or is_row_counter(sheet, at)))
            and (_is_named(header) or any(sheet.column(at)))
        ]

        def label(row: int, column: int) -> Label:
            cells = {field: (at, column) for field, at in in_rows.items()}
            cells |= {field: (row, at) for field, at in in_columns.items()}
            texts = {field: sheet.rows[down][across] for field, (down, across) in cells.items()}
            return self._labeller.label(
                LabelCells(**{"generator": sheet.headers[column], **texts}),
                lambda field: sheet.place(*cells.get(field, (row, column))),
            )

        def place(cells: Sequence[tuple[int, int]], index: int, _: str) -> Place:
            return sheet.place(*cells[index])

        for name, rows in self.found.items():
            cells = [(row, column) for row in rows for column in generators]
            texts = [sheet.rows[row][column] for row, column in cells]
            yield Block([label(*cell) for cell in cells], {name: texts}, partial(place, cells))

    def _named(self, own: str, usual: str, key: str) -> int | None:
        """The column that the spec's `table` names, or else the one with the usual name."""
        sheet = self._sheet
        column = sheet.find(own, usual)
        if own and column is None and sheet.find("generator") is None:
            message = (
                f"There is no column {quoted(own)}, which the spec gives as `table.{key}`. "
                + suggestion(own, filter(None, sheet.headers))
            )
            raise sheet.grid.error(sheet.header_row, "missing-column", message)
        return column

    def _label_columns(self, claimed: Iterable[int]) -> dict[str, int]:
        sheet, table = self._sheet, self._spec.table
        columns = {
            "dataset": self._named(table.dataset, "dataset", "dataset"),
            "run": self._named(table.run, "run", "run"),
            "reference": sheet.find("reference"),
            "sha256": sheet.find("sha256"),
        }
        return {
            field: at
            for field, at in columns.items()
            if at is not None and at not in claimed and any(sheet.column(at))
        }

    def _row_labels(self, claimed: set[int], first_value: int) -> list[Label]:
        sheet = self._sheet
        generator = self._generator_columns(claimed, first_value)
        columns = self._label_columns({*claimed, *generator})

        def place(row: int, field: str) -> Place:
            return sheet.place(row, columns.get(field, generator[0] if generator else 0))

        absent = [None] * len(sheet.rows)
        names: Iterable[str] = [sheet.grid.name] * len(sheet.rows)
        if generator:
            parts = zip(*(map(str.strip, sheet.column(at)) for at in generator), strict=True)
            names = ["/".join(part) if any(part) else "" for part in parts]
        others = (
            sheet.column(columns[it]) if it in columns else absent for it in Label._fields[1:]
        )
        return [
            self._labeller.label(LabelCells(*cells), partial(place, row))
            for row, cells in enumerate(zip(names, *others, strict=True))
        ]

    def _generator_columns(self, claimed: set[int], first_value: int) -> list[int]:
        """None, if the file holds one generator and is named after it."""
        sheet = self._sheet
        own = self._spec.table.generator
        named = [self._named(name, "generator", "generator") for name in own or ("",)]
        if found := list(dict.fromkeys(at for at in named if at is not None)):
            return found
        labels = self._label_columns(claimed).values()
        before = [at for at in range(first_value) if at not in claimed]
        free = [at for at in before if at in labels or folded(sheet.headers[at]) not in OCCASIONS]
        if texts := [at for at in free if at not in labels and sheet.holds_names(at)]:
            return texts[:1]
        usual = sheet.find(*USUAL_HEADERS["generator"], "name")
        if usual is not None and usual not in claimed and usual not in labels:
            return [usual]
        # No column of names. The first is taken all the same if it may tell generators apart.
        first = next((at for at in free if not is_row_counter(sheet, at)), None)
        if first is None and self._alone and not labels and self._metric_column is None:
            others = (at for at in range(1, len(sheet.headers)) if at not in claimed)
            first = None if any(map(sheet.holds_names, others)) else min(before, default=None)
        if first is None or first > min(claimed, default=first):
            return []
        if first in labels:
            return [first] if self._alone and sheet.holds_names(first) else []
        return [first] if len(set(sheet.column(first))) > 1 else []
