"""Files and DataFrames to Evaluations."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from sdgrank.core.errors import InputError, Problem, ProblemsError, UsageError, raise_errors
from sdgrank.core.exact import NotANumberError, NumberLimitError
from sdgrank.core.phrases import listed, quoted
from sdgrank.ranking.evaluations import Budget, Cell, Evaluations, Interval, Label, Origin, Place
from sdgrank.ranking.leak_verdict import LeakVerdict, worst_verdict
from sdgrank.spec.model import Spec
from sdgrank.tables.scores.blocks import Block, read_blocks
from sdgrank.tables.scores.cells import AmbiguousError, NumberReader, is_number
from sdgrank.tables.scores.grid import Grid, ScoresSource, read_grids
from sdgrank.tables.scores.intervals import end_columns, ends_of, paired
from sdgrank.tables.scores.labels import Labeller
from sdgrank.tables.scores.layout import Layout
from sdgrank.tables.scores.remarks import read_budgets, read_leaks
from sdgrank.tables.scores.sanity_checks import sanity_checks
from sdgrank.tables.scores.sheet import MOST_PROBLEMS, folded, read_sheet

_CODES = {AmbiguousError: "ambiguous-number", NumberLimitError: "limit"}


def read_evaluations(sources: Sequence[ScoresSource], spec: Spec) -> Evaluations:
    """The spec's metrics from all the sources, as one table. Reports every wrong cell at once."""
    if not sources:
        raise UsageError("Give at least one table of evaluations.")
    table = _Table(spec)
    for grids in read_grids(sources):
        for layout in _layouts(grids, spec, alone=len(sources) == 1):
            table.add(layout)
    return table.finished()


def _layouts(grids: list[Grid], spec: Spec, *, alone: bool) -> list[Layout]:
    """Of a workbook, only the sheets that hold numbers and name any of the spec's metrics."""
    metrics = {folded(name) for it in spec.metrics.values() for name in (it.name, it.column)}
    parts = {part for name in metrics for part in (name, *name.split("/"))}
    if len(grids) > 1:
        grids = [
            grid
            for grid in grids
            if any(map(is_number, grid.cells())) and any(folded(it) in parts for it in grid.cells())
        ] or grids[:1]
    if alone and len(grids) > 1:
        grids = [replace(grid, name=grid.sheet) for grid in grids]
    table = spec.table
    own = (*table.generator, table.dataset, table.run, table.metric, table.value)
    known = {*Label._fields, "metric", "value", *map(folded, filter(None, own)), *metrics}
    columns = {name: it.column for name, it in spec.metrics.items()}
    return [Layout(read_sheet(grid, known), columns, table, alone=alone) for grid in grids]


