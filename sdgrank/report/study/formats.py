"""A study and its plan as JSON, and the sentences that every format shares."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sdgrank.core.phrases import counted, quoted
from sdgrank.study.execution.agenda import Agenda
from sdgrank.study.generators import commands
from sdgrank.study.plan import Plan
from sdgrank.study.results.summary import Summary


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
                "failure": str(failure.first.outcome.failure),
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
