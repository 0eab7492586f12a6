"""Cells of a table of scores to exact decimals."""

import re
from collections.abc import Sequence
from decimal import Decimal

from sdgrank.core.errors import InputError
from sdgrank.core.exact import UNROUNDED, NotANumberError, parse_decimal
from sdgrank.core.phrases import quoted
from sdgrank.ranking.evaluations import Cell
from sdgrank.tables.io import numbers
from sdgrank.tables.io.missing import is_missing
from sdgrank.tables.io.numbers import Number

# A number, then perhaps a spread or an interval.
# No unit or power of ten may follow, since it would change the number.
_CELL = re.compile(
    rf"(?P<number>{numbers.NUMBER.pattern})"
    r"(?:\s*+(?:(?:±|\+/?-)(?:[^=×a-df-zA-DF-Z]+|\s*+(?i:nan?))"
    r"|\([^()0-9]*+[0-9][^()]*+\)|\[[^\[\]0-9]*+[0-9][^\[\]]*+\]))?",
)
# Most columns hold nothing but these, and are read in one step.
_PLAIN_COLUMN = re.compile(r"(?:-?[0-9]{1,30}+(?:\.[0-9]{1,60}+)?+(?:[eE][-+]?[0-9]{1,2}+)?+\n)*+")


class AmbiguousError(InputError):
    def __init__(self, text: str, either: str, other: str, fix: str) -> None:
        super().__init__(f"{quoted(text)} is ambiguous: it could be {either} or {other}. {fix}")


def is_number(text: str) -> bool:
    return _CELL.fullmatch(text.strip()) is not None


def _first_number(text: str) -> Number | None:
    match = _CELL.fullmatch(text.strip())
    return numbers.parse_number(match["number"]) if match else None


class NumberReader:
    """Reads a file's columns. `separator` is empty where numbers were stored as numbers."""

    def __init__(self, columns: Sequence[Sequence[str]], separator: str) -> None:
        self._separator = separator
        self._marks = set() if separator else {"."}
        self._dot_is_decimal = not separator
        if separator == ";" or any("," in "".join(texts) for texts in columns):
            found = (_first_number(text) for texts in columns for text in texts)
            self._marks = numbers.decimal_marks(found)
        else:
            self._dot_is_decimal = True

    def read(self, texts: Sequence[str]) -> tuple[list[Cell], dict[int, InputError]]:
        """The values, and the error for each cell that has none."""
        lines = "\n".join([*texts, ""])
        if (
            (self._dot_is_decimal or self._marks == {"."})
            and lines.count("\n") == len(texts)
            and _PLAIN_COLUMN.fullmatch(lines)
        ):
            return list(map(Decimal, texts)), {}
        found = list(map(_first_number, texts))
        column = list(filter(None, found))
        settled = {
            mark: numbers.settle(mark, column, self._marks, self._separator) for mark in ",."
        }
        if self._dot_is_decimal:
            settled["."] = "."
        values: list[Cell] = []
        errors: dict[int, InputError] = {}
        for index, (text, number) in enumerate(zip(texts, found, strict=True)):
            try:
                values.append(_value(text, number, settled))
            except InputError as error:
                values.append(None)
                errors[index] = error
        percent = [bool(number and number.percent) for number in found]
        above_one = [bool(value and abs(value) > 1) for value in values]
        fix = "Write the whole column with percent signs, or without"
        for at in numbers.lost_percent_signs(percent, above_one):
            errors[at] = AmbiguousError(texts[at], f"{values[at]}%", str(values[at]), fix)
        return values, errors


def _value(text: str, number: Number | None, settled: dict[str, str | None]) -> Cell:
    if number is None:
        if is_missing(text):
            return None
        raise NotANumberError(text)
    mark = settled.get(number.unclear_mark, ".")
    if mark is None:
        either, other = number.unclear_mark, numbers.OTHER_MARK[number.unclear_mark]
        fix = f"Write it with no thousands separator, or with another decimal, as {number.digits}0"
        raise AmbiguousError(number.digits, number.plain(either), number.plain(other), fix)
    value = parse_decimal(number.plain(mark))
    return value.scaleb(-2, UNROUNDED) if number.percent else value