class _Table:
    """Gathers blocks of cells. Files may add rows, or other metrics for the same rows."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._ends = end_columns(spec)
        self._bits = {name: 1 << at for at, name in enumerate((*spec.metrics, *self._ends))}
        self._leaks: dict[tuple[str, str, str], LeakVerdict] = {}
        self._budgets: dict[tuple[str, str, str], Budget] = {}
        self._rows: dict[tuple[str, str, str], int] = {}
        self._labels: list[Label] = []
        self._given: list[int] = []  # for each row, the bits of the metrics that it has
        self._values: dict[str, list[Cell]] = {}
        self._missing: dict[tuple[tuple[str, str, str], str], Place] = {}
        self._blocks: list[tuple[Block, list[int]]] = []  # each with the rows that it fills
        self._origins: list[Origin] = []
        self._problems: dict[object, Problem] = {}

    def add(self, layout: Layout) -> None:
        sheet = layout.sheet
        self._origins.append(Origin(sheet.grid.file, sheet.header_row, layout.metric_names))
        labeller = Labeller(self._spec.table)
        for label, leak in read_leaks(layout, labeller):
            self._leaks[label.key] = worst_verdict([leak, self._leaks.get(label.key, leak)])
        self._budgets |= {label.key: it for label, it in read_budgets(layout, labeller)}
        ends = layout.find(self._ends)
        pairs = (pair for pair in map(ends_of, layout.found) if set(pair) <= ends.keys())
        found = layout.found | {end: list(ends[end]) for pair in pairs for end in pair}
        blocks = list(read_blocks(layout, labeller, found))
        columns = [texts for block in blocks for texts in block.texts.values()]
        reader = NumberReader(columns, sheet.grid.separator)
        for block in blocks:
            rows = [self._row(label) for label in block.labels]
            self._blocks.append((block, rows))
            self._claim(block, rows)
            for metric, texts in block.texts.items():
                values, errors = reader.read(texts)
                for index, error in errors.items():
                    self._wrong_cell(block.place(index, metric), error)
                column = self._column(metric)
                for index, (row, value) in enumerate(zip(rows, values, strict=True)):
                    column[row] = value
                    if value is None:
                        self._missing[block.labels[index].key, metric] = block.place(index, metric)

    def finished(self) -> Evaluations:
        raise_errors(self._sorted_problems())
        intervals = {name: it for name in self._spec.metrics if any(it := self._intervals(name))}
        raise_errors(self._sorted_problems())
        first = self._origins[0]
        if len(self._origins) > 1:
            first = Origin(listed((origin.file for origin in self._origins), most=3))
        names = [name for origin in self._origins for name in origin.metric_names]
        values = {name: self._column(name) for name in self._spec.metrics if name in self._values}
        origin = Origin(first.file, first.header_row, names, self._missing)
        evaluations = Evaluations(
            self._labels, values, origin, intervals, self._leaks, self._budgets
        )
        raise_errors(islice(sanity_checks(self._spec, evaluations), MOST_PROBLEMS))
        return evaluations

    def _intervals(self, metric: str) -> Sequence[Interval | None]:
        ends = ends_of(metric)
        if not all(end in self._ends and end in self._values for end in ends):
            return []
        lows, highs = map(self._column, ends)
        for row, (low, high) in enumerate(zip(lows, highs, strict=True)):
            if (low is None) != (high is None):
                fault = "has one end only. Give both, or neither"
            elif low is not None and high is not None and low > high:
                fault = "ends before it starts. Swap its ends"
            else:
                continue
            place = self._place(row, ends[low is None])
            self._report(place, place, "wrong-cell", f"the interval of {quoted(metric)} {fault}.")
        return paired(lows, highs)

    def _place(self, row: int, metric: str) -> Place:
        return next(
            block.place(rows.index(row), metric)
            for block, rows in self._blocks
            if metric in block.texts and row in rows
        )

    def _column(self, metric: str) -> list[Cell]:
        column = self._values.setdefault(metric, [])
        column += [None] * (len(self._labels) - len(column))
        return column

    def _row(self, label: Label) -> int:
        row = self._rows.setdefault(label.key, len(self._labels))
        if row == len(self._labels):
            self._labels.append(label)
            self._given.append(0)
        return row

    def _claim(self, block: Block, rows: Sequence[int]) -> None:
        """Give the block's metrics to its rows, noting any row that has one of them already."""
        bits = sum(self._bits[metric] for metric in block.texts)
        for index, (label, row) in enumerate(zip(block.labels, rows, strict=True)):
            known = self._labels[row]
            if self._given[row] & bits:
                self._repeated(block, index, self._given[row] & bits)
            elif known != label:
                if known.sha256 and label.sha256 and known.sha256 != label.sha256:
                    message = f"{label} has another sha256 here than before. Which file is it?"
                    self._report(label.key, block.place(index, ""), "wrong-cell", message)
                self._labels[row] = Label(
                    *label.key, known.reference or label.reference, known.sha256 or label.sha256
                )
            self._given[row] |= bits

    def _repeated(self, block: Block, index: int, bits: int) -> None:
        label = block.labels[index]
        if label.key in self._problems:
            return
        metric = next(name for name in block.texts if self._bits[name] & bits)
        here = block.place(index, metric)
        first = self._place(self._rows[label.key], metric)
        where = f"row {first.row}" if first.file == here.file else f"{first.file}, row {first.row}"
        message = (
            f"{label} is repeated; it stands in {where} already. Remove one, or tell them apart "
            "with a `run` or `dataset` column, or name such a column under `table` in the spec."
        )
        self._report(label.key, here, "repeated-row", message)

    def _wrong_cell(self, place: Place, error: InputError) -> None:
        fix = " Correct it, or leave it empty." if isinstance(error, NotANumberError) else ""
        self._report(place, place, _CODES.get(type(error), "wrong-cell"), f"{error}.{fix}")

    def _report(self, key: object, place: Place, code: str, message: str) -> None:
        self._problems[key] = Problem(place.file, place.row, code, f"{place}: {message}")
        if len(self._problems) >= MOST_PROBLEMS:
            raise ProblemsError(self._sorted_problems())

    def _sorted_problems(self) -> list[Problem]:
        return sorted(self._problems.values(), key=lambda it: (it.file, it.line or 0))
