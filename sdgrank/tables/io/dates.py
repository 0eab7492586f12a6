"""Dates and times in their usual spellings, a column at a time, as seconds since 1970 in UTC."""

import re
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sdgrank.core.errors import InputError
from sdgrank.tables.microdata.column import Cells, Parsed, as_numpy, floats_where, matches

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = "|".join(
    [
        r"\d{4}[-/.]\d\d?[-/.]\d\d?",
        r"\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)",
        rf"(?:{_DAY}[-/. ]*)?{_MONTH}[-/, ]*(?:\d{{4}}|\d\d)",
        rf"{_MONTH} {_DAY},? \d{{4}}",
        r"\d{4}-\d\d",
        r"\d{8}",
    ]
)
_MOMENT = (
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?P<date>{_DATE})?[T, ]*"
    r"(?:(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?::(?P<second>[0-6]\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]m)?"
    r" ?(?:Z|UTC|GMT)?(?:(?P<sign>[+-])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?)?"
)
_PLAIN_LAYOUTS = ("%Y %m %d", "%d %b %Y", "%b %d %Y", "%d %b %y", "%b %Y", "%Y %m", "%Y%m%d")
_DAY_FIRST = ("%d %m %Y", "%d %m %y")
_MONTH_FIRST = ("%m %d %Y", "%m %d %y")
_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def may_be_dates(cells: Cells) -> bool:
    if pa.types.is_temporal(cells.array.type):
        return True
    dated = [text for text in cells.sample if re.search(r"\d\d", text)]
    return bool(dated) and bool(matches(pa.array(dated), _MOMENT).sum() > len(cells.sample) / 2)


def read_dates(cells: Cells) -> Parsed:
    array = cells.array
    if pa.types.is_date(array.type):
        array = array.cast(pa.timestamp("s"), safe=False)
    if pa.types.is_timestamp(array.type) or pa.types.is_duration(array.type):
        ticks = as_numpy(array.cast(pa.int64()).cast(pa.float64(), safe=False))
        return Parsed(_to_milliseconds(ticks / _TICKS_PER_SECOND[array.type.unit]))

    parts = pc.extract_regex(cells.distinct, f"^(?i:{_MOMENT})$")
    part = {field.name: pc.struct_field(parts, field.name).fill_null("") for field in parts.type}
    dates = part["date"].dictionary_encode()
    midnights = _midnights(dates.dictionary.to_pylist(), cells)[dates.indices.to_numpy()]
    has_date, has_time = matches(part["date"], ".+"), matches(part["hour"], ".+")
    if not has_date.any():
        midnights[has_time] = 0
    return cells.spread(_to_milliseconds(midnights + _time_of_day(part)))


def _to_milliseconds(seconds: NDArray[np.float64]) -> NDArray[np.float64]:
    """So that one moment is one number, whatever unit it was stored in."""
    return np.round(seconds, 3)


def _time_of_day(part: dict[str, pa.StringArray]) -> NDArray[np.float64]:
    def number(name: str) -> NDArray[np.float64]:
        return np.nan_to_num(floats_where(part[name], as_numpy(pc.not_equal(part[name], ""))))

    hour = number("hour")
    hour = np.where(matches(part["half"], ".m"), hour % 12 + 12 * matches(part["half"], "pm"), hour)
    zone = 3600 * number("zone_hour") + 60 * number("zone_minute")
    zone[matches(part["sign"], "-")] *= -1
    return 3600 * hour + 60 * number("minute") + number("second") - zone


def _midnights(dates: list[str], cells: Cells) -> NDArray[np.float64]:
    """One order of day and month holds for the whole column."""
    fields = [" ".join(re.findall(r"\d+|[a-zA-Z]+", _short(d))) for d in dates]
    plain = _parse_all(fields, _PLAIN_LAYOUTS)
    rest = [text if np.isnan(known) else "" for text, known in zip(fields, plain, strict=True)]
    day_first, month_first = _parse_all(rest, _DAY_FIRST), _parse_all(rest, _MONTH_FIRST)
    lead = np.isnan(month_first).sum() - np.isnan(day_first).sum()
    same = np.array_equal(day_first, month_first, equal_nan=True)
    # Nobody who writes dates with full stops puts the month first.
    if lead == 0 and not same and not all("." in date for date in dates if date):
        raise InputError(
            f"{cells.place} has dates that could start with the day or with the month. "
            "Write them as YYYY-MM-DD."
        )
    return np.where(np.isnan(plain), day_first if lead >= 0 else month_first, plain)


def _short(date: str) -> str:
    """Cut `September` to `Sep` and `3rd` to `3`."""
    return re.sub(r"(?i)([a-z]{3})[a-z]*|(?<=\d)(?:st|nd|rd|th)", r"\1", date)


def _parse_all(texts: list[str], layouts: tuple[str, ...]) -> NDArray[np.float64]:
    return np.array([_parse(text, layouts) if text else np.nan for text in texts])


def _parse(text: str, layouts: tuple[str, ...]) -> float:
    for layout in layouts:
        with suppress(ValueError):
            return datetime.strptime(text, layout).replace(tzinfo=UTC).timestamp()
    return np.nan
