import errno
import os
import shutil
import signal
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

import sdgrank
from sdgrank.ranking.references import INDEPENDENT
from sdgrank.study import keys
from sdgrank.study.data import splits
from sdgrank.study.execution import work
from sdgrank.study.results.store import open_store
from tests.study.project import (
    GENERATOR,
    calls,
    command,
    lines_of,
    patients,
    read_rows,
    survivors,
    tables_in,
    wait_until,
    write_rows,
    write_spec,
    write_study,
)

TABLE = Path("evaluations.csv")


def test_a_finished_study_is_reused_and_says_so(run):
    write_study(metrics=["pcd", "seconds"])
    run("study")
    first = TABLE.read_bytes()
    assert "Reusing 2 results" in run("study").said
    assert (len(calls()), TABLE.read_bytes()) == (2, first)
    assert "Reusing" not in run("study", "--fresh", "--force").said
    assert len(calls()) == 4


CHANGES = {
    "data": lambda _: write_rows("patients.csv", [{**it, "ward": "A"} for it in patients()]),
    "script": lambda _: Path("gen.py").write_text(Path("gen.py").read_text() + "pass\n"),
    "listed file": lambda _: Path("lib/helper.py").write_text("pass"),
    "command": lambda _: write_study({"mine": command("other", files=["lib"])}),
    "env": lambda _: write_study({"mine": command("plain", files=["lib"], env={"A": "1"})}),
    "seed": lambda _: rewrite(protocol={"splits": 2, "repeats": 1, "seed": 1}),
    "holdout": lambda _: rewrite(protocol={"splits": 2, "repeats": 1, "holdout": "20%"}),
    "roles": lambda _: rewrite(dataset={"ignore": ["ward"]}),
    "metric": lambda _: rewrite(metrics={"pcd": {"compute": "ks"}, "hellinger": None}),
    "version": lambda patch: patch.setattr(sdgrank, "__version__", "99"),
    "library": lambda patch: patch.setattr(keys, "version", lambda name: "99"),
}


def rewrite(**changes):
    write_study({"mine": command("plain", files=["lib"])}, **changes)


@pytest.mark.parametrize("change", CHANGES)
def test_no_result_is_reused_after_a_change(run, monkeypatch, change):
    Path("lib").mkdir()
    rewrite()
    run("study")
    CHANGES[change](monkeypatch)
    assert run("study", "--force", "--format", "json").json()["reused"] == 0
    assert len(calls()) == 4


def test_a_larger_study_runs_only_what_is_new(run):
    write_study()
    run("study")
    both = {"other": {"builtin": "copy"}, "mine": command("plain")}
    write_study(both, protocol={"splits": 3, "repeats": 1}, metrics=["pcd", "seconds", "hellinger"])
    assert "Reusing 2 results" in run("study", "--force").said
    assert len(calls()) == 3


def test_failed_runs_are_tried_again_with_force(run):
    write_study({"mine": command("plain"), "broken": command("crash")})
    run("study")
    Path("mended").touch()
    assert "2 failed. --force tries them again" in run("study").said
    run("study", "--force")
    assert all(row["pcd"] for row in read_rows())
    assert len(calls()) == 6


def test_no_table_is_replaced_without_force(run):
    write_study()
    TABLE.write_text("mine")
    assert "--force" in run("study", status=2).said
    assert (calls(), TABLE.read_text()) == ([], "mine")
    run("study", "--force")
    run("study", "--fresh", status=2)
    TABLE.write_text(TABLE.read_text() + "added,by,hand\n")
    run("study", status=2)
    assert len(calls()) == 2


def test_the_table_never_replaces_the_data(run):
    write_study(dataset={"file": str(TABLE)})
    write_rows(TABLE, patients())
    assert "is a data set" in run("study", "--force", status=2).said


