"""The real processor, over ZeroMQ, beside the stand-in validator."""

import json
import random
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from sdgrank.ledger.contract.refusal import RefusalError
from sdgrank.ledger.stores.location import open_store
from sdgrank.ledger.stores.sawtooth import layout
from sdgrank.ledger.stores.sawtooth.commit import commit
from sdgrank.ledger.stores.sawtooth.family import LASTING_REFUSALS
from sdgrank.ledger.stores.sawtooth.wire import Transaction, sign_batch
from tests.ledger.chain import FOUNDER, Chain, resigned
from tests.ledger.stores.sawtooth.processes import Processor
from tests.ledger.stores.sawtooth.raw import carrying

ODD_VALUES = [
    None,
    True,
    -1,
    0,
    10**14,
    "",
    "1/0",
    "1e999",
    "\n\0",
    "é" * 300,
    [],
    [[]],
    {},
    {"": 1},
]


@pytest.fixture
def chain():
    return Chain.ranked()


@pytest.fixture
def store(api, chain):
    with open_store(api.url, chain.head.ledger) as store:
        yield store


def with_odd_value(document, chance):
    """The document with one part of it, at any depth, replaced or dropped."""
    if not document or not isinstance(document, dict | list) or chance.random() < 0.1:
        return chance.choice(ODD_VALUES)
    copy = document.copy()
    place = chance.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    if chance.random() < 0.1:
        del copy[place]
    else:
        copy[place] = with_odd_value(copy[place], chance)
    return copy


def odd_payload(chain, chance):
    """Mostly well signed, by a key with the role, at the right place: the deep checks are met."""
    raw = chance.choice(chain.raws)
    if chance.random() < 0.15:
        cut = chance.randrange(len(raw))
        return raw[:cut] + chance.randbytes(chance.randrange(4)) + raw[cut + chance.randrange(9) :]
    document = json.loads(raw)
    body = with_odd_value(document["body"], chance)
    if document["kind"] == "evaluations" and isinstance(body, dict):
        body["spec"] = chain.head.spec
    return resigned(
        raw, FOUNDER, body=body, position=chain.head.length + 1, previous=chain.head.hash
    )


def verdict(node, chain, payload, version=layout.VERSION_1):
    """The processor's own code and words, with no second opinion from the client."""
    batch = carrying(chain, payload, version)
    status = commit(node, batch, print)
    if status.name == "INVALID":
        code = status.extended_data.decode()
        assert version == layout.VERSION_1 or code not in LASTING_REFUSALS
        return code, status.message
    code, _, reason = node.receipt(batch.transaction_ids[0]).partition(": ")
    assert not code or (version == layout.VERSION_2 and code in LASTING_REFUSALS)
    return (code, reason) if code else None


def contracts_verdict(chain, payload):
    try:
        chain.append(payload)
    except RefusalError as refusal:
        return refusal.code, refusal.reason
    return None


@pytest.mark.parametrize("count", [150, pytest.param(3000, marks=pytest.mark.slow)])
def test_no_payload_stops_the_processor_or_parts_it_from_the_contract(
    validator, processor, node, store, chain, count
):
    chain.release()
    chain.revoke("scientist", FOUNDER)
    chain.grant("scientist", FOUNDER)
    store.extend(chain.raws, FOUNDER)
    chance, codes = random.Random(count), set()
    hostile = [b"", b"\xff", b"[" * 10**6, b'{"format":"\\ud800"}', b"9" * 10**5, bytes(5 * 2**20)]
    for number in range(count):
        payload = hostile[number] if number < len(hostile) else odd_payload(chain, chance)
        if payload not in chain.raws:
            expected = contracts_verdict(chain, payload)
            assert verdict(node, chain, payload, chance.choice(layout.VERSIONS)) == expected
            codes.add(expected and expected[0])
    assert len(codes) >= 5
    assert (list(store.statements()), store.state()) == (chain.raws, chain.values)
    assert (processor.process.poll(), validator.internal_errors) == (None, [])


def test_a_transaction_reaches_only_the_ledger_that_it_names(validator, processor, node, chain):
    foreign = Chain().raws[0]
    assert verdict(node, chain, foreign)[0] == "other-ledger"
    read_only = Transaction(layout.FAMILY, layout.VERSION_1, [], "", foreign)
    assert commit(node, sign_batch([read_only], FOUNDER), print).name == "INVALID"
    assert (validator.state, processor.process.poll()) == ({}, None)


def test_a_bug_in_the_contract_is_a_refusal_and_not_a_stalled_chain(validator, node, chain):
    bug = "from sdgrank.ledger.contract.apply import KINDS\n"
    bug += "KINDS['grant'] = (None, lambda *_: 1 / 0)"
    processor = Processor(validator, prelude=bug)
    try:
        assert verdict(node, chain, chain.raws[0]) is None
        assert verdict(node, chain, chain.raws[1], layout.VERSION_2)[0] == "failed"
        assert (processor.process.poll(), validator.internal_errors) == (None, [])
        assert "ZeroDivisionError" in processor.log()
    finally:
        processor.kill()


@pytest.mark.parametrize("part", ["validator", "processor"])
def test_a_restart_in_mid_write_loses_and_repeats_nothing(validator, api, store, chain, part):
    processors = [Processor(validator)]
    store.extend(chain.raws[:-1], FOUNDER)
    is_writing = threading.Event()

    def hold_the_write():
        validator.mid_write = None
        is_writing.set()
        if part == "processor":
            processors[0].kill()
        else:
            validator.wait_until(lambda: not validator.is_up)

    validator.mid_write = hold_the_write
    try:
        with ThreadPoolExecutor(1) as pool:
            write = pool.submit(store.append, chain.raws[-1], FOUNDER)
            assert is_writing.wait(60)
            if part == "processor":
                processors.append(Processor(validator))
            else:
                validator.stop()
                validator.start()
            write.result()
    finally:
        for processor in processors:
            processor.kill()
    assert (list(store.statements()), store.state()) == (chain.raws, chain.values)
    assert (len(set(api.posted())), validator.invalid) == (2, {})


@pytest.mark.parametrize(("number", "is_validator_up"), [(signal.SIGTERM, 1), (signal.SIGINT, 0)])
def test_a_signal_stops_it_cleanly(validator, processor, store, chain, number, is_validator_up):
    store.append(chain.raws[0], FOUNDER)
    if not is_validator_up:
        validator.stop()
    processor.process.send_signal(number)
    assert processor.process.wait(30) == 0
    assert not validator.processors
    assert "Traceback" not in processor.log()


def test_a_signal_in_mid_write_does_not_turn_it_into_a_refusal(validator, processor, store, chain):
    def interrupt():
        processor.process.terminate()
        time.sleep(0.1)

    validator.mid_write = interrupt
    store.append(chain.raws[0], FOUNDER)
    assert (len(validator.committed), validator.invalid) == (1, {})
    assert processor.process.wait(30) == 0


@pytest.mark.parametrize("url", ["localhost:4004", "http://localhost:8008", "tcp://localhost:0"])
def test_a_url_that_is_no_component_port_is_a_wrong_call(run, url):
    assert "tcp://HOST:4004" in run("processor", "--connect", url, status=2).said
