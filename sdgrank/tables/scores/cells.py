"""Cells to exact decimals, whichever way the file writes its numbers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from sdgrank.core.errors import InputError
from sdgrank.core.exact import UNROUNDED, NotANumberError, parse_decimal
from sdgrank.core.phrases import quoted
from sdgrank.ranking.evaluations import Cell

_GAPS = {
    *("", "-", "--", "–", "—", "."),
    *("na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan", "null", "none", "undefined"),
}
# A number, then perhaps a percent sign, then perhaps a spread or an interval.
# No unit or power of ten may follow, since it would change the number.
_CELL = re.compile(
    r"(?P<number>[-+−–]?(?=[.,]?[0-9])(?:[1-9][0-9]{0,2}(?:[ '’\u00a0\u202f][0-9]{3})++)?[0-9.,]*+"
    r"(?:[eE][-+−]?[0-9]+)?)\s*+(?P<percent>%)?"
    r"(?:\s*+(?:(?:±|\+/?-)(?:[^=×a-df-zA-DF-Z]+|\s*+(?i:nan?))"
    r"|\([^()0-9]*+[0-9][^()]*+\)|\[[^\[\]0-9]*+[0-9][^\[\]]*+\]))?",
)
_TIDY = str.maketrans("−–", "--", " '’\u00a0\u202f")
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9][0-9]{{0,2}}(?:[{mark}][0-9]{{3}})+(?:[{other}][0-9]*)?")
    for mark, other in (",.", ".,")
}
_OTHER = {",": ".", ".": ","}
# Most columns hold nothing but these, which need none of the care below.
_PLAIN_COLUMN = re.compile(r"(?:-?[0-9]{1,30}+(?:\.[0-9]{1,60}+)?+(?:[eE][-+]?[0-9]{1,2}+)?+\n)*+")


class AmbiguousError(InputError):
    def __init__(self, text: str, either: str, other: str, mend: str) -> None:
        super().__init__(f"{quoted(text)} is ambiguous: it could be {either} or {other}. {mend}")


def is_gap(text: str) -> bool:
    return text.strip().casefold() in _GAPS


def is_number(text: str) -> bool:
    return _CELL.fullmatch(text.strip()) is not None


class NumberReader:
    """Reads a file's columns. `1,234` is settled by its column, then by its file, or refused."""

    def __init__(self, columns: Sequence[Sequence[str]], *, typed: bool) -> None:
        has_commas = any("," in "".join(texts) for texts in columns)
        self._marks = {mark for it in columns if has_commas for mark, _ in _evidence(it)}
        self._dot_is_decimal = typed or "," not in self._marks

    def read(self, texts: Sequence[str]) -> tuple[list[Cell], dict[int, InputError]]:
        """The values, and the error for each cell that has none."""
        lines = "\n".join([*texts, ""])
        if (
            self._dot_is_decimal
            and lines.count("\n") == len(texts)
            and _PLAIN_COLUMN.fullmatch(lines)
        ):
            return list(map(Decimal, texts)), {}
        evidence = set(_evidence(texts))
        values: list[Cell] = []
        errors: dict[int, InputError] = {}
        for index, text in enumerate(texts):
            try:
                values.append(self._value(text, evidence))
            except InputError as error:
                values.append(None)
                errors[index] = error
        if "%" in lines:
            errors |= _lost_percent_signs(texts, values)
        return values, errors

    def _value(self, text: str, evidence: set[tuple[str, bool]]) -> Cell:
        match = _CELL.fullmatch(text.strip())
        if not match:
            if is_gap(text):
                return None
            raise NotANumberError(text)
        number = match["number"].translate(_TIDY)
        mark, grouped = _reading(number)
        if grouped is None:
            mark = self._settle(number, mark, evidence)
        elif mark and not grouped and _OTHER[mark] in number:
            raise NotANumberError(text)
        try:
            value = parse_decimal(number.replace(_OTHER.get(mark, ","), "").replace(",", "."))
        except NotANumberError:
            raise NotANumberError(text) from None
        return value.scaleb(-2, UNROUNDED) if match["percent"] else value

    def _settle(self, number: str, mark: str, evidence: set[tuple[str, bool]]) -> str:
        """The decimal mark of a number like `1,234`, whose only mark is `mark`."""
        if mark == "." and self._dot_is_decimal:
            return mark
        in_column = {found for found, _ in evidence}
        marks = in_column or self._marks
        if marks == {mark}:
            return mark
        # Among 0.5 and 0.7, a lone 1,234 is more likely a slip than a thousand.
        if marks == {_OTHER[mark]} and (not in_column or (_OTHER[mark], True) in evidence):
            return _OTHER[mark]
        mend = f"Write it without a thousands separator, or with another decimal, as {number}0"
        raise AmbiguousError(number, number.replace(mark, "."), number.replace(mark, ""), mend)


def _lost_percent_signs(texts: Sequence[str], values: Sequence[Cell]) -> dict[int, InputError]:
    """Among 24% and 31%, a bare 25 is more likely 25% than 2,500%."""
    above_one = {at for at, value in enumerate(values) if value and abs(value) > 1}
    signed = {
        at for at, it in enumerate(texts) if (cell := _CELL.match(it.strip())) and cell["percent"]
    }
    if not signed or signed & above_one:
        return {}
    mend = "Write the whole column with percent signs, or without"
    return {
        at: AmbiguousError(texts[at], f"{values[at]}%", str(values[at]), mend) for at in above_one
    }


def _reading(number: str) -> tuple[str, bool | None]:
    """A number's decimal mark, and whether it has thousands separators; None if it may have."""
    for mark, pattern in _GROUPED.items():
        if mark in number and pattern.fullmatch(number):
            only_mark = number.count(",") + number.count(".") == 1
            return (mark, None) if only_mark else (_OTHER[mark], True)
    return next((mark for mark in ",." if mark in number), ""), False


def _evidence(texts: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """The readings of the cells that show their decimal mark beyond doubt."""
    for text in texts:
        if match := _CELL.fullmatch(text.strip()):
            mark, grouped = _reading(match["number"].translate(_TIDY))
            if mark and grouped is not None:
                yield mark, grouped
