import csv
import io
import json
import os
import subprocess
import sys

import jsonschema
import pytest
from markdown_it import MarkdownIt

import sdgrank
from sdgrank.report.toolkit import terminal
from sdgrank.report.toolkit.markup import markdown
from tests.report import hospital

NAMES = ["=1+1", "[bold]x[/]", "a|b", "<b>&amp;", "*x*_y_", "@all", ":smile:", "'=2", "\x1b[31mred"]


def program(*arguments, **environment):
    command = [sys.executable, "-m", "sdgrank", *arguments]
    return subprocess.run(command, capture_output=True, env=os.environ | environment, check=True)


@pytest.fixture
def odd_names(paper):
    with (paper / "evaluations.csv").open("w", newline="") as file:
        csv.writer(file).writerow(["generator", *sdgrank.load_spec("spec.yaml").metrics])
        guarded = [f"'{name}" if name.startswith("'") else name for name in NAMES]
        csv.writer(file).writerows([name, *[at] * 8] for at, name in enumerate(guarded))


def test_the_terminal_shows_places_ties_and_shares_in_80_columns(paper, run):
    result = run("rank")
    assert "2 clgp 3.300 tie 2 mice_dt 3.300 tie 2 mice_lr 3.300 tie 5" in result.said
    assert "utility 62.5% (weight 50%), privacy 37.5% (weight 50%)" in result.said
    assert max(map(len, result.stdout.splitlines())) <= 80


def test_json_fits_its_schema_and_equals_the_apis(paper, run):
    result = run("rank", "--format", "json")
    jsonschema.validate(result.json(), run("schema", "result").json())
    first = {"generator": "mice_lr", "rank": 1, "score": 3.25, "exact": "13/4"}
    assert result.json()["purposes"]["A"]["ranking"][0] == first
    assert result.stdout == sdgrank.rank("spec.yaml", "evaluations.csv").to_json()


def test_the_api_gives_a_frame_and_escaped_html(odd_names):
    ranking = sdgrank.rank("spec.yaml", "evaluations.csv", purpose="C")
    assert list(ranking.to_frame()["generator"]) == NAMES
    assert list(ranking.to_frame()["rank"]) == list(range(1, 10))
    assert "&lt;b&gt;&amp;amp;" in ranking._repr_html_()


def test_when_no_generator_qualifies_the_result_is_still_printed(paper, run):
    with (paper / "spec.yaml").open("a") as spec:
        spec.write("    require: {AD: {max: 0.1}}")
    purposes = run("rank", "--format", "json", status=1).json()["purposes"]
    assert purposes["C"]["excluded"][0] == {"generator": "bn", "failed": ["AD"]}
    assert (len(purposes["A"]["ranking"]), purposes["C"]["ranking"]) == (8, [])
    assert "bn: AD is 0.338; it must be at most 0.1." in run("rank", status=1).said


def test_a_run_that_breaks_several_requirements_is_named_once(paper, run):
    with (paper / "spec.yaml").open("a") as spec:
        spec.write("    require: {AD: {max: 0.1}, MDP: {max: 0.1}}")
    table = "generator,run,AD,MDP,MDR\na,1,0,0,0\nb,1,0,0,0\nb,2,0.5,0.25,0\n"
    said = run("rank", "-", "--purpose", "C", stdin=table).said
    assert 'b in run "2": AD is 0.5; it must be at most 0.1. MDP is 0.25; it must be' in said


def test_references_are_shown_and_not_ranked(paper, run):
    with (paper / "spec.yaml").open("a") as spec:
        spec.write("table: {references: [im]}")
    said = run("rank", "--purpose", "C").said
    assert "Better im Generators AD lower 0.325 0.314 to 0.443" in said
    assert said.count(" im ") == 1


def test_on_a_scale_the_reference_rows_are_left_to_explain(folder, run):
    hospital.write(folder)
    assert "Reference rows" not in run("rank", "--purpose", "model-training").said
    assert "0 and 100 at" in run("explain", "--purpose", "model-training").said


@pytest.mark.parametrize("name", ["rank", "explain", "sensitivity"])
def test_python_reads_the_usual_files_as_the_commands_do(paper, run, name):
    expected = run(name, "--purpose", "A", "--format", "json").stdout
    assert getattr(sdgrank, name)(purpose="A").to_json() == expected


