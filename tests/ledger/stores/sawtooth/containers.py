"""A real network in containers, and the means to break it.

SDGRANK_TEST_COMPOSE holds the Compose command of a running network, SDGRANK_TEST_SAWTOOTH its URLs.
"""

import json
import os
import shlex
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx

from sdgrank.ledger.network import policies
from sdgrank.ledger.stores.sawtooth import settings
from sdgrank.ledger.stores.sawtooth.endpoint import parse_endpoint
from sdgrank.ledger.stores.sawtooth.rest import Node

URLS = os.environ.get("SDGRANK_TEST_SAWTOOTH", "").replace(",", " ").split()
COMPOSE = shlex.split(os.environ.get("SDGRANK_TEST_COMPOSE", ""))
IS_PBFT = bool(COMPOSE) and len(URLS) >= 4
PARTS = ("validator", "engine", "settings", "identity", "processor", "rest-api")


def output(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert not done.returncode, done.stderr
    return done.stdout.strip()


def compose(*arguments):
    return output(*COMPOSE, *arguments)


def services(*numbers):
    return [f"{part}-{number}" for number in numbers for part in PARTS]


def kill(*names):
    output("docker", "kill", *compose("ps", "--quiet", *names).split())


def start(*names):
    output("docker", "start", *compose("ps", "--all", "--quiet", *names).split())


def project():
    return json.loads(compose("config", "--format", "json"))["name"]


def link(number, action):
    """Connect or disconnect a validator and the network that its peers are on."""
    name = f"validator-{number}"
    alias = ["--alias", name] if action == "connect" else []
    output("docker", "network", action, *alias, f"{project()}_peers", compose("ps", "-q", name))


def lose_chain(number):
    compose("rm", "--stop", "--force", f"validator-{number}")
    output("docker", "volume", "rm", f"{project()}_chain-{number}")


def connected(url):
    return Node(parse_endpoint(url))


@contextmanager
def admitted(public_keys):
    """Without Compose, the operator is the node that SDGRANK_NODE names."""

    def operate(verb):
        if COMPOSE:
            compose("run", "--rm", "operator", verb, *public_keys)
        else:
            output(sys.executable, "-m", "sdgrank", "network", verb, *public_keys, "--url", URLS[0])

    if not policies.permitted(connected(URLS[0]), policies.WRITERS):
        yield
        return
    operate("admit")
    try:
        yield
    finally:
        operate("dismiss")


def primary(url):
    """The number of the node that published the newest block."""
    (block,) = httpx.get(f"{url}/blocks?limit=1", trust_env=False).json()["data"]
    return settings.validators(connected(url)).index(block["header"]["signer_public_key"])


def patiently(attempt, seconds=60):
    """How long it took to come true."""
    started = time.monotonic()
    while not attempt():
        assert time.monotonic() < started + seconds, f"Still not so after {seconds} s."
        time.sleep(0.2)
    return time.monotonic() - started
