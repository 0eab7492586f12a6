"""The stand-in answers as a real validator was recorded to."""

import re
import threading
from base64 import b64decode

import httpx
import pytest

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