def test_keeping_the_files_of_an_unseeded_generator_changes_the_table(run, folder):
    def kept():
        return {file.stem.partition("-")[2] for file in folder.glob("kept/synthetic/*/*/*.csv")}

    write_study({"mine": command("unseeded")})
    run("study")
    run("study", "--keep", "kept", status=2)
    run("study")
    assert len(calls()) == 3  # The refusal has cost no result.
    first = kept()
    run("study", "--keep", "kept", "--force")
    assert len(calls()) == 5
    assert kept() - first == {row["sha256"][:12] for row in read_rows()}


def test_the_store_joins_what_git_already_ignores(run, folder):
    write_study()
    (folder / ".gitignore").write_text("/real.csv\n")
    run("study")
    assert (folder / ".gitignore").read_text() == "/real.csv\n/study-results.db*\n"


def test_two_studies_cannot_share_a_folder(run):
    write_study()
    with open_store(Path("study-results.db")):
        assert "Another study" in run("study", status=3).said


@pytest.mark.parametrize(
    ("change", "said"), [("user_version = 2", "later sdgrank"), ("application_id = 5", "another")]
)
def test_a_store_of_another_kind_is_left_alone(run, change, said):
    write_study()
    run("study")
    with closing(sqlite3.connect("study-results.db")) as db:
        db.execute(f"PRAGMA {change}")
    assert said in run("study", status=1).said


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("jobs", "send", "number"),
    [
        (1, os.kill, signal.SIGKILL),
        (1, os.killpg, signal.SIGINT),
        slow(1, os.kill, signal.SIGTERM),
        slow(2, os.kill, signal.SIGKILL),
        slow(2, os.killpg, signal.SIGKILL),
        slow(2, os.killpg, signal.SIGINT),
        slow(2, os.kill, signal.SIGTERM),
    ],
)
def test_a_stopped_study_leaves_nothing_behind_and_resumes(run, start, private, jobs, send, number):
    write_study({"mine": command("stall")}, protocol={"splits": 3, "repeats": 2})
    run("study", "--out", "whole")
    Path("calls.log").unlink()
    Path("stall").touch()
    study = start("sdgrank", "study", "--jobs", jobs)
    wait_until(lambda: len(lines_of("pids.log")) == jobs)
    send(study.pid, number)
    if number == signal.SIGKILL:
        study.wait(60)
        wait_until(lambda: not tables_in(private))
    else:
        assert study.wait(60) == 130
        assert "Traceback" not in study.said()
        assert tables_in(private) == []
    wait_until(lambda: not survivors(), 10)
    assert not TABLE.exists()
    Path("stall").unlink()
    assert run("study", "--format", "json").json()["reused"] in ((2,) if jobs == 1 else (1, 2))
    assert TABLE.read_bytes() == Path("whole", TABLE).read_bytes()


def test_rows_left_by_a_power_cut_are_removed_at_the_next_start(run, private):
    left = private / "sdgrank-study-left" / "run"
    left.mkdir(parents=True)
    (left / "train.csv").touch()
    write_study()
    run("study")
    assert list(private.iterdir()) == []


@pytest.mark.slow
def test_two_jobs_give_the_table_of_one(run, start):
    write_study(protocol={"splits": 2, "repeats": 3}, metrics=["pcd", "pmse", "accuracy", "dcr"])
    run("study", "--out", "one")
    assert start("sdgrank", "study", "--jobs", 2).wait(120) == 0
    assert TABLE.read_bytes() == Path("one", TABLE).read_bytes()


COPIER = "import shutil, sys; shutil.copy(*sys.argv[2:4])\n"
ARGUMENTS = ["plain", "{train}", "{output}", "{rows}", "{seed}"]


