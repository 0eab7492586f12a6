"""The end of a generator's log, without the data that it may have printed."""

import re
from collections.abc import Set

from sdgrank.core.phrases import printable

MOST_LINES = 20
LONGEST_LINE = 240
MASK = "***"
_TOKEN = re.compile(r"(?P<number>\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)|[^\W\d_]\w*")
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_TRACEBACK_PLACE = re.compile(r'\s*File "[^"]*", line \d+(, in \S+)?')
_NUMBERS_IN_A_ROW = 3


def tokens(text: str) -> Set[str | float]:
    """The words and numbers of a text, however their case or their trailing zeros are written."""
    return {_token(match) for match in _TOKEN.finditer(text)}


def masked_end(log: str, private: Set[str | float]) -> str:
    """The last lines, with a mask for each word and number that occurs in the data."""
    # A progress bar rewrites its line, and only the last state is of interest.
    lines = [line.rstrip().rpartition("\r")[2] for line in _COLOUR.sub("", log).split("\n")]
    last = [line.expandtabs(4) for line in lines if line][-MOST_LINES:]
    return "\n".join(printable(_masked(line, private))[:LONGEST_LINE] for line in last)


def _masked(line: str, private: Set[str | float]) -> str:
    if _TRACEBACK_PLACE.fullmatch(line):
        return line
    # A printed row may be rounded, so where numbers crowd together none of them is shown.
    is_crowded = sum(bool(it["number"]) for it in _TOKEN.finditer(line)) >= _NUMBERS_IN_A_ROW
    return _TOKEN.sub(
        lambda it: MASK if _token(it) in private or (is_crowded and it["number"]) else it[0], line
    )


def _token(match: re.Match[str]) -> str | float:
    return float(match[0]) if match["number"] else match[0].casefold()
