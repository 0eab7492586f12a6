"""What explain, sensitivity, compare and diff have in common."""

import json
import re
import subprocess
import sys

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

import sdgrank
from sdgrank.analysis.sensitivity import arrays
from tests.analysis.cases import HOSTILE, write_hostile_project, write_project

ANALYSES = ("explain", "sensitivity", "compare")
NOT_A_NUMBER = re.compile(r"\b(nan|inf|None)\b(?! qualifies)", re.IGNORECASE)


@pytest.mark.parametrize("command", ANALYSES)
def test_the_api_gives_what_the_command_prints(run, paper, command):
    found = getattr(sdgrank, command)("spec.yaml", pd.read_csv("evaluations.csv"))
    printed = run(command, "--format", "json").json()
    assert json.loads(found.to_json()) == printed
    assert printed["spec"] == sdgrank.load_spec("spec.yaml").hash
    assert repr(found) == run(command).stdout
    assert len(found.to_frame()) == {"explain": 8 * 16, "sensitivity": 24, "compare": 9}[command]
    assert "<table>" in found._repr_html_()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("explain", "--generator", "mice-lr"), 'Did you mean "mice_lr"?'),
        *(((command, "--purpose", "a"), 'Did you mean "A"?') for command in ANALYSES),
    ],
)
def test_an_unknown_name_gets_the_nearest(run, paper, arguments, words):
    assert words in run(*arguments, status=2).said


@pytest.mark.parametrize("command", ANALYSES)
@pytest.mark.parametrize("datasets", [1, 2])
def test_a_single_generator_is_undefined_with_the_reason(run, folder, command, datasets):
    write_project(folder, ["alone"], ["x", "y"], datasets=datasets, runs=2)
    for chosen in ("text", "json", "markdown"):
        said = run(command, "--format", chosen).said
        assert "undefined" in said
        assert "only one generator is ranked" in said
        assert not NOT_A_NUMBER.search(said)


@pytest.mark.parametrize("value", ["0", "7", "1e300", "1e-400", ""])
@pytest.mark.parametrize("runs", ["mean", "pooled"])
def test_degenerate_tables_never_give_nan(run, folder, value, runs):
    write_project(folder, "abc", ["x", "y"], purposes=2)
    with (folder / "spec.yaml").open("a") as spec:
        spec.write(f"method: {{missing: worst, runs: {runs}}}\n")
    rows = [
        f"{name},{dataset},{number},{value},{value if name != 'c' else -1}"
        for name in "abc"
        for dataset in "de"
        for number in "12"
        if (name, dataset) != ("b", "e")
    ]
    (folder / "evaluations.csv").write_text("\n".join(["generator,dataset,run,x,y", *rows]))
    for command in ANALYSES:
        assert not NOT_A_NUMBER.search(run(command).said)
        assert run(command, "--format", "json").json()
    page = BeautifulSoup(sdgrank.rank("spec.yaml", "evaluations.csv").to_html(), "html.parser")
    assert not re.search(r"\b(nan|inf)\b", str(page.body))


@pytest.mark.parametrize("command", ANALYSES)
def test_when_nobody_qualifies_the_rest_is_still_printed(run, paper, command):
    with (paper / "spec.yaml").open("a") as spec:
        spec.write("    require: {AD: {max: 0}}\n")
    told = run(command, status=1)
    assert "mice_lr" in told.stdout
    assert 'No generator qualifies for "C"' in told.stderr


@pytest.mark.parametrize("command", [*ANALYSES, "diff"])
def test_markup_in_names_stays_text(run, folder, edit, command):
    write_hostile_project(folder)
    (folder / "old.yaml").write_text((folder / "spec.yaml").read_text().replace("0.45", "0.3"))
    arguments = ["old.yaml"] if command == "diff" else []
    assert not re.search("[\x1b\u202e]", run(command, *arguments).stdout)
    comment = run(command, *arguments, "--format", "markdown").stdout
    shown = getattr(sdgrank, command)(*arguments, "spec.yaml", "evaluations.csv")
    allowed = {"p", "strong", "span", "ul", "li", "table", "thead", "tbody", "tr", "th", "td"}
    for html in (MarkdownIt().enable("table").render(comment), shown._repr_html_()):
        page = BeautifulSoup(html, "html.parser")
        assert {tag.name for tag in page.find_all() if not re.match(r"h\d", tag.name)} <= allowed
        assert HOSTILE in page.get_text()


@pytest.mark.parametrize("command", ["sensitivity", "compare"])
def test_too_many_generators_are_refused(run, folder, command):
    write_project(folder, map(str, range(arrays.MAX_GENERATORS + 1)), ["x"], purposes=1)
    assert "limit of 2,000" in run(command, status=1).said


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (
            ["rank"],
            [
                "numpy",
                "jinja2",
                "sdgrank.analysis.sensitivity",
                "sdgrank.report.ranking.html",
                "sdgrank.core.git",
            ],
        ),
        (["explain"], ["numpy", "jinja2"]),
        (["diff", "spec.yaml"], ["numpy", "jinja2"]),
        (["sensitivity"], ["scipy", "pandas"]),
        (["compare"], ["scipy", "pandas"]),
    ],
)
def test_a_command_loads_only_what_it_needs(paper, arguments, unwanted):
    script = (
        "import sys; from sdgrank.cli.main import main;"
        f"main({arguments}, standalone_mode=False); print(*sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert set(done.stdout.splitlines()[-1].split()).isdisjoint(unwanted)
