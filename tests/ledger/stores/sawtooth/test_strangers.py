"""Who can join a real PBFT network. Run after test_faults.py, it meets recreated containers."""

import re
import subprocess
import time

import pytest

from sdgrank.ledger.client.keys import write_key
from tests.ledger.stores.sawtooth import containers
from tests.ledger.stores.sawtooth.containers import URLS, compose, output

pytestmark = pytest.mark.skipif(
    not containers.IS_PBFT, reason="No PBFT network in containers is named"
)

# ZeroMQ's greeting names the security mechanism, once the caller has sent the start of its own.
GREET = """
import socket
link = socket.create_connection(("validator", 8800), 5)
link.sendall(bytes([255, *[0] * 8, 127, 3]))
print(link.recv(32, socket.MSG_WAITALL)[12:].rstrip(bytes(1)).decode())
"""


@pytest.mark.parametrize("number", range(len(URLS)))
def test_the_peer_port_speaks_only_curve(number):
    assert compose("exec", "-T", f"processor-{number}", "python", "-c", GREET).startswith("CURVE")


@pytest.mark.parametrize("has_secret", [False, True])
def test_a_validator_with_another_key_gets_no_block(tmp_path, has_secret):
    config = compose("exec", "-T", "validator-0", "cat", "/etc/sawtooth/keys/validator.toml")
    config = config.replace("validator-0", "stranger")
    if not has_secret:
        config = re.sub("network_p.*", "", config)
    (tmp_path / "validator.toml").write_text(config)
    write_key(tmp_path / "validator.priv")
    stranger = output(
        *("docker", "run", "--detach", "--volume", f"{tmp_path}:/etc/sawtooth/keys:ro"),
        *("--network", f"{containers.project()}_peers", "--network-alias", "stranger"),
        *("hyperledger/sawtooth-validator:chime", "sawtooth-validator", "-vv"),
        *("--config-dir", "/etc/sawtooth/keys", "--bind", "network:tcp://0.0.0.0:8800"),
    )

    def log():
        return subprocess.run(["docker", "logs", stranger], capture_output=True, text=True).stderr

    try:
        containers.patiently(lambda: "attempting to peer" in log())
        time.sleep(15)
        assert ("Unable to complete Challenge Authorization" in log()) == has_secret
        assert "block-chain-id" not in output("docker", "exec", stranger, "ls", "/var/lib/sawtooth")
        assert not any("stranger" in str(containers.connected(url).peers()) for url in URLS)
    finally:
        output("docker", "rm", "--force", stranger)
