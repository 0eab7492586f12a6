"""The stand-in validator's REST API: the routes that the client calls, and faults on demand."""

import json
import re
import threading
from base64 import b64encode
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from google.protobuf.message import DecodeError

from tests.ledger.stores.sawtooth.sdk import pb
from tests.ledger.stores.sawtooth.stand_in import is_well_signed
from tests.ledger.stores.sawtooth.stand_in_governance import may_submit

RECORDED = {
    file.stem: json.loads(file.read_text())
    for file in sorted(Path(__file__).with_name("recorded").glob("*.json"))
}
# Sawtooth's own words for each error code.
ERRORS = {
    exchange["body"]["error"]["code"]: (exchange["status"], exchange["body"])
    for exchange in RECORDED.values()
    if exchange["status"] >= 400 and isinstance(exchange["body"], dict)
}
HANG_UP = (0, "")


@dataclass
class Request:
    path: str
    query: dict
    headers: dict
    body: bytes


def text(data):
    return b64encode(data).decode()


class RestApi:
    def __init__(self, validator, tls=None):
        self.validator = validator
        self.requests = []
        self.queue_limit = 300
        self.denied_keys = set()
        # A test replaces this to drop, delay or falsify a reply.
        self.answer = self.honest_answer
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.api = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"
        self.linked_url = self.url
        self.is_closed = False
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.is_closed = True
        self._server.shutdown()
        self._server.server_close()

    def posted(self):
        return [request.body for request in self.requests if request.path.endswith("/batches")]

    def honest_answer(self, request):
        if not self.validator.is_up:
            return ERRORS[17]
        if request.path == "/batches":
            return self._submit(request)
        if request.path == "/batch_statuses":
            return self._statuses(request.query)
        if request.path == "/peers":
            return 200, {"data": self.validator.peers, "link": self.linked_url}
        if request.path == "/receipts":
            notes = self.validator.receipts[request.query["id"]]
            receipt = {"transaction_id": request.query["id"], "data": list(map(text, notes))}
            return 200, {"data": [receipt], "link": self.linked_url}
        if request.path == "/blocks":
            header = {"block_num": str(len(self.validator.blocks) - 1)}
            return 200, {"data": [{"header": header, "header_signature": self.validator.head}]}
        if not re.fullmatch("/state(/.*)?", request.path):
            return 404, "404: Not Found"
        head = request.query.get("head", self.validator.head)
        if head not in self.validator.blocks:
            return ERRORS[70]
        if request.path == "/state":
            return self._list(request.query, head)
        address = request.path.removeprefix("/state/")
        if not re.fullmatch("[0-9a-f]{70}", address):
            return ERRORS[62]
        if address not in self.validator.blocks[head]:
            return ERRORS[75]
        data = text(self.validator.blocks[head][address])
        return 200, {"data": data, "head": head, "link": self.linked_url}

    def _submit(self, request):
        if len(request.body) > 10 * 2**20:
            return 413, "413: Request Entity Too Large"
        if request.headers.get("Content-Type") != "application/octet-stream":
            return ERRORS[42]
        try:
            batches = pb.BatchList.FromString(request.body).batches
        except DecodeError:
            return ERRORS[35]
        if not batches:
            return ERRORS[34]
        signers = {pb.BatchHeader.FromString(batch.header).signer_public_key for batch in batches}
        if signers & self.denied_keys or not all(map(is_well_signed, batches)):
            return ERRORS[30]
        if not all(may_submit(self.validator.state, batch) for batch in batches):
            return ERRORS[30]
        if len(self.validator.pending) + len(self.validator.stranded) >= self.queue_limit:
            return ERRORS[31]
        for batch in batches:
            self.validator.submit(batch)
        return 202, {"link": self.linked_url}

    def _statuses(self, query):
        validator, batch_id = self.validator, query.get("id")
        if not batch_id:
            return ERRORS[66]
        if not re.fullmatch("[0-9a-f]{128}", batch_id):
            return ERRORS[60]
        validator.wait_until(
            lambda: not validator.is_up or validator.status(batch_id) != "PENDING",
            int(query.get("wait", 0)),
        )
        if not validator.is_up:
            return ERRORS[18]
        with validator.changed:
            status, fault = validator.status(batch_id), validator.invalid.get(batch_id)
        faults = []
        if fault:
            faults.append({"id": fault[0], "message": fault[1], "extended_data": text(fault[2])})
        data = [{"id": batch_id, "status": status, "invalid_transactions": faults}]
        return 200, {"data": data, "link": self.linked_url}

    def _list(self, query, head):
        state, prefix = self.validator.blocks[head], query.get("address", "")
        limit = int(query.get("limit", 100))
        if len(prefix) % 2:
            return 500, RECORDED["state_list_odd_prefix"]["body"]
        if limit < 1:
            return ERRORS[53]
        addresses = sorted(address for address in state if address.startswith(prefix))
        if start := query.get("start"):
            if start not in addresses:
                return ERRORS[54]
            addresses = addresses[addresses.index(start) :]
        paging = {"limit": limit if "limit" in query else None, "start": start}
        if len(addresses) > limit:
            paging |= {"next": f"{self.linked_url}/state", "next_position": addresses[limit]}
        data = [{"address": each, "data": text(state[each])} for each in addresses[:limit]]
        return 200, {"data": data, "head": head, "link": self.linked_url, "paging": paging}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        api, url = self.server.api, urlsplit(self.path)
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(url.path, dict(parse_qsl(url.query)), dict(self.headers), content)
        api.requests.append(request)
        status, body, *headers = HANG_UP if api.is_closed else api.answer(request)
        if not status:
            self.close_connection = True
            return
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for header in [("Content-Length", len(data)), *headers]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = serve  # noqa: N815

    def log_message(self, *arguments):
        pass
