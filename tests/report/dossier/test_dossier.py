"""`sdgrank dossier` on tables of results, with and without a spec, notes and a ledger."""

import hashlib
import re

import pytest
from bs4 import BeautifulSoup

import sdgrank
from sdgrank.drafting.purposes import INDICATORS
from sdgrank.metrics.registry import METRICS
from sdgrank.release.notes import read_notes
from sdgrank.report.dossier import glossary
from tests.analysis.cases import HOSTILE, write_hostile_project
from tests.browser import (
    DESKTOP,
    PAPER,
    PHONE,
    browser,  # noqa: F401
    layout_faults,
    visit,  # noqa: F401
)
from tests.building import spec_from
from tests.conftest import ROOT
from tests.report import hospital
from tests.report.ranking.test_html import fifty_with_long_names

NOTES = """contact: data-office@example.org
licence: Research use only
not_for: [Pricing insurance]
generators:
  smoothed_cart: {method: CART with smoothed numbers, version: 1.9-2, seed: 7}
  mst-epsilon-10: {seed: 918273}
"""
RELEASED = b"age\n41\n"
DIGEST = hashlib.sha256(RELEASED).hexdigest()


def chapters(run, *arguments):
    page = BeautifulSoup(run("dossier", "--format=html", *arguments).stdout, "html.parser")
    return {it["id"]: " ".join(it.text.split()) for it in page.select("section")}


def fitness(run, *arguments):
    uses = run("dossier", "--format=json", *arguments).json()["uses"]
    return {(it["purpose"], it["generator"]): it["fitness"] for it in uses}


@pytest.fixture
def released(run, folder):
    hospital.write(folder, edits={"smoothed_cart": {"sha256": DIGEST}})
    (folder / "out.csv").write_bytes(RELEASED)
    for command in ("ledger init", "record spec", "record evaluations"):
        run(*command.split())
    run("record", "release", "out.csv", "--purpose=public-release", "--generator=smoothed_cart")


def test_the_first_page_has_the_decision_the_limit_and_the_uses(run, folder):
    hospital.write(folder)
    found = chapters(run)
    assert list(found)[:3] == ["decision", "exposure", "uses"]
    assert "release: smoothed_cart for public-release and model-training." in found["decision"]
    assert "smoothed_cart: No leak found. This test would catch 12 or more" in found["exposure"]
    assert "the tests found a leak in overfitted" in found["exposure"]
    assert "Scores 87 of 100: first of 3 that qualify, a robust winner." in found["uses"]
    assert "320; it must be at most 0).every purpose" in found["exclusions"]
    assert hospital.HASHES["smoothed_cart"] in found["record"]
    assert "compliance with no law or regulator" in found["untested"]


def test_markdown_says_what_the_page_says(run, folder):
    hospital.write(folder)
    text = run("dossier", "--format=markdown").stdout
    page = BeautifulSoup(run("dossier", "--format=html").stdout, "html.parser")
    assert [it.text for it in page.select("h2")] == [
        line[3:] for line in text.splitlines() if line.startswith("## ")
    ]
    assert "| mst-epsilon-0.1 | 0.1 | 27 (excluded) | 10 |" in text
    assert hospital.HASHES["smoothed_cart"] in text


@pytest.mark.parametrize(
    ("changes", "decision", "verdict"),
    [
        (
            {"spec": hospital.OLD_SPEC},
            "Do not release overfitted for teaching. overfitted",
            "not fit",
        ),
        ({"without": ("leak",)}, "Not ready for release, as", "not shown to be fit"),
        (
            {"edits": {"synthpop_cart": hospital.MEMBERSHIP_LEAK}},
            "only with reservations: synthpop_cart for model-training. synthpop_cart leaks",
            "fit with reservations",
        ),
        (
            {"edits": {"fresh real rows": {"auc": 0.5}}},
            "Release only with reservations: smoothed_cart for model-training.",
            "fit with reservations",
        ),
        ({"edits": hospital.without_holdout()}, "Do not release any data for public", "not fit"),
    ],
)
def test_only_a_sound_winner_is_recommended(run, folder, changes, decision, verdict):
    hospital.write(folder, **changes)
    assert decision in run("dossier", "--format=json").json()["decision"]
    assert verdict in fitness(run).values()


