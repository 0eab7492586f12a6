"""A study and its plan as JSON, and the sentences that every format shares."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from sdgrank.core.phrases import counted, listed, quoted
from sdgrank.study.execution.agenda import Agenda
from sdgrank.study.generators import commands
from sdgrank.study.options import Options
from sdgrank.study.plan import Plan
from sdgrank.study.results.summary import FailedRuns, Summary
from sdgrank.tables.microdata.roles import AS_TOLD

_USUAL_SEED_BITS = 31


def to_document(
    summary: Summary, options: Options, reused: int, released: Sequence[Path]
) -> dict[str, Any]:
    return {
        "format": "sdgrank-study/1",
        "table": str(options.table),
        "leaks": {name: it.to_dict() for name, it in summary.leaks.items()},
        "runs": summary.runs,
        "reused": reused,
        "failed": summary.failed,
        "generator_seconds": summary.generator_seconds,
        "metric_seconds": summary.metric_seconds,
        "means": summary.means,
        "failures": [
            {
                "generator": failure.first.name,
                "runs": failure.count,
                "dataset": failure.first.task.dataset,
                "run": failure.first.task.run,
                "failure": str(failure.first.outcome.failure),
                "log_file": _log_file(failure, options),
            }
            for failure in summary.failures
        ],
        "cautions": list(cautions(summary)),
        "release": list(map(str, released)),
    }


def plan_document(plan: Plan, agenda: Agenda) -> dict[str, Any]:
    study = plan.study
    return {
        "format": "sdgrank-study-plan/1",
        "runs": study.run_count,
        "reused": agenda.reused,
        "protocol": {**vars(study.protocol), "holdout": float(study.protocol.holdout)},
        "metrics": [request.name for request in plan.requests],
        "datasets": {
            name: {
                "sha256": dataset.source.sha256,
                "group": dataset.units.column,
                "train": dataset.units.trained_on,
                "holdout": dataset.units.held_out,
                "target": dataset.target,
                "columns": dataset.given,
                "stand_ins": dataset.stand_ins,
                "withheld": [column.name for column in dataset.withheld],
            }
            for name, dataset in plan.datasets.items()
        },
        "generators": {
            it.name: {
                "command": commands.template(it),
                "timeout": it.timeout,
                "epsilon": it.epsilon,
                "secret_seed": bool(it.secret_bits),
                **vars(plan.fingerprints[it.name]),
            }
            for it in study.generators
        },
    }


def failure_sentence(failure: FailedRuns) -> str:
    first = failure.first
    return f"{quoted(first.name)} {first.outcome.failure} ({counted(failure.count, 'run')})."


def failure_advice(failure: FailedRuns, options: Options) -> Iterator[str]:
    task, generator = failure.first.task, failure.first.task.generator
    yield f"First in {task.dataset}, run {task.run}."
    if log := _log_file(failure, options):
        yield f"Its output is in {log}, which may hold real data."
    if generator and generator.command and generator.secret_bits > _USUAL_SEED_BITS:
        yield (
            f"Its secret seed has {generator.secret_bits} bits. If it takes no more than "
            f"{_USUAL_SEED_BITS}, set `seed_bits: {_USUAL_SEED_BITS}`."
        )


def _log_file(failure: FailedRuns, options: Options) -> str | None:
    file = options.private.log_file(failure.first.task)
    return str(file) if file.exists() else None


def guesses(plan: Plan) -> Iterator[str]:
    """What generators do not get, where only a guess says so."""
    for name, dataset in plan.datasets.items():
        guessed = [f"{quoted(it.name)} ({it.why})" for it in dataset.withheld if it.why != AS_TOLD]
        if guessed:
            yield (
                f"Generators do not get {listed(guessed, most=len(guessed))} of {name}. "
                "Confirm or overrule that under `types`."
            )


def cautions(summary: Summary) -> Iterator[str]:
    return (f"{quoted(generator)} {caution}" for generator, caution in summary.cautions)
