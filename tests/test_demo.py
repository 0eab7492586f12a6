import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import ROOT

TRIAL = ROOT / ".venv/sample/lifelines/datasets/gbsg2.csv"


@pytest.mark.slow
@pytest.mark.skipif(not TRIAL.exists(), reason="`make demo` fetches the data")
def test_the_demo_releases_cart_and_touches_nothing_of_the_users(folder, monkeypatch):
    monkeypatch.setenv("SDGRANK_LEDGER", str(folder / "mine.db"))
    command = [sys.executable, ROOT / "scripts" / "demo.py", TRIAL, "dossier.html"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "cart: No leak found" in done.stdout
    assert "Released: cart" in Path("dossier.html").read_text()
    assert [it.name for it in folder.iterdir()] == ["dossier.html"]
    assert list(Path(os.environ["SDGRANK_KEYS"]).iterdir()) == []
