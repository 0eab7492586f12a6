import secrets
from contextlib import closing
from types import SimpleNamespace

import pytest

pytest.importorskip("sawtooth_sdk", reason="sawtooth-sdk does not install on this platform")

from sdgrank.ledger.client import keys
from sdgrank.ledger.contract.signing import Key
from sdgrank.ledger.network.genesis import genesis_batch
from sdgrank.ledger.network.operator import Operator
from sdgrank.ledger.stores.sawtooth import commit, rest
from sdgrank.ledger.stores.sawtooth.endpoint import parse_endpoint
from tests.ledger.chain import SECRETS
from tests.ledger.stores.sawtooth import containers
from tests.ledger.stores.sawtooth.processes import Processor
from tests.ledger.stores.sawtooth.stand_in import Validator
from tests.ledger.stores.sawtooth.stand_in_rest import RestApi

NODE_KEYS = [Key(secret) for secret in range(900, 905)]


@pytest.fixture(autouse=True)
def _no_netrc(monkeypatch, tmp_path):
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))


@pytest.fixture
def validator():
    """A stand-in validator of the test's own, with no processor."""
    validator = Validator()
    yield validator
    validator.stop()


@pytest.fixture
def api(validator):
    api = RestApi(validator)
    yield api
    api.close()


@pytest.fixture
def node(api):
    node = rest.Node(parse_endpoint(api.url))
    yield node
    node.close()


@pytest.fixture
def closed(validator, api):
    """The test's own stand-in as a secondary of five, with the keys of `chain` admitted."""
    validator.found(genesis_batch(NODE_KEYS[0], [key.public for key in NODE_KEYS]))
    admit(api.url, map(Key, SECRETS.values()))


def admit(url, writers):
    with closing(containers.connected(url)) as node:
        Operator(node, NODE_KEYS[0], print).admit([key.public for key in writers])


@pytest.fixture
def short_pauses(monkeypatch):
    monkeypatch.setattr(rest, "READ_PAUSES", (0.001, 0.001))
    monkeypatch.setattr(commit, "FIRST_PAUSE", 0.002)
    monkeypatch.setattr(commit, "LONGEST_PAUSE", 0.05)


@pytest.fixture
def processor(validator):
    processor = Processor(validator)
    yield processor
    processor.kill()


@pytest.fixture(scope="session")
def spare_secrets():
    return [secrets.randbits(200) for _ in range(8)]


@pytest.fixture(autouse=True)
def _admitted_keys(monkeypatch, spare_secrets):
    """The keys that a test makes are ones that a closed network has admitted."""
    unused = iter(spare_secrets)
    monkeypatch.setattr(keys, "secrets", SimpleNamespace(randbelow=lambda _: next(unused) - 1))


@pytest.fixture(scope="session")
def nodes(spare_secrets):
    """The URLs of one network that many tests share: a real one if SDGRANK_TEST_SAWTOOTH names
    its nodes, else the stand-in as a PBFT secondary, with the real processor."""
    writers = [Key(secret) for secret in (*SECRETS.values(), *spare_secrets)]
    if containers.URLS:
        with containers.admitted([key.public for key in writers]):
            yield containers.URLS
        return
    validator = Validator()
    validator.found(genesis_batch(NODE_KEYS[0], [key.public for key in NODE_KEYS]))
    api, processor = RestApi(validator), Processor(validator)
    admit(api.url, writers)
    yield [api.url]
    is_alive = processor.process.poll() is None
    processor.kill()
    api.close()
    validator.stop()
    assert is_alive, processor.log()
    assert not validator.internal_errors
    assert not validator.stranded


@pytest.fixture(params=range(len(containers.URLS) or 1), ids="node{}".format)
def network(request, nodes):
    return nodes[request.param]


@pytest.fixture
def where(network):
    return network
