"""`sdgrank evaluate`, `sdgrank metrics` and `sdgrank.evaluate`, as users call them."""

import hashlib
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import sdgrank
from sdgrank.core.errors import InputError, UsageError
from sdgrank.metrics.registry import METRICS
from tests.metrics.patients import columns_shuffled_apart, patients

REAL, HOLDOUT, GOOD = patients(300, 0), patients(150, 1), patients(300, 2)
POOR = columns_shuffled_apart(GOOD)
CALL = ("evaluate", "good.csv", "poor.csv", "--real", "real.csv", "--holdout", "holdout.csv")
QUICK = (*CALL, "--metrics", "hellinger,pcd,pmse")
REAL_NAMES = [f"Secret-{hashlib.sha256(bytes(n)).hexdigest()[:8]}" for n in range(300)]
DOCS = Path(__file__).parents[2] / "docs"
SPEC = """\
version: 1
metrics:
  Links: {indicator: utility, better: lower, compute: pcd, column: pair difference}
  Tree: {indicator: utility, better: higher, compute: accuracy, with: {models: [tree]}}
  hellinger: {indicator: utility, better: lower}
purposes:
  teaching: {indicators: {utility: 1}, desired: [Links, Tree, hellinger]}
columns: {target: outcome, ignore: [admitted], types: {age: categorical}}
"""


@pytest.fixture(autouse=True)
def _tables(folder):
    for name, table in {"real": REAL, "holdout": HOLDOUT, "good": GOOD, "poor": POOR}.items():
        table.to_csv(f"{name}.csv", index=False)


def test_by_default_it_computes_what_the_inputs_allow_and_names_the_rest(run):
    result = run("evaluate", "good.csv", "--real", "real.csv", "--format", "json")
    document = result.json()
    computed = {metric.id for metric in METRICS.values() if metric.is_computed}
    assert {*document["metrics"], *document["skipped"]} == computed
    assert document["skipped"]["accuracy"] == "needs a holdout and a target that holds classes"
    assert list(document["references"]) == [
        "fresh real rows",
        "independent columns",
        "copy of real",
    ]
    assert re.search(r"date +admitted", result.stderr)
    assert "--type" in result.stderr


def test_the_terminal_report_fits_and_names_the_worst_pair(run):
    files = [f"generator-number-{n}=poor.csv" for n in range(9)]
    result = run(
        "evaluate", *files, *CALL[3:], "--metrics", "ks,pcd,cross_classification_rs,r2", "--details"
    )
    assert max(map(len, result.stdout.splitlines())) <= 80
    assert "9 generator-number-8, 300 rows" in result.said
    assert re.search(r"pcd ↓( +\d\.\d{3}){8}\n", result.stdout)
    assert "all r2: needs a numeric target" in result.said
    assert re.search(r"worst pairs: \w+ × \w+ 0\.\d+", result.said)


def test_from_a_spec_to_a_ranking(run, folder):
    (folder / "spec.yaml").write_text(SPEC)
    result = run(*CALL, "-o", "evaluations.csv")
    assert "categorical age, sex" in result.said
    assert "ignored, left out admitted" in result.said
    assert "in the spec.\n\n" in result.stderr
    table = pd.read_csv("evaluations.csv", index_col="generator")
    assert list(table)[:3] == ["pair difference", "Tree", "hellinger"]
    assert table.reference.tolist() == [False, False, True, True, True]
    assert table.sha256["good"] == hashlib.sha256((folder / "good.csv").read_bytes()).hexdigest()
    ranking = run("rank", "--format", "json").json()["purposes"]["teaching"]["ranking"]
    assert [entry["generator"] for entry in ranking] == ["good", "poor"]

    evaluated = sdgrank.evaluate(REAL, {"good": GOOD, "poor": POOR}, HOLDOUT, spec="spec.yaml")
    assert list(evaluated["good"]["Tree"].details["models"]) == ["tree"]
    assert evaluated.to_frame().Tree.tolist() == pytest.approx(table.Tree.tolist())
    assert sdgrank.rank("spec.yaml", evaluated).to_frame().generator.tolist() == ["good", "poor"]


