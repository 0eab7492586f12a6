"""A grid parted into its headers and its body, without the titles and notes around them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice

from sdgrank.core.errors import Problem, raise_errors
from sdgrank.core.phrases import counted, quoted
from sdgrank.ranking.evaluations import Place
from sdgrank.tables.io.delimited import SAMPLE_ROWS
from sdgrank.tables.io.extent import NOTE, extent, find_header
from sdgrank.tables.io.missing import is_missing
from sdgrank.tables.scores.cells import is_number
from sdgrank.tables.scores.grid import Grid
from sdgrank.tables.scores.vocabulary import USUAL_HEADERS

MOST_PROBLEMS = 200
_GUARD = re.compile(r"^'(?='*[-=+@])")
_MARKDOWN_RULE = re.compile(r" *(:?-+:? *)?")


def tidy(text: str) -> str:
    """A name without outer spaces, or the apostrophe that keeps it from being a formula."""
    return _GUARD.sub("", unicodedata.normalize("NFC", text.strip()))


def folded(text: str) -> str:
    return " ".join(tidy(text).split()).casefold()


@dataclass(frozen=True)
class Sheet:
    grid: Grid
    header_row: int
    headers: list[str]
    rows: list[list[str]]
    numbers: list[int]

    def column(self, index: int) -> list[str]:
        return [row[index] for row in self.rows]

    def place(self, row: int, column: int) -> Place:
        name = self.headers[column] or str(self.grid.margin + column + 1)
        return Place(self.grid.file, self.numbers[row], name)

    def find(self, *names: str) -> int | None:
        """The column of the first of these names that is a header."""
        for name in filter(None, names):
            found = [at for at, header in enumerate(self.headers) if folded(header) == folded(name)]
            if found:
                return self.only(found, name)
        return None

    def only(self, columns: Sequence[int], name: str) -> int:
        if len(columns) > 1:
            first, second = (self.grid.margin + at + 1 for at in columns[:2])
            message = (
                f"Row {self.header_row}, columns {first} and {second}: "
                f"both are headed {quoted(name)}. Remove or rename one."
            )
            raise self.grid.error(self.header_row, "repeated-header", message)
        return columns[0]

    def holds_names(self, column: int) -> bool:
        return any(not is_number(cell) and not is_missing(cell) for cell in self.column(column))


def read_sheet(grid: Grid, known: Collection[str] = ()) -> Sheet:
    """`known` holds folded names that are likely among the headers."""
    if not grid.rows:
        raise grid.error(None, "empty", "The table is empty.")
    start = _header_index(grid.rows, known)
    headers, height = _headers(grid.rows[start : start + 3])
    top = list(map(tidy, grid.rows[start]))
    if height > 1 and _similarity(top, known) > _similarity(headers, known):
        second = list(map(tidy, grid.rows[start + 1]))
        if _names_a_generator(top, second):
            headers, height = top, 1
        elif not second[0]:
            headers = _without_units(headers, top, second)
    end = _end_of_body(grid, start + height)
    kept = [at for at in range(start + height, end) if not _is_comment(grid.rows[at])]
    rows, numbers = [grid.rows[at] for at in kept], [grid.numbers[at] for at in kept]
    if not rows:
        raise grid.error(grid.numbers[start], "empty", "The table has no rows under its header.")
    if _has_row_names(headers, rows, grid.separator):
        headers = ["", *headers]
    sheet = Sheet(grid, grid.numbers[start], headers, rows, numbers)
    raise_errors(islice(_misshapen_rows(sheet), MOST_PROBLEMS))
    return sheet


def _header_index(rows: Sequence[list[str]], known: Collection[str]) -> int:
    by_shape = find_header(rows)

    def similarity(index: int) -> int:
        joined, _ = _headers(rows[index : index + 3])
        return max(_similarity(joined, known), _similarity(rows[index], known))

    # The first row to know more names than numbers, looking no further than the body's start.
    for index in range(min(by_shape + 3, len(rows), SAMPLE_ROWS)):
        if extent(rows[index]) > 1 and similarity(index) > max(0, similarity(by_shape)):
            return index
    return by_shape


def _similarity(headers: Sequence[str], known: Collection[str]) -> int:
    return sum(1 if it in known else -is_number(it) for it in set(map(folded, headers)))


def _headers(rows: Sequence[list[str]]) -> tuple[list[str], int]:
    """The headers that start at the first row, and how many rows they take."""
    top = list(map(tidy, rows[0]))
    if len(rows) < 3 or not _continues(top, rows[1]):
        return top, 1
    headers = [
        f"{span}/{lower}" if span and lower else upper or lower
        for upper, span, lower in zip(top, _spans(top), map(tidy, rows[1]), strict=True)
    ]
    # pandas puts the names of its index on a third row.
    index_names = list(map(tidy, rows[2][: extent(rows[2])]))
    if any(headers[: len(index_names)]):
        return headers, 2
    return [*index_names, *headers[len(index_names) :]], 3


def _spans(top: Sequence[str]) -> list[str]:
    """A merged cell has its text in its first column only."""
    return list(accumulate(top, lambda span, upper: upper or span, initial=""))[1:]


def _names_a_generator(top: Sequence[str], row: Sequence[str]) -> bool:
    """A row of words such as `failed` under the headers is no second half of them."""
    return any(
        upper and lower and (not at or folded(upper) in USUAL_HEADERS["generator"])
        for at, (upper, lower) in enumerate(zip(top, row, strict=True))
    )


def _without_units(joined: Sequence[str], top: Sequence[str], second: Sequence[str]) -> list[str]:
    """The top row's names. One that spans several columns stands only for their `mean`."""
    spans = _spans(top)
    widths = Counter(span for span, lower in zip(spans, second, strict=True) if lower)
    return [
        span if span and lower and (widths[span] == 1 or folded(lower) == "mean") else both
        for both, span, lower in zip(joined, spans, second, strict=True)
    ]


