from pathlib import Path

import pytest

import sdgrank
from sdgrank.core import git as revisions
from sdgrank.core.errors import ProblemsError

HALVES, SHIFTED = "{utility: 0.5, privacy: 0.5}", "{utility: 0.6, privacy: 0.4}"
PRIVATE = "    desired: {AD: 1/3, MDP: 1/3, MDR: 1/3}\n"


def test_a_change_of_weights_moves_shares_and_places(run, committed, edit):
    edit(HALVES, SHIFTED)
    found = run("diff", "main", "--format", "json").json()
    assert found["changed"]
    assert [(it["path"][-1], it["old"], it["new"]) for it in found["changes"]] == [
        ("utility", "0.5", "0.6"),
        ("privacy", "0.5", "0.4"),
    ]
    assert found["shares"]["A"]["utility"] == {"old": 5 / 8, "new": 5 / 7}
    assert found["winners"]["A"] == {"old": ["mice_lr"], "new": ["mpom"]}
    assert found["winners"]["C"] == {"old": ["im"], "new": ["im"]}
    assert list(found["moves"]) == ["A"]
    assert found["moves"]["A"][0] == {"generator": "mpom", "old": 2, "new": 1}
    said = run("diff", "main", "--exit-code", status=1).said
    assert "First place goes from mice_lr to mpom." in said
    assert "utility 62.5% → 71.4%" in said


def test_a_respelling_leaves_the_exit_code_at_0(run, committed, edit):
    edit(HALVES, "{privacy: 50%, utility: 1/2}  # agreed")
    assert "No change in meaning." in run("diff", "HEAD", "--exit-code").said


def test_a_loosened_requirement_is_flagged_on_its_line(run, committed, edit, git):
    edit(PRIVATE, PRIVATE + "    require: {AD: {max: 0.32}}\n")
    git("commit", "--all", "--message=Require")
    edit("0.32}", "0.33}")
    line = len((committed / "spec.yaml").read_text().splitlines())
    first = run("diff", "HEAD", "--format", "github").stdout.splitlines()[0]
    assert first.startswith(f"::warning file=spec.yaml,line={line},title=Loosened requirement::")
    comment = run("diff", "HEAD", "--format", "markdown").stdout
    assert "- Loosened requirement. " in comment
    assert "| im | out | 1 | now qualifies |" in comment


@pytest.mark.parametrize(
    "arguments",
    [
        ("HEAD~1",),
        ("HEAD~1", "HEAD"),
        ("first", "spec.yaml"),
        ("first:spec.yaml",),
        ("old.yaml",),
        ("old.yaml", "main:spec.yaml"),
    ],
)
def test_each_way_to_name_the_two_specs(run, committed, edit, git, arguments):
    (committed / "old.yaml").write_text((committed / "spec.yaml").read_text())
    git("tag", "first")
    edit(HALVES, SHIFTED)
    git("commit", "--all", "--message=Shift")
    found = run("diff", *arguments, "--format", "json").json()
    assert found["winners"]["A"] == {"old": ["mice_lr"], "new": ["mpom"]}


def test_a_spec_in_a_folder_and_behind_a_link(run, committed, edit, git, monkeypatch):
    (committed / "main").mkdir()
    git("mv", "spec.yaml", "main/my spec.yaml")
    Path("spec.yaml").symlink_to("main/my spec.yaml")
    git("add", ".")
    git("commit", "--message=Move")
    edit(HALVES, SHIFTED)
    run("diff", "main", "--exit-code", status=1)
    run("diff", "main", "main/my spec.yaml", "--exit-code", status=1)
    monkeypatch.chdir("main")
    assert "no table of evaluations" in run("diff", "main", "my spec.yaml").said


def test_a_metric_not_yet_measured_leaves_only_its_purpose_undefined(run, committed, edit):
    edit("metrics:\n", "metrics:\n  DCR: {indicator: privacy, better: higher}\n")
    edit(PRIVATE, "    desired: [AD, DCR]\n")
    found = run("diff", "HEAD", "--format", "json").json()
    assert found["winners"]["A"] == {"old": ["mice_lr"], "new": ["mice_lr"]}
    assert found["winners"]["C"] == {"old": ["im"], "new": None}
    assert 'no metric "DCR"' in found["undefined"]["C"]["new"]
    assert "No winner changes" not in run("diff", "HEAD").said


def test_a_broken_table_is_an_error_if_named_and_a_warning_if_not(run, committed, edit):
    edit(HALVES, SHIFTED)
    edit("0.338", "oops", "evaluations.csv")
    assert "oops" in run("diff", "HEAD", "--evaluations", "evaluations.csv", status=1).said
    told = run("diff", "HEAD")
    assert "oops" in told.stderr
    assert "rises from 0.5 to 0.6" in told.said


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["mian"], 2, 'Git has no revision "mian". Did you mean "main"?'),
        (["HEAD~5"], 2, 'no revision "HEAD~5"'),
        (["spek.yaml"], 2, 'Did you mean "spec.yaml"?'),
        (["HEAD:spek.yaml", "spec.yaml"], 1, 'has no file spek.yaml. Did you mean "spec.yaml"?'),
        (["--", "--output=written"], 2, "no revision"),
        (["HEAD\nHEAD"], 2, "no revision"),
        (["HEAD", "--evaluations", "-"], 2, "name a file"),
    ],
)
def test_a_wrong_name_is_refused_with_the_nearest(run, committed, arguments, status, words):
    assert words in run("diff", *arguments, status=status).said
    assert not (committed / "written").exists()


def test_outside_a_repository(run, paper, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(paper.parent))
    assert "is not in a git repository" in run("diff", "HEAD", status=2).said


def test_an_invalid_old_spec_is_named_by_its_revision(run, committed, edit, git):
    edit(HALVES, "{utility: 0.7, privacy: 0.5}")
    git("commit", "--all", "--message=Break")
    assert "HEAD:spec.yaml:" in run("diff", "HEAD", "HEAD~1", status=1).said


def test_neither_spec_can_be_overwritten(run, committed):
    (committed / "old.yaml").write_text(text := (committed / "spec.yaml").read_text())
    run("diff", "old.yaml", "--format", "json", "-o", "old.yaml", status=2)
    assert (committed / "old.yaml").read_text() == text


def test_a_committed_file_past_the_limit_is_not_read(committed):
    with pytest.raises(ProblemsError, match="past the limit"):
        revisions.read_at("HEAD", Path("spec.yaml"), limit=10)


def test_a_huge_review_fits_in_a_comment(run, committed):
    weights = f"{{indicators: {HALVES}, desired: [PCD, LC, CRRS, CRSR, SC, AD, MDP, MDR]}}"
    with (committed / "spec.yaml").open("a") as spec:
        spec.writelines(f"  purpose-number-{number}: {weights}\n" for number in range(300))
    comment = run("diff", "HEAD", "--format", "markdown").stdout
    assert 50_000 < len(comment) < 65_536
    assert comment.endswith("`sdgrank diff` prints it all.\n")


def test_the_api_takes_loaded_specs(committed, edit):
    old = sdgrank.load_spec("spec.yaml")
    edit(HALVES, SHIFTED)
    reviewed = sdgrank.diff(old, sdgrank.load_spec("spec.yaml"), "evaluations.csv")
    assert list(reviewed.to_frame()["new"]) == ["0.6", "0.4"]
    assert (
        reviewed.purposes["A"].moves
        == sdgrank.diff("HEAD", None, "evaluations.csv").purposes["A"].moves
    )
