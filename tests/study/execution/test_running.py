import json
import sys
from collections import defaultdict
from pathlib import Path

import pandas as pd
import pytest

import sdgrank
from sdgrank.api.run_study import run_study
from sdgrank.core.files import hash_file
from sdgrank.metrics.utility import models
from sdgrank.study.config.load import load_study
from sdgrank.study.data import splits
from sdgrank.study.execution import measure
from sdgrank.study.plan import make_plan
from tests.study.project import (
    calls,
    command,
    patients,
    read_rows,
    survivors,
    write_rows,
    write_spec,
    write_study,
)

CONTROLS = {"marginals": {"builtin": "marginals"}, "copy": {"builtin": "copy"}}


def test_the_controls_show_what_the_metrics_can_see(run):
    write_study(CONTROLS, metrics=["hellinger", "pcd", "exact_copies"])
    means = run("study", "--format", "json").json()["means"]["clinic"]
    assert means["copy"] == {"hellinger": 0, "pcd": 0, "exact_copies": 1}
    assert means["marginals"]["pcd"] > 0.7
    assert means["marginals"]["exact_copies"] < 0.05
    assert means["marginals"]["hellinger"] < 0.2


@pytest.mark.slow
def test_from_a_file_with_identifiers_to_a_release(run, folder):
    write_study({"cart": {"builtin": "cart"}, "mine": command("plain")}, metrics=None)
    Path("spec.yaml").write_text(
        "version: 1\nmetrics:\n"
        "  copies: {indicator: privacy, better: lower, compute: exact_copies}\n"
        "purposes:\n  share: {indicators: [privacy], desired: [copies]}\n"
    )
    studied = run("study")
    assert "Generators do not get patient_id" in studied.said
    verdicts = " ".join(studied.stdout.split())
    assert verdicts.startswith("Is anyone exposed? mine: Leak: at least")
    assert "Found in 2 of 2 runs. cart: No leak found" in verdicts
    assert [row["leak"] for row in read_rows()] == ["none found", "found"] * 2
    ranking = run("rank", "--format", "json").json()["purposes"]["share"]["ranking"]
    assert ranking[0]["generator"] == "cart"
    run("ledger", "init")
    run("record", "spec")
    run("record", "evaluations")
    released = run("study", "--release", "cart")
    assert "Repeating 1 finished run" in released.said
    assert ("cart: No leak found" in released.stdout, "mine" in released.stdout) == (True, False)
    (file,) = folder.glob("study-private/*/*/*/*.csv")
    assert "P000" not in file.read_text()
    run(*released.stderr.splitlines()[-1].replace("PURPOSE", "share").split()[1:])
    run("verify", file)
    leaking = run("study", "--release", "mine", "--format", "markdown")
    assert leaking.stdout.startswith("# Is anyone exposed?")
    assert "mine exposes people" in leaking.said
    assert "record release" not in leaking.said
    run("audit", "--ledger")


def test_generators_share_splits_and_never_see_a_holdout_row(run, folder):
    write_study({"a": command("spy"), "b": command("spy")}, protocol={"splits": 2, "repeats": 2})
    run("study", "--keep", "kept")
    seen = defaultdict(set)
    for line in map(json.loads, Path("study-runs.jsonl").read_text().splitlines()):
        seen[line["split"]] |= {it.read_text() for it in folder.glob(f"seen-{line['seed']}-*")}
    assert len({seed for _, seed, _ in calls()}) == 4
    assert seen[1] != seen[2]
    for split, (text,) in seen.items():
        (holdout,) = folder.glob(f"kept/real/clinic/s{split}-holdout-*.csv")
        held_out = {row["weight"] for row in read_rows(holdout)}
        absent = {row["weight"] for row in patients() if f",{row['weight']}," not in text}
        assert len(held_out) == 36
        assert held_out == absent


def test_values_are_those_that_evaluate_gives_for_the_kept_files(run, folder):
    metrics = ["hellinger", "pmse", "accuracy", "dcr_share"]
    write_study(
        protocol={"splits": 1, "repeats": 1, "seed": 7, "references": True}, metrics=metrics
    )
    studied = run_study(keep="kept").to_frame()
    (synthetic,) = folder.glob("kept/synthetic/clinic/mine/*.csv")
    holdout, train = sorted(folder.glob("kept/real/clinic/*.csv"))
    evaluated = sdgrank.evaluate(train, {"mine": synthetic}, holdout, "outcome", metrics, seed=7)
    columns = ["generator", *metrics, "hellinger_low", "hellinger_high", "reference"]
    pd.testing.assert_frame_equal(studied[columns], evaluated.to_frame()[columns], check_exact=True)
    assert studied["sha256"][0] == hash_file(synthetic)
    assert Path("kept/real").stat().st_mode & 0o077 == 0


