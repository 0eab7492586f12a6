"""The rows of a study's table, from the stored outcomes."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sdgrank.evaluation.scores import why_undefined
from sdgrank.metrics.metric import Cause, Request, Value
from sdgrank.ranking.evaluations import Label
from sdgrank.ranking.leak_verdict import LeakVerdict
from sdgrank.study.execution.task import RunOutcome, Task
from sdgrank.study.plan import EPSILON, Plan
from sdgrank.study.results.store import ResultStore


class RunRecord(NamedTuple):
    """A generator's run, or one of a split's reference rows."""

    name: str
    task: Task
    outcome: RunOutcome
    values: Mapping[str, Value]
    leak: LeakVerdict | None = None

    @property
    def label(self) -> Label:
        task = self.task
        return Label(
            self.name, task.dataset, task.run, not task.generator, self.outcome.sha256 or ""
        )

    @property
    def reasons(self) -> list[str]:
        failure = self.outcome.failure
        return [f"the generator {failure}"] if failure else why_undefined(self.values)


def records(plan: Plan, store: ResultStore) -> Iterator[RunRecord]:
    """In the plan's order, whatever order the tasks finished in."""
    for task in plan.tasks():
        outcome = store.get(task.key)
        assert outcome
        if outcome.evaluation is None:
            undefined = Value.undefined(f"the generator {outcome.failure}", Cause.NOT_READ)
            yield RunRecord(task.name, task, outcome, {it.name: undefined for it in plan.requests})
            continue
        for row in outcome.evaluation.rows:
            values = {
                it.name: row.values.get(it.name) or _of_the_run(it, task, outcome, plan)
                for it in plan.requests
            }
            yield RunRecord(row.name, task, outcome, values, row.leak)


def _of_the_run(request: Request, task: Task, outcome: RunOutcome, plan: Plan) -> Value:
    """What comes from no table: the cost, and the declared epsilon."""
    if task.generator is None:
        return Value.undefined("no generator ran", Cause.NOT_APPLICABLE)
    if request.metric.id == EPSILON:
        if task.generator.epsilon is None:
            return Value.undefined("the generator declares no epsilon", Cause.NOT_APPLICABLE)
        return Value(task.generator.epsilon)
    if request.metric.id == "carbon":
        assert plan.study.carbon
        number = plan.study.carbon.grams(outcome.cpu_seconds)
    else:
        number = getattr(outcome, request.metric.id)
    return Value(float(f"{number:.4g}"))
