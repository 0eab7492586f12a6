"""The stand-in answers as a real validator was recorded to."""

import json
import re
import threading
from base64 import b64decode

import httpx
import pytest

from sdgrank.ledger.network.genesis import genesis_batch
from tests.ledger.chain import FOUNDER
from tests.ledger.stores.sawtooth import record_pbft
from tests.ledger.stores.sawtooth import stand_in_governance as governance
from tests.ledger.stores.sawtooth.sdk import pb
from tests.ledger.stores.sawtooth.stand_in import InvalidError
from tests.ledger.stores.sawtooth.stand_in_rest import RECORDED


def batch_of(name):
    return pb.BatchList.FromString(b64decode(RECORDED[name]["request_base64"])).batches[0]


def asked_for(name, parameter):
    return httpx.URL(RECORDED[name]["path"]).params[parameter]


def refuse(payload, state):
    raise InvalidError("key already exists: alpha", b"E_EXISTS")


def arrange(name, validator, api):
    """Bring the stand-in to where the real node was. The recordings lack some batches' bytes,
    so those take the bytes of another and their own ids."""
    batch = batch_of("post_batches_ok")
    validator.families["demo"] = lambda payload, state: None
    if name.startswith("state_"):
        pages = [RECORDED[f"state_list_page{number}"]["body"] for number in (1, 2)]
        validator.blocks[asked_for("state_old_head", "head")] = {}
        validator.blocks[pages[0]["head"]] = {
            entry["address"]: b64decode(entry["data"]) for page in pages for entry in page["data"]
        }
    elif re.search("committed|duplicate|invalid", name):
        if name == "status_invalid":
            validator.families["demo"] = refuse
            (status,) = RECORDED[name]["body"]["data"]
            batch.header_signature = status["id"]
            batch.transactions[0].header_signature = status["invalid_transactions"][0]["id"]
        validator.submit(batch)
        validator.wait_until(lambda: not validator.pending)
    elif re.search("pending|dies", name):
        validator.families.clear()
        batch.header_signature = asked_for(name, "id")
        validator.submit(batch)
        if "dies" in name:
            threading.Timer(0.3, validator.stop).start()
    elif name.startswith("validator_down"):
        validator.stop()
    elif name == "post_batches_queue_full":
        api.queue_limit = 0
    elif name == "post_batches_signer_not_permitted":
        api.denied_keys = {pb.BatchHeader.FromString(batch_of(name).header).signer_public_key}


def without_links(body):
    """Links are compared for presence alone, since the client follows none."""
    if not isinstance(body, dict):
        return body
    return {key: key in ("link", "next") or without_links(value) for key, value in body.items()}


@pytest.mark.parametrize("name", RECORDED)
def test_reply_is_the_recorded_one(name, validator, api):
    exchange = RECORDED[name]
    arrange(name, validator, api)
    content = b64decode(exchange.get("request_base64") or "")
    if name == "post_batches_too_large":
        content = bytes(10 * 2**20 + 1)

    with httpx.Client(verify=False, trust_env=False, timeout=30) as client:
        reply = client.request(
            exchange["method"],
            api.url + exchange["path"].replace("wait=3", "wait=1"),
            content=content,
            headers={"Content-Type": exchange.get("request_content_type", "text/plain")},
        )

    body = reply.json() if "json" in exchange["content_type"] else reply.text
    assert reply.status_code == exchange["status"]
    assert without_links(body) == without_links(exchange["body"])


def essence(path, body):
    """What two networks with the same history must agree on: no links, block ids or host names."""
    if path == "/peers":
        return len(body["data"])
    if path.startswith("/receipts"):
        return [b64decode(note).partition(b":")[0] for note in body["data"][0]["data"]]
    return body.get("data", body.get("error"))


def test_it_follows_a_recorded_pbft_secondary_step_by_step(validator, api, processor):
    recording = json.loads(record_pbft.FILE.read_text())
    validator.found(b64decode(recording["genesis_base64"]))
    with httpx.Client(base_url=api.url, verify=False, trust_env=False, timeout=30) as client:
        for step in recording["steps"]:
            if "stopped" in step:
                del validator.peers[: step["stopped"]]
                continue
            path = step["path"].replace("wait=3", "wait=1")
            if content := b64decode(step.get("request_base64", "")):
                headers = {"Content-Type": "application/octet-stream"}
                reply = client.post(path, content=content, headers=headers)
            else:
                reply = client.get(path)
            assert reply.status_code == step["status"], step["note"]
            assert essence(path, reply.json()) == essence(path, step["body"]), step["note"]


def test_todays_genesis_gives_the_state_of_the_recorded_network(validator):
    listings = [
        step["body"]["data"] for step in json.loads(record_pbft.FILE.read_text())["steps"][:2]
    ]
    real = {it["address"]: b64decode(it["data"]) for listing in listings for it in listing}
    validator.found(genesis_batch(FOUNDER, governance.members(real)))
    assert validator.state == real
