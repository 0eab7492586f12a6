import hashlib
import json

import jsonschema
import pytest
import rfc8785
import yaml
from hypothesis import given
from hypothesis import strategies as st

from sdgrank.core.canonical import canonical_json
from sdgrank.core.errors import InputError, SdgrankError
from sdgrank.core.versions import UpgradeError
from sdgrank.spec.canonical import from_canonical, to_canonical
from sdgrank.spec.schema import schema_text
from sdgrank.spec.write import spec_yaml
from tests.building import spec_from
from tests.conftest import ROOT

FULL = """\
version: 1
name: Registry
metrics:
  a: {indicator: u, better: closer, to: 1, precision: 0.01, column: x}
  b: {indicator: u, better: higher, compute: dcr, with: {k: 5, how: fast}}
  c: {indicator: v, better: higher, description: C}
purposes:
  p:
    description: Release
    indicators: {u: 0.25, v: 0.75}
    desired: [a, b]
    undesired: [c]
    require: {a: {min: 0, max: 2}}
generators: [g, h]
datasets: [d]
table: {generator: [model, eps], references: [real]}
columns: {target: t, sensitive: [s], types: {t: categorical}}
"""
SAME = [
    ("0.25", "25%"),
    ("0.75", "6/8"),
    ("0.01", "1e-2"),
    ("name: ", "description:\nname:\u00a0"),
    ("k: 5", "k: 5.0"),
    ("[a, b]", "{b: .5, a: '1/2'}"),
    ("[g, h]", "[h, g]  # either order"),
    ("description: C", "description: C, column: c"),
    ("description: Release", "description: |\n      Release"),
    ("datasets: [d]", "method: {ties: min, runs: mean}\ndatasets: [d]"),
    ("undesired: [c]", "<<: {undesired: [c], description: overridden}"),
]
DIFFERENT = [
    ("Registry", "Register"),
    ("Release", "release"),
    ("to: 1", "to: 0"),
    ("min: 0, ", ""),
    ("precision: 0.01, ", ""),
    ("column: x", "column: y"),
    ("k: 5", "k: 0"),
    ("u: 0.25, v: 0.75", "u: 0.75, v: 0.25"),
    ("[a, b]", "{a: 1, b: 0}"),
    ("[model, eps]", "[eps, model]"),
    ("[real]", "[holdout]"),
    ("[g, h]", "[g]"),
    ("categorical", "numeric"),
    ("datasets: [d]", "datasets: [d]\nmethod: {missing: worst}"),
]


@given(st.lists(st.sampled_from(SAME), unique=True), st.sampled_from(["\n", "\r\n"]))
def test_respelling_keeps_the_hash(edits, line_end):
    text = FULL
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    assert spec_from(text.replace("\n", line_end)).hash == spec_from(FULL).hash


def test_each_change_of_meaning_has_a_hash_of_its_own():
    hashes = {spec_from(FULL.replace(*edit)).hash for edit in [("", ""), *DIFFERENT]}
    assert len(hashes) == len(DIFFERENT) + 1


def test_the_hash_is_sha256_of_rfc_8785():
    spec = spec_from(FULL)
    assert spec.hash == f"sha256:{hashlib.sha256(rfc8785.dumps(to_canonical(spec))).hexdigest()}"


def documents(leaves):
    return st.recursive(
        leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(leaves.map(str), inner)
    )


@given(
    documents(st.none() | st.integers(-99, 99) | st.text(st.characters(codec="ascii")) | st.text())
)
def test_canonical_json_agrees_with_the_reference_library(document):
    assert canonical_json(document) == rfc8785.dumps(document)


@given(st.text(st.characters(codec="ascii", min_codepoint=32, max_codepoint=126), min_size=1))
def test_any_name_survives_being_written_and_read(name):
    spec = spec_from(FULL.replace("Registry", json.dumps(name)).replace("[d]", json.dumps([name])))
    assert spec_from(spec_yaml(spec)).hash == spec.hash
    assert from_canonical(to_canonical(spec)).hash == spec.hash


def places(document, path=()):
    yield path
    if isinstance(document, dict):
        for key, value in document.items():
            yield from places(value, (*path, key))


@pytest.mark.parametrize("wrong", [None, True, 7, "", "0.50", [], ["x", "x"], [[]], {}, {"x": []}])
def test_a_wrong_value_anywhere_is_refused_or_read_but_never_crashes(wrong):
    good = to_canonical(spec_from(FULL))
    refused = 0
    for path in places(good):
        holder = parent = {"root": json.loads(json.dumps(good))}
        *parents, last = "root", *path
        for key in parents:
            parent = parent[key]
        parent[last] = wrong
        try:
            spec_from(json.dumps(holder["root"]))
        except SdgrankError:
            refused += 1
        try:
            accepted = from_canonical(holder["root"])
        except (InputError, UpgradeError):
            continue
        assert to_canonical(accepted) == holder["root"]
    assert refused > 10


@pytest.mark.parametrize("kind", ["spec", "study", "result"])
def test_schemas_are_valid_and_describe_every_key(kind):
    schema = json.loads(schema_text(kind))
    jsonschema.Draft202012Validator.check_schema(schema)
    for path in places(schema):
        if path[-2:-1] == ("properties",):
            rule = schema
            for key in path:
                rule = rule[key]
            assert rule.get("description"), path


@pytest.mark.parametrize("name", ["registry.yaml", "paper/spec.yaml", "paper/sensitivity.yaml"])
def test_an_editors_validator_accepts_the_examples(name):
    validator = jsonschema.Draft202012Validator(json.loads(schema_text("spec")))
    document = yaml.safe_load((ROOT / "specs" / name).read_text())
    assert validator.is_valid(document)
    assert not validator.is_valid({**document, "purposes": {"p": {"desired": {"a": -1}}}})
