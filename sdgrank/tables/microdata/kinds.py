"""Deciding what each column of the real table holds."""

import re
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sdgrank.core.errors import InputError
from sdgrank.tables.io.dates import may_be_dates, read_dates
from sdgrank.tables.microdata.column import Cells, Parsed
from sdgrank.tables.microdata.data import Data
from sdgrank.tables.microdata.headers import UNNAMED
from sdgrank.tables.microdata.numbers import may_be_numbers, read_numbers, truth_as_numbers
from sdgrank.tables.microdata.roles import Kind

FEW = 20
"""Up to this many values, whole numbers in a target are classes and words are categories."""
LARGEST_NUMBER = 1e100
NAMED_AS_ID = "its name"

_PERSON = "patient|pat|subject|subj|usubj|person|participant|respondent|customer|client|member|user"
_NUMBER = "id|key|no|nr|nbr|num|number"
_PERSONAL_NAME = re.compile(
    rf"({_PERSON}|employee|student)( ?({_NUMBER}|code|name))|patient|participant|pid|eid|seqn"
    r"|(^|.* )(mrn|ssn|email|phone)|full ?name"
)
_NAME_PART = re.compile(r"(first|last|given|family|sur) ?name")
_IDENTIFIER_NAME = re.compile(
    rf"{_PERSONAL_NAME.pattern}|{_PERSON}|(^|.* )(id|uid|uuid|guid|identifier)|id .*|index|key|row"
    rf"|name|(record|case|account|encounter|row|nhs|serial|passport) ?({_NUMBER})"
)
_MEASUREMENT_NAME = re.compile(
    r"(^|.* )(age|year|month|week|day|date|time|timestamp|epoch|amount|income|salary|price|cost"
    r"|revenue|population|count|score|value|weight|height|turnover|sales|balance|budget|total)s?"
    r"( .*|$)"
)
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
_WITH_UNIT = re.compile(r"-?\d[\d.,]* (\D{1,12})([\d:.]*)")


@dataclass(frozen=True)
class Reading:
    kind: Kind
    why: str
    numbers: NDArray[np.float64] | None = None

    @property
    def is_key(self) -> bool:
        """Whether it identifies people or records, as first names and row labels do not."""
        return self.why == NAMED_AS_ID


def read_as(kind: Kind, cells: Cells, data: Data) -> NDArray[np.float64]:
    """A column that has to hold numbers or dates."""
    parsed = read_dates(cells) if kind is Kind.DATE else read_numbers(cells, data)
    if kind is Kind.NUMERIC and parsed.share_read == 0:
        parsed = truth_as_numbers(cells)
    return _complete(parsed, kind, cells)


def infer(cells: Cells, data: Data, *, is_target: bool, is_named: bool) -> Reading:
    """A column that the user has named for some metric is never taken for an identifier."""
    words = _words(cells.name)
    if cells.array.null_count == len(cells.array):
        return Reading(Kind.CATEGORICAL, "all blank")
    if cells.name.startswith(UNNAMED) and not is_named and _are_row_labels(cells):
        return Reading(Kind.IDENTIFIER, "row labels")
    if not pa.types.is_temporal(cells.array.type) and may_be_numbers(cells):
        parsed = read_numbers(cells, data)
        if parsed.first_unread is None:
            return _among_numbers(
                _complete(parsed, Kind.NUMERIC, cells), words, is_target, is_named
            )
        if not _IDENTIFIER_NAME.fullmatch(words):
            _refuse_near_miss(parsed, Kind.NUMERIC, cells)
    if may_be_dates(cells):
        parsed = read_dates(cells)
        if parsed.first_unread is None:
            return Reading(Kind.DATE, "dates or times", parsed.values)
        _refuse_near_miss(parsed, Kind.DATE, cells)
    return _among_words(cells, words, is_named)


