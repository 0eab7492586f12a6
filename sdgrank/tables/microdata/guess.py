"""The one guess at what a column of the real table holds."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from statistics import fmean

import pyarrow as pa
import pyarrow.compute as pc

from sdgrank.core.errors import InputError
from sdgrank.tables.io.missing import MISSING_MARKERS
from sdgrank.tables.microdata import identifiers
from sdgrank.tables.microdata.column import (
    Cells,
    Declared,
    Floats,
    Parsed,
    has_fractions,
    matches,
    tally,
)
from sdgrank.tables.microdata.data import Data
from sdgrank.tables.microdata.dates import (
    may_be_dates,
    may_be_durations,
    read_dates,
    read_durations,
)
from sdgrank.tables.microdata.headers import UNNAMED
from sdgrank.tables.microdata.identifiers import FEW, ITS_NAME, NAMES_OF_PEOPLE, Sign
from sdgrank.tables.microdata.names import hint_in
from sdgrank.tables.microdata.numbers import may_be_numbers, read_numbers
from sdgrank.tables.microdata.roles import (
    DATES,
    NUMBERS,
    ROW_LABELS,
    TRUTH_VALUES,
    WORDS,
    Kind,
    Roles,
    Typing,
)
from sdgrank.tables.microdata.values import refuse_bad_cells, refuse_formula_errors

_MOST_MISSING_SPELLINGS = 5
_MOST_DIAGNOSES = 20_000
_DIGIT_DATES = {
    (1_010_000, 31_130_000): "%Y%m%d | %d%m%Y | %m%d%Y",
    (1.9e11, 2.2e11): "%Y%m%d%H%M",
    (1.9e13, 2.2e13): "%Y%m%d%H%M%S",
}
_PLAIN_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ][\d:.+Z-]+)?")
_CLOCK = re.compile(r"(?<![\w:])\d\d:\d\d:\d\d(?!:)")
_WITH_UNIT = re.compile(r"-?\d[\d.,]* (\D{1,12})")


@dataclass(frozen=True)
class TypedColumn:
    typing: Typing
    numbers: Floats | None = None
    """The values, if they are numbers or dates."""
    sign: Sign | None = None
    cells: Cells | None = None
    """Of any other column, so that its distinct values are found only once."""

    @classmethod
    def of(cls, typing: Typing, parsed: Parsed, cells: Cells) -> "TypedColumn":
        refuse_bad_cells(parsed, typing.kind, cells)
        read_differently = typing.read_differently or parsed.latest_year is not None
        found = replace(
            typing,
            format=parsed.format,
            latest_year=parsed.latest_year,
            read_differently=read_differently,
        )
        return cls(found, parsed.values)


class Guess:
    """A column that the user has named for some metric is never taken for an identifier."""

    def __init__(self, cells: Cells, data: Data, roles: Roles) -> None:
        self._cells, self._data = cells, data
        self._is_target = cells.name == roles.target
        self._is_named = cells.name in (*roles.measured, roles.order)
        self._latest_year = roles.latest_year.get(cells.name)

    def reading(self) -> TypedColumn:
        cells = self._cells
        if cells.array.null_count == len(cells.array):
            return self._as(Kind.CATEGORICAL, "all blank")
        if cells.declared is Declared.NESTED:
            return self._as(Kind.TEXT, "lists or other nested values")
        if cells.value_labels:
            return self._as_words("labelled values")
        if cells.name.startswith(UNNAMED) and not self._is_named and _are_row_labels(cells):
            return self._as(Kind.IDENTIFIER, ROW_LABELS)
        return self._as_numbers() or self._as_times() or self._as_words()

    def _as(self, kind: Kind, why: str, *, read_differently: bool = False) -> TypedColumn:
        return TypedColumn(Typing(self._cells.name, kind, why, read_differently=read_differently))

    def _as_numbers(self) -> TypedColumn | None:
        cells = self._cells
        if not may_be_numbers(cells):
            return None
        parsed = read_numbers(cells, self._data)
        distinct, counts = tally(parsed.values)
        is_whole = not has_fractions(distinct)
        if is_whole and (dated := self._as_digit_dates(distinct[distinct != 0])):
            return dated
        if _are_codes(cells, distinct):
            dated = self._as_times() if parsed.unread is not None else None
            return dated or self._as_words("codes, kept as written")
        if parsed.unread is not None:
            is_code = matches(cells.distinct.filter(parsed.unread), r"[a-z]\d\d.*").all()
            if is_code or hint_in(cells.name):
                return None
            # A year alone is a number too.
            return self._as_times() or self._nearly(Kind.NUMERIC, NUMBERS, parsed)
        # Text that could have been stored as numbers, and was not, is meant as codes.
        digits = r"\d*" if is_whole or len(distinct) > counts.sum() / 2 else r"[\d.]*"
        if cells.declared and matches(cells.distinct, digits).all():
            return self._as_words("stored as text or categories")
        reading = TypedColumn.of(Typing(cells.name, Kind.NUMERIC, NUMBERS), parsed, cells)
        if not len(distinct):
            return reading
        if self._is_target and len(distinct) <= (FEW if is_whole else 2):
            return self._as(Kind.CATEGORICAL, "a target with few values")
        if not is_whole:
            return reading
        sign = identifiers.among_numbers(parsed.values, cells, self._data)
        if sign and not self._is_named:
            return replace(self._identifier(sign), numbers=parsed.values)
        is_binary = set(distinct[:3]) <= {0, 1} or (len(distinct) == 2 and counts.sum() > FEW)
        if is_binary:
            why = "two values" if len(distinct) == 2 else "one value"
            return self._as(Kind.CATEGORICAL, why, read_differently=True)
        # Release 0.1.0 took some columns that never repeat for identifiers, by their names.
        never_repeats = FEW < len(distinct) == counts.sum()
        return replace(
            reading, typing=replace(reading.typing, read_differently=bool(never_repeats))
        )

    def _as_digit_dates(self, distinct: Floats) -> TypedColumn | None:
        """`20240903`, `03092024` or HL7's `20240903141500`, if every value is a date."""
        for (low, high), formats in _DIGIT_DATES.items():
            if len(distinct) <= 2 or distinct[0] < low or distinct[-1] > high:
                continue
            with suppress(InputError):
                first = read_dates(self._cells.head(50), formats, None)
                if first.unread is None:
                    parsed = read_dates(self._cells, None, None)
                    typing = Typing(
                        self._cells.name, Kind.DATE, "dates as digits", read_differently=True
                    )
                    return TypedColumn.of(typing, parsed, self._cells)
        return None

    def _as_times(self) -> TypedColumn | None:
        cells = self._cells
        if may_be_durations(cells):
            return self._nearly(Kind.NUMERIC, "durations, in seconds", read_durations(cells))
        if may_be_dates(cells):
            parsed = read_dates(cells, None, self._latest_year)
            return self._nearly(Kind.DATE, DATES, parsed)
        return None

    def _nearly(self, kind: Kind, why: str, parsed: Parsed) -> TypedColumn | None:
        """A few stray words must not quietly turn a measurement into hundreds of categories."""
        cells = self._cells
        is_plain = not cells.is_text or all(map(_PLAIN_ISO.fullmatch, cells.sample))
        why += f", with two-digit years up to {parsed.latest_year}" * bool(parsed.latest_year)
        typing = Typing(cells.name, kind, why, read_differently=bool(parsed.format) or not is_plain)
        if parsed.unread is None:
            return TypedColumn.of(typing, parsed, cells)
        unread, present = int(parsed.unread.sum()), len(cells.present)
        if present <= FEW or unread > max(present / 10, _MOST_MISSING_SPELLINGS):
            return None
        refuse_formula_errors(cells)
        words = cells.distinct.filter(parsed.unread)
        if unread <= _MOST_MISSING_SPELLINGS and matches(words, MISSING_MARKERS).all():
            typing = replace(typing, missing=tuple(sorted(words.to_pylist())))
            parsed = replace(parsed, unread=None)
        return TypedColumn.of(typing, parsed, cells)

    def _as_words(self, why: str = "") -> TypedColumn:
        cells = self._cells
        refuse_formula_errors(cells)
        seldom_repeat = len(cells.present) > max(FEW, cells.counts[~cells.is_missing].sum() / 4)
        if not self._is_named:
            is_free = seldom_repeat and not cells.value_labels
            if is_free:
                _refuse_unread_measurements(cells)
            is_prose = is_free and fmean(text.count(" ") for text in cells.sample) >= 3
            sign = identifiers.among_words(cells, self._data)
            if is_prose and not (sign and sign.why in (ITS_NAME, NAMES_OF_PEOPLE)):
                return self._as(Kind.TEXT, "phrases that seldom repeat")
            if sign:
                return self._identifier(sign)
        is_truth = {text.lower() for text in cells.sample} == {"true", "false"}
        plain = TRUTH_VALUES if is_truth else WORDS
        return self._as(Kind.CATEGORICAL, why or plain, read_differently=bool(why or seldom_repeat))

    def _identifier(self, sign: Sign) -> TypedColumn:
        typing = self._as(Kind.IDENTIFIER, sign.why, read_differently=bool(sign.is_new)).typing
        return TypedColumn(replace(typing, is_key=bool(sign.is_key)), sign=sign)


