"""From cards to each node's folder. Nothing is started."""

import json
import stat
import tomllib
from pathlib import Path

import pytest

from sdgrank.ledger.network import folder as folder_module
from sdgrank.ledger.network.folder import prepare_local

NAMES = "abcde"


@pytest.fixture
def cards(run):
    made = [run("network", "new-node", f"{name}.example", "--node", name) for name in NAMES]
    return [result.stdout.strip() for result in made]


@pytest.fixture
def founded(run, cards):
    run("network", "found", *cards, "--node", "a")
    return Path("network.json")


def config(folder):
    return tomllib.loads(Path(folder, "validator.toml").read_text())


def test_every_pair_is_joined_under_one_secret_that_no_shared_file_holds(run, founded):
    for name in NAMES[1:]:
        assert "compose.node.yaml" in run("network", "join", founded, "--node", name).said
    configs = [config(name) for name in NAMES]
    pairs = {(it["endpoint"], peer) for it in configs for peer in it["peers"]}
    assert len(pairs) == 20
    assert all(it["roles"] == {"network": "challenge"} for it in configs)
    ((public, private),) = {(it["network_public_key"], it["network_private_key"]) for it in configs}
    shared = founded.read_text()
    assert folder_module.NodeFolder(Path("b")).shared_secret().hex() not in shared
    assert private not in shared
    assert [name for name in NAMES if Path(name, "genesis.batch").exists()] == ["a"]
    for file in ("b/validator.priv", "b/validator.toml"):
        assert stat.S_IMODE(Path(file).stat().st_mode) == 0o600
    zmq = pytest.importorskip("zmq")
    assert zmq.curve_public(private.encode()).decode() == public


def moved(document):
    document["members"][2]["card"] = document["members"][2]["card"].replace("c.ex", "evil.ex")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (moved, "was changed after"),
        (lambda document: document["members"].pop(), "was changed after"),
        (lambda document: document["members"].pop(0), "was changed after"),
        (lambda document: document["members"].pop(1), "does not list this node"),
        (lambda document: document.pop("members"), "is not what"),
        (lambda document: document["members"][1].update(secret="00"), "is not what"),
    ],
)
def test_a_changed_file_configures_nothing(run, founded, change, words):
    document = json.loads(founded.read_text())
    change(document)
    founded.write_text(json.dumps(document))
    assert words in run("network", "join", founded, "--node", "b", status=1).said
    assert not Path("b/validator.toml").exists()


def test_nothing_of_a_node_is_overwritten(run, cards, founded):
    before = {file: file.read_bytes() for file in Path("a").iterdir()}
    run("network", "new-node", "other.example", "--node", "a", status=1)
    assert "already" in run("network", "found", *cards, "--node", "a", status=1).said
    assert "already" in run("network", "join", founded, "--node", "a", status=1).said
    assert {file: file.read_bytes() for file in Path("a").iterdir()} == before


def test_a_list_that_cannot_be_a_network_is_refused(run, cards):
    private = Path("b/validator.priv").read_text().strip()
    for given, words in (
        (cards[:3], "takes 4 to"),
        ([*cards, cards[1]], "Two nodes have"),
        ([*cards[:4], cards[4].replace("e.example", "d.example")], "tcp://d.example:8800"),
        ([*cards[:4], f"{private}@b.example"], "KEY@HOST:PORT"),
    ):
        said = run("network", "found", *given, "--node", "a", status=2).said
        assert words in said
        assert private not in said
    assert not Path("network.json").exists()


def test_four_nodes_are_told_that_they_bear_no_loss(run, cards):
    assert "any one is down" in run("network", "found", *cards[1:4], "--node", "a").said


@pytest.mark.parametrize("address", ["tcp://a.example", 'a"b', "a.example:0", "a.example:70000"])
def test_an_address_is_a_host_and_a_port(run, address):
    run("network", "new-node", address, "--node", "a", status=2)
    assert not Path("a").exists()


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_local_nodes_are_prepared_once(tmp_path):
    paths = [tmp_path / name for name in NAMES]
    members, before = prepare_local(paths), contents(tmp_path)
    assert (prepare_local(paths), contents(tmp_path)) == (members, before)
    assert (paths[0] / "genesis.batch").stat().st_size


def test_an_interrupted_preparation_still_gives_a_genesis(tmp_path, monkeypatch):
    paths = [tmp_path / name for name in NAMES]
    with monkeypatch.context() as patch:
        patch.setattr(folder_module, "genesis_batch", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            prepare_local(paths)
    prepare_local(paths)
    assert (paths[0] / "genesis.batch").stat().st_size


def test_keys_of_an_older_network_get_one_secret_and_no_second_genesis(tmp_path):
    paths = [tmp_path / name for name in NAMES]
    for number, path in enumerate(paths[:4], 1):
        path.mkdir()
        (path / "validator.priv").write_text(f"{number:064x}\n")
    four = prepare_local(paths[:4])
    assert prepare_local(paths)[:4] == four
    assert len({config(path)["network_private_key"] for path in paths}) == 1
    assert not list(tmp_path.rglob("genesis.batch"))