def _words(name: str) -> str:
    """`PassengerId` and `passenger_id` both give `passenger id`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def _are_row_labels(cells: Cells) -> bool:
    """The index of DataFrames that were joined starts again with each."""
    return len(cells.distinct) == len(cells.array) or all(map(str.isdecimal, cells.sample))


def _complete(parsed: Parsed, kind: Kind, cells: Cells) -> NDArray[np.float64]:
    if parsed.first_unread is not None:
        wanted = "a date" if kind is Kind.DATE else "a number"
        raise InputError(
            f"{cells.place}, data row {parsed.first_unread + 1}: the cell is not {wanted}, though "
            f"the column is {kind}. Correct or blank such cells, or make the column categorical "
            "with --type or columns.types."
        )
    too_large = np.abs(parsed.values) > LARGEST_NUMBER
    if too_large.any():
        raise InputError(
            f"{cells.place}, data row {np.argmax(too_large) + 1}: the number is infinite or "
            f"beyond {LARGEST_NUMBER:g}. Correct or blank such cells."
        )
    return parsed.values


def _refuse_near_miss(parsed: Parsed, kind: Kind, cells: Cells) -> None:
    """One stray word must not quietly turn a measurement into hundreds of categories."""
    if parsed.share_read >= 0.9 and len(cells.distinct) > FEW:
        _complete(parsed, kind, cells)


def _among_numbers(
    numbers: NDArray[np.float64], words: str, is_target: bool, is_named: bool
) -> Reading:
    present = np.sort(numbers)
    present = present[: np.searchsorted(present, np.nan)]
    if not len(present):
        return Reading(Kind.NUMERIC, "all blank", numbers)
    whole = bool((present == np.floor(present)).all())
    if not whole and not is_target:
        return Reading(Kind.NUMERIC, "numbers", numbers)
    distinct = 1 + int(np.count_nonzero(present[1:] != present[:-1]))
    if is_target and distinct <= (FEW if whole else 2):
        return Reading(Kind.CATEGORICAL, "a target with few values")
    if whole and not is_named:
        if _named_as_identifier(words, distinct, len(present)):
            return Reading(Kind.IDENTIFIER, NAMED_AS_ID)
        if FEW < distinct == len(present) and not _is_measurement(words, present):
            low, high = int(present[0]), int(present[-1])
            if high - low < 2 * distinct:
                return Reading(Kind.IDENTIFIER, "serial numbers")
            if low >= 10**7 and len(str(low)) == len(str(high)):
                return Reading(Kind.IDENTIFIER, "long numbers of one length that never repeat")
    return Reading(Kind.NUMERIC, "numbers", numbers)


def _is_measurement(words: str, whole_numbers: NDArray[np.float64]) -> bool:
    return _MEASUREMENT_NAME.fullmatch(words) is not None or all(
        _COMPACT_DATE.fullmatch(f"{number:.0f}") for number in whole_numbers
    )


def _named_as_identifier(words: str, distinct: int, present: int) -> bool:
    """A patient's id may repeat over any number of visits; a `ward_id` that does is a category."""
    if distinct > FEW and _PERSONAL_NAME.fullmatch(words):
        return True
    varied = distinct == present > 1 or distinct > max(FEW, present / 10)
    return varied and _IDENTIFIER_NAME.fullmatch(words) is not None


def _among_words(cells: Cells, words: str, is_named: bool) -> Reading:
    distinct = int(np.count_nonzero(~cells.is_missing))
    present = int(cells.counts[~cells.is_missing].sum())
    if not is_named:
        if _named_as_identifier(words, distinct, present):
            return Reading(Kind.IDENTIFIER, NAMED_AS_ID)
        if distinct > FEW and _NAME_PART.fullmatch(words):
            return Reading(Kind.IDENTIFIER, "names of people")
        if distinct > max(FEW, present / 4):
            _refuse_units(cells)
            if fmean(text.count(" ") for text in cells.sample) >= 3:
                return Reading(Kind.TEXT, "phrases that seldom repeat")
            if distinct > present * 2 / 3:
                return Reading(Kind.IDENTIFIER, "values that seldom repeat")
    is_truth = {text.lower() for text in cells.sample} == {"true", "false"}
    return Reading(Kind.CATEGORICAL, "true or false" if is_truth else "words")


def _refuse_units(cells: Cells) -> None:
    """Values such as `70.5 kg` seldom repeat, and would be left out as if they were ids."""
    units = {found and found[1] for found in map(_WITH_UNIT.fullmatch, cells.sample)}
    if len(units) == 1 and None not in units:
        raise InputError(
            f"{cells.place} holds numbers with a unit. Write the numbers alone, or leave the "
            "column out with --ignore or columns.ignore."
        )
