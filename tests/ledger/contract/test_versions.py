"""What a released version accepts, computes and hashes never changes.

version1/ and version2/ hold random specs and tables, with what the release that brought in that
version gave for each. Never regenerate them to make these tests pass.
"""

import json
from pathlib import Path

import pytest

from sdgrank.core.canonical import canonical_json, hash_json
from sdgrank.core.versions import UpgradeError
from sdgrank.ledger.contract.decisions import ranked, read_spec
from sdgrank.ledger.contract.refusal import RefusalError
from sdgrank.ledger.contract.statement import parse
from sdgrank.spec.canonical import to_canonical
from sdgrank.spec.document import Document
from sdgrank.spec.load import check_spec
from sdgrank.spec.schema import schema_text
from sdgrank.spec.versions import NEW_KEYS
from tests.ledger.chain import FOUNDER, Chain, paper_spec, paper_table, resigned

VERSION_1 = Path(__file__).with_name("version1")


@pytest.mark.parametrize("version", ["version1", "version2"])
def test_a_version_gives_what_it_first_gave(version):
    lines = (VERSION_1.with_name(version) / "cases.jsonl").read_text("utf-8").splitlines()
    assert len(lines) == 150
    for line in lines:
        case = json.loads(line)
        text = json.dumps(case["spec"], ensure_ascii=False)
        spec, problems = check_spec(Document(text.encode(), "spec.yaml"))
        assert [it.code for it in problems] == case["faults"], line
        if spec:
            assert spec.hash == case["hash"], line
            recorded = read_spec(canonical_json(to_canonical(spec)))
            table = {"format": "sdgrank-evaluations/1", "metrics": list(spec.metrics)}
            table = case.get("table") or {**table, "rows": case["rows"]}
            try:
                result = hash_json(ranked(recorded, table, []))
            except RefusalError as refusal:
                result = refusal.code
            assert result == case["result"], line


def keys(schema, rule, path=()):
    """Every key that a schema allows, with its choices."""
    if "$ref" in rule:
        rule = schema["$defs"][rule["$ref"].rpartition("/")[2]]
    yield ".".join(path), rule.get("enum") if path != ("version",) else None
    inner = {**rule.get("properties", {}), "*": rule.get("additionalProperties")}
    for name, it in inner.items():
        if it:
            yield from keys(schema, it, (*path, name))


def test_every_key_that_version_1_lacked_is_listed_as_new():
    first = json.loads((VERSION_1 / "spec.schema.json").read_text("utf-8"))
    now = json.loads(schema_text("spec"))
    new = tuple(f"{key}." for added in NEW_KEYS.values() for key in added)
    kept = {key: choices for key, choices in keys(now, now) if not f"{key}.".startswith(new)}
    assert kept == dict(keys(first, first))


@pytest.mark.parametrize(
    "addition",
    [
        {"rules": {"adult": "age >= 18"}},
        {"columns": {"weight": "w"}},
        {"database": {"people": {"person": "true"}}},
    ],
)
def test_a_later_key_is_recorded_only_under_its_version(addition):
    chain = Chain.staffed()
    with pytest.raises(RefusalError, match="needs version 2") as caught:
        chain.spec(paper_spec(**addition))
    assert caught.value.code == "invalid-spec"
    chain.spec(paper_spec(version=2, **addition))
    assert json.loads(chain.raws[-1])["format"] == "sdgrank-statement/2"


def test_intervals_are_recorded_only_under_version_2():
    table = paper_table()
    interval = [*table["rows"][0][:3], table["metrics"][0], "0", "9"]
    table |= {"format": "sdgrank-evaluations/2", "intervals": [interval]}
    assert ranked(read_spec(canonical_json(paper_spec(version=2))), table, [])
    with pytest.raises(RefusalError, match="not in canonical form"):
        ranked(read_spec(canonical_json(paper_spec())), table, [])


@pytest.mark.parametrize(
    "too_new",
    [
        lambda chain: chain.spec(paper_spec(version=3, unknown={"to": "us"})),
        lambda chain: chain.add(
            "evaluations",
            {**chain.evaluations_body(), "table": {"format": "sdgrank-evaluations/3"}},
        ),
        lambda chain: parse(resigned(chain.raws[0], FOUNDER, format="sdgrank-statement/9", more=1)),
    ],
    ids=["spec", "evaluations", "statement"],
)
def test_what_is_too_new_is_refused_with_a_call_to_upgrade(too_new):
    with pytest.raises(UpgradeError, match="upgrade sdgrank") as caught:
        too_new(Chain.ranked())
    assert isinstance(caught.value, RefusalError)
    assert caught.value.code == "upgrade"
