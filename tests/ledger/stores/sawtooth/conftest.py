import os

import pytest

pytest.importorskip("sawtooth_sdk", reason="sawtooth-sdk does not install on this platform")

from sdgrank.ledger.stores.sawtooth import commit, rest
from sdgrank.ledger.stores.sawtooth.endpoint import parse_endpoint
from tests.ledger.stores.sawtooth.processes import Processor
from tests.ledger.stores.sawtooth.stand_in import Validator
from tests.ledger.stores.sawtooth.stand_in_rest import RestApi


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
def nodes():
    """The URLs of one network that many tests share: a real one if SDGRANK_TEST_SAWTOOTH names
    its nodes, else the stand-in with the real processor."""
    if urls := os.environ.get("SDGRANK_TEST_SAWTOOTH", "").replace(",", " ").split():
        yield urls
        return
    validator = Validator()
    api, processor = RestApi(validator), Processor(validator)
    yield [api.url]
    is_alive = processor.process.poll() is None
    processor.kill()
    api.close()
    validator.stop()
    assert is_alive, processor.log()
    assert not validator.internal_errors


@pytest.fixture
def network(nodes):
    return nodes[0]


@pytest.fixture
def where(network):
    return network
