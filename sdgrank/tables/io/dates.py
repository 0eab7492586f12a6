"""Dates and times. pandas parses them; this module finds the format to give it."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

ISO = "ISO8601"
OR = " | "
"""Joins the formats of a column that mixes several."""

# In English, German, Dutch, and the Nordic and Romance languages.
_MONTHS = {
    "Jan": "jan(uar[yi]?|v|vier|eiro)?|jän(ner)?|ene(ro)?|gen(naio)?",
    "Feb": "feb(ruar[yi]?|rero|braio)?|f[eé]v(r|rier|ereiro)?",
    "Mar": "mar(ch|s|ts|[zç]o)?|märz?|mrz|maart|mrt",
    "Apr": "apr(ile?)?|a[bv]r(il)?",
    "May": "ma[yij]o?|mei|mag(gio)?",
    "Jun": "jun(e|i|io|ho)?|juin|giu(gno)?",
    "Jul": "jul(y|i|io|ho)?|juil(let)?|lug(lio)?",
    "Aug": "aug(ust(i|us)?)?|ago(sto)?|ao[uû]t?",
    "Sep": "se[pt](t|t?i?emb(er|r[eo]))?",
    "Oct": "o[ckut]t([ou]b(er|r[eo]))?",
    "Nov": "nov(i?emb(er|r[eo]))?",
    "Dec": "d[eéi][csz](i?emb(er|r[eo]))?",
}
_WEEKDAY = re.compile(r"(mon|tue|wed|thu|fri|sat|sun)(s|rs?|(s|nes|rs|ur)?day)?")
_ZONE_HOURS = {
    **dict.fromkeys(("UTC", "GMT", "WET"), 0),
    "BST": 1,
    "WEST": 1,
    "CET": 1,
    "MEZ": 1,
    "CEST": 2,
    "MESZ": 2,
    "EET": 2,
    "EEST": 3,
    "EDT": -4,
    "EST": -5,
    "CDT": -5,
    "CST": -6,
    "MDT": -6,
    "MST": -7,
    "PDT": -7,
    "PST": -8,
    "JST": 9,
    "KST": 9,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
}
# A word to translate, or an ordinal's ending or the GMT in GMT+0100 to drop.
_WORD = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b|(?:GMT|UTC)(?=[+-]\d)|(?P<word>(?<!%)[^\W\d_]{3,})")
_TIME = re.compile(
    r"((?<!\d)\d\d?:\d\d(:\d\d)?|(?<=\d[ -])(?P<dots>\d\d?\.\d\d\.\d\d)"
    r"|(?<=^\d{8})(?P<compact>[T_ ]?)\d{4}(\d\d)?)(?P<fraction>[.,]\d+)?(?!:?\d)(?P<half> ?[AP]M)?"
    r"((?P<space> ?)((?P<offset>Z|[+-]\d\d:?\d\d)|(?P<zone>[A-Z]+/[A-Z_/]+)))?",
    re.IGNORECASE,
)
_FIELD = re.compile(rf"\d+|{'|'.join(_MONTHS)}", re.IGNORECASE)
# A date's fields by their shapes (Y: four digits, n: one or two, b: a month's name), and what
# they may mean. Where the day or the month may come first, the day's reading stands first.
_MEANINGS = {
    "Ynn": ("Ymd", "Ydm"),
    "nnY": ("dmY", "mdY"),
    "nnn": ("dmy", "mdy"),
    "nbY": ("dbY",),
    "nbn": ("dby",),
    "bnY": ("bdY",),
    "bnn": ("bdy",),
    "Ybn": ("Ybd",),
    "bY": ("bY",),
    "bn": ("by",),
    "nY": ("mY",),
    "Yn": ("Ym",),
    "Yb": ("Yb",),
    "Y": ("Y",),
    "8": ("Ymd", "dmY", "mdY"),
    "": ("",),
}
_BETWEEN_FIELDS = re.compile(r"([-/.,:_ T年月日\0]|%a|\bde\b|\bof\b|\bat\b)*")
_PLAUSIBLE = np.array(["1700", "2200", "9999"], "datetime64[s]").astype(float)


class AmbiguousOrderError(ValueError):
    """The day or the month may come first. `args` holds the two formats."""


def parse_dates(
    texts: "Sequence[str] | pa.StringArray", formats: str, latest_year: int | None = None
) -> NDArray[np.float64]:
    """Seconds since 1970 in UTC, or NaN. Raises ValueError if a format is malformed."""
    import pandas as pd

    array = pa.array(texts, pa.string())
    plain = array.to_numpy(zero_copy_only=False)
    worded = np.flatnonzero(pc.match_substring_regex(array, r"\pL\pL"))
    # pandas takes `now` and `today` for dates.
    plain[worded] = ["" if it in ("now", "today") else _in_english(it) for it in plain[worded]]
    seconds = np.full(len(plain), np.nan)
    for given in formats.split(OR):
        format_ = given if given == ISO else _in_english(given)
        format_ = format_.replace("%B", "%b").replace("%A", "%a")
        if "%Z" in format_ and not any(re.search("[a-z]/[A-Z]", text) for text in plain[:9]):
            format_ = format_.replace("%Z", "%z")
        todo = np.isnan(seconds)
        try:
            moments = pd.to_datetime(
                plain[todo], format=format_, errors="coerce", utc=True, cache=False
            )
        except re.error as error:
            raise ValueError(str(error)) from None
        moments = moments.tz_localize(None)
        if "%y" in format_ and latest_year:
            shifts = (latest_year - moments.year) // 100 * 100
            for years in set(shifts.dropna()) - {0}:
                moments = moments.where(shifts != years, moments + pd.DateOffset(years=int(years)))
        is_time_of_day = format_ != ISO and not re.search("%[Yycx]", format_)
        start = np.datetime64("1900" if is_time_of_day else "1970", "s")
        elapsed = moments.to_numpy().astype("datetime64[us]") - start
        seconds[todo] = elapsed / np.timedelta64(1, "s")
    return np.round(seconds, 3)


def looks_like_date(text: str) -> bool:
    return bool(_candidates(text))


def guess_format(texts: Sequence[str], *, day_first: bool | None = None) -> str | None:
    """The formats that read most of the texts. One order of day and month holds for them all."""
    by_shape: dict[tuple[str, ...], list[str]] = {}
    for text in texts:
        by_shape.setdefault(_candidates(text), []).append(text)
    by_shape.pop((), None)
    shapes = sorted(by_shape, key=lambda it: (-len(by_shape[it]), it))[:8]
    reads = [{it: _reads(by_shape[shape], it) for it in shape} for shape in shapes]

    def choose(avoided: str) -> tuple[int, str]:
        count, chosen = 0, []
        for scores in reads:
            best = max((it for it in scores if not re.search(avoided, it)), key=scores.__getitem__)
            count += scores[best]
            chosen += [best] * bool(scores[best])
        return count, OR.join(dict.fromkeys(chosen))

    (days, by_day), (months, by_month) = choose(r"%m\W*%d\W*%[Yy]"), choose(r"%d\W*%m\W*%[Yy]")
    if days != months or by_day == by_month:
        return (by_day if days >= months else by_month) or None
    # Nobody who writes dates with full stops puts the month first.
    if day_first is None and "%d.%m" not in by_day:
        either = parse_dates(texts, by_day), parse_dates(texts, by_month)
        if not np.array_equal(*either, equal_nan=True):
            raise AmbiguousOrderError(by_day, by_month)
    return by_month if day_first is False else by_day


def puts_day_first(formats: str | None) -> bool | None:
    order = re.search(r"(%d\W*%m|%m\W*%d)\W*%[Yy]", formats or "")
    return order[0].startswith("%d") if order else None


def _reads(texts: Sequence[str], format_: str) -> int:
    """How many texts the format reads as likely dates. The year 9999 means "no end" to many."""
    seconds = parse_dates(texts, format_)
    early, late, endless = _PLAUSIBLE
    return int(np.count_nonzero((seconds > early) & (seconds < late) | (seconds >= endless)))


def _candidates(text: str) -> tuple[str, ...]:
    """The formats that have this text's shape."""
    return _formats(re.sub(r"\d", "0", _in_english(text))) if len(text) < 60 else ()


