"""Records recorded/pbft/secondary.json from a new network of five, which nothing else may use.

python -m tests.ledger.stores.sawtooth.record_pbft FOLDER, with SDGRANK_TEST_COMPOSE and
SDGRANK_TEST_SAWTOOTH set. FOLDER is a copy of the founder's.
"""

import json
import sys
import time
from base64 import b64encode
from pathlib import Path

import httpx

from sdgrank.ledger.contract.signing import Key
from sdgrank.ledger.network import policies
from sdgrank.ledger.network.folder import NodeFolder
from sdgrank.ledger.stores.sawtooth import layout, settings, wire
from tests.ledger.chain import FOUNDER, OUTSIDER, SCIENTIST, Chain
from tests.ledger.stores.sawtooth import containers
from tests.ledger.stores.sawtooth.raw import carrying

FILE = Path(__file__).with_name("recorded") / "pbft" / "secondary.json"


class Recorder:
    def __init__(self, url):
        self.steps = []
        self._http = httpx.Client(base_url=url, trust_env=False, timeout=30)

    def get(self, note, path):
        self._note(note, path, self._http.get(path))

    def at_block_0(self, note, path):
        block = self._http.get("/blocks").json()["data"][-1]["header_signature"]
        self._note(note, path, self._http.get(f"{path}&head={block}"))

    def send(self, note, batch, wait=20):
        headers = {"Content-Type": "application/octet-stream"}
        reply = self._http.post("/batches", content=batch.body, headers=headers)
        self._note(note, "/batches", reply, request_base64=b64encode(batch.body).decode())
        if reply.is_success:
            self.get(note, f"/batch_statuses?id={batch.id}&wait={wait}")
        return batch

    def refused(self, note, batch):
        self.get(note, f"/receipts?id={self.send(note, batch).transaction_ids[0]}")

    def _note(self, note, path, reply, **more):
        status, body = reply.status_code, reply.json()
        self.steps.append({"note": note, "path": path, **more, "status": status, "body": body})


def record(founder):
    validators = settings.validators(containers.connected(containers.URLS[0]))
    writers = policies.set_policy(policies.WRITERS, [*validators, FOUNDER.public])
    chain, node = Chain(), Recorder(containers.URLS[-1])
    at = layout.AddressLayout(chain.head.ledger)

    def grant(author, secret):
        body = {"role": "scientist", "key": Key(secret).public, "name": ""}
        return chain.signed("grant", body, author)

    node.at_block_0("The settings", f"/state?address={settings.NAMESPACE}")
    node.at_block_0("The policies and roles", f"/state?address={policies.NAMESPACE}")
    node.get("All peers", "/peers")
    node.send("An operator admits a key", wire.sign_batch([writers], founder.key()))
    node.send("A stranger", carrying(chain, chain.raws[0], carrier=OUTSIDER))
    node.send("A writer's setting", wire.sign_batch([settings.proposal("a", "b")], FOUNDER))
    node.send("A writer's policy", wire.sign_batch([writers], FOUNDER))
    node.send("A valid statement", carrying(chain, chain.raws[0]))
    node.refused("A missing role", carrying(chain, grant(SCIENTIST, 100)))
    node.get("It left no trace", f"/state/{at.statement(2)}")
    node.send("The winner of a race", carrying(chain, grant(FOUNDER, 100)))
    node.refused("The loser", carrying(chain, grant(FOUNDER, 101)))
    node.get("The winner's place", f"/state/{at.statement(2)}")
    old = carrying(chain, grant(FOUNDER, 102), layout.VERSION_1)
    node.send("A loser in version 1", old, wait=3)
    node.send("No statement", carrying(chain, b"{}"), wait=3)
    chain = Chain()
    node.send("A valid statement behind them", carrying(chain, chain.raws[0]))
    node.get("The loser in version 1 is still queued", f"/batch_statuses?id={old.id}")
    containers.compose("stop", *containers.services(1, 2))
    time.sleep(3)
    node.steps.append({"note": "Two nodes stop", "stopped": 2})
    node.get("The peers that are left", "/peers")
    node.send("A valid statement with no quorum", carrying(chain, grant(FOUNDER, 100)), wait=3)
    containers.start(*containers.services(1, 2))
    genesis = b64encode(founder.genesis_file.read_bytes()).decode()
    FILE.write_text(json.dumps({"genesis_base64": genesis, "steps": node.steps}, indent=1) + "\n")


if __name__ == "__main__":
    record(NodeFolder(Path(sys.argv[1])))
