"""Where records come from: a file, or a database by URL. Imports no heavy library."""

import hashlib
import re
from dataclasses import dataclass, field, replace
from os import PathLike, fspath
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote, urlencode

from sdgrank.core.errors import UsageError

# One slash is enough: `Path` turns `//` into `/`.
_URL = re.compile(r"(?P<scheme>[a-z][a-z0-9]+)(\+\w+)?:(//|/)(?P<rest>.*)", re.I | re.S)
# The query comes last and runs to the end, so that its SQL needs no escaping.
_PARTS = re.compile(
    r"(?P<place>.*?)(\?(?=\w+=)(?P<options>.*?)&??((?<=[?&])query=(?P<query>.*))?)?", re.S
)
_SERVER = re.compile(
    r"((?P<user>[^:]*?)(:(?P<password>.*))?@)?"
    r"(?P<host>\[[\w:.]+\]|[^@:/]*)(:(?P<port>\d+))?(/(?P<dbname>[^@:/]*))?",
    re.S,
)
_SECRET = re.compile("password|secret|scram", re.I)


@dataclass(frozen=True)
class DatabaseUrl:
    """A database, and perhaps one of its tables or a query. It never shows a password."""

    system: str
    """`sqlite` or `postgresql`."""
    location: str
    """A SQLite file's path, or a server's `host:port/database`."""
    table: str | None = None
    query: str | None = field(default=None, repr=False)
    settings: dict[str, str] = field(default_factory=dict, repr=False, compare=False)
    """What the driver needs to connect."""

    @property
    def name(self) -> str:
        return self.table or Path(self.location).stem

    def with_table(self, table: str) -> "DatabaseUrl":
        return replace(self, table=table, query=None)

    def without_secrets(self) -> str:
        """For a file in git. Unlike a message, it keeps the user and the settings of TLS."""
        server = _SERVER.fullmatch(self.location)
        in_url = dict(_given(server)) if server else {}
        kept = {
            key: value
            for key, value in self.settings.items()
            if not _SECRET.search(key) and value != in_url.get(key)
        }
        kept |= {"table": self.table} if self.table else {}
        place = replace(self, table=None, query=None)
        return f"{place}?{urlencode(kept, safe='/', quote_via=quote)}" if kept else str(place)

    def __str__(self) -> str:
        place = self.location if self.system == "sqlite" else f"{self.system}://{self.location}"
        if self.query:  # Its conditions may name a person.
            return f"{place} (query {hashlib.sha256(self.query.encode()).hexdigest()[:8]})"
        return f"{place}?table={self.table}" if self.table else place


def is_url(text: str) -> bool:
    """Whether the text names a database rather than a file, as `file.db?table=visits` does too."""
    place = re.split(r"\?(?:table|query)=", text)[0]
    return bool(_URL.fullmatch(text)) or (place != text and Path(place).is_file())


def parse_source(source: "str | PathLike[str] | DatabaseUrl") -> Path | DatabaseUrl:
    if isinstance(source, DatabaseUrl):
        return source
    text = fspath(source)
    if not is_url(text):
        return Path(text)
    url = _URL.fullmatch(text)
    system = url["scheme"].lower() if url else "sqlite"
    parts = _PARTS.fullmatch(url["rest"] if url else text)
    assert parts
    options = dict(parse_qsl((parts["options"] or "").replace("+", "%2B")))
    table, query = options.pop("table", None), parts["query"]
    if query and not re.search(r"\s", query):
        query = unquote(query if "%20" in query else query.replace("+", " "))
    if table and query:
        raise UsageError("Give a database's URL either ?table=NAME or ?query=SQL, not both.")
    if system == "sqlite":
        path = unquote(parts["place"].removeprefix("/")) if url else parts["place"]
        return DatabaseUrl(system, path, table, query)
    if system not in ("postgresql", "postgres"):
        raise UsageError(
            f"sdgrank cannot read from {system}:// URLs. Give a file, or a URL that starts with "
            "postgresql:// or sqlite:///, or pass a DataFrame in Python."
        )
    server = _SERVER.fullmatch(parts["place"])
    if not server:
        raise UsageError(
            "Write the URL as postgresql://USER@HOST:PORT/DATABASE?table=NAME, and put the "
            "password in PGPASSWORD or ~/.pgpass."
        )
    settings = {key: unquote(it).strip("[]" * (key == "host")) for key, it in _given(server)}
    port = f":{server['port']}" if server["port"] else ""
    location = f"{server['host']}{port}/{server['dbname'] or ''}"
    return DatabaseUrl("postgresql", location, table, query, settings | options)


def _given(server: re.Match[str]) -> list[tuple[str, str]]:
    return [(key, value) for key, value in server.groupdict().items() if value]
