"""A node's URL as the user gave it, taken apart so that its credentials go nowhere else."""

import netrc
import os
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from sdgrank.core.errors import UsageError
from sdgrank.core.hosts import is_loopback
from sdgrank.ledger.stores.urls import shown

# No message quotes the URL: where it cannot be parsed, any part of it may be a password.
_MALFORMED = (
    "The ledger's URL should look like https://HOST:PORT/PATH, with an optional #ID of 64 digits. "
    "In a user name or password, write @ / ? # as %40 %2F %3F %23."
)


@dataclass(frozen=True)
class Endpoint:
    url: str  # safe to print and to pin
    is_loopback: bool
    credentials: tuple[str, str] | None = field(repr=False)


def parse_endpoint(given: str) -> Endpoint:
    try:
        parts = urlsplit(given.strip())
        host, _ = parts.hostname, parts.port  # reading the port checks it
    except ValueError:
        raise UsageError(_MALFORMED) from None
    if not host or parts.fragment or parts.query or "@" in parts.path:
        raise UsageError(_MALFORMED)
    url = shown(given.strip())
    is_local = is_loopback(host)
    is_private = parts.scheme == "https" or is_local
    if parts.username is None:
        credentials = _from_netrc(host) if is_private else None
    elif is_private:
        credentials = unquote(parts.username), unquote(parts.password or "")
    else:
        raise UsageError(f"A password would travel unencrypted to {url}. Use https.")
    return Endpoint(url, is_local, credentials)


def _from_netrc(host: str) -> tuple[str, str] | None:
    """This host's entry alone: a pin from git can name any host, so `default` is never sent."""
    file = Path(os.environ.get("NETRC") or Path.home() / ".netrc")
    if not file.is_file():
        return None
    try:
        entry = netrc.netrc(file).hosts.get(host)
    except netrc.NetrcParseError as error:
        raise UsageError(f"{file}:{error.lineno}: this is not in netrc's format.") from None
    return (entry[0], entry[2]) if entry else None