@pytest.mark.parametrize(
    ("old", "new", "message", "status"),
    [
        ("compute: pcd", "compute: pdc", 'no built-in metric "pdc"', 1),
        ("models: [tree]", "model: [tree]", 'Did you mean "models"', 1),
        ("models: [tree]", "models: [oak]", 'cannot be "oak"', 1),
        ("compute: pcd,", "compute: pmse, with: {folds: 2.5},", "whole number from 2 to 20", 1),
        ("better: higher", "better: lower", "but accuracy is better higher", 0),
        ("target: outcome", "target: outcom", 'Did you mean "outcome"', 1),
    ],
)
def test_faults_in_a_spec(run, folder, old, new, message, status):
    (folder / "other.yaml").write_text(SPEC.replace(old, new))
    assert message in run(*CALL, "--spec", "other.yaml", status=status).said


def test_fresh_rows_are_not_judged_against_themselves(run):
    result = run(*CALL, "--metrics", "dcr_share,exact_copies,ks", "--format", "json").json()
    fresh, _, copy = (row["values"] for row in result["references"].values())
    assert fresh["dcr_share"] == pytest.approx(0.5, abs=0.15)
    assert fresh["ks"] == sdgrank.evaluate(REAL, HOLDOUT, metrics="ks")["synthetic"]["ks"].number
    assert (fresh["exact_copies"], copy["exact_copies"], copy["ks"]) == (0, 1, 0)
    assert run(*QUICK, "--no-references", "--format", "json").json()["references"] == {}


@pytest.mark.parametrize(
    ("table", "message", "status"),
    [
        (POOR.drop(columns="ward"), 'poor.csv lacks columns that the real table has: "ward"', 1),
        (POOR[:0], "poor.csv has no rows", 1),
        (HOLDOUT[::-1], "poor.csv holds the rows of the holdout", 1),
        (None, "poor.csv: No such file", 3),
    ],
)
def test_one_bad_file_does_not_lose_the_others(run, folder, table, message, status):
    if table is None:
        (folder / "poor.csv").unlink()
    else:
        table.to_csv("poor.csv", index=False)
    assert message in run(*QUICK, "-o", "out.csv", status=status).said
    written = pd.read_csv("out.csv", index_col="generator")
    assert written.pcd.notna().tolist() == [True, False, True, True, True]
    assert written.undefined["poor"] == "the table could not be read"
    run("evaluate", *QUICK[2:], "-o", "none.csv", status=status)
    assert not (folder / "none.csv").exists()


def test_bad_cells_count_against_the_generator(run):
    GOOD.assign(age=["old"] * 30 + GOOD.age.tolist()[30:]).to_csv("poor.csv", index=False)
    result = run(*CALL, "--metrics", "ks,tvd", "--format", "json")
    assert 'count against it: 30 in "age"' in result.said
    good, garbled = (row["values"] for row in result.json()["generators"].values())
    assert (garbled["ks"] > good["ks"], garbled["tvd"]) == (True, good["tvd"])


@pytest.mark.parametrize("command", [("init",), ("evaluate", "good.csv")])
def test_a_second_real_table_is_refused(run, command):
    said = run(*command, "--real", "real.csv", "--real", "holdout.csv", status=2).said
    assert "It is given 2 times" in said


def test_exposed_rows_are_listed_in_a_private_folder_alone(run, folder):
    pd.concat([REAL[100:140], GOOD[40:]]).to_csv("good.csv", index=False)
    assert "good: Leak: at least" in run(*CALL[:2], *CALL[3:], "--exposed", "private").said
    listed = pd.read_csv("private/good.exposed.csv")
    assert set(zip(range(102, 142), range(2, 42), strict=True)) <= set(
        zip(listed.real_row, listed.synthetic_row, strict=True)
    )
    assert (folder / "private").stat().st_mode & 0o077 == 0
    assert "*" in (folder / "private" / ".gitignore").read_text()