@pytest.mark.parametrize(
    ("start", "changed"),
    [
        (["on-path"], "bin/on-path"),
        ([sys.executable, "-S", "-m", "gen"], "gen.py"),
        slow([sys.executable, "-S", "-c", "import gen"], "gen.py"),
        slow(["sh", "-c", f'{sys.executable} -S gen.py "$@"', "sh"], "gen.py"),
        (["sh", "-c", f'name=gen; {sys.executable} -S "$name.py" "$@"', "sh"], "gen.py"),
    ],
)
def test_a_generator_that_becomes_a_copier_runs_again(run, folder, monkeypatch, start, changed):
    write_study({"mine": {"command": [*start, *ARGUMENTS]}})
    Path("bin").mkdir()
    first_line = f"#!{sys.executable} -S\n"
    Path("bin/on-path").write_text(first_line + GENERATOR)
    Path("bin/on-path").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder / 'bin'}:{os.environ['PATH']}")
    run("study")
    assert run("study", "--format", "json").json()["reused"] == 2
    Path(changed).write_text(first_line + COPIER)
    run("study", status=2)
    assert run("study", "--force", "--format", "json").json()["reused"] == 0
    assert [row["hellinger"] for row in read_rows()] == ["0.0", "0.0"]


def test_a_generator_that_is_edited_during_the_study_stops_it(run):
    write_study()
    Path("gen.py").write_text(GENERATOR + "open('gen.py', 'a').write('pass\\n')\n")
    assert 'gen.py, which "mine" runs, was changed' in run("study", status=1).said


def test_more_runs_share_the_chance_of_a_false_alarm(run, monkeypatch):
    alphas, prepare = [], splits.prepare
    monkeypatch.setattr(
        splits, "prepare", lambda *a, **it: alphas.append(it["alpha"]) or prepare(*a, **it)
    )
    for repeats in (1, 2):
        write_study(protocol={"splits": 1, "repeats": repeats}, metrics=["copied_people"])
        assert run("study", "--force", "--format", "json").json()["reused"] == 0
    assert alphas == [0.01, 0.005]


@pytest.mark.parametrize("sign", ["log", "no room", "input"])
def test_a_full_disk_is_not_the_generators_failure(run, monkeypatch, sign):
    def refuse(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    to_full = {"command": ["sh", "-c", 'cat "$0" > /dev/full', "{train}", "{output}"]}
    write_study({"mine": to_full if sign == "log" else command("short")})
    if sign == "no room":
        monkeypatch.setattr(work.shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    if sign == "input":
        monkeypatch.setattr(work, "_write_inputs", refuse)
    assert "set TMPDIR" in run("study", status=3).said
    with closing(sqlite3.connect("study-results.db")) as db:
        assert db.execute("SELECT count(*) FROM outcomes").fetchone() == (0,)


@pytest.mark.parametrize("name", ["study-runs.jsonl", "evaluations.study.json"])
def test_a_file_of_the_users_is_never_replaced(run, name):
    write_study()
    Path(name).write_text("my notes")
    assert "will not be overwritten" in run("study", "--force", status=2).said
    assert (calls(), Path(name).read_text()) == ([], "my notes")


def test_a_study_of_the_first_release_gives_the_same_files(run, folder):
    """Its folder is as that release left it, and the splits and seeds must not have moved."""
    write_study(
        {"marginals": {"builtin": "marginals"}}, protocol={"splits": 2, "repeats": 1, "seed": 3}
    )
    shutil.copytree(Path(__file__).parent / "version1", folder, dirs_exist_ok=True)
    with closing(sqlite3.connect("study-results.db")) as db:
        db.executescript(Path("study-results.sql").read_text())
    before = read_rows()
    run("study", "--force")
    assert [{key: row[key] for key in before[0]} for row in read_rows()] == before


def test_a_reference_row_is_measured_again_when_the_spec_comes_to_need_it(run):
    write_study(version=2, metrics=["exact_copies"], protocol={"splits": 1, "repeats": 1})
    purpose = {"indicators": ["privacy"], "desired": ["exact_copies"]}
    metrics = {"exact_copies": {"indicator": "privacy", "better": "lower"}}
    for more in ({}, {"require": {"exact_copies": {"beats": INDEPENDENT}}}):
        write_spec(metrics=metrics, purposes={"share": purpose | more})
        run("study", "--force")
        [cell] = (it["exact_copies"] for it in read_rows() if it["generator"] == INDEPENDENT)
        assert bool(cell) == bool(more)
