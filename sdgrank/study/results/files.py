"""The files that a study writes beside its store."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import sdgrank
from sdgrank.core.files import hash_file, replacing
from sdgrank.core.outputs import note_written
from sdgrank.evaluation import versions
from sdgrank.evaluation.scores import score_row
from sdgrank.ranking import leak_verdict
from sdgrank.study.plan import Plan
from sdgrank.study.results.records import RunRecord
from sdgrank.study.results.summary import Summary
from sdgrank.tables.scores.write import ScoreTable


def score_table(plan: Plan, records: Iterable[RunRecord], summary: Summary) -> ScoreTable:
    """Its rows are made as they are read, and so can be read once."""
    after = [
        *(["reference"] if plan.study.protocol.references else []),
        "sha256",
        "undefined",
        *(leak_verdict.COLUMNS if summary.leaks else []),
        versions.COLUMN,
    ]
    return ScoreTable(
        (score_row(it.label, it.values, it.leak, it.reasons) for it in records),
        [request.name for request in plan.requests],
        after=after,
        with_intervals=summary.with_intervals,
    )


def run_lines(plan: Plan, records: Iterable[RunRecord]) -> Iterator[str]:
    for name, task, outcome, values, leak in records:
        line = {
            "format": "sdgrank-study-run/1",
            "sdgrank": sdgrank.__version__,
            "generator": name,
            "dataset": task.dataset,
            "dataset_sha256": plan.datasets[task.dataset].source.sha256,
            "run": task.run,
            "split": task.split,
            "reference": task.generator is None,
            "values": {name: value.number for name, value in values.items()},
            "intervals": {name: value.interval for name, value in values.items() if value.interval},
            "undefined": {name: value.reason for name, value in values.items() if value.reason},
            "details": {name: value.details for name, value in values.items() if value.details},
            "leak": leak and vars(leak),
            "metric_seconds": outcome.metric_seconds,
        }
        if task.generator:
            line |= {
                "repeat": task.repeat,
                "seed": None if task.generator.secret_bits else task.seed,
                "library": plan.fingerprints[task.name].library or None,
                **outcome.fields(),
            }
        yield json.dumps(line) + "\n"


def write_lines(file: Path, lines: Iterable[str]) -> None:
    with replacing(file) as stream:
        stream.writelines(line.encode() for line in lines)
    note_written(file)


def holds_lines(file: Path, lines: Iterable[str]) -> bool:
    digest = hashlib.sha256()
    for line in lines:
        digest.update(line.encode())
    return digest.hexdigest() == hash_file(file)
