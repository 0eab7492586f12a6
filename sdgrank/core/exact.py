"""Numbers without rounding: fractions for weights, decimals for cells."""

import re
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from fractions import Fraction

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import quoted

MAX_DIGITS = 100
EXPONENTS = range(-400, 301)

# Sums and products in this context never round. Do not divide in it.
UNROUNDED = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)

_DECIMAL = re.compile(r"[-+]?(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([-+]?[0-9]+))?")
_RATIO = re.compile(r"([-+]?[0-9]+) */ *([0-9]+)")
_EXACT_SCORE = re.compile("-?[0-9]{1,60000}(/[0-9]{1,60000})?")
# Long enough for any number within the limits, written out in full or as p/q.
_LONGEST_TEXT = 1000


class NotANumberError(InputError):
    def __init__(self, text: str) -> None:
        super().__init__(f"{quoted(text)} is not a number")


class NumberLimitError(InputError):
    def __init__(self, text: str) -> None:
        super().__init__(
            f"{quoted(text, 30)} is past the limit of {MAX_DIGITS} digits "
            f"and an exponent from {EXPONENTS[0]} to {EXPONENTS[-1]}"
        )


def parse_decimal(text: str) -> Decimal:
    """`0.25` or `1e-3`. Limits come first: `1e-3000000` is short to write and long to compute."""
    match = _DECIMAL.fullmatch(text)
    if not match:
        raise NotANumberError(text)
    whole, decimals, exponent = match.groups("")
    if (
        len(text) > _LONGEST_TEXT
        or len(exponent.lstrip("+-0")) > 3
        or len((whole + decimals).strip("0")) > MAX_DIGITS
    ):
        raise NumberLimitError(text)
    number = Decimal(text)
    if number.adjusted() not in EXPONENTS:
        raise NumberLimitError(text)
    return number


def parse_fraction(text: str) -> Fraction:
    """`0.25`, `1e-3`, `25%` or `1/4`."""
    text = text.strip()
    if text.endswith("%"):
        return Fraction(parse_decimal(text[:-1].rstrip())) / 100
    ratio = _RATIO.fullmatch(text)
    if not ratio:
        return Fraction(parse_decimal(text))
    if len(text) > _LONGEST_TEXT:
        raise NumberLimitError(text)
    if not int(ratio[2]):
        raise NotANumberError(text)
    number = Fraction(int(ratio[1]), int(ratio[2]))
    if number and not Fraction(10) ** EXPONENTS.start <= abs(number) < 10**EXPONENTS.stop:
        raise NumberLimitError(text)
    return number


def decimal_text(number: Decimal) -> str:
    """The one spelling of a decimal: no exponent, no trailing zeros, no negative zero."""
    return format(number.normalize(UNROUNDED), "f") if number else "0"


def ratio_text(number: Fraction) -> str:
    """`p/q` or `p`. Unlike `str`, it takes more than 4,300 digits, which a score can have."""
    above, below = (format(Decimal(it), "f") for it in number.as_integer_ratio())
    return above if below == "1" else f"{above}/{below}"


def parse_ratio(text: str) -> Fraction:
    """The inverse of `ratio_text`. Raises ValueError or ZeroDivisionError."""
    if not _EXACT_SCORE.fullmatch(text):
        raise ValueError(text[:60])
    above, _, below = text.partition("/")
    return Fraction(int(Decimal(above)), int(Decimal(below or 1)))


def fraction_text(number: Fraction) -> str:
    """The spelling that people read best and that loses nothing: `0.25`, but `1/3`."""
    places = number.denominator.bit_length()
    scaled, rest = divmod(number.numerator * 10**places, number.denominator)
    if rest or len(str(scaled).strip("0")) > MAX_DIGITS:
        return str(number)
    return decimal_text(Decimal(scaled).scaleb(-places, UNROUNDED))
