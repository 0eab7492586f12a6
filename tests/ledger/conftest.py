import os
import subprocess
from pathlib import Path

import pytest

from tests.ledger.chain import SECRETS, Chain
from tests.programs import program

pytest.register_assert_rewrite("tests.ledger.conformance")


@pytest.fixture
def team():
    """Key files for the keys of `tests.ledger.chain`."""
    for name, secret in SECRETS.items():
        Path(os.environ["SDGRANK_KEYS"], f"{name}.priv").write_text(f"{secret:064x}\n")


@pytest.fixture
def ledger(paper, team):
    """The paper's files in the working folder, with a ledger and pin that record them."""
    chain = Chain.ranked()
    chain.save(paper)
    return chain


@pytest.fixture
def findings(run):
    """Audits the folder's ledger, and gives the messages by their ids."""

    def findings(*arguments, status=0):
        audit = run("audit", "--ledger", *arguments, "--format", "json", status=status).json()
        assert audit["consistent"] is (status == 0)
        return {it["id"]: it["message"] for it in reversed(audit["findings"])}

    return findings


@pytest.fixture
def git(folder):
    """Runs git in the working folder, which it makes a repository."""
    environment = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    command = [program("git"), "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]

    def git(*arguments, status=0):
        done = subprocess.run(
            [*command, *arguments], env=environment, capture_output=True, check=False
        )
        assert done.returncode == status, done.stderr

    def commit():
        git("add", "--all")
        git("commit", "--message=Record")

    git("init", "--initial-branch=main")
    git.commit = commit
    return git
