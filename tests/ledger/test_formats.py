"""Stored formats stay readable. Never regenerate version*/ or the vectors to make these pass."""

import hashlib
import json
import re
import shutil
from pathlib import Path

import pytest
import rfc8785
from cryptography.hazmat.primitives.asymmetric import ec, utils
from cryptography.hazmat.primitives.hashes import SHA256

from sdgrank.ledger.contract.signing import ORDER, Key, verify
from sdgrank.spec.versions import NEW_KEYS
from tests.ledger.chain import FOUNDER, resigned
from tests.ledger.conformance import change

HERE = Path(__file__).parent
DOCS = HERE.parents[1] / "docs"


def digest(data):
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


@pytest.fixture
def vectors(folder):
    """The examples of docs/formats.md, written out as a project."""
    blocks = re.findall(r"```\w+\n(.*?)```", (DOCS / "formats.md").read_text("utf-8"), re.DOTALL)
    names = (
        "spec.yaml",
        "spec",
        "evaluations.csv",
        "table",
        "result",
        "x.jsonl",
        "hashes",
        "ledger.pin",
    )
    for name, text in zip(names, blocks, strict=True):
        Path(name).write_text(text)
    return {name: text.encode().splitlines() for name, text in zip(names, blocks, strict=True)}


def test_the_vectors_hold_without_sdgrank(vectors):
    for name in ("spec", "table", "result"):
        canonical, stated = vectors[name]
        assert rfc8785.dumps(json.loads(canonical)) == canonical
        assert digest(canonical) == stated.decode()
    previous = None
    for raw, stated in zip(vectors["x.jsonl"], vectors["hashes"], strict=True):
        statement = json.loads(raw)
        signature = statement.pop("signature")
        point = bytes.fromhex(statement["author"])
        ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256K1(), point).verify(
            utils.encode_dss_signature(int(signature[:64], 16), int(signature[64:], 16)),
            rfc8785.dumps(statement),
            ec.ECDSA(SHA256()),
        )
        assert statement["previous"] == previous
        assert (previous := digest(rfc8785.dumps(statement))) == stated.decode()


def test_sdgrank_gives_the_vectors(vectors, run):
    result = run("rank", "--format", "json").json()
    # By hand: bayes has 2 points for leak and 1 for error, so 3/4 × 1/2 × 2 + 1/4 × 1/2 × 1.
    assert result["purposes"]["release"]["ranking"][0]["exact"] == "7/8"
    for standing in result["purposes"]["release"]["ranking"]:
        del standing["score"]
    assert rfc8785.dumps(result) == vectors["result"][0]
    assert [result["spec"], result["evaluations"]] == [
        vectors[it][1].decode() for it in ("spec", "table")
    ]
    assert [resigned(raw, FOUNDER) for raw in vectors["x.jsonl"]] == vectors["x.jsonl"]
    run("audit", "--ledger", "x.jsonl")


def test_the_secp256k1_vector_that_bitcoin_libraries_share():
    assert Key(1).sign(b"Satoshi Nakamoto") == (
        "934b1ea10a4b3c1757e2b0c017d0b6143ce3c9a7e6a4a49860d7a6ab210ee3d8"
        "2442ce9d2b916064108014783e923ec36b49743e2ffa1c4496f01a512aafd9e5"
    )


@pytest.mark.parametrize(("r", "s"), [(0, 0), (1, 0), (0, 1), (ORDER, 1), (2**256 - 1, 1)])
def test_a_signature_out_of_range_is_false_not_an_error(r, s):
    assert not verify(FOUNDER.public, b"", f"{r:064x}{s:064x}")


@pytest.fixture
def version1(folder, team):
    shutil.copytree(HERE / "version1", folder, dirs_exist_ok=True)


@pytest.mark.parametrize("where", ["ledger.db", "ledger.jsonl"])
def test_a_version_1_ledger_passes_its_audit_and_gives_its_result(version1, run, where):
    audit = run("audit", "--ledger", where, "--strict", "--format", "json").json()
    assert audit["ledger"]["length"] == 12
    assert [it["id"] for it in audit["findings"]] == ["compromised-key:7", "spec-changed:9"]
    shown = run("ledger", "show", "rankings", "--ledger", where, "--format", "json").stdout
    assert shown == Path("result.json").read_text()


def test_a_version_1_ledger_can_be_added_to(version1, run):
    run("ledger", "revoke", "manager", FOUNDER.public, "--key", "founder")
    run("audit", "--ledger", "ledger.db", "ledger.jsonl")


@pytest.mark.parametrize("file", ["result.json", "verdict.json"])
def test_version_1_files_pass_their_audit(version1, run, file):
    assert run("audit", file, "--format", "json").json()["consistent"]


def test_the_table_of_threats_names_tests_that_exist():
    named = set(re.findall(r"`(test_\w+)`", (DOCS / "ledger.md").read_text("utf-8")))
    source = "".join(file.read_text("utf-8") for file in HERE.rglob("test_*.py"))
    assert named
    assert named <= set(re.findall(r"def (test_\w+)", source))


@pytest.fixture
def version2(folder, team):
    shutil.copytree(HERE / "version2", folder, dirs_exist_ok=True)


def test_a_version_2_ledger_passes_its_audit_and_gives_its_result(version2, run):
    audit = run("audit", "--ledger", "--format", "json").json()
    assert [it["id"] for it in audit["findings"]] == ["history-abandoned:10"]
    shown = run("ledger", "show", "rankings", "--format", "json").stdout
    assert shown == Path("result.json").read_text()
    run("audit", "result.json", "--strict")
    releases = run("verify", "aim.csv", "--format", "json").json()["releases"]
    assert [(it["status"], it["epsilon"]) for it in releases] == [("withdrawn", 1), ("stands", 1)]


EDITS = {
    "method.points": ("points: scale", "points: places"),
    "metrics.*.best": ("best: fresh", "best: 0.05"),
    "metrics.*.worst": ("worst: 0.9", "worst: noise"),
    "purposes.*.require.*.beats": ("beats: noise", "beats: fresh"),
    "columns.person": ("person: id", "person: patient"),
    "columns.order": ("order: day", "order: week"),
    "columns.weight": ("weight: share", "weight: size"),
    "columns.missing": ("[N]", "[X]"),
    "columns.formats": ("%d%b%Y", "%d%m%Y"),
    "columns.latest_year": ("2020", "1999"),
    "analyses": ("[age, sex]]", "[age, site]]"),
    "rules": (">= 18", ">= 16"),
    "database": (
        "columns:\n  person: id\n  order: day\n",
        "database: {people: {person: true}}\ncolumns:\n",
    ),
}


@pytest.mark.parametrize("key", NEW_KEYS[2])
def test_a_change_of_each_version_2_key_is_named_and_can_be_recorded(version2, run, findings, key):
    change("spec.yaml", *EDITS[key])
    assert "Only a hash" not in findings(status=1)["spec-differs:5"]
    run("record", "spec", "--key", "manager")
    run("record", "evaluations", "--key", "scientist")
    Path("spec.yaml").write_text(run("ledger", "show", "spec").stdout)
    assert "Nothing changed" in run("record", "spec", "--key", "manager").said
