"""The deployment files, as Compose itself reads them. No container is started."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.ledger.stores.sawtooth.containers import PARTS
from tests.programs import program

FOLDER = Path(__file__).parents[4] / "sawtooth"

pytestmark = pytest.mark.slow


def read(files):
    options = [part for file in files.split() for part in ("--file", FOLDER / f"{file}.yaml")]
    command = [program("docker-compose"), *options, "config", "--format", "json"]
    environment = {**os.environ, "SDGRANK_NODE": "/srv/node"}
    output = subprocess.run(command, check=True, capture_output=True, env=environment).stdout
    return json.loads(output)


def mounts(service):
    return {it["target"]: it for it in service.get("volumes", [])}


@pytest.mark.parametrize(
    ("files", "count"),
    [("compose", 1), ("compose.node", 1), ("compose.pbft", 5), ("compose.pbft compose.four", 4)],
)
def test_each_node_is_whole_private_and_keeps_its_keys_and_chain(files, count):
    services = read(files)["services"]
    prepare = services.pop("prepare", None)
    parts = [part for part in PARTS if part != "identity" or files != "compose"]
    assert set(services) == {f"{part}-{node}" for part in parts for node in range(count)}
    for node in range(count):
        validator, own = services[f"validator-{node}"], {f"{part}-{node}" for part in parts}
        (private,) = (name for name, it in validator["networks"].items() if it)
        assert validator["networks"][private]["aliases"] == ["validator"]
        assert {name for name, it in services.items() if private in it["networks"]} == own
        for target in ("/etc/sawtooth/keys", "/var/lib/sawtooth"):
            source = mounts(validator)[target]["source"]
            sources = [it["source"] for each in services.values() for it in mounts(each).values()]
            assert sources.count(source) == 1
        if prepare:
            assert prepare["command"][node] == f"validator-{node}"
            assert mounts(prepare)[f"/nodes/validator-{node}"]["source"] == f"keys-{node}"
    published = {
        (name, port["host_ip"], port["published"])
        for name, service in services.items()
        for port in service.get("ports", [])
    }
    peers = {("validator-0", "0.0.0.0", "8800")} if files == "compose.node" else set()
    assert published == peers | {
        (f"rest-api-{n}", "127.0.0.1", str(8008 + n)) for n in range(count)
    }


def test_the_scripts_pass_shellcheck():
    subprocess.run([program("shellcheck"), *FOLDER.glob("*.sh")], check=True)
