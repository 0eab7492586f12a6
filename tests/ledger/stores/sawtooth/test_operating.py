"""`sdgrank network` on a running network, which is the stand-in."""

import json
from pathlib import Path

import pytest

from sdgrank.ledger.contract.signing import Key
from sdgrank.ledger.stores.sawtooth import layout, settings
from tests.ledger.chain import MANAGER, OUTSIDER, SCIENTIST, Chain
from tests.ledger.stores.sawtooth import stand_in_governance as governance
from tests.ledger.stores.sawtooth.raw import in_process
from tests.ledger.stores.sawtooth.sdk import pb

NODES = [Key(secret).public for secret in range(900, 905)]
VERSION_1_FAMILIES = [
    {"family": "sdgrank", "version": "1", "namespaces": ["6c4b37"]},
    {"family": "sawtooth_settings", "version": "1.0", "namespaces": ["000000"]},
]


@pytest.fixture(autouse=True)
def _operator(folder, validator, api, team, monkeypatch):
    for name, secret in (("founding", 900), ("joining", 901), ("foreign", 77)):
        Path(name).mkdir()
        Path(name, "validator.priv").write_text(f"{secret:064x}\n")
    monkeypatch.setenv("SDGRANK_NODE", "founding")
    monkeypatch.setenv("SDGRANK_LEDGER", api.url)
    validator.families[layout.FAMILY] = in_process


@pytest.fixture
def status(run):
    return lambda: run("network", "status", "--format", "json").json()


@pytest.fixture
def older(validator):
    """Four nodes as the first release founded them, and a ledger on them."""
    chain = Chain.staffed()
    chain.revoke("scientist", SCIENTIST)
    for raw in chain.raws:
        in_process(raw, validator.state)
    for name, value in {
        settings.VOTERS: NODES[0],
        settings.MEMBERS: json.dumps(NODES[:4], separators=(",", ":")),
        settings.FAMILIES: json.dumps(VERSION_1_FAMILIES, indent=2),
    }.items():
        governance.set_setting(validator.state, name, value)
    validator.peers = [f"tcp://validator-{number}:8800" for number in range(1, 5)]
    return chain


@pytest.mark.usefixtures("closed")
def test_a_key_writes_only_while_it_is_admitted(run, paper, status):
    key = run("key", "new", "ada", "--format", "json").json()["key"]
    assert "network admit" in run("ledger", "init", "--key", "ada", status=1).said
    assert run("network", "admit", "ada", "--node", "joining").said == "Admitted."
    assert "already" in run("network", "admit", key).said
    assert key in status()["writers"]
    run("ledger", "init", "--key", "ada")
    assert run("network", "dismiss", "ada").said == "Dismissed."
    assert "network admit" in run("record", "spec", "--key", "ada", status=1).said
    assert "4 of the 5 members running. This node has 4 peers." in run("network", "status").said


@pytest.mark.usefixtures("closed")
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("dismiss", NODES[3]), "is a node's"),
        (("admit", Key(50).public, "--node", "foreign"), "of the same network?"),
        (("admit", Key(50).public, "--node", "nowhere"), "not a node's folder"),
        (("admit", "nobody"), "There is no key"),
        (("upgrade", "--add-node", Key(50).public), "takes a vote"),
    ],
)
def test_a_change_that_would_be_refused_is_not_sent(run, api, arguments, words):
    api.requests.clear()
    assert words in run("network", *arguments, status=1).said
    assert api.posted() == []


@pytest.mark.usefixtures("closed")
def test_a_new_network_needs_no_upgrade(run):
    assert "up to date" in run("network", "upgrade").said


def test_an_older_network_takes_statements_before_and_after_its_upgrade(run, api, older, status):
    def version_of_a_write(key):
        run("ledger", "grant", "scientist", key.public, "--key", "founder")
        (transaction,) = pb.BatchList.FromString(api.posted()[-1]).batches[0].transactions
        return pb.TransactionHeader.FromString(transaction.header).family_version

    older.pin(Path("ledger.pin"))
    assert version_of_a_write(Key(50)) == "1"
    assert "Any key may submit" in run("network", "status").said
    assert "network upgrade" in run("network", "admit", OUTSIDER.public, status=1).said
    assert "is not in" in run("network", "upgrade", "--node", "joining", status=1).said
    assert run("network", "upgrade", "--add-node", NODES[4]).said == "Upgraded."
    assert version_of_a_write(Key(51)) == "2"
    writers = set(status()["writers"])
    assert {MANAGER.public, Key(50).public} <= writers
    assert not {SCIENTIST.public, OUTSIDER.public} & writers
    assert status()["validators"] == NODES
    assert "up to date" in run("network", "upgrade", "--add-node", NODES[4]).said
    run("ledger", "log")


@pytest.mark.parametrize("families", [[], [*VERSION_1_FAMILIES, {"family": "xo", "version": "1"}]])
def test_a_network_that_others_use_is_not_closed(run, validator, api, older, families):
    governance.set_setting(validator.state, settings.FAMILIES, json.dumps(families))
    assert "other applications" in run("network", "upgrade", status=1).said
    assert api.posted() == []


def test_a_file_is_no_network(run):
    assert "REST API" in run("network", "status", "--url", "ledger.db", status=2).said
