"""`ledger push`, against a stand-in network in memory."""

import itertools
import json
from pathlib import Path

import pytest

from sdgrank.core.errors import UnfinishedError
from sdgrank.ledger.stores import location as where
from tests.ledger.chain import FOUNDER, OUTSIDER, Chain
from tests.ledger.conformance import PushConformance, change, pin

URL = "http://node.invalid:8008"


@pytest.fixture
def nodes(monkeypatch):
    nodes = {}

    def node(url, ledger, progress):
        return nodes.setdefault(where.shown(url), Chain(where.shown(url), founder=None))

    monkeypatch.setattr(where, "_sawtooth_store", node)
    return nodes


@pytest.fixture
def network(nodes):
    return URL


@pytest.fixture
def fail_after(nodes, monkeypatch):
    def fail_after(statements):
        node = nodes[URL] = Chain(URL, founder=None)
        calls = itertools.count()

        def append(raw, carrier):
            if next(calls) == statements:
                raise UnfinishedError("The node went away.")
            Chain.append(node, raw)

        node.append = append

    return fail_after


class TestPush(PushConformance):
    @pytest.mark.parametrize("sent", range(4))
    def test_at_no_point_can_both_copies_be_added_to(self, run, recorded, fail_after, sent):
        fail_after(sent)
        run("ledger", "push", URL, status=3)
        change("spec.yaml", "Education", "Schooling")
        run("record", "spec", status=1 if sent else 0)
        run("record", "spec", "--ledger", URL, status=1)
        run("ledger", "push", URL)
        run("record", "spec")

    def test_a_sealed_file_goes_to_no_second_network(self, run, recorded, nodes):
        run("ledger", "push", URL)
        assert (
            "sealed ledger.db for" in run("ledger", "push", "http://other.invalid", status=1).said
        )
        assert not nodes["http://other.invalid"].raws

    def test_only_an_admin_sends_anything(self, run, recorded, nodes):
        run("key", "new", "outsider")
        assert "role admin" in run("ledger", "push", URL, "--key", "outsider", status=1).said
        assert not nodes[URL].raws

    def test_credentials_reach_no_file_and_no_message(self, run, recorded, nodes):
        said = run("ledger", "push", "http://me:hunter2@node.invalid:8008/?token=hunter2").said
        assert pin()["where"] == URL
        assert "hunter2" not in said + run("ledger", "log").said
        assert b"hunter2" not in Path("ledger.db").read_bytes()

    def test_the_sealed_file_says_so_in_its_audit(self, run, recorded, network):
        run("ledger", "push", URL)
        assert f"goes on at {URL}" in run("audit", "--ledger", "ledger.db").said


def test_a_network_that_has_forked_leaves_the_file_unsealed(run, folder, nodes, team):
    chain = Chain.ranked()
    chain.save(folder)
    nodes[URL] = chain.copy(4)
    nodes[URL].where = URL
    nodes[URL].grant("admin", OUTSIDER)
    assert "Statement 5 of" in run("ledger", "push", URL, "--key", FOUNDER.name, status=1).said
    assert len(json.loads(run("ledger", "log", "--format", "json").stdout)["statements"]) == 6
