"""Telling a node's URL from a file's name, and showing it without its credentials."""

import re
from pathlib import Path

_URL = re.compile(r"https?://", re.IGNORECASE)
_LIKE_A_URL = re.compile(r".*://|https?:|[^/\\]+:[^\\]*@|[\w.-]{2,}:[0-9]+/?\Z", re.IGNORECASE)


def is_url(where: str) -> bool:
    return bool(_URL.match(where))


def resembles_url(where: str) -> bool:
    """Even a mistyped URL may hold a password, so it must not be echoed as a file's name."""
    return bool(_LIKE_A_URL.match(where))


def shown(where: str) -> str:
    """The place as messages and pins give it: a URL loses its credentials, query and fragment."""
    if not is_url(where):
        return Path(where).as_posix()
    scheme, _, rest = where.partition("://")
    # Up to the last @, since a password that was not escaped may hold any character.
    place = re.split("[?#]", rest.rpartition("@")[2])[0]
    return f"{scheme.lower()}://{place.rstrip('/')}"
