"""How an analysis reads its columns. The real table decides, so every fit means the same."""

from dataclasses import dataclass, field

import numpy as np

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import counted, quoted, suggestion
from sdgrank.metrics.encoding import labels
from sdgrank.metrics.encoding.table import Column, Floats, Table, sorted_numbers
from sdgrank.spec.model import Model
from sdgrank.tables.microdata.headers import match_names
from sdgrank.tables.microdata.roles import Kind

SECONDS_A_YEAR = 365.25 * 86_400


class ColumnError(InputError):
    """A column that cannot play its part in an analysis."""

    def __init__(self, message: str, code: str = "column-type") -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True)
class Variable:
    """A column as numbers: as it stands, or with a number for each of the real table's labels."""

    name: str
    recoding: tuple[float, ...] | None = None
    meaning: str = field(default="", kw_only=True)
    """The value that counts as 1, where the column's name does not say."""

    @property
    def description(self) -> str:
        return f"{self.name} = {self.meaning}" if self.meaning else self.name

    def read(self, table: Table) -> Floats:
        index = table.names.index(self.name)
        if self.recoding is not None:
            return labels.by_code(table, index, list(self.recoding))
        numbers = labels.as_numbers(table, index)
        return numbers / SECONDS_A_YEAR if table.columns[index].kind is Kind.DATE else numbers


@dataclass(frozen=True)
class Factor(Variable):
    """A categorical predictor, recoded as each row's place in `levels`. The reference is first."""

    levels: tuple[str, ...] = ()


def column_index(real: Table, name: str) -> int:
    spelled = match_names([name], [*real.names, *real.withheld]).get(name)
    if spelled is None:
        hint = suggestion(name, real.names)
        raise ColumnError(f"The real data has no column {quoted(name)}. {hint}", "unknown-column")
    if spelled not in real.names:
        raise ColumnError(
            f"{quoted(spelled)} is left out of the metrics, as an identifier, text or an ignored "
            "column. To use it, give it a type under `columns.types`."
        )
    return real.names.index(spelled)


def predictor(real: Table, name: str, reference: str | None = None) -> Variable:
    """Categories too rare to name share one level, or join the reference if that is rare too."""
    index = column_index(real, name)
    column = real.columns[index]
    if column.is_numeric:
        if reference is not None:
            raise ColumnError(
                f"{quoted(column.name)} is read as numbers, so it has no reference category. "
                "Make it `categorical` under `columns.types`."
            )
        return Variable(column.name)
    common = _in_order(column, labels.common_codes(real, index))
    if reference is not None:
        first = _reference_code(column, common, reference)
        common.sort(key=lambda code: code != first)
    names = [column.labels[code - 1] for code in common]
    is_rare = (real.values[index] > 0) & ~np.isin(real.values[index], common)
    if pooled := labels.people_among(real, is_rare) >= labels.FEWEST_PEOPLE:
        names.append("(rare categories)")
    if len(names) < 2:
        raise ColumnError(
            f"{quoted(column.name)} cannot predict: it lacks two categories of "
            f"{labels.FEWEST_PEOPLE} people or more."
        )
    recoding = np.full(len(column.labels), len(common) if pooled else 0)
    recoding[np.array(common) - 1] = range(len(common))
    return Factor(column.name, tuple(recoding.tolist()), tuple(names))


def _in_order(column: Column, codes: list[int]) -> list[int]:
    """No before yes; else by number, as Stata and SPSS do; else as they come."""
    if yes := labels.yes_code(column):
        return sorted(codes, key=lambda code: code == yes)
    if numbers := _numbers_behind(column):
        return sorted(codes, key=lambda code: numbers[code - 1])
    return codes


def _numbers_behind(column: Column) -> tuple[float, ...]:
    if labels.holds_numbers(column):
        return tuple(map(labels.label_number, column.labels))
    return column.stored


def _reference_code(column: Column, common: list[int], reference: str) -> int:
    """By label, or else by the number behind it. The error names no rare category."""
    codes = {column.labels[code - 1]: code for code in common}
    loosely = {label.casefold(): code for label, code in reversed(codes.items())}
    if found := codes.get(reference) or loosely.get(reference.casefold()):
        return found
    numbers = _numbers_behind(column)
    for code in common if numbers else ():
        if numbers[code - 1] == labels.label_number(reference):
            return code
    raise ColumnError(
        f"{quoted(column.name)} has no category {quoted(reference)} of {labels.FEWEST_PEOPLE} "
        f"people or more. {suggestion(reference, codes)}"
    )


def outcome(real: Table, name: str, model: Model) -> Variable:
    index = column_index(real, name)
    column = real.columns[index]
    if model is Model.LOGISTIC:
        return _two_valued(real, index, "A logistic model's outcome", any_words=True)
    wanted = {Model.LINEAR: "a number", Model.POISSON: "a count", Model.COX: "a follow-up time"}
    needs = f"The outcome of a {model} model is {wanted[model]}, but {quoted(column.name)}"
    if not labels.holds_numbers(column):
        hint = " Use `model: logistic`." * (len(column.labels) == 2 and model is not Model.COX)
        raise ColumnError(f"{needs} holds categories.{hint}")
    if column.kind is Kind.DATE:
        raise ColumnError(f"{needs} holds dates. Add a column of the time that has passed.")
    numbers = labels.as_numbers(real, index)
    if model is Model.POISSON and ((numbers < 0) | (numbers % 1 > 0)).any():
        raise ColumnError(f"{needs} holds negative numbers or fractions. Use `model: linear`.")
    return Variable(column.name)


def event(real: Table, name: str) -> Variable:
    return _two_valued(real, column_index(real, name), "An event", any_words=False)


@dataclass(frozen=True)
class _Indicator(Variable):
    """A numeric column with two values. Any other number is missing."""

    no: float = 0
    yes: float = 1

    def read(self, table: Table) -> Floats:
        numbers = labels.as_numbers(table, table.names.index(self.name))
        return np.where(numbers == self.yes, 1, np.where(numbers == self.no, 0, np.nan))


def _two_valued(real: Table, index: int, role: str, *, any_words: bool) -> Variable:
    """1 for yes or the higher number. Of two other words, the rarer is the one to explain."""
    column = real.columns[index]
    if column.is_numeric:
        values = np.unique(sorted_numbers(real, index)).tolist()
    else:
        values = list(map(labels.label_number, column.labels))
    if len(values) != 2:
        raise ColumnError(
            f"{role} has two values, such as 0 and 1, but {quoted(column.name)} has "
            f"{counted(len(values), 'value')}."
        )
    if labels.holds_numbers(column):
        low, high = sorted(values)
        return _Indicator(column.name, None, low, high, meaning=f"{high:g}" * (high != 1))
    yes = labels.yes_code(column) or _event_code(column)
    if yes is None and not any_words:
        raise ColumnError(
            f"The values of {quoted(column.name)} do not say which is the event. "
            "Write them as 0 and 1, or as no and yes."
        )
    code = yes or 2
    meaning = column.labels[code - 1] if code in labels.common_codes(real, index) else ""
    return Variable(column.name, (1, 0) if code == 1 else (0, 1), meaning=meaning)


def _event_code(column: Column) -> int | None:
    """Of two labels, that beside "censored", or else that which the file stores as 1 beside 0."""
    censored = [it.casefold().startswith("censor") for it in column.labels]
    if sum(censored) == 1:
        return censored.index(False) + 1
    return column.stored.index(1) + 1 if set(column.stored) == {0, 1} else None
