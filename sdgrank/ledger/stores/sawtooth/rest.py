"""Sawtooth's REST API. Every request goes to the user's URL, whatever links a reply holds."""

import json
import ssl
import time
from base64 import b64decode
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import httpx

from sdgrank.core.canonical import Json
from sdgrank.core.errors import UnfinishedError
from sdgrank.core.phrases import quoted
from sdgrank.ledger.stores.sawtooth.endpoint import Endpoint

T = TypeVar("T")

CONNECT_SECONDS = 4.0
# With its validator down, the REST API accepts a request and then says nothing for minutes.
SILENCE_SECONDS = 8.0
REPLY_SECONDS = 120.0
REPLY_BYTES = 256 * 2**20
READ_PAUSES = (0.1, 0.3, 0.9, 2.0)
FIRST_POLL, LONGEST_POLL = 0.02, 0.25
PAGE_ENTRIES = 1000
MOST_PAGES = 100

BATCH_REJECTED, QUEUE_FULL, STATE_NOT_FOUND = 30, 31, 75
_PASSING_STATUSES = {408, 429, 502, 503, 504}


class NodeError(UnfinishedError):
    """The node gave no usable answer. `code` is Sawtooth's own, where it sent one."""

    def __init__(self, message: str, code: int | None = None) -> None:
        super().__init__(message)
        self.code = code


class UnreachableError(NodeError):
    """No connection was made, so nothing was sent."""


class SilentError(NodeError):
    """The request was sent, and may or may not have been carried out."""


class BusyError(NodeError):
    """A failure that tends to pass: a full queue, a restart, a dropped connection."""


@dataclass(frozen=True)
class Page:
    entries: dict[str, bytes]
    block: str  # the block as of which the entries were read
    next_address: str | None


@dataclass(frozen=True)
class BatchStatus:
    name: str  # COMMITTED, INVALID, PENDING or UNKNOWN
    message: str = ""
    extended_data: bytes = b""


