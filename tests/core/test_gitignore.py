"""Real data in a project's folder stays out of git. Git itself is the judge."""

import subprocess
from pathlib import Path

import pytest

from sdgrank.core import gitignore
from tests.metrics.utility.declared import cohort


def to_be_committed():
    subprocess.run(["git", "init", "--quiet"], check=True)
    command = ["git", "ls-files", "-z", "--others", "--exclude-standard"]
    return set(subprocess.check_output(command, text=True).split("\0")[:-1])


@pytest.mark.parametrize("name", ["a [2].csv", "*.csv", "#a.csv", "!a.csv", "a.csv ", "b/a.csv"])
def test_a_rule_hides_its_file_and_no_other(folder, name):
    (folder / "b").mkdir()
    (folder / ".gitignore").write_text("own.txt")
    for it in (name, "a.csv", "a 2.csv", "own.txt"):
        (folder / it).touch()
    for _ in range(2):
        gitignore.add_rule(folder, gitignore.rule_for(Path(name), folder))
    assert to_be_committed() == {".gitignore", "a.csv", "a 2.csv"}
    assert len((folder / ".gitignore").read_text().splitlines()) == 2


def test_init_keeps_the_real_data_out_of_git(run, folder):
    cohort(60, 0).to_csv("real.csv", index=False)
    run("init", "beside", "--real", "real.csv")
    assert not list(folder.rglob(".gitignore"))
    assert "Added real.csv to .gitignore" in run("init", "--real", "real.csv").said
    found = to_be_committed()
    assert "spec.yaml" in found
    assert "real.csv" not in found


def test_evaluate_adds_the_holdout_and_the_files_that_leak(run, folder):
    for seed, name in [(0, "real"), (1, "holdout"), (2, "honest"), (0, "copy")]:
        cohort(200, seed).to_csv(f"{name}.csv", index=False)
    command = ["evaluate", "honest.csv", "copy.csv", "--real=real.csv", "--holdout=holdout.csv"]
    run(*command, "--metrics=copied_people")
    assert not (folder / ".gitignore").exists()
    run("init", "--real", "real.csv")
    assert "Added holdout.csv and copy.csv" in run(*command, "--metrics=copied_people").said
    assert {it for it in to_be_committed() if it.endswith(".csv")} == {"honest.csv"}
