import json
from pathlib import Path

import pytest
from hypothesis import settings
from typer.testing import CliRunner

from sdgrank.cli.main import main

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path_factory):
    """No test sees the user's keys or ledger, and a bug shows its traceback."""
    for name in ("SDGRANK_KEY", "SDGRANK_LEDGER", "NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SDGRANK_KEYS", str(tmp_path_factory.mktemp("keys")))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.getbasetemp() / "state"))
    monkeypatch.setenv("SDGRANK_DEBUG", "1")
    monkeypatch.setenv("COLUMNS", "80")


@pytest.fixture(scope="session")
def shared():
    """Third-party tables and data that lie beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def run(folder):
    """Runs a command in `folder` and checks its exit status.

    The result has `stdout`, `stderr`, `json()`, and `said`: both streams with wrapping undone.
    """

    def run(*arguments, status=0, stdin=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        result.said = " ".join(result.output.split())
        result.json = lambda: json.loads(result.stdout)
        return result

    return run


@pytest.fixture
def paper(run, folder):
    """A working folder that holds the paper's spec.yaml and evaluations.csv."""
    run("init")
    return folder
