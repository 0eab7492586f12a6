"""The values in a rule, for all rows at once, and how one kind is read as another."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pyarrow.compute as pc

from sdgrank.core.phrases import quoted, suggestion
from sdgrank.metrics.encoding import labels
from sdgrank.metrics.encoding.table import Floats, Integers, Table
from sdgrank.metrics.utility.rules.syntax import RuleError
from sdgrank.tables.microdata.headers import match_names
from sdgrank.tables.microdata.roles import Kind

SECONDS_A_DAY = 86_400
_TRUTH = {"true": 1.0, "false": 0.0}


@dataclass(frozen=True)
class Numbers:
    """An array or one constant. NaN is SQL's NULL, true is 1, and a date is days since 1970."""

    values: Any
    is_date: bool = False
    size: Any = 0.0
    """Of the largest number that went into a sum or product, which bounds its rounding error."""


@dataclass(frozen=True)
class Texts:
    """Code 0 is NULL, and code `i + 1` is `labels[i]`."""

    name: str
    labels: Sequence[str]
    codes: Integers | int = 1
    numbers: Mapping[str, float] | None = None
    """What yes and no stand for beside a number. None if the column cannot stand beside one."""
    is_numbered: bool = False
    """Whether the real table's labels are all numbers."""

    @property
    def is_constant(self) -> bool:
        return isinstance(self.codes, int)

    def mapped(self, function: Callable[[str], float]) -> Floats:
        per_code = np.array([np.nan, *map(function, self.labels), np.nan])
        found: Floats = per_code.take(self.codes, mode="clip")
        return found


Operand = Numbers | Texts


def spelled(real: Table, name: str) -> str:
    known = [*real.names, *real.withheld]
    if name in (found := match_names([name], known)):
        return found[name]
    longer = [it for it in known if name.casefold() in it.casefold().split("-")]
    hint = (
        f"A name such as {quoted(longer[0])} goes in double quotes."
        if longer
        else f"{suggestion(name, known)} Text goes in single quotes."
    )
    raise RuleError(f"The real data has no column {quoted(name)}. {hint}", "unknown-column")


def column(table: Table, name: str) -> Operand:
    """An identifier or text column that a synthetic table lacks is NULL throughout."""
    if name in table.names:
        index = table.names.index(name)
        found, values = table.columns[index], table.values[index]
        if found.is_numeric:
            is_date = found.kind is Kind.DATE
            return Numbers(values / SECONDS_A_DAY if is_date else values, is_date)
        known = labels.all_labels(table, index)
        if labels.holds_numbers(found):
            return Texts(name, known, values, {}, is_numbered=True)
        yes = labels.yes_code(found)
        truth = {label: float(code == yes) for code, label in enumerate(found.labels, 1)}
        return Texts(name, known, values, truth if yes else None)
    if name not in table.withheld:
        return Numbers(np.nan)
    encoded = pc.dictionary_encode(table.withheld[name])
    codes = encoded.indices.fill_null(-1).to_numpy() + 1
    return Texts(name, encoded.dictionary.to_pylist(), codes, {})


def as_numbers(operand: Operand, *, beside_date: bool = False) -> Numbers:
    if isinstance(operand, Numbers):
        return operand
    if not operand.is_constant:
        if (numbers := operand.numbers) is None:
            raise RuleError(
                f"{quoted(operand.name)} holds categories, which are not numbers or dates. "
                "Compare it with text in single quotes.",
                "column-type",
            )
        return Numbers(operand.mapped(lambda it: numbers.get(it, _number_or_above(it))))
    [text] = operand.labels
    if beside_date:
        return date(text)
    if np.isnan(number := _TRUTH.get(text.casefold(), labels.label_number(text))):
        raise RuleError(f"{quoted(text)} stands beside a number, but is none.", "column-type")
    return Numbers(number)


def _number_or_above(label: str) -> float:
    """As in SQLite, a word among numbers is above them all. As NULL it would pass every rule."""
    return np.inf if math.isnan(number := labels.label_number(label)) else number


def as_texts(operand: Operand) -> Texts:
    if isinstance(operand, Texts):
        return operand

    def spell(number: float) -> str:
        if operand.is_date:
            return str(np.datetime64(round(number * SECONDS_A_DAY), "s")).removesuffix("T00:00:00")
        return f"{number:.15g}"

    values = np.atleast_1d(operand.values)
    distinct = np.unique(values[~np.isnan(values)])
    codes = np.where(np.isnan(values), 0, np.searchsorted(distinct, values) + 1)
    return Texts("", list(map(spell, distinct.tolist())), codes)


def date(text: str) -> Numbers:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        message = f"{quoted(text)} is not a date. Write it as '2020-01-31'."
        raise RuleError(message, "column-type") from None
    seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return Numbers(seconds / SECONDS_A_DAY, is_date=True)


def label_meant(text: str, known: Sequence[str]) -> str:
    """Reading merges spellings, so a rule's `'male'` must find the category `Male`."""
    if text in known:
        return text
    number, folded = labels.label_number(text), text.casefold()
    if np.isnan(number):
        return next((it for it in known if it.casefold() == folded), text)
    return next((it for it in known if labels.label_number(it) == number), text)
