"""A study as the table that `rank` reads, as a line of JSON for each run, and as JSON."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import sdgrank
from sdgrank.core.phrases import counted, quoted
from sdgrank.report.evaluation.formats import why_undefined
from sdgrank.report.toolkit.markup import csv_text
from sdgrank.study.execution import commands
from sdgrank.study.execution.run import Agenda
from sdgrank.study.plan import Plan
from sdgrank.study.summary import RunRecord, Summary


def table_lines(plan: Plan, records: Iterable[RunRecord]) -> Iterator[str]:
    marks = ["reference"] if plan.study.protocol.references else []
    names = [request.name for request in plan.requests]
    yield csv_text([["generator", "dataset", "run", *names, *marks, "sha256", "undefined"]])
    for task, outcome, values in records:
        why = why_undefined(values)
        row = [
            task.name,
            task.dataset,
            task.run,
            *(values[name].number for name in names),
            *(task.generator is None for _ in marks),
            outcome.sha256,
            f"the generator {outcome.failure}" if outcome.failure else "; ".join(why),
        ]
        yield csv_text([row])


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
                **{key: it for key, it in vars(outcome).items() if key != "values"},
            }
        yield json.dumps(line) + "\n"


def to_document(summary: Summary, table: Path, reused: int) -> dict[str, Any]:
    return {
        "format": "sdgrank-study/1",
        "table": str(table),
        "runs": summary.runs,
        "reused": reused,
        "failed": summary.failed,
        "generator_seconds": summary.generator_seconds,
        "metric_seconds": summary.metric_seconds,
        "means": summary.means,
        "failures": [
            {
                "generator": failure.first.task.name,
                "runs": failure.count,
                "dataset": failure.first.task.dataset,
                "run": failure.first.task.run,
                "failure": failure.first.outcome.failure,
                "log": failure.first.outcome.log,
            }
            for failure in summary.failures
        ],
        "cautions": list(cautions(summary)),
    }


def plan_document(plan: Plan, agenda: Agenda) -> dict[str, Any]:
    study = plan.study
    return {
        "format": "sdgrank-study-plan/1",
        "runs": study.run_count,
        "reused": study.run_count - agenda.runs,
        "protocol": {**vars(study.protocol), "holdout": float(study.protocol.holdout)},
        "metrics": [request.name for request in plan.requests],
        "datasets": {
            name: {
                "sha256": dataset.sha256,
                "group": dataset.group,
                "train": len(dataset.strata) - dataset.held_out,
                "holdout": dataset.held_out,
                "target": dataset.roles.target,
                "columns": dataset.roles.types,
                "withheld": dataset.withheld,
            }
            for name, dataset in plan.datasets.items()
        },
        "generators": {
            it.name: {
                "command": commands.template(it),
                "timeout": it.timeout,
                **vars(plan.fingerprints[it.name]),
            }
            for it in study.generators
        },
    }


def failures(summary: Summary) -> Iterator[str]:
    for failure in summary.failures:
        task, outcome, _ = failure.first
        yield f"{quoted(task.name)} {outcome.failure} ({counted(failure.count, 'run')})."


def cautions(summary: Summary) -> Iterator[str]:
    return (f"{quoted(generator)} {caution}" for generator, caution in summary.cautions)
