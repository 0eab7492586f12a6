"""A project as release 0.1.0 stored it, from invented data. Never regenerate it."""

import shutil
from pathlib import Path

import pytest

import sdgrank


@pytest.fixture(autouse=True)
def _stored(folder, monkeypatch):
    shutil.copytree(Path(__file__).parent / "stored" / "0.1.0", folder, dirs_exist_ok=True)
    monkeypatch.setenv("SDGRANK_KEYS", "keys")


def test_it_ranks_and_audits_as_it_did():
    assert sdgrank.rank("spec.yaml", "evaluations.csv").to_json() == Path("result.json").read_text()
    assert sdgrank.audit("result.json", strict=True).consistent
    audit = sdgrank.Ledger().audit(copies="ledger.jsonl", strict=True)
    assert (audit.consistent, audit.head.length) == (True, 6)


def test_its_keys_still_sign():
    ledger = sdgrank.Ledger()
    assert ledger.revoke("scientist", "founder", key="founder").position == 7
    assert ledger.audit(key="auditor").verdict.position == 8
