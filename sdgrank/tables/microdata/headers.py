"""The names of a data table's columns."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

import pyarrow as pa
import pyarrow.compute as pc

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import quoted
from sdgrank.tables.io.delimited import SAMPLE_ROWS
from sdgrank.tables.io.extent import extent, find_header
from sdgrank.tables.io.missing import MISSING_MARKS, MISSING_WORDS, is_missing
from sdgrank.tables.microdata.column import Cells
from sdgrank.tables.microdata.names import hint_in

UNNAMED = "Unnamed: "
"""How pandas names a column with no header, which is where it and R write row labels."""
_NO_HEADER = "the first row looks like data. Add a row of column names, or rename the columns."
_ROWS_COMPARED = 2000
_DIGITS = re.compile(r"-?\d+([-.,/: ]\d+)*([eE][-+]\d+)?")
_YEAR = re.compile(r"(19|20)[0-9]{2}")


def column_names(header: Sequence[str], origin: str) -> list[str]:
    names = [cell.strip() for cell in header]
    for index in [index for index, name in enumerate(names) if not name]:
        # A table that pandas has saved twice has an `Unnamed: 0` already.
        names[index] = f"{UNNAMED}{index}" + ".1" * (f"{UNNAMED}{index}" in names)
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{origin} has {count} columns named {quoted(name)}. Rename them.")
    return names


def _refuse_data_as_header(rows: Sequence[Sequence[str]], origin: str) -> None:
    """Names are printed, so a first row that is somebody's record must not pass for them."""
    header, *body = rows
    if list(header) == [str(index) for index in range(len(header))]:
        return
    # Columns are sometimes named by item numbers, which count upwards.
    items = [cell for cell in header if re.fullmatch(r"[0-9]{1,4}", cell)]
    counting = len(items) > 1 and all(int(a) + 1 == int(b) for a, b in pairwise(items))
    like_data, above_numbers = 0, []
    for index, cell in enumerate(header):
        below = [row[index].strip() for row in body if index < len(row) and row != header]
        below = [text for text in below if text.lower() not in MISSING_MARKS]
        is_label = (counting and cell in items) or _is_year_above_values(cell.strip(), below)
        is_number = not is_label and _DIGITS.fullmatch(cell.strip()) is not None
        like_data += is_number or (not is_label and cell.strip() in below)
        if (
            below
            and all(map(_DIGITS.fullmatch, below))
            and cell.strip().lower() not in MISSING_MARKS
        ):
            above_numbers.append(is_number)
    # Words that occur once, such as a person's name, look like any header. Numbers do not.
    if like_data > len(header) / 2 or (above_numbers and all(above_numbers)):
        raise InputError(f"{origin}: {_NO_HEADER}")


def refuse_record_as_header(table: pa.Table, origin: str) -> None:
    """In a table of words only, a first row gives itself away by values that recur below it."""
    named = [it for it in table.column_names if not it.startswith(UNNAMED) and not is_missing(it)]
    columns = [Cells(origin, name, table[name]).head(_ROWS_COMPARED) for name in named]
    recurring = sum(map(_recurs_below, columns))
    is_alike = (
        _shape(it.name, runs=True) in (_shape(text, runs=True) for text in it.sample)
        for it in columns
    )
    is_suspect = recurring or (any(map(_is_full_name, columns)) and not any(map(hint_in, named)))
    if recurring > table.num_columns / 2 or (is_suspect and all(is_alike)):
        raise InputError(f"{origin}: {_NO_HEADER}")


def _is_full_name(cells: Cells) -> bool:
    """Whether the column's name is spelled as a person's is, and so are the cells below it."""

    def is_name(text: str) -> bool:
        return text.istitle() and " " in text

    return is_name(cells.name) and sum(map(is_name, cells.sample)) > 0.8 * len(cells.sample)


def _recurs_below(cells: Cells) -> bool:
    """Whether the column holds its own name, or nothing but codes of its name's shape."""
    name = cells.name
    if name.isdigit():
        return False
    if re.search(r"\w\d\d|@", name) and set(map(_shape, cells.sample)) == {_shape(name)}:
        return True
    return bool(pc.index(cells.distinct, name).as_py() >= 0)


def _shape(text: str, *, runs: bool = False) -> str:
    """`E11.9` is `A00.0`. With `runs`, any words are `a` and any digits `0`."""
    shape = "".join(
        "0" if it.isdigit() else "A" if it.isupper() else "a" if it.isalpha() else it for it in text
    )
    return re.sub(r"0+", "0", re.sub(r"(?<=[Aa])[Aa' .-]+", "", shape)) if runs else shape


def _is_year_above_values(cell: str, below: Sequence[str]) -> bool:
    return _YEAR.fullmatch(cell) is not None and not any(map(_YEAR.fullmatch, below))


def _refuse_units_as_data(body: Sequence[Sequence[str]], origin: str) -> None:
    """A row of units under the header would count as a record, or turn numbers into categories."""
    first, *others = [row for row in body if any(row)] or [[]]
    units = 0
    for index, cell in enumerate(first):
        below = [row[index] for row in others if index < len(row) and row[index]]
        if cell and (cell in below or _DIGITS.fullmatch(cell.strip())):
            return
        is_numeric = len(below) > 2 and all(_DIGITS.fullmatch(text.strip()) for text in below)
        units += is_numeric and cell.strip().lower() not in MISSING_WORDS
    if units > 1:
        raise InputError(f"{origin}: the row below the header holds units or labels. Remove it.")


def match_names(wanted: Iterable[str], given: Iterable[str]) -> dict[str, str]:
    """For each wanted name that is there, its spelling among the given ones.

    Letter case and punctuation may differ: R writes `capital-gain` as `capital.gain`.
    """
    names, spellings = list(wanted), list(given)
    found: dict[str, str] = {}
    for key in (str, str.casefold, _loosely):
        if len(found) == len(names):
            break
        taken = set(found.values())
        free = {key(spelling): spelling for spelling in spellings if spelling not in taken}
        for name in names:
            if name not in found and key(name) in free:
                found[name] = free.pop(key(name))
    return found


def _loosely(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name.casefold())) or name


def read_header(rows: Sequence[list[str]], origin: str) -> tuple[int, list[str]]:
    """Where the header is, and the names that it gives."""
    if not any(map(extent, rows)):
        raise InputError(f"{origin} is empty.")
    start = find_header(rows)
    header, *body = rows[start : start + SAMPLE_ROWS]
    _refuse_data_as_header([header, *body], origin)
    _refuse_units_as_data(body, origin)
    # R's write.table gives its row labels no header cell.
    labels = {row[0] for row in body if len(row) == len(header) + 1}
    if len(labels) == sum(map(bool, body)) and any(row[-1] for row in body if row):
        header = ["", *header]
    # Some programs end every record with a separator, but not the header.
    elif not any(extent(row) > len(header) for row in body):
        shortest = min((len(row) for row in body if extent(row) > 1), default=0)
        header = header + [""] * (shortest - len(header))
    return start, column_names(header, origin)