def test_nothing_is_overwritten_unasked(run, folder):
    run(*QUICK, "-o", "out.csv")
    assert "--force" in run(*QUICK, "-o", "out.csv", status=2).said
    run(*QUICK, "-o", "out.csv", "--force")
    before = {file: file.read_bytes() for file in folder.iterdir()}
    for name in ("good.csv", "real.csv", "holdout.csv"):
        assert "will not be overwritten" in run(*QUICK, "-o", name, "--force", status=2).said
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_names(run, folder):
    for name in ("one", "two"):
        (folder / name).mkdir()
        GOOD.to_csv(folder / name / "out.csv")
    GOOD.to_csv("eps=0.1.csv")
    files = ("one/out.csv", "two/out.csv", "mine=poor.csv", "eps=0.1.csv")
    result = run("evaluate", *files, "--real", "real.csv", "--metrics", "ks", "--format", "json")
    assert list(result.json()["generators"]) == ["one", "two", "mine", "eps=0.1"]
    assert "NAME=FILE" in run(*CALL, "good=poor.csv", status=2).said
    assert 'Did you mean "hellinger"' in run(*CALL, "--metrics", "helinger", status=2).said


@pytest.mark.parametrize("form", ["text", "json", "csv", "markdown", "html"])
def test_real_identifiers_are_counted_and_never_shown(run, form):
    REAL.assign(name=REAL_NAMES).to_csv("real.csv", index=False)
    GOOD.assign(name=REAL_NAMES[::-1]).to_csv("good.csv", index=False)
    result = run(*CALL, "--metrics", "ks,leaked_identifiers", "--details", "--format", form)
    assert "Leak: at least" in result.said
    assert "Secret" not in result.said


class TestPython:
    def test_a_bad_table_warns_and_only_bad_tables_raise(self):
        with pytest.warns(UserWarning, match='"bad" lacks columns'):
            result = sdgrank.evaluate(REAL, {"good": GOOD, "bad": GOOD[["age"]]}, metrics=["ks"])
        assert result.to_frame().ks.isna().tolist()[:2] == [False, True]
        with pytest.raises(InputError, match="lacks columns"):
            sdgrank.evaluate(REAL, {"bad": GOOD[["age"]]})
        with pytest.raises(UsageError, match="Name the synthetic tables"):
            sdgrank.evaluate(REAL, [GOOD])

    def test_paths_give_what_frames_give_and_names_stay_text_in_a_notebook(self):
        from_paths = sdgrank.evaluate("real.csv", ["good.csv"], metrics="ks,pcd")
        from_frames = sdgrank.evaluate(REAL, {"<b>": GOOD}, metrics=["ks", "pcd"])
        assert from_paths["good"] == from_frames["<b>"]
        assert "<th>&lt;b&gt;</th>" in from_frames._repr_html_()
        assert "pcd ↓" in repr(from_frames)


class TestMetrics:
    def test_lists_the_registry(self, run):
        assert list(run("metrics", "--format", "json").json()["metrics"]) == list(METRICS)
        assert all(f"  {name} " in run("metrics").stdout for name in ("kl", "dcr", "carbon"))
        assert "with: folds Folds of cross-validation. Default: 3." in run("metrics", "pmse").said

    def test_loads_no_numpy(self):
        call = "from sdgrank.cli.main import main; main(['metrics'], standalone_mode=False)"
        program = f"import sys; {call}; sys.exit('numpy' in sys.modules)"
        subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)

    def test_the_manual_follows_the_registry(self, run):
        assert run("metrics", "--format", "markdown").stdout in (DOCS / "metrics.md").read_text()
        pages = [*DOCS.glob("metrics/*.md"), DOCS / "leaks.md", DOCS / "studies.md"]
        texts = [page.read_text() for page in (*pages, DOCS / "generators.md")]
        for metric in METRICS.values():
            names = [metric.id, *(option.name for option in metric.options)]
            assert any(all(re.search(rf"[`{{]{it}[`:]", text) for it in names) for text in texts), (
                names
            )