def _are_row_labels(cells: Cells) -> bool:
    """The index of DataFrames that were joined starts again with each."""
    return len(cells.distinct) == len(cells.array) or all(map(str.isdecimal, cells.sample))


def _are_codes(cells: Cells, distinct: Floats) -> bool:
    """`0389` has a zero that no number needs, and `250.10` beside `250.1` is another diagnosis."""
    if not cells.is_text or not len(distinct):
        return False
    if len(distinct) > _MOST_DIAGNOSES and has_fractions(distinct):
        return False
    text = cells.distinct if pa.types.is_dictionary(cells.array.type) else cells.array
    padded = pc.match_substring_regex(text, r"^(0\d+|0\d\d\.\d\d?)$")
    if pc.any(padded).as_py():
        return True
    if distinct[0] < 100 or distinct[-1] >= 1000 or len(distinct) > len(cells.array) / 2:
        return False
    codes = set(cells.present.to_pylist())
    return any(re.fullmatch(r"\d{3}\.\d0", code) and code[:-1] in codes for code in codes)


def _refuse_unread_measurements(cells: Cells) -> None:
    """Values such as `70.5 kg` seldom repeat, and would be left out as if they were ids."""
    units = {found and found[1] for found in map(_WITH_UNIT.fullmatch, cells.sample)}
    if len(units) == 1 and None not in units:
        raise InputError(
            f"{cells.place} holds numbers with a unit. Write the numbers alone, or leave the "
            "column out with --ignore or columns.ignore."
        )
    if all(len(text) < 45 and _CLOCK.search(text) for text in cells.sample):
        raise InputError(
            f"{cells.place} holds times in a format that sdgrank does not know. Give it with "
            "--column-format or columns.formats, or leave the column out with --ignore."
        )
