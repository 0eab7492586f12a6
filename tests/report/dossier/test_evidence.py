"""The dossier of a project that `init --real` and `evaluate` made, with nothing edited."""

import re
import shutil
from contextlib import chdir

import pandas as pd
import pytest
from typer.testing import CliRunner

import sdgrank
from sdgrank.cli.main import main
from sdgrank.core.files import hash_file
from tests.browser import (
    DESKTOP,
    PAPER,
    PHONE,
    browser,  # noqa: F401
    layout_faults,
    visit,  # noqa: F401
)
from tests.metrics.patients import patients
from tests.report.dossier.test_dossier import chapters

pytestmark = pytest.mark.slow

HONEST = "datasynthesizer_correlated_without_noise"
# A4 less the page margins, in CSS pixels.
PAPER_HEIGHT = 1001


def cohort(rows, seed):
    table = patients(rows, seed)
    table["surname"] = [f"Zq{seed}name{it:04}" for it in range(rows)]
    table.loc[0, "ward"] = f"isolation{seed}"
    return table


@pytest.fixture(scope="module")
def evaluated(tmp_path_factory):
    real = cohort(900, 0)
    copier = pd.concat([real[:200], cohort(700, 3)])
    tables = {"real": real, "holdout": cohort(400, 1), HONEST: cohort(900, 2), "copier": copier}
    with chdir(folder := tmp_path_factory.mktemp("project")):
        for name, table in tables.items():
            table.to_csv(f"{name}.csv", index=False)
        for command in (
            "init --real real.csv --target outcome",
            f"evaluate {HONEST}.csv copier.csv --real real.csv --holdout holdout.csv"
            " -o evaluations.csv",
        ):
            assert CliRunner().invoke(main, command.split()).exit_code == 0
    return folder


@pytest.fixture
def project(evaluated, folder):
    shutil.copytree(evaluated, folder, dirs_exist_ok=True)
    return folder


def test_it_recommends_the_honest_table_and_charts_its_evidence(run, project):
    found = chapters(run)
    assert f"Recommended for release: {HONEST} for public-release" in found["decision"]
    assert re.search(r"would catch \d+ or more copied people", found["exposure"])
    assert "900 rows, in real.csv" in found["real-data"]
    assert "odds ratio" in found["usefulness"]
    assert "copierReal people reappear in it" in found["exclusions"]
    assert hash_file(project / f"{HONEST}.csv") in found["record"]
    assert "acute" in found["columns"]
    assert re.search(r"by up to 0\.1\d more than was found", found["privacy"])


def test_a_clone_may_replace_the_evidence_that_it_came_with(run, project):
    run("evaluate", "copier.csv", "--real=real.csv", "-o", "evaluations.csv", "--force")
    assert HONEST not in (project / "evaluations.evidence.json").read_text()


@pytest.mark.parametrize("name", ["html", "markdown", "json", "text"])
@pytest.mark.parametrize("generator", [HONEST, "copier"])
def test_no_row_reaches_it(run, project, name, generator):
    text = run("dossier", f"--format={name}", f"--generator={generator}").stdout
    assert not re.search("Zq|isolation", text)
    charges = {f"{it:.2f}" for it in pd.read_csv("real.csv").weight.nlargest(3)}
    assert not charges & set(re.findall(r"(?<![:\d])\d+\.\d\d(?![%\d])", text))


def test_editing_the_table_hides_no_leak(run, project):
    table = pd.read_csv("evaluations.csv", dtype=str)
    tests = ["copied_people", "leaked_identifiers", "membership_advantage"]
    table.loc[table.generator == "copier", tests] = "0"
    table.drop(columns=table.filter(regex="^leak(_|$)")).to_csv("evaluations.csv", index=False)
    found = chapters(run, "--generator=copier")
    assert "Do not release copier" in found["decision"]
    assert "differs from what was measured on" in found["decision"]
    assert "copier: Leak: at least" in found["exposure"]


def test_evidence_on_another_file_is_left_out(run, project):
    table = project / "evaluations.csv"
    table.write_text(table.read_text().replace(hash_file(project / f"{HONEST}.csv"), "0" * 64))
    found = chapters(run)
    assert "is about other files than the table’s" in found["decision"]
    assert "columns" not in found


def test_the_evidence_alone_gives_verdicts_and_charts(run, project):
    for name in ("spec.yaml", "evaluations.csv"):
        (project / name).unlink()
    found = chapters(run)
    assert "copier: Leak: at least" in found["exposure"]
    assert "Relationships between columns" in found["usefulness"]


def test_python_takes_the_result_of_evaluate(project):
    for name in ("evaluations.csv", "evaluations.evidence.json"):
        (project / name).unlink()
    real, holdout = (pd.read_csv(f"{it}.csv") for it in ("real", "holdout"))
    tables = {"mine": pd.read_csv(f"{HONEST}.csv")}
    result = sdgrank.evaluate(real, tables, holdout=holdout, spec="spec.yaml")
    written = sdgrank.dossier(evaluations=result)
    assert written.subjects == ("mine",)
    assert not written.project.discrepancies
    assert "900 rows" in written.to_html()


def test_a_study_gives_the_generators_settings_and_versions(run, project):
    for name in ("evaluations.csv", "evaluations.evidence.json"):
        (project / name).unlink()
    (project / "study.yaml").write_text(
        "version: 2\ndatasets: {ward: {file: real.csv}}\nprotocol: {splits: 1, repeats: 1}\n"
        "generators: {trees: {builtin: cart}}\n"
    )
    run("study")
    found = chapters(run)
    assert "numbers are smoothed. This is sdgrank’s ready generator cart" in found["generator"]
    assert "Not stated" not in found["generator"]
    assert f"sdgrank {sdgrank.__version__}" in found["generator"]
    assert "disagree" not in found["record"]
    assert sdgrank.dossier(evaluations=sdgrank.run_study()).to_html() == sdgrank.dossier().to_html()
    with (project / "evaluations.csv").open("a") as table:
        table.write("\n")
    assert "has changed since the study wrote it" in chapters(run)["decision"]


def test_the_summary_is_one_page_and_every_page_fits(run, project, visit):  # noqa: F811
    run("dossier", "-o", "d.html")
    for width, media in ((DESKTOP, "screen"), (PHONE, "screen"), (PAPER, "print")):
        page = visit(project / "d.html", width, media)
        assert layout_faults(page) == []
    box = page.locator(".first-page").bounding_box()
    assert box["y"] + box["height"] < PAPER_HEIGHT