def test_where_none_qualifies_the_first_page_says_why(run, folder):
    hospital.write(folder, "synthpop_cart")
    assert "qualifies. synthpop_cart: It shows who was in the real data" in chapters(run)["uses"]


def test_what_could_not_be_measured_is_not_taken_for_poor_data(run, folder):
    hospital.write(folder, "smoothed_cart", edits=hospital.without_holdout())
    assert fitness(run)["model-training", "smoothed_cart"] == "not shown to be fit"
    for text in (chapters(run)["uses"], run("rank", "--purpose=model-training").said):
        assert "auc and membership_advantage could not be measured without a large" in text
        assert not re.search("less than half|scores only|nobody loses|any table passes", text)


def test_another_generator_can_be_the_subject(run, folder):
    hospital.write(folder)
    assert fitness(run, "--generator=synthpop_cart") == {
        ("public-release", "synthpop_cart"): "not fit",
        ("model-training", "synthpop_cart"): "fit",
    }
    uses = chapters(run, "--generator=marginals")["uses"]
    assert "keeps poorly: prediction for real people (0%) and relationships" in uses
    assert 'Did you mean "marginals"' in run("dossier", "--generator=marginal", status=2).said


def test_differential_privacy_is_declared_audited_and_bounded(run, folder):
    hospital.write(folder, edits={"mst-epsilon-1": {"epsilon_lower_bound": 2.5}})
    (folder / "dossier.yaml").write_text(NOTES)
    found = chapters(run, "--generator=mst-epsilon-10")
    assert "epsilon of 10 (not refuted)" in found["exposure"]
    assert "lie outside that guarantee" in found["exposure"]
    assert "FALSE: attacks prove at least 2.5" in found["privacy"]
    assert "Usefulness against epsilon" in found["privacy"]
    assert "918273" not in " ".join(found.values())
    assert set(fitness(run, "--generator=mst-epsilon-1").values()) == {"not fit"}


def test_the_holders_notes_fill_the_scorecard(run, folder):
    hospital.write(folder)
    assert "LicenceNot stated." in chapters(run)["scorecard"]
    (folder / "dossier.yaml").write_text(NOTES)
    found = chapters(run)
    assert "LicenceResearch use only" in found["scorecard"]
    assert "CongruenceIs it distributed as the real data is?90% on the values" in found["scorecard"]
    assert "Pricing insurance" in found["uses"]
    assert "Its settings, privacy method and environment." in found["generator"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("name: x\nlicense: y\n", "dossier.yaml:2: error [schema] 2 | license: y"),
        ("generators:\n  smooth_cart: {seed: 1}\n", 'Did you mean "smoothed_cart"?'),
        ("- a list\n", "must be a mapping"),
        ("contact: [a, b]\n", "must be a single value"),
        ("version: 2\n", "version 2"),
    ],
)
def test_faulty_notes_are_refused_with_their_line(run, folder, text, words):
    hospital.write(folder)
    (folder / "dossier.yaml").write_text(text)
    assert words in run("dossier", "-o", "d.html", status=1).said
    assert not (folder / "d.html").exists()


def test_a_release_shows_its_whole_hash_and_who_signed(run, released):
    found = chapters(run)
    assert "Released: smoothed_cart for public-release. Signed by" in found["decision"]
    assert "signed both the spec" in found["decision"]
    assert "The audit warns" in found["record"]
    assert f"StatusIt stands. SHA-256{DIGEST}" in found["record"]
    for signed in ("The founding", "The spec", "The evaluations", "A release"):
        assert signed in found["record"]


def test_a_ledger_alone_is_enough(run, folder, released):
    before = run("dossier", "--format=json").json()
    for name in ("spec.yaml", "evaluations.csv"):
        (folder / name).unlink()
    after = run("dossier", "--format=json").json()
    assert after["confirmed"]
    assert (after["decision"], after["leaks"]) == (before["decision"], before["leaks"])