def test_no_row_is_left_anywhere(run, folder, private):
    write_study({"mine": command("plain"), "broken": command("crash")})
    said = run("study", "--out", "out").output
    assert list(private.iterdir()) == []
    assert not Path(calls()[0][2]).is_relative_to(folder)
    for content in [said.encode(), *(file.read_bytes() for file in folder.glob("out/*.*"))]:
        assert not any(word in content for word in (b"gate", b"Riverside", b"recovered", b"P000"))


def test_a_failed_run_has_no_values_and_the_study_goes_on(run):
    expected = {
        "crash": "exited with status 1",
        "silent": "wrote no file",
        "empty": "is empty",
        "narrow": 'lacks columns that the real table has: "age"',
        "garbled": "wrote a malformed table",
        "short": "wrote 5 rows, not 84",
        "hang": "ran past its timeout",
    }
    generators = {mode: command(mode) for mode in [*expected, "plain"]}
    generators["hang"]["timeout"] = 2
    generators["absent"] = {"command": ["./no-such-program", "{output}"]}
    write_study(generators, protocol={"splits": 1, "repeats": 1})
    said = run("study").said
    rows = {row["generator"]: row for row in read_rows()}
    for name, reason in {**expected, "absent": "could not start ./no-such-program"}.items():
        assert rows[name]["pcd"] == ""
        assert reason in rows[name]["undefined"]
    assert float(rows["plain"]["pcd"]) > 0
    assert "out of ideas" not in said
    assert "out of ideas" in Path("study-private/logs/clinic/crash-s1r1.log").read_text()
    assert "9 runs, of which 8 failed" in said
    assert Path("pids.log").read_text()
    assert survivors() == []


def test_a_study_in_which_nothing_worked_fails(run):
    write_study({"mine": command("crash")})
    assert "Every run failed" in run("study", status=1).said


def test_a_fault_in_a_metric_fails_the_run_and_quotes_no_cell(run, monkeypatch):
    monkeypatch.delenv("SDGRANK_DEBUG")
    monkeypatch.setattr(measure, "evaluate", lambda *_, **__: float("Northgate"))
    write_study()
    said = run("study", status=1).said
    assert "sdgrank failed on (ValueError)" in said
    assert "Northgate" not in said


def test_identifiers_that_are_passed_on_are_watched_for_leaks(run):
    write_study(dataset={"pass_on": ["patient_id"]}, metrics=["leaked_identifiers"])
    write_rows(
        "patients.csv",
        [it | {"patient_id": f"P{at**3 * 7919 % 10**7:07}"} for at, it in enumerate(patients())],
    )
    assert 'real values of "patient_id"' in run("study").said


def test_cost_counts_the_whole_tree_and_nothing_of_the_study(run):
    work = (
        "import time; x = b'x' * 150_000_000; time.sleep(1)\nwhile time.process_time() < 0.4: pass"
    )
    tree = 'cp "$0" "$1"; "$2" -c "$3" & "$2" -c "$3"; wait'
    generators = {
        "heavy": {"command": ["sh", "-c", tree, "{train}", "{output}", sys.executable, work]},
        "light": {"command": ["cp", "{train}", "{output}"]},
    }
    write_study(
        generators,
        protocol={"splits": 1, "repeats": 1},
        metrics=["seconds", "peak_memory", "carbon"],
        carbon={"watts_per_core": 36, "grams_per_kwh": 500},
    )
    heavy, light = run("study", "--format", "json").json()["means"]["clinic"].values()
    assert heavy["seconds"] > 1
    assert 300 < heavy["peak_memory"] < 350
    assert light["peak_memory"] < 30
    # 0.8 s at 36 W is 8e-6 kWh, which at 500 g a kWh is 0.004 g.
    assert 0.004 <= heavy["carbon"] < 0.006
    assert light["carbon"] < 0.0005


def test_each_split_is_prepared_and_its_models_fitted_once(run, monkeypatch):
    counts = defaultdict(int)

    def count(module, name):
        function = getattr(module, name)

        def counting(*arguments, **keywords):
            counts[name] += 1
            return function(*arguments, **keywords)

        monkeypatch.setattr(module, name, counting)

    count(splits, "prepare")
    count(models, "_classifier")
    metrics = {"accuracy": {"with": {"models": ["tree"]}}}
    write_study(CONTROLS, protocol={"splits": 3, "repeats": 2}, metrics=metrics)
    run("study")
    assert counts == {"prepare": 3, "_classifier": 3 + 12}


def test_a_dry_run_runs_and_writes_nothing(run, folder):
    write_study({"mine": command("plain"), "lost": {"builtin": "sdv", "interpreter": "env/python"}})
    before = set(folder.iterdir())
    said = run("study", "--dry-run", "--out", "out").said
    assert set(folder.iterdir()) == before
    for part in (
        "4 runs to do",
        "84 to train on, 36 held out",
        "gen.py changes",
        '"lost" will fail',
    ):
        assert part in said
    plan = run("study", "--dry-run", "--format", "json").json()
    assert plan["datasets"]["clinic"]["withheld"] == ["patient_id"]