def _continues(top: list[str], row: list[str]) -> bool:
    words = [cell for cell in row[1:] if not is_missing(cell)]
    if len(row) != len(top) or len(words) < 2 or any(map(is_number, row)):
        return False
    spans = top[1 : extent(row)]
    has_spans = not all(spans) or len(set(spans)) < len(spans)
    return any(spans) and list(map(tidy, row)) != top and (has_spans or not row[0].strip())


def _is_comment(row: list[str]) -> bool:
    if row[0].startswith((":-", "--")):
        return all(map(_MARKDOWN_RULE.fullmatch, row))
    return row[0].startswith("# ") and not any(map(is_number, row[1:]))


def _end_of_body(grid: Grid, body: int) -> int:
    """Where the sentences under the table start. A lone name is a generator without values."""
    end = lone = len(grid.rows)
    while lone > body and extent(grid.rows[lone - 1]) == 1:
        lone -= 1
    while end > lone:
        text = grid.rows[end - 1][0]
        stands_apart = grid.numbers[end - 1] - grid.numbers[lone - 1] > end - lone
        is_long = len(text.split()) > (2 if stands_apart else 4)
        if not (is_long or NOTE.match(text) or (stands_apart and ": " in text)):
            break
        end -= 1
    return end


def _has_row_names(headers: list[str], rows: list[list[str]], separator: str) -> bool:
    """R's write.table gives its row names no header. A stray decimal comma looks much the same."""
    if any(len(row) != len(headers) + 1 for row in rows) or not any(row[-1] for row in rows):
        return False
    numbered = all(row[0].isdigit() for row in rows)
    first_is_named = folded(headers[0]) in {
        "name",
        "metric",
        "dataset",
        *USUAL_HEADERS["generator"],
    }
    has_decimals = any("." in cell or "," in cell for row in rows for cell in row[1:])
    return numbered or (not first_is_named and (has_decimals or separator != ","))


def _misshapen_rows(sheet: Sheet) -> Iterator[Problem]:
    width, named = len(sheet.headers), extent(sheet.headers)
    last = sheet.headers[named - 1]
    for number, row in zip(sheet.numbers, sheet.rows, strict=True):
        if len(row) < named or (len(row) > width and extent(row) > width):
            fix = "Put quotes around any cell that holds the separator, such as a decimal comma."
            message = (
                f"Row {number} has {counted(len(row), 'cell')}, but the header has {named}. "
                + (fix if len(row) > width else "Leave a cell empty where a value is missing.")
            )
            yield Problem(sheet.grid.file, number, "ragged-row", message)
        elif (
            row[named - 1].strip() == last and list(map(tidy, row[:named])) == sheet.headers[:named]
        ):
            message = f"Row {number} repeats the header. Remove it."
            yield Problem(sheet.grid.file, number, "repeated-header", message)
        else:
            row += [""] * (width - len(row))
