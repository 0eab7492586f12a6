import os
import subprocess
import sys

import pytest
import typer
from typer.core import TyperGroup

import sdgrank
from sdgrank.cli.main import main


def leaves(command, path=()):
    if not isinstance(command, TyperGroup):
        yield path
        return
    context = typer.Context(command)
    for name in command.list_commands(context):
        yield from leaves(command.get_command(context, name), (*path, name))


@pytest.mark.parametrize("path", list(leaves(typer.main.get_command(main))), ids=" ".join)
def test_help_has_an_example_and_fits_80_columns(run, path):
    text = run(*path, "--help").stdout
    assert f"sdgrank {' '.join(path)}" in text.partition("Examples:")[2]
    assert max(map(len, text.splitlines())) <= 80


def test_version_and_a_mistyped_command(run):
    assert run("--version").stdout == f"sdgrank {sdgrank.__version__}\n"
    assert 'Did you mean "rank"?' in run("rnak", status=2).said


def test_completion(run, monkeypatch):
    assert "_SDGRANK_COMPLETE" in run("completion", "zsh").stdout
    monkeypatch.setenv("_SDGRANK_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", "sdgrank rank --pu")
    monkeypatch.setenv("COMP_CWORD", "2")
    assert run().stdout.strip() == "--purpose"


def test_an_empty_folder_points_to_init(run):
    assert "sdgrank init" in run("rank", status=3).said


def test_a_bug_shows_neither_a_traceback_nor_the_librarys_words(paper, run, monkeypatch):
    def fail(*_, **__):
        raise ValueError("a cell of personal data")

    monkeypatch.setattr("sdgrank.api.rank.rank", fail)
    monkeypatch.delenv("SDGRANK_DEBUG")
    said = run("rank", status=3).said
    assert "ValueError" in said
    assert "personal" not in said


def test_init_wires_up_the_schema_and_never_overwrites(paper, run):
    assert "$schema=spec.schema.json" in (paper / "spec.yaml").read_text().splitlines()[0]
    assert (paper / "spec.schema.json").read_text() == run("schema").stdout
    (paper / "spec.yaml").unlink()
    run("init")  # One that was cut short is finished.
    (paper / "spec.yaml").unlink()
    (paper / "evaluations.csv").write_text("mine")
    run("init", status=1)
    assert not (paper / "spec.yaml").exists()
    assert (paper / "evaluations.csv").read_text() == "mine"


def test_validate_in_each_format(paper, run):
    spec = paper / "spec.yaml"
    assert "evaluations.csv fits" in run("validate", "--evaluations", "evaluations.csv").said
    spec.write_text(spec.read_text().replace("1/3", "0.33"))
    line = len(spec.read_text().splitlines())
    assert f"{line} | desired: {{AD: 0.33" in run("validate", status=1).said
    report = run("validate", "--format", "json", status=1).json()
    (problem,) = report["problems"]
    assert list(problem) == ["file", "line", "severity", "code", "message"]
    assert (report["valid"], problem["line"], problem["code"]) == (False, line, "not-normalised")
    annotation = run("validate", "--format", "github", status=1).stdout
    assert annotation.startswith(f"::error file=spec.yaml,line={line},title=not-normalised::")
    assert "| not-normalised |" in run("validate", "--format", "markdown", status=1).stdout


def test_validate_knows_the_built_in_metrics(paper, run):
    spec = paper / "spec.yaml"
    text = spec.read_text()
    spec.write_text(text.replace("better: higher}", "better: higher, compute: helinger}"))
    assert '"hellinger"' in run("validate", status=1).said
    spec.write_text(text.replace("better: higher}", "better: higher, compute: hellinger}"))
    assert "hellinger is better lower" in run("validate").said


def test_a_code_page_that_lacks_a_name(paper):
    table = paper / "evaluations.csv"
    table.write_text(table.read_text().replace("mice_lr,", "é日本,"), "utf-8")
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    command = [sys.executable, "-m", "sdgrank", "rank"]
    done = subprocess.run(command, env=environment, capture_output=True, check=True)
    assert "é?? ranks first" in done.stdout.decode("cp1252")


def test_the_spec_may_follow_the_table(paper, run):
    assert run("rank", "evaluations.csv", "spec.yaml").stdout == run("rank").stdout


def test_several_specs_cannot_share_standard_input(paper, run):
    arguments = "spec.yaml", "spec.yaml", "--evaluations", "-"
    assert "name a file" in run("validate", *arguments, status=2).said


def test_a_draft_knows_the_directions_only_of_its_own_metrics(folder, run):
    header = "generator,run,seed,pcd,dcr,cross_classification_rs"
    (folder / "own.csv").write_text(f"{header},sha256\na,1,7,1,2,3,{'0' * 64}\n")
    (folder / "other.csv").write_text(f"{header}\na,1,7,1,2,3\n")
    run("init", "own", "--from", "own.csv")
    metrics = sdgrank.load_spec("own/spec.yaml").metrics
    assert {name: (it.indicator, it.better, it.to) for name, it in metrics.items()} == {
        "pcd": ("utility", "lower", None),
        "dcr": ("privacy", "higher", None),
        "cross_classification_rs": ("utility", "closer", 1),
    }
    assert "Fill in each empty `better`" in run("init", "other", "--from", "other.csv").said
