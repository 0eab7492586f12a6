"""The one grammar of numbers, for tables of scores and of records alike."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

NUMBER = re.compile(
    r"(?P<brackets>\()?(?P<sign>[-+−–]?)(?:[$€£¥]\s?(?P<inner_sign>-)?)?"
    r"(?P<digits>(?=[.,]?[0-9])(?:[1-9][0-9]{0,2}(?:[ '’\u00a0\u202f][0-9]{3})++)?[0-9.,]*+)"
    r"(?P<exponent>[eE][-+−]?[0-9]+)?\s*+(?:(?P<percent>%)|[$€£¥])?(?(brackets)\))"
)
OTHER_MARK = {",": ".", ".": ","}
_HALF_WIDTH = str.maketrans("０１２３４５６７８９．，＋－％", "0123456789.,+-%")
_TIDY = str.maketrans("−", "-", " '’\u00a0\u202f")
# Thousands, in the Western way or the Indian way (10,00,000), by the mark that groups them.
_GROUPED = {
    ",": re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{2})*(?:,[0-9]{3})+(?:\.[0-9]*)?"),
    ".": re.compile(r"[1-9][0-9]{0,2}(?:\.[0-9]{3})+(?:,[0-9]*)?"),
}
# So many different numbers, each with three digits after its one mark, suggest thousands.
_MANY = 10


class Number(NamedTuple):
    """A number as it was written."""

    digits: str
    """With the sign and the marks, without spaces."""
    exponent: str = ""
    percent: bool = False
    decimal_mark: str = ""
    """Empty if the number does not show one, as `12` and `1,234` do not."""
    grouped: bool = False
    unclear_mark: str = ""
    """The mark in `1,234` or `1.234`, which may start decimals or group thousands."""

    def plain(self, decimal_mark: str = ".") -> str:
        """As Python writes it, without a percent sign. `decimal_mark` settles an unclear mark."""
        grouping = OTHER_MARK[self.decimal_mark or decimal_mark]
        return self.digits.replace(grouping, "").replace(",", ".") + self.exponent


def parse_number(text: str) -> Number | None:
    """`-1234.5`, `1,234.50`, `1.234,5`, `1 234,5`, `$12`, `25%`; `(5)` is −5, as in accounts."""
    match = NUMBER.fullmatch(text if text.isascii() else text.translate(_HALF_WIDTH))
    if not match:
        return None
    digits = match["digits"].translate(_TIDY)
    negative = match["brackets"] or match["inner_sign"] or match["sign"] not in "+"
    written = "-" * bool(negative) + digits, (match["exponent"] or "").translate(_TIDY)
    number = Number(*written, percent=bool(match["percent"]))
    marks = digits.count(",") + digits.count(".")
    for mark, pattern in _GROUPED.items() if marks else ():
        if not match["exponent"] and pattern.fullmatch(digits):
            if marks == 1:
                return number._replace(unclear_mark=mark)
            return number._replace(decimal_mark=OTHER_MARK[mark], grouped=True)
    if marks == 1:
        return number._replace(decimal_mark="," if "," in digits else ".")
    return None if marks else number


def decimal_marks(numbers: Iterable[Number | None]) -> set[str]:
    """The decimal marks that these numbers show beyond doubt."""
    return {number.decimal_mark for number in numbers if number} - {""}


def settle(
    mark: str, column: Collection[Number], in_file: Collection[str], separator: str
) -> str | None:
    """The decimal mark of numbers such as `1,234`, whose unclear mark is `mark`. None if unknown.

    The other numbers of the column decide, then the decimal marks `in_file`.
    """
    other, in_column = OTHER_MARK[mark], decimal_marks(column)
    shown = in_column or set(in_file)
    if shown == {mark}:
        return mark
    many = len({number.digits for number in column if number.unclear_mark == mark}) >= _MANY
    if mark == "." and "," not in {*in_column, *in_file}:
        # Programs that separate with semicolons write a thousand as 1.000.
        return None if many and separator == ";" else mark
    if not shown:
        return other if many and separator == "," else None
    # Among 0.5 and 0.7, a lone 1,234 is more likely a slip than a thousand.
    groups = not in_column or any(number.grouped for number in column)
    return other if shown == {other} and groups else None


def lost_percent_signs(percent: Sequence[bool], above_one: Sequence[bool]) -> list[int]:
    """Where a bare 25 stands among 24% and 31%: it is more likely 25% than 2,500%."""
    if not any(percent) or any(map(all, zip(percent, above_one, strict=True))):
        return []
    return [at for at, is_above in enumerate(above_one) if is_above]
