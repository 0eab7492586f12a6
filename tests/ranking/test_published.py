"""Rankings that a separate implementation, or the tables' authors, arrived at."""

import json
from pathlib import Path

import pytest

import sdgrank
from tests.conftest import ROOT

PAPER = ROOT / "specs" / "paper"
EXPECTED = json.loads((Path(__file__).parent / "paper_expected.json").read_text())
TABLES = [
    "hittmeir-mean-sd",
    "mostlyai-datasets",
    "repeated-runs",
    "sdgym-gaps",
    "sdmetrics-file-per-generator",
    "synthcity-file-per-generator",
    "syntheval-benchmark",
    "syntheval-native",
    "syntheval-two-headers",
    "yan-transposed-runs",
]


def rankings(result):
    return {name: it["ranking"] for name, it in result.to_canonical()["purposes"].items()}


def published(shared, name):
    folder = shared / "tables" / name
    expected = json.loads((folder / "expected.json").read_text())
    return folder / "spec.yaml", [folder / file for file in expected["files"]], expected


@pytest.mark.parametrize("spec", ["spec.yaml", "sensitivity.yaml"])
def test_veeraragavan_purposes(spec):
    assert rankings(sdgrank.rank(PAPER / spec, PAPER / "evaluations.csv")) == EXPECTED[spec]


@pytest.mark.parametrize("name", TABLES)
def test_published_table(shared, name):
    spec, files, expected = published(shared, name)
    assert rankings(sdgrank.rank(spec, files)) == expected["purposes"]


@pytest.mark.parametrize("name", TABLES)
def test_published_table_keeps_its_result_in_the_plain_form(shared, name, tmp_path):
    from sdgrank.tables.scores.write import plain_table

    spec, files, _ = published(shared, name)
    result = sdgrank.rank(spec, files)
    (tmp_path / "plain.csv").write_text(plain_table(result.evaluations).to_csv())
    assert sdgrank.rank(spec, tmp_path / "plain.csv").to_json() == result.to_json()


@pytest.mark.parametrize("name", TABLES)
def test_a_draft_finds_the_same_generators_and_guesses_no_direction(shared, name, run, folder):
    spec, files, _ = published(shared, name)
    run("init", *(word for file in files for word in ("--from", file)))
    draft = (folder / "spec.yaml").read_text()
    is_stated = name.startswith("synthcity")
    assert ("better: }" not in draft) == ("better: higher" in draft) == is_stated
    run("validate", status=0 if is_stated else 1)

    filled = draft.replace("better: }", "better: lower}") + "method: {missing: worst}\n"
    (folder / "spec.yaml").write_text(filled)
    drafted, known = (sdgrank.rank(it, files).evaluations for it in ("spec.yaml", spec))
    assert len(drafted.labels) == len(known.labels)
    assert len(drafted.generators) == len(known.generators)
    assert drafted.references == known.references
    loaded = sdgrank.load_spec("spec.yaml")
    assert len(set(loaded.effective_shares(loaded.purposes["overall"]).values())) == 1


def test_yan_2022_scores_within_their_rounding(shared):
    spec, files, _ = published(shared, "yan-transposed-runs")
    theirs = json.loads((spec.parent / "published.json").read_text())[
        "published_scores_lower_is_better"
    ]
    gaps = [
        abs(19 - standing.score - theirs[dataset][purpose][standing.generator])
        for dataset in theirs
        for purpose, outcome in sdgrank.rank(spec, files, dataset=dataset).purposes.items()
        for standing in outcome.ranking
    ]
    assert len(gaps) == 54
    assert max(gaps) <= 0.06


def test_the_registry_example_excludes_and_rewards_as_its_comments_say():
    result = sdgrank.rank(ROOT / "specs" / "registry.yaml", PAPER / "evaluations.csv")
    release, tests = result.purposes.values()
    assert [it.generator for it in release.excluded] == ["mc_medgan", "mice_dt"]
    assert tests.winners == ("bn",)
    assert result.evaluations.mean("bn", "coverage") < 1