class Node:
    def __init__(self, endpoint: Endpoint) -> None:
        self.url = endpoint.url
        self._http = httpx.Client(
            auth=endpoint.credentials,
            # The system's authorities, which hold an organisation's own; http needs none loaded.
            verify=ssl.create_default_context() if self.url.startswith("https") else False,
            trust_env=not endpoint.is_loopback,
        )

    def close(self) -> None:
        self._http.close()

    def value(self, address: str) -> bytes | None:
        try:
            return self._read(f"/state/{address}", {}, lambda body: _decode(body["data"]))
        except NodeError as error:
            if error.code == STATE_NOT_FOUND:
                return None
            raise

    def pages(self, prefix: str) -> Iterator[Page]:
        """All state under a prefix, in address order, as of one block."""
        block = start = None
        for _ in range(MOST_PAGES):
            query = {"address": prefix, "limit": str(PAGE_ENTRIES), "head": block, "start": start}
            page = self._read("/state", query, _page)
            addresses = [*page.entries, *filter(None, [page.next_address])]
            if (
                addresses != sorted(set(addresses))
                or (start and start not in page.entries)
                or not all(address.startswith(prefix) for address in addresses)
            ):
                raise NodeError(f"{self.url} listed other state than it was asked for.")
            yield page
            if not page.next_address:
                return
            block, start = page.block, page.next_address
        raise NodeError(f"A listing from {self.url} went on past {MOST_PAGES} pages.")

    def submit(self, batch_list: bytes) -> None:
        self._request("/batches", {}, lambda body: body["link"], content=batch_list)

    def status(self, batch_id: str, wait: int) -> BatchStatus:
        """The batch's status, after up to `wait` seconds if it is pending.

        The API's own `wait` is never used: if it ends as the batch commits, a 1.2.6 validator
        deadlocks.
        """
        deadline, pause = time.monotonic() + wait, FIRST_POLL
        while True:
            status = self._request("/batch_statuses", {"id": batch_id}, _batch_status)
            if status.name != "PENDING" or time.monotonic() >= deadline:
                return status
            time.sleep(pause)
            pause = min(1.25 * pause, LONGEST_POLL)

    def receipt(self, transaction_id: str) -> str:
        """What the processor noted on a committed transaction."""
        return self._read("/receipts", {"id": transaction_id}, _receipt)

    def peers(self) -> set[str]:
        return self._read("/peers", {}, lambda body: set(map(str, body["data"])))

    def newest_block(self) -> tuple[int, str]:
        return self._read("/blocks", {"limit": "1"}, _newest_block)

    def _read(self, path: str, query: dict[str, str | None], parse: Callable[[Json], T]) -> T:
        for pause in READ_PAUSES:
            try:
                return self._request(path, query, parse)
            except BusyError:
                time.sleep(pause)
        return self._request(path, query, parse)

    def _request(
        self,
        path: str,
        query: dict[str, str | None],
        parse: Callable[[Json], T],
        content: bytes | None = None,
    ) -> T:
        try:
            with self._http.stream(
                "GET" if content is None else "POST",
                self.url + path,
                params={name: value for name, value in query.items() if value},
                content=content,
                headers={"Content-Type": "application/octet-stream"} if content else None,
                timeout=httpx.Timeout(SILENCE_SECONDS, connect=CONNECT_SECONDS),
            ) as response:
                body = self._body(response)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise UnreachableError(f"Cannot reach {self.url}: {_cause(error)}.") from None
        except httpx.TimeoutException:
            raise SilentError(
                f"{self.url} did not answer in {SILENCE_SECONDS:g} s. Is its validator running?"
            ) from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise BusyError(f"The request to {self.url} failed: {_cause(error)}.") from None
        if not response.is_success:
            raise self._failure(response.status_code, body)
        try:
            return parse(json.loads(body))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise NodeError(f"{self.url} does not answer as Sawtooth's REST API does.") from None

    def _body(self, response: httpx.Response) -> bytearray:
        body, deadline = bytearray(), time.monotonic() + REPLY_SECONDS
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > REPLY_BYTES or time.monotonic() > deadline:
                raise NodeError(
                    f"A reply from {self.url} went on past "
                    f"{REPLY_BYTES // 2**20} MiB or {REPLY_SECONDS:g} s."
                )
        return body

    def _failure(self, status: int, body: bytearray) -> NodeError:
        try:
            error = json.loads(body)["error"]
            code, said = error["code"], f", {quoted(error['title'])}."
        except (ValueError, LookupError, TypeError, RecursionError):
            code, said = None, f". {_advice(status)}".rstrip()
        kind = BusyError if status in _PASSING_STATUSES else NodeError
        return kind(f"{self.url} answered HTTP {status}{said}", code)


def _advice(status: int) -> str:
    if status in (401, 403):
        return "Give a user name and password that it accepts, in ~/.netrc or in the URL."
    if status == 413:
        return "Raise the largest request size in the REST API or its proxy."
    if httpx.codes.is_redirect(status):
        return "Redirects are not followed: give the final URL."
    return "Is this the URL of Sawtooth's REST API?" if status == 404 else ""


def _cause(error: Exception) -> str:
    text = str(error)
    if "CERTIFICATE_VERIFY_FAILED" in text:
        return "its certificate is not trusted for this host (SSL_CERT_FILE names an authority)"
    if "WRONG_VERSION_NUMBER" in text:
        return "that port does not serve https"
    return text.rpartition("] ")[2].rstrip(".") or "no answer"


def _decode(text: str) -> bytes:
    return b64decode(text, validate=True)


def _page(body: Json) -> Page:
    entries = {str(entry["address"]): _decode(entry["data"]) for entry in body["data"]}
    following = body["paging"].get("next_position")
    return Page(entries, str(body["head"]), str(following) if following else None)


def _receipt(body: Json) -> str:
    (receipt,) = body["data"]
    return b"".join(map(_decode, receipt["data"])).decode(errors="replace")


def _newest_block(body: Json) -> tuple[int, str]:
    (block,) = body["data"]
    return int(block["header"]["block_num"]), str(block["header_signature"])


def _batch_status(body: Json) -> BatchStatus:
    (batch,) = body["data"]
    if batch["status"] not in ("COMMITTED", "INVALID", "PENDING", "UNKNOWN"):
        raise ValueError(batch["status"])
    fault = (batch.get("invalid_transactions") or [{}])[0]
    return BatchStatus(
        batch["status"], str(fault.get("message", "")), _decode(fault.get("extended_data", ""))
    )
