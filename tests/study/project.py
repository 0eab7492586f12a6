"""A small project folder: made-up patients, a generator that can misbehave, and a study file."""

import csv
import json
import os
import random
import sys
import time
from datetime import date, timedelta
from pathlib import Path

import psutil
import yaml

GENERATOR = """
import os, random, subprocess, sys, time
mode, train, output, rows, seed = sys.argv[1:]
header, *lines = open(train).read().splitlines()
with open("calls.log", "a") as calls:
    print(mode, seed, train, file=calls)
if mode == "spy":
    with open(f"seen-{seed}-{os.getpid()}.txt", "w") as seen:
        for name in sorted(os.listdir(os.path.dirname(train))):
            seen.write(open(os.path.join(os.path.dirname(train), name)).read())
    open(train, "w").close()
if mode == "crash" and not os.path.exists("mended"):
    print(lines[0])
    sys.exit("out of ideas")
is_late = os.path.exists("stall") and len(open("calls.log").readlines()) > 2
if mode == "hang" or (mode == "stall" and is_late):
    child = subprocess.Popen(["sleep", "600"], start_new_session=True)
    with open("pids.log", "a") as pids:
        print(os.getpid(), child.pid, file=pids)
    time.sleep(600)
if mode == "slow":
    time.sleep(0.4)
lines = random.Random(None if mode == "unseeded" else seed).choices(lines, k=int(rows))
if mode == "short":
    lines = lines[:5]
if mode == "narrow":
    header = header.replace("age", "years")
if mode == "garbled":
    lines[3] += ",1,2,3"
if mode == "words":
    lines[3] = "old," + lines[3].partition(",")[2]
if mode != "silent":
    open(output, "w").write("" if mode == "empty" else "\\n".join([header, *lines]) + "\\n")
"""


def patients(count=120):
    chance = random.Random(1)
    for at in range(count):
        age = chance.randint(20, 90)
        yield {
            "patient_id": f"P{at:05}",
            "age": str(age),
            "weight": f"{50 + at * 0.37:.2f}",
            "ward": chance.choice(["Northgate", "Southgate", "Riverside"]),
            "outcome": "relapsed" if age + chance.gauss(0, 8) > 70 else "recovered",
        }


def awkward_rows():
    """Names and values that a library would misread if it got them as they are."""
    for at, row in enumerate(patients(200)):
        yield {
            "patient's age": "" if at % 9 == 0 else row["age"],
            "weight (kg)": row["weight"],
            "région": ["NA", "EU", "None", "Zürich, Ost", ""][at % 5],
            "code": ["007", "012"][at % 2],
            "born": "" if at % 11 == 0 else str(date(1950, 1, 1) + timedelta(at * 37)),
            "seen": f"2020-01-{at % 28 + 1:02}T08:{at % 60:02}:00",
            "blank": "",
            "outcome": row["outcome"],
        }


def visits(count=150):
    """Each patient's pressure stays near a level of their own, and visits follow each other."""
    chance = random.Random(2)
    for patient in patients(count):
        level, day = chance.gauss(130, 20), 0
        for _ in range(chance.randint(2, 6)):
            day += chance.randint(10, 200)
            pressure = round(level + chance.gauss(0, 4), 1)
            yield {"patient_id": patient["patient_id"], "day": day, "pressure": pressure}


def write_database(folder="hospital", count=150):
    """Patients, their visits, and each visit's doses of drugs, which are nobody's."""
    chance, folder = random.Random(3), Path(folder)
    folder.mkdir()
    seen = [{"visit_id": f"V{at:05}", **it} for at, it in enumerate(visits(count))]
    drugs = [{"code": f"D{at}", "strength": 5 * at} for at in range(1, 5)]
    doses = [
        {"visit_id": it["visit_id"], "patient_id": it["patient_id"], "drug": drug["code"]}
        | {"amount": round(it["pressure"] / 10 + chance.gauss(0, 1), 2)}
        for it in seen
        for drug in chance.sample(drugs, chance.randint(0, 2))
    ]
    tables = {"patients": patients(count), "visits": seen, "drugs": drugs, "doses": doses}
    for name, rows in tables.items():
        write_rows(folder / f"{name}.csv", rows)
    write_spec(
        database={
            "patients": {"key": "patient_id", "person": True},
            "visits": {"key": "visit_id", "links": {"patient_id": "patients"}, "order": "day"},
            "drugs": {"key": "code"},
            "doses": {"links": {"visit_id": "visits", "patient_id": "patients", "drug": "drugs"}},
        }
    )


def write_plugin():
    Path("own").mkdir()
    Path("own/study_helper.py").write_text("def top(table):\n    return table['age'].max()\n")
    Path("own/mine.py").write_text(
        "import sdgrank, study_helper\n"
        "@sdgrank.metric(better='lower')\n"
        "def oldest(real, synthetic):\n"
        "    return abs(study_helper.top(real) - study_helper.top(synthetic))\n"
    )


def write_spec(**more):
    spec = {
        "version": 2,
        "metrics": {"hellinger": {"indicator": "fidelity", "better": "lower"}},
        "purposes": {"share": {"indicators": ["fidelity"], "desired": ["hellinger"]}},
    }
    Path("spec.yaml").write_text(yaml.safe_dump(spec | more))


def write_rows(file, rows, **dialect):
    rows = list(rows)
    with Path(file).open("w", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)


def read_rows(file="evaluations.csv"):
    with Path(file).open(newline="") as stream:
        return list(csv.DictReader(stream))


def command(mode, **more):
    placeholders = ["{train}", "{output}", "{rows}", "{seed}"]
    return {"command": [sys.executable, "-S", "gen.py", mode, *placeholders], **more}


def write_study(generators=None, dataset=None, **more):
    if not Path("gen.py").exists():
        Path("gen.py").write_text(GENERATOR)
        write_rows("patients.csv", patients())
    study = {
        "version": 1,
        "datasets": {"clinic": {"file": "patients.csv", "target": "outcome", **(dataset or {})}},
        "generators": generators or {"mine": command("plain")},
        "protocol": {"splits": 2, "repeats": 1},
        "metrics": ["hellinger", "pcd"],
        **more,
    }
    study = {key: value for key, value in study.items() if value is not None}
    Path("study.yaml").write_text(yaml.safe_dump(study, sort_keys=False))


def write_study_2(generators=None, dataset=None, runs=1, **more):
    """Of version 2, with one split and no reference rows."""
    protocol = {"splits": 1, "repeats": runs, "references": False}
    write_study(generators, dataset, **{"version": 2, "protocol": protocol, **more})


def run_lines():
    return [json.loads(line) for line in lines_of("study-runs.jsonl")]


def lines_of(file):
    return Path(file).read_text().splitlines() if Path(file).exists() else []


def calls():
    return [line.split() for line in lines_of("calls.log")]


def survivors():
    """The processes of hung generators that still run."""
    alive = []
    for pid in (int(word) for line in lines_of("pids.log") for word in line.split()):
        try:
            if psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                alive.append(pid)
        except psutil.NoSuchProcess:
            pass
    return alive


def tables_in(folder):
    """Unlike `rglob`, `os.walk` bears a folder that is being removed as it looks."""
    return [name for _, _, names in os.walk(folder) for name in names if name.endswith(".csv")]


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