def test_paths_start_from_the_study_file(run, folder, monkeypatch):
    (folder / "study").mkdir()
    monkeypatch.chdir("study")
    write_study({"../up": command("plain")})
    monkeypatch.chdir(folder)
    run("study", "study/study.yaml", "--keep", "kept")
    assert [row["run"] for row in read_rows()] == ["s1r1", "s2r1"]
    assert len(list(folder.glob("kept/synthetic/clinic/*/*.csv"))) == 2


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"dataset": {"target": "outcom"}}, 'Did you mean "outcome"?'),
        ({"dataset": {"pass_on": ["patient"]}}, 'Did you mean "patient_id"?'),
        ({"metrics": ["r2"]}, "needs a numeric target"),
        ({"protocol": {"holdout": "0.1%"}}, "too few to hold out"),
        ({"generators": {"mine": command("plain", files=["lib"])}}, "There is no lib"),
    ],
)
def test_what_cannot_work_is_refused_before_any_run(run, change, said):
    write_study(**change)
    assert said in run("study", status=1).said
    assert calls() == []


def test_the_python_result_is_ranked_as_it_stands(folder):
    Path("spec.yaml").write_text(
        "version: 1\nmetrics: {pcd: {indicator: utility, better: lower}}\n"
        "purposes: {share: {indicators: [utility], desired: [pcd]}}\n"
    )
    write_study({"mean": CONTROLS["marginals"], "=copy": CONTROLS["copy"]})
    result = run_study()
    result.table.unlink()
    ranking = sdgrank.rank("spec.yaml", result).to_dict()["purposes"]["share"]["ranking"]
    assert [entry["generator"] for entry in ranking] == ["=copy", "mean"]


def test_the_python_result_shows_itself(folder):
    write_study({"<b>": command("plain"), "broken": command("crash")})
    with pytest.warns(UserWarning, match=r'"broken" exited with status 1 \(2 runs\)'):
        studied = run_study()
    assert "&lt;b&gt;" in studied._repr_html_()
    assert "means over runs" in repr(studied)
    assert studied.to_frame()["pcd"].isna().tolist() == [False, True] * 2


@pytest.mark.parametrize("file", ["patients.csv", "gen.py", "other.yaml"])
def test_the_summary_never_replaces_a_file_that_the_study_reads(run, folder, file):
    Path("other.yaml").write_text(
        "version: 1\nmetrics: {pcd: {indicator: utility, better: lower}}\n"
        "purposes: {share: {indicators: [utility], desired: [pcd]}}\n"
    )
    write_study(spec="other.yaml")
    before = Path(file).read_bytes()
    assert "will not be overwritten" in run("study", "--format", "json", "-o", file, status=2).said
    assert Path(file).read_bytes() == before


def test_a_generator_that_is_not_told_the_size_cannot_win_by_writing_little(run, folder):
    few = {"command": [*command("plain")["command"][:-2], "12", "{seed}"]}
    write_study({"few": few, "mine": command("plain")}, metrics=["hellinger", "pmse"])
    means = run("study", "--format", "json").json()["means"]["clinic"]
    assert means["few"]["pmse"] is None
    assert means["few"]["hellinger"] > means["mine"]["hellinger"]
    assert means["mine"]["pmse"] > 0


def test_people_who_share_a_first_name_are_split_as_strangers(run, folder):
    write_study()
    rows = [row | {"first_name": f"Ann{at % 30}"} for at, row in enumerate(patients())]
    write_rows("patients.csv", rows)
    plan = run("study", "--dry-run", "--format", "json").json()["datasets"]["clinic"]
    assert (plan["group"], plan["withheld"]) == (None, ["patient_id", "first_name"])


@pytest.mark.parametrize("jobs", [0, 1.5])
def test_jobs_must_be_a_whole_number(folder, jobs):
    with pytest.raises(sdgrank.SdgrankError, match="jobs must be a whole number of at least 1"):
        run_study(jobs=jobs)


def test_the_leak_tests_run_unless_the_metrics_are_named(folder):
    def planned(**more):
        write_study({"mine": command("plain", epsilon=1)}, version=2, **more)
        return [it.name for it in make_plan(load_study("study.yaml")[0], b"").requests]

    write_spec()
    leak_tests = ["copied_people", "membership_advantage", "leaked_identifiers"]
    assert planned(metrics=None) == ["hellinger", *leak_tests, "epsilon", "epsilon_lower_bound"]
    assert planned(metrics=["pcd"]) == ["pcd", "epsilon"]
    assert set(planned(metrics=None, spec="none")) > {*leak_tests, "epsilon", "pcd"}
