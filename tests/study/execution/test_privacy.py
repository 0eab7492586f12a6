"""Epsilon, secret seeds, and what a study keeps to itself."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from sdgrank.study.results.provenance import read_provenance
from tests.study.project import (
    calls,
    command,
    patients,
    read_rows,
    run_lines,
    write_rows,
    write_study_2,
)

# Warner's randomised response on the outcome. The other columns are made up.
RANDOMISED_RESPONSE = """
import csv, math, random, sys
train, output, seed, epsilon = sys.argv[1:]
chance, rows = random.Random(seed), list(csv.DictReader(open(train)))
keep = 1 / (1 + math.exp(-float(epsilon)))
with open(output, "w") as out:
    print("age,weight,ward,outcome", file=out)
    for row in rows:
        relapsed = (row["outcome"] == "relapsed") == (chance.random() < keep)
        age, weight = chance.randint(20, 90), round(chance.uniform(50, 280), 2)
        print(age, weight, "Riverside", ["recovered", "relapsed"][relapsed], sep=",", file=out)
"""


def committed():
    """The bytes of all that `git add .` would take."""
    subprocess.run(["git", "init", "-q"], check=True)
    names = subprocess.check_output(["git", "ls-files", "-oz", "--exclude-standard"]).split(b"\0")
    own = (b"", b"calls.log", b"patients.csv")
    return b"".join(Path(name.decode()).read_bytes() for name in names if name not in own)


def test_the_attacks_catch_a_generator_that_lies_about_its_epsilon(run):
    Path("honest.py").write_text(RANDOMISED_RESPONSE)
    honest = [sys.executable, "-S", "honest.py", "{train}", "{output}", "{seed}", "{epsilon}"]
    generators = {"liar": command("plain", epsilon=1), "honest": {"command": honest, "epsilon": 1}}
    write_study_2(generators, metrics=["epsilon_lower_bound"])
    write_rows("patients.csv", patients(600))
    said = run("study").said
    liar, honest = read_rows()
    assert float(liar["epsilon_lower_bound"]) > float(liar["epsilon"]) == 1
    assert float(honest["epsilon_lower_bound"]) <= 1
    assert '"liar" declares an epsilon of 1, which is false' in said
    assert '"honest" declares' not in said
    assert "outside the guarantee" in said


def test_secret_seeds_are_long_unshared_and_in_no_file_for_git(run, folder):
    swept = command("plain", sweep={"epsilon": [0.5, 2]}, env={"BUDGET": "{epsilon}"})
    write_study_2({"private": swept, "open": command("plain")}, runs=2)
    said = run("study", "--format", "json").output + run("study", "--dry-run").output
    public = {str(line["seed"]) for line in run_lines()}
    seeds = [seed for _, seed, _ in calls() if seed not in public]
    assert len(set(seeds)) == 4
    assert min(map(int, seeds)) > 2**100
    assert not any(seed.encode() in committed() + said.encode() for seed in seeds)
    assert (folder / "study-private").stat().st_mode & 0o077 == 0
    assert [row["epsilon"] for row in read_rows()] == ["0.5", "2.0", ""] * 2

    first = Path("evaluations.csv").read_bytes()
    run("study", "--fresh", "--force")
    assert Path("evaluations.csv").read_bytes() == first
    Path("study-private/secret").unlink()
    assert run("study", "--force", "--format", "json").json()["reused"] == 2
    assert not {seed for _, seed, _ in calls()[-4:]} & set(seeds)


def test_a_seed_can_be_shortened_or_made_public(run):
    generators = {
        "short": command("plain", epsilon=1, seed_bits=31),
        "public": command("plain", epsilon=1, secret_seed=False),
    }
    write_study_2(generators)
    run("study")
    (_, short, _), (_, public, _) = calls()
    assert int(short) < 2**31
    assert [line["seed"] for line in run_lines()] == [None, int(public)]
    facts = read_provenance(Path("evaluations.csv")).generators
    assert (facts["short"].seeds, facts["public"].seeds) == ([], [int(public)])
    assert "undo its noise" in facts["public"].outside_guarantee[-1]


def test_a_private_generator_that_takes_no_seed_can_be_released(run):
    write_study_2({"private": command("unseeded", epsilon=1)}, runs=2)
    run("study")
    (file,) = run("study", "--release", "private", "--format", "json").json()["release"]
    assert read_rows()[0]["sha256"].startswith(Path(file).stem.removeprefix("s1r1-"))
    assert len(calls()) == 2


@pytest.mark.parametrize("form", ["text", "json"])
def test_what_a_generator_prints_goes_only_to_a_private_log(run, form):
    error = "raise KeyError('diagnosis_' + 'huntington'.title())"
    write_study_2({"broken": {"command": [sys.executable, "-c", error, "{output}"]}})
    said = run("study", "--format", form, status=1).output
    log = Path("study-private/logs/clinic/broken-s1r1.log")
    assert "diagnosis_Huntington" in log.read_text()
    assert str(log) in said
    assert b"Huntington" not in committed() + said.encode()
    assert log.stat().st_mode & 0o077 == 0


def test_kept_rows_are_private_though_their_folder_was_there(run, folder):
    (folder / "kept" / "real").mkdir(0o755, parents=True)
    write_study_2()
    run("study", "--keep", "kept")
    assert list(folder.glob("kept/real/clinic/*.csv"))
    assert (folder / "kept" / "real").stat().st_mode & 0o077 == 0
    assert b"50.37" not in committed()
    assert b"SQLite" not in committed()


def test_the_dossier_gets_each_generators_settings_and_no_variable(run):
    generators = {
        "cart": {"builtin": "cart", "with": {"leaf": 7}},
        "mine": command("plain", env={"TOKEN": "hunter2"}, description="A bootstrap"),
    }
    write_study_2(generators)
    run("study")
    provenance = read_provenance(Path("evaluations.csv"))
    cart, mine = provenance.generators.values()
    assert (cart.settings, cart.library.split()[0]) == ({"leaf": "7"}, "scikit-learn")
    assert (mine.description, list(mine.files)) == ("A bootstrap", ["gen.py"])
    assert provenance.datasets["clinic"].withheld == ["patient_id"]
    assert "hunter2" not in Path("evaluations.study.json").read_text()
    evidence = json.loads(Path("evaluations.evidence.json").read_text())
    assert [it["sha256"] for it in evidence["generators"].values()] == [
        it["sha256"] for it in read_rows()
    ]


@pytest.mark.parametrize(("first", "value"), [("P%05d", ""), ("%d", "0.0")])
def test_identifiers_from_elsewhere_do_not_pass_untested(run, first, value):
    add = f'{{print (NR > 1 ? sprintf("{first}", NR - 1) : "patient_id") "," $0 > out}}'
    generator = {"command": ["awk", "-v", "out={output}", add, "{train}"]}
    write_study_2({"mine": generator}, metrics=["leaked_identifiers"])
    run("study")
    (row,) = read_rows()
    assert row["leaked_identifiers"] == value
    assert ("withheld identifiers" in row["leak_detail"]) == (not value)
