"""Whether `{builtin: cart}` is faithful and passes the leak tests, with nothing edited.

Each data set goes the way of the README: `init --real`, `study` and `rank`.
"""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import pandas as pd
import yaml

import sdgrank
from benchmarks.datasets import DATASETS
from benchmarks.harness import SDGRANK, Figure

SPLITS = 5
COHORTS = ("adult", "flchain", "nafld1", "pbcseq", "rotterdam", "sd2011")
# From R's packages. Nothing in the generator was chosen by looking at these.
FROM_R = {
    "survival::myeloid": {"time": "futime", "event": "death"},
    "survival::retinopathy": {"person": "id"},
    "survival::transplant": {},
    "MASS::Pima.te": {"target": "type"},
}


def measure() -> Iterator[Figure]:
    for dataset in (it for it in DATASETS if it.name in COHORTS):
        yield _figure(dataset.name, dataset.read().to_csv(index=False), dataset.columns)
    for name, columns in FROM_R.items():
        code = f"write.csv({name}, row.names = FALSE, na = '')"
        yield _figure(name, subprocess.check_output(["Rscript", "-e", code], text=True), columns)


def _figure(name: str, text: str, columns: dict[str, str]) -> Figure:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "real.csv").write_text(text)
        options = [f"--{role}={column}" for role, column in columns.items()]
        command = [SDGRANK, "init", "--real", "real.csv", *options]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        study = yaml.safe_load((folder / "study.yaml").read_text())
        study["generators"] = {"cart": {"builtin": "cart"}}
        study["protocol"] = {"splits": SPLITS, "repeats": 1}
        (folder / "study.yaml").write_text(yaml.safe_dump(study))
        result = sdgrank.run_study(folder / "study.yaml", out=folder)
        purpose = sdgrank.rank(folder / "spec.yaml", result).to_dict()["purposes"]["public-release"]
        rows = len(pd.read_csv(folder / "real.csv"))
    runs = result.to_frame().query("generator == 'cart'")
    measured = (
        f"{runs['copied_people'].max():.0f} copied people and a membership advantage of "
        f"{runs['membership_advantage'].max():.3f} in the worst run; "
        f"mean `dependence` {fmean(runs['dependence']):.2f}"
    )
    qualifies = bool(purpose["ranking"])
    outcome = "qualifies" if qualifies else "excluded"
    return Figure(f"{name}, {rows:,} rows", measured, outcome, "qualifies", qualifies)