def test_names_stay_text(odd_names, run):
    def output(form):
        return run("rank", "--purpose", "C", "--format", form).stdout

    shown = [name.replace("\x1b", "\ufffd") for name in NAMES]
    assert all(name in output("text") for name in shown)
    assert [
        it["generator"] for it in json.loads(output("json"))["purposes"]["C"]["ranking"]
    ] == NAMES
    cells = [row["generator"] for row in csv.DictReader(io.StringIO(output("csv")))]
    assert cells == [f"'{name}" if name[0] in "=@'" else name for name in NAMES]
    tokens = MarkdownIt().enable("table").parse(output("markdown"))
    inlines = [it.children for it in tokens if it.type == "inline" and len(it.children) == 1]
    assert set(shown) <= {
        it.content.replace("\u200b", "") for (it,) in inlines if it.type == "text"
    }


@pytest.mark.parametrize(
    "text", ["- x", "1. x", "# x", "> x", "---", "[a](b)", "`x`", "a\\", "a_b"]
)
def test_markdown_starts_no_block_and_no_span(text):
    _, inline, _ = MarkdownIt().parse(markdown(text))
    assert [(it.type, it.content) for it in inline.children] == [("text", text)]


def test_output_takes_its_format_from_the_suffix(paper, run):
    assert run("rank", "-o", "r.json").stdout == ""
    assert (paper / "r.json").read_text() == run("rank", "--format", "json").stdout
    assert "does not tell the format" in run("rank", "-o", "r.pdf", status=2).said
    assert "nowhere/r.md" in run("rank", "-o", "nowhere/r.md", status=3).said


@pytest.mark.parametrize("name", ["evaluations.csv", "spec.yaml", "link.csv", "me.priv", "key.txt"])
def test_output_never_destroys_an_input_or_a_key(paper, run, name):
    (paper / "link.csv").symlink_to("evaluations.csv")
    (paper / "me.priv").write_text("x")
    (paper / "key.txt").write_text("ab" * 32 + "\n")
    before = (paper / name).read_bytes()
    run("rank", "--format", "csv", "-o", name, status=2)
    assert (paper / name).read_bytes() == before


def test_an_unknown_purpose_names_the_nearest(paper, run):
    assert 'Did you mean "A"?' in run("rank", "--purpose", "a", status=2).said


def test_colour_only_where_it_is_wanted(paper):
    assert b"\x1b[" in program("rank", FORCE_COLOR="1", TERM="xterm").stdout
    assert b"\x1b[" not in program("rank", FORCE_COLOR="1", TERM="xterm", NO_COLOR="1").stdout
    assert b"\x1b[" not in program("rank").stdout


@pytest.mark.parametrize("command", ["rank", "validate"])
def test_no_heavy_library_is_loaded(paper, command):
    log = program(command, PYTHONPROFILEIMPORTTIME="1").stderr.decode()
    loaded = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "yaml" in loaded
    assert not loaded & {"numpy", "pandas", "jinja2", "cryptography", "sdgrank.metrics"}


def test_gaps_that_count_as_worst_are_shown(paper, run):
    with (paper / "spec.yaml").open("a") as spec:
        spec.write("method: {missing: worst}")
    assert "Missing values" not in run("rank").said
    table = paper / "evaluations.csv"
    table.write_text(table.read_text().replace("bn,0.24,", "bn,,"))
    assert "counted against the generator - bn: PCD." in run("rank", "--purpose", "A").said


@pytest.mark.parametrize("name", ["日本", "two\nlines", "long " * 30, ""])
def test_a_plain_table_looks_like_any_other(name):
    parts = ("Place", "Generator", "Score", ""), [("1", name, "1.5", "tie"), ("10", "b", "", "")]
    plain, usual = terminal.StringTable(*parts, "rlr"), terminal.table(*parts, "rlr")
    assert terminal.render(plain) == terminal.render(usual)


def test_validate_says_which_key_needs_version_2(run, paper):
    with (paper / "spec.yaml").open("a") as spec:
        spec.write("rules: {adult: age >= 18}\n")
    assert "Change `version: 1` to `version: 2`." in run("validate", status=1).said


def test_validate_reads_the_sql_of_rules(run, paper):
    spec = (paper / "spec.yaml").read_text().replace("version: 1", "version: 2")
    (paper / "spec.yaml").write_text(f"{spec}rules: {{adult: age >= (}}\n")
    problems = run("validate", "--format=json", status=1).json()["problems"]
    assert [it["line"] for it in problems if it["severity"] == "error"] == [spec.count("\n") + 1]
