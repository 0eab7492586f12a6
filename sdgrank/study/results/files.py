"""The files that a study writes beside its store: the table, and a line of JSON for each run."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import sdgrank
from sdgrank.core.files import hash_file, replacing
from sdgrank.evaluation.scores import why_undefined
from sdgrank.ranking.evaluations import Label
from sdgrank.study.plan import Plan
from sdgrank.study.results.summary import RunRecord
from sdgrank.tables.scores.write import ScoreRow, ScoreTable

TABLE, RUNS, STORE = "evaluations.csv", "study-runs.jsonl", "study-results.db"


def score_table(plan: Plan, records: Iterable[RunRecord]) -> ScoreTable:
    """Its rows are made as they are read, and so can be read once."""
    marks = ["reference"] if plan.study.protocol.references else []
    names = [request.name for request in plan.requests]
    return ScoreTable(map(_score_row, records), names, after=[*marks, "sha256", "undefined"])


def _score_row(record: RunRecord) -> ScoreRow:
    task, outcome, values = record
    label = Label(task.name, task.dataset, task.run, task.generator is None, outcome.sha256 or "")
    reasons = [f"the generator {outcome.failure}"] if outcome.failure else why_undefined(values)
    numbers = {name: value.number for name, value in values.items()}
    return ScoreRow(label, numbers, {"undefined": "; ".join(reasons)})


def run_lines(plan: Plan, records: Iterable[RunRecord]) -> Iterator[str]:
    for task, outcome, values in records:
        line = {
            "format": "sdgrank-study-run/1",
            "sdgrank": sdgrank.__version__,
            "generator": task.name,
            "dataset": task.dataset,
            "dataset_sha256": plan.datasets[task.dataset].sha256,
            "run": task.run,
            "split": task.split,
            "reference": task.generator is None,
            "values": {name: value.number for name, value in values.items()},
            "undefined": {name: value.reason for name, value in values.items() if value.reason},
            "details": {name: value.details for name, value in values.items() if value.details},
            "metric_seconds": outcome.metric_seconds,
        }
        if task.generator:
            line |= {
                "repeat": task.repeat,
                "seed": task.seed,
                "library": plan.fingerprints[task.name].library or None,
                **outcome.fields(),
            }
        yield json.dumps(line) + "\n"


def write_lines(file: Path, lines: Iterable[str]) -> None:
    with replacing(file) as stream:
        stream.writelines(line.encode() for line in lines)


def holds_lines(file: Path, lines: Iterable[str]) -> bool:
    digest = hashlib.sha256()
    for line in lines:
        digest.update(line.encode())
    return digest.hexdigest() == hash_file(file)
