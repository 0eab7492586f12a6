"""The README's commands run as written, and the manual's links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.building import spec_from
from tests.conftest import ROOT

README = (ROOT / "README.md").read_text("utf-8")
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def lines(text):
    """Without their numbers, which another release of a library may move."""
    return {" ".join(re.sub(r"\d+", "", line).split()) for line in text.splitlines()} - {""}


def section(title):
    return README.partition(f"## {title}")[2].partition("\n## ")[0]


def follow(text):
    """Do as the text says, in the working folder, and compare any output that it shows."""
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        **{f"GIT_{who}_NAME": "test" for who in ("AUTHOR", "COMMITTER")},
        **{f"GIT_{who}_EMAIL": "test@example.org" for who in ("AUTHOR", "COMMITTER")},
    }
    commands = 0
    for language, block in BLOCK.findall(text):
        if language == "python":
            exec(block)
        elif language == "console":
            for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
                command, _, shown = step.partition("\n")
                done = subprocess.run(
                    command, shell=True, env=environment, capture_output=True, text=True
                )
                assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
                assert lines(shown) - {"…"} <= lines(done.stdout)
                commands += 1
    return commands


def census(rows, seed):
    random = np.random.default_rng(seed)
    age, hours = random.integers(18, 80, rows), random.normal(40, 9, rows).round(1)
    return pd.DataFrame(
        {
            "age": age,
            "hours": hours,
            "savings": random.lognormal(8, 1, rows).round(),
            "region": random.choice(["north", "south", "east"], rows),
            "income": np.where(age + hours + random.normal(0, 9, rows) > 90, "high", "low"),
        }
    )


def test_the_readme_from_the_example_to_an_audit(folder):
    assert follow(section("With metric values from another tool")) > 5


@pytest.mark.slow
def test_the_readme_from_synthetic_files_to_a_dossier(folder):
    (folder / "synthetic").mkdir()
    for seed, name in enumerate(["train", "holdout", "synthetic/a", "synthetic/b"]):
        census(600, seed).to_csv(f"{name}.csv", index=False)
    assert follow(section("With your own synthetic files")) > 3


@pytest.mark.slow
def test_the_tutorial_and_the_first_screen_of_the_readme(folder, monkeypatch):
    for name in ("tutorial", "readme"):
        (folder / name).mkdir()
    monkeypatch.chdir(folder / "tutorial")
    assert follow((ROOT / "docs" / "tutorial.md").read_text("utf-8")) > 10
    monkeypatch.chdir(folder / "readme")
    shutil.copy(folder / "sample/lifelines/datasets/gbsg2.csv", ".")
    assert follow(README.partition("\n## ")[0]) == 2


def test_the_spec_in_the_readme_is_valid():
    (_, text), *_ = BLOCK.findall(README)
    assert list(spec_from(text).analyses) == ["relapse"]


def test_the_spec_in_the_manual_is_valid():
    (_, text), *_ = BLOCK.findall((ROOT / "docs" / "specs.md").read_text("utf-8"))
    assert len(spec_from(text).purposes) == 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in {
                re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings
            }