@lru_cache(1000)
def _formats(shape: str) -> tuple[str, ...]:
    iso = (ISO,) if re.fullmatch(r"0{4}(-?00){0,2}([T ]00[0:.]*( ?(Z|[+-][0:]+))?)?", shape) else ()
    time = _TIME.search(shape)
    date = _TIME.sub("\0", shape, count=1).replace("%", "?")
    date = re.sub(r"^(Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b", "%a", date)
    fields = "".join(
        {1: "n", 2: "n", 4: "Y", 8: "8"}.get(len(it), "?") if it.isdigit() else "b"
        for it in _FIELD.findall(date)
    )
    between = _FIELD.split(date)
    if not (fields or time) or not all(map(_BETWEEN_FIELDS.fullmatch, between)):
        return iso
    formats = _fill(between, _MEANINGS.get(fields, ()))
    return (*iso, *(it.replace("\0", _time_format(time)) if time else it for it in formats))


def _fill(between: list[str], meanings: tuple[str, ...]) -> Iterator[str]:
    for meaning in meanings:
        codes = [f"%{letter}" for letter in meaning]
        codes = ["".join(codes)] if len(between) == 2 else codes
        yield "".join(text + code for text, code in zip(between, [*codes, ""], strict=True))


def _time_format(time: re.Match[str]) -> str:
    """For a match in a shape, whose digits are all 0."""
    mark = "." if time["dots"] else ":" if time["compact"] is None else ""
    fields = ["%I" if time["half"] else "%H", "%M", "%S"]
    clock = mark.join(fields[: 3 if time[1].count("0") > 4 else 2])
    fraction = f"{time['fraction'][0]}%f" if time["fraction"] else ""
    half = f"{time['half'][:-2]}%p" if time["half"] else ""
    zone = "" if time["space"] is None else time["space"] + ("%Z" if time["zone"] else "%z")
    return f"{time['compact'] or ''}{clock}{fraction}{half}{zone}"


def _in_english(text: str) -> str:
    """`3rd` as `3`, `Oktober` as `Oct` and `EST` as `-0500`, which the parser knows."""
    return _WORD.sub(lambda match: _english_word(match["word"] or ""), text)


@lru_cache(1000)
def _english_word(word: str) -> str:
    if word in _ZONE_HOURS:
        return f"{_ZONE_HOURS[word]:+03}00"
    if _WEEKDAY.fullmatch(word.lower()):
        return word[:3].title()
    return next((name for name, it in _MONTHS.items() if re.fullmatch(it, word.lower())), word)
