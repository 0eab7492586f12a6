"""The one detector of layouts: which way a sheet lies, and what each of its columns is for."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from sdgrank.core.phrases import quoted, suggestion
from sdgrank.spec.model import TableNames
from sdgrank.tables.scores.cells import is_number
from sdgrank.tables.scores.sheet import Sheet, folded, tidy
from sdgrank.tables.scores.vocabulary import (
    ANNOTATIONS,
    OCCASIONS,
    SPREADS,
    SUMMARIES,
    USUAL_HEADERS,
)

Found = Mapping[str, Sequence[int]]


def match_metrics(names: Sequence[str], metrics: Mapping[str, str]) -> dict[str, list[int]]:
    """Where each metric stands among the names. `metrics` gives the column of each."""
    positions: dict[str, list[int]] = {}
    for index, name in enumerate(names):
        positions.setdefault(name, []).append(index)
    spellings: dict[str, list[str]] = {}
    for name in positions:
        spellings.setdefault(folded(name), []).append(name)
    own = {*metrics, *metrics.values()}
    taken = set(map(folded, metrics.values()))
    found = {}
    for metric, name in metrics.items():
        # The plain form, as a ledger prints it, has the metric's name and not its column.
        if folded(name) not in spellings and folded(metric) not in taken:
            name = metric
        # Case counts only where the spec itself has two names that differ in nothing else.
        mine = [it for it in spellings.get(folded(name), ()) if it == name or it not in own]
        if mine:
            found[metric] = sorted(at for it in mine for at in positions[it])
    return found


def usual_value_column(sheet: Sheet) -> int | None:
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
    """A sheet is wide if it has no `metric_column`, long if it also has a `value_column`, and
    else transposed. The plain names work whatever `table` says.

    `alone` is false if other files come with the sheet's, so that each may hold one generator.
    """

    def __init__(
        self, sheet: Sheet, metrics: Mapping[str, str], table: TableNames, *, alone: bool = True
    ) -> None:
        self.sheet, self._table, self._alone = sheet, table, alone
        self.metric_column: int | None = None
        self.metric_names: Sequence[str] = sheet.headers
        self.found = match_metrics(sheet.headers, metrics)
        """The columns of each metric in a wide sheet, and else its rows."""
        if len(self.found) < len(metrics) or table.metric:
            self._look_down_columns(metrics)

    def find(self, columns: Mapping[str, str]) -> Found:
        """Where further names stand among those of the metrics."""
        down = self.metric_column
        names = self.sheet.headers if down is None else self.sheet.column(down)
        return match_metrics(names, columns) if columns else {}

    def _look_down_columns(self, metrics: Mapping[str, str]) -> None:
        sheet = self.sheet
        named = sheet.find(self._table.metric, "metric")
        columns = range(min(len(sheet.headers), 20)) if named is None else [named]
        for column in columns:
            names = sheet.column(column)
            if named is None and not sheet.holds_names(column) and column:
                continue
            found = match_metrics(names, metrics)
            if len(found) > len(self.found) or (named is not None and not self.found):
                self.metric_column, self.found = column, found
                self.metric_names = list(dict.fromkeys(map(tidy, names)))

    @cached_property
    def value_column(self) -> int | None:
        if self.metric_column is None:
            return None
        value = self._named(self._table.value, "value")
        return self._unnamed_value(self.metric_column) if value is None else value

    @property
    def is_transposed(self) -> bool:
        return self.metric_column is not None and self.value_column is None

    @cached_property
    def generator_columns(self) -> list[int]:
        """Those that name each row's generator; none, if the file is named after its only one.

        In a transposed sheet, the column of each generator.
        """
        sheet, metric = self.sheet, self.metric_column
        if metric is None or self.value_column is not None:
            first_value = min(self._claimed, default=1) if metric is None else self.value_column
            return self._naming_columns(self._claimed, first_value or 0)
        return [
            at
            for at, header in enumerate(sheet.headers)
            if at not in (metric, *self.label_columns.values())
            and folded(header) not in ANNOTATIONS | OCCASIONS
            and (at > metric or not (sheet.holds_names(at) or is_row_counter(sheet, at)))
            and (_is_named(header) or any(sheet.column(at)))
        ]

    @cached_property
    def label_columns(self) -> dict[str, int]:
        """The columns of a label's other fields, such as `dataset`."""
        if not self.is_transposed:
            return self._label_columns({*self._claimed, *self.generator_columns})
        # Here the header `reference` would name a generator.
        return {field: at for field, at in self._label_columns(()).items() if field != "reference"}

    @cached_property
    def _claimed(self) -> set[int]:
        if self.metric_column is None:
            return {at for columns in self.found.values() for at in columns}
        return {at for at in (self.metric_column, self.value_column) if at is not None}

    def _unnamed_value(self, metric: int) -> int | None:
        """The column of values in a long table that does not call it `value`."""
        sheet = self.sheet
        value = usual_value_column(sheet)
        labels = self._label_columns(()).values()
        numeric = [
            at
            for at, header in enumerate(sheet.headers)
            if at > metric
            and at not in labels
            and folded(header) not in SPREADS
            and any(map(is_number, sheet.column(at)))
        ]
        if sheet.find(*self._table.generator, "generator") not in (None, metric):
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

    def _named(self, own: str, key: str) -> int | None:
        """The column that the spec's `table` names, or else the one with the usual name."""
        sheet = self.sheet
        column = sheet.find(own, key)
        if own and column is None and sheet.find("generator") is None:
            message = (
                f"There is no column {quoted(own)}, which the spec gives as `table.{key}`. "
                + suggestion(own, filter(None, sheet.headers))
            )
            raise sheet.grid.error(sheet.header_row, "missing-column", message)
        return column

    def _label_columns(self, claimed: Collection[int]) -> dict[str, int]:
        sheet, table = self.sheet, self._table
        columns = {
            "dataset": self._named(table.dataset, "dataset"),
            "run": self._named(table.run, "run"),
            "reference": sheet.find("reference"),
            "sha256": sheet.find("sha256"),
        }
        return {
            field: at
            for field, at in columns.items()
            if at is not None and at not in claimed and any(sheet.column(at))
        }

    def _naming_columns(self, claimed: set[int], first_value: int) -> list[int]:
        sheet = self.sheet
        own = self._table.generator
        named = [self._named(name, "generator") for name in own or ("",)]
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
        if first is None and self._alone and not labels and self.metric_column is None:
            others = (at for at in range(1, len(sheet.headers)) if at not in claimed)
            first = None if any(map(sheet.holds_names, others)) else min(before, default=None)
        if first is None or first > min(claimed, default=first):
            return []
        if first in labels:
            return [first] if self._alone and sheet.holds_names(first) else []
        return [first] if len(set(sheet.column(first))) > 1 else []