def test_a_release_that_is_in_doubt_is_on_the_first_page(run, folder, released):
    hospital.write(folder, edits={"smoothed_cart": {"sha256": DIGEST, "copied_people": 30}})
    first = chapters(run)["decision"]
    assert "does not fully support smoothed_cart for public-release" in first
    assert "The ledger does not confirm this dossier." in first
    run("record", "evaluations")
    assert "smoothed_cart for public-release no longer stands" in chapters(run)["decision"]


@pytest.mark.parametrize(
    ("absent", "words"),
    [
        ("spec.yaml", ["the project has no spec", "overfitted: Leak: at least 320"]),
        ("evaluations.csv", ["the project has no evaluations", "copied_people at most 0"]),
    ],
)
def test_any_file_may_be_absent(run, folder, absent, words):
    hospital.write(folder)
    (folder / absent).unlink()
    text = " ".join(chapters(run).values())
    assert all(it in text for it in words)


def test_an_empty_folder_and_a_named_file_that_is_absent_are_errors(run, folder):
    assert "nothing to put in a dossier" in run("dossier", status=2).said
    hospital.write(folder)
    assert "other.csv" in run("dossier", "other.csv", status=3).said


def test_python_writes_it_but_over_no_other_file(folder):
    hospital.write(folder)
    written = sdgrank.dossier(purpose="model-training")
    assert written.subjects == ("smoothed_cart",)
    assert written.to_frame().fitness.tolist() == ["fit"]
    assert written.save("d.md").read_text().startswith("# Release dossier: Heart failure")
    assert written.save().read_text() == written.save().read_text() == written.to_html()
    with pytest.raises(sdgrank.SdgrankError):
        written.save("evaluations.csv")


def hostile_with_notes(folder):
    write_hostile_project(folder)
    (folder / "dossier.yaml").write_text(f"contact: >-\n  {HOSTILE}\nnot_for: >-\n  `{HOSTILE}`")


def test_users_text_stays_text(run, folder):
    hostile_with_notes(folder)
    page = BeautifulSoup(run("dossier", "--format=html").stdout, "html.parser")
    assert page.h1.text == f"Release dossier: {HOSTILE}"
    assert not page.select("img, script, [onerror]")
    assert "<img" not in run("dossier", "--format=markdown").stdout


@pytest.mark.slow
@pytest.mark.parametrize("write", [hospital.write, fifty_with_long_names, hostile_with_notes])
def test_the_page_fits_a_desktop_a_phone_and_paper(run, folder, visit, write):  # noqa: F811
    write(folder)
    run("dossier", "-o", "d.html")
    for width, media in ((DESKTOP, "screen"), (PHONE, "screen"), (PAPER, "print")):
        assert layout_faults(visit(folder / "d.html", width, media)) == []


def test_the_notes_and_the_second_spec_in_the_manual_are_valid(tmp_path):
    notes, *_ = re.findall("```yaml\n(.*?)```", (ROOT / "docs/dossier.md").read_text("utf-8"), re.S)
    (tmp_path / "notes.yaml").write_text(notes)
    read = read_notes(tmp_path / "notes.yaml", ["cart"])
    assert all([*vars(read).values(), *vars(read.generators["cart"]).values()])
    _, spec = re.findall("```yaml\n(.*?)```", (ROOT / "docs/specs.md").read_text("utf-8"), re.S)
    assert spec_from(spec).version == 2


def test_every_metric_that_a_draft_scores_is_explained_in_plain_words():
    assert set(INDICATORS) <= set(glossary._ENTRIES) <= set(METRICS)


def test_an_untested_file_does_not_get_the_verdict_of_a_released_one(run, folder):
    (folder / "out.csv").write_bytes(RELEASED)
    hospital.write(folder, edits={"smoothed_cart": {"sha256": DIGEST}})
    for command in ("ledger init", "record spec", "record evaluations"):
        run(*command.split())
    run("record", "release", "out.csv", "--purpose=public-release", "--generator=smoothed_cart")
    hospital.write(folder, without=("leak",))
    assert "Recommended" not in sdgrank.dossier().to_dict()["decision"]
