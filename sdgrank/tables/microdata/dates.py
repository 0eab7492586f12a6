"""A column of records as dates, times of day or durations, in seconds."""

import re
from dataclasses import replace
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdgrank.core.errors import InputError
from sdgrank.core.phrases import quoted
from sdgrank.tables.io import dates
from sdgrank.tables.microdata.column import Cells, Floats, Parsed, as_numpy, matches, spaced, tally

DURATION = "duration"
"""What `columns.formats` says for lengths of time."""
_CLOCK = r"[+-]?\d+:\d\d:\d\d(\.\d+)?"
# As pandas, Python and PostgreSQL write them, in ISO 8601, and as more hours than a day has.
_DURATION = (
    rf"-?\d+ days?(,? {_CLOCK})?|-?P(\d+D)?T[\d.HMS]+|P\d+D"
    r"|(2[4-9]|[3-9]\d|\d{3,}):\d\d:\d\d(\.\d+)?"
)
_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_NO_DATE = r"-?(0+|9+)(\.0)?"
_SAMPLE = 2000


def may_be_dates(cells: Cells) -> bool:
    if pa.types.is_temporal(cells.array.type):
        return True
    return sum(map(dates.looks_like_date, cells.sample)) > len(cells.sample) / 2


def may_be_durations(cells: Cells) -> bool:
    if not cells.is_text:
        return bool(pa.types.is_duration(cells.array.type))
    is_like = [bool(re.fullmatch(f"{_DURATION}|{_CLOCK}", text)) for text in cells.sample]
    return sum(is_like) > len(is_like) / 2 and bool(matches(cells.present, _DURATION).any())


def read_durations(cells: Cells) -> Parsed:
    if pa.types.is_temporal(cells.array.type):
        return Parsed(_stored_seconds(cells.array), format=DURATION)
    import pandas as pd

    text = pc.if_else(matches(cells.distinct, f"{_DURATION}|{_CLOCK}"), cells.distinct, None)
    seconds = pd.to_timedelta(text.to_pylist(), errors="coerce").total_seconds().to_numpy()
    return replace(cells.spread(np.round(seconds, 3)), format=DURATION)


def read_dates(
    cells: Cells, format_: str | None, latest_year: int | None, *, strict: bool = True
) -> Parsed:
    """With no format, one is guessed. Unless `strict`, so it is if the given one leaves cells over.

    Two-digit years lie in the past, unless `latest_year` says otherwise.
    """
    if pa.types.is_temporal(cells.array.type):
        return Parsed(_stored_seconds(cells.array))
    if may_be_durations(cells):
        return replace(read_durations(cells), format=None)
    # Dates that were stored as numbers have lost a leading zero, or gained a decimal.
    text = cells.distinct
    if any(re.fullmatch(r"\d{7,8}(\.0)?", it) for it in cells.sample):
        text = pc.replace_substring_regex(text, r"^(\d{7,8})\.0$", r"\1")
        text = pc.replace_substring_regex(text, r"^(\d{7})$", r"0\1")
    year = latest_year or date.today().year

    def read(formats: str | None) -> Parsed:
        formats = formats or dates.ISO
        try:
            parsed = cells.spread(dates.parse_dates(text, formats, year))
        except ValueError:
            raise InputError(
                f"{cells.place}: {quoted(formats)} is no date format. Use the codes of strptime, "
                "as in %d.%m.%Y %H:%M."
            ) from None
        if parsed.unread is not None:
            # As a spelling of `missing`, such a number would blank it in every other column too.
            unread = parsed.unread & ~matches(text, _NO_DATE)
            parsed = replace(parsed, unread=unread if unread.any() else None)
        shown = None if formats == dates.ISO else formats
        return replace(parsed, format=shown, latest_year=year if "%y" in formats else None)

    sample = spaced(text.filter(~cells.is_missing), _SAMPLE)
    first = read(format_ or (_guess(sample, cells, None) if strict else None))
    if first.unread is None:
        return first
    unread = first.unread.sum() / len(cells.present)
    if format_ and strict:
        # The format may have been given for the other tables, beside one that is in ISO 8601.
        plain = read(None) if unread == 1 else first
        return replace(plain, format=format_) if plain.unread is None else first
    # The sample may have missed a rare spelling.
    sample += spaced(text.filter(first.unread), _SAMPLE) if len(sample) < len(cells.present) else []
    try:
        guess = _guess(sample, cells, dates.puts_day_first(first.format))
    except InputError:
        if strict or unread > 0.5:
            raise
        return first
    second = first if guess == first.format else read(guess)
    return min(first, second, key=lambda it: int(np.isnan(it.values).sum()))


def read_dates_like(
    real: Floats, cells: Cells, format_: str | None, latest_year: int | None
) -> Parsed:
    """The real dates settle the century, and the order of day and month where none is above 12."""
    if len(real) and not latest_year:
        first, last = real[[0, -1]].astype("datetime64[s]").astype("datetime64[Y]").astype(int)
        latest_year = 1970 + int(max(last, (first + last) // 2 + 50))
    parsed = read_dates(cells, format_, latest_year, strict=False)
    if "%d" not in (parsed.format or "") or "%m" not in (parsed.format or ""):
        return parsed
    days = tally(parsed.values)[0].astype("datetime64[s]").astype("datetime64[D]")
    if ((days - days.astype("datetime64[M]")).astype(int) >= 12).any():
        return parsed
    other = re.sub("%[dm]", lambda it: "%m" if it[0] == "%d" else "%d", parsed.format or "")
    swapped = read_dates(cells, other, latest_year, strict=False)
    return max(parsed, swapped, key=lambda it: int(np.isin(it.values, real).sum()))


def _guess(texts: list[str], cells: Cells, day_first: bool | None) -> str | None:
    try:
        return dates.guess_format(texts, day_first=day_first)
    except dates.AmbiguousOrderError as error:
        either, other = map(quoted, error.args)
        raise InputError(
            f"{cells.place} has dates that could start with the day or with the month. Give the "
            f"column's format as {either} or {other} with --column-format or columns.formats."
        ) from None


def _stored_seconds(array: pa.ChunkedArray) -> Floats:
    """Rounded to milliseconds, so that one moment is one number in whatever unit it is stored."""
    if pa.types.is_date(array.type):
        array = array.cast(pa.timestamp("s"), safe=False)
    elif pa.types.is_time(array.type):
        array = array.cast(pa.time64("us"), safe=False)
    ticks = as_numpy(array.cast(pa.int64()).cast(pa.float64(), safe=False))
    seconds: Floats = np.round(ticks / _TICKS_PER_SECOND[array.type.unit], 3)
    return seconds
