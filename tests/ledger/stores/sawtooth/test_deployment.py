"""The deployment files, as Compose itself reads them. No container is started."""

import json
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from sdgrank.ledger.stores.sawtooth import layout
from tests.programs import program

FOLDER = Path(__file__).parents[4] / "sawtooth"
PARTS = ("validator", "engine", "settings", "processor", "rest-api")


@pytest.mark.slow
@pytest.mark.parametrize(("file", "count"), [("compose.yaml", 1), ("compose.pbft.yaml", 4)])
def test_each_node_is_whole_private_and_keeps_its_chain(file, count):
    command = [program("docker-compose"), "--file", FOLDER / file, "config", "--format", "json"]
    services = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)[
        "services"
    ]
    assert set(services) == {f"{part}-{node}" for part in PARTS for node in range(count)}
    users = Counter(it["source"] for each in services.values() for it in each.get("volumes", []))
    for node in range(count):
        validator, *others = (services[f"{part}-{node}"] for part in PARTS)
        assert validator["environment"] == {"NODE": str(node), "NODES": str(count)}
        mounts = {it["target"]: it for it in validator["volumes"]}
        for private in (mounts["/etc/sawtooth/keys"], mounts["/var/lib/sawtooth"]):
            assert (private["type"], users[private["source"]]) == ("volume", 1)
        for service in others:
            assert f"tcp://validator-{node}:" in " ".join(service["command"])
    published = {
        (name, port["host_ip"], port["published"])
        for name, service in services.items()
        for port in service.get("ports", [])
    }
    assert published == {(f"rest-api-{n}", "127.0.0.1", str(8008 + n)) for n in range(count)}


def test_the_allowed_families_hold_this_one_to_its_namespace():
    script = (FOLDER / "validator.sh").read_text()
    families = json.loads(re.search("families='(.*?)'", script, re.DOTALL)[1])
    ours = {"family": layout.FAMILY, "version": layout.VERSION, "namespaces": [layout.NAMESPACE]}
    assert ours in families


@pytest.mark.slow
def test_the_validators_script_passes_shellcheck():
    subprocess.run([program("shellcheck"), FOLDER / "validator.sh"], check=True)
