"""What a dossier needs of a finished study: its provenance, and the evidence of the first runs."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice, product, takewhile
from pathlib import Path

from sdgrank.evaluation.result import Evaluation
from sdgrank.spec.canonical import definition_hashes
from sdgrank.study import keys
from sdgrank.study.config.model import Generator
from sdgrank.study.generators.catalogue import BUILTINS, FROM_THE_REAL_ROWS
from sdgrank.study.plan import Plan
from sdgrank.study.results.provenance import DatasetFacts, GeneratorFacts, Provenance
from sdgrank.study.results.records import RunRecord
from sdgrank.study.results.summary import Summary

MEASURED_OUTSIDE = (
    "Values that were measured on the real data, and the choice of a generator by them, lie "
    "outside the guarantee of differential privacy."
)
_MOST_SEEDS = 100


def provenance(plan: Plan, summary: Summary, table_sha256: str) -> Provenance:
    study, protocol = plan.study, plan.study.protocol
    failed: Counter[str] = Counter()
    for failure in summary.failures:
        failed[failure.first.name] += failure.count
    datasets = {
        name: DatasetFacts(
            it.source.origin,
            it.source.sha256,
            it.source.rows,
            it.source.people,
            it.given,
            [column.name for column in it.withheld],
        )
        for name, it in plan.datasets.items()
    }
    return Provenance(
        study.name,
        table_sha256,
        protocol.splits,
        protocol.repeats,
        float(protocol.holdout),
        protocol.seed,
        keys.libraries(),
        datasets,
        {it.name: _facts(it, plan, failed[it.name]) for it in study.generators},
    )


def _facts(generator: Generator, plan: Plan, failed: int) -> GeneratorFacts:
    found, protocol = plan.fingerprints[generator.name], plan.study.protocol
    runs = product(range(1, protocol.splits + 1), range(1, protocol.repeats + 1))
    seeds = [keys.public_seed(protocol.seed, *run) for run in islice(runs, _MOST_SEEDS)]
    outside = [MEASURED_OUTSIDE, *([FROM_THE_REAL_ROWS] if found.library else [])]
    if found.library and any(it.people for it in plan.datasets.values()):
        outside.append("Its epsilon protects one row, and a person has several.")
    if not generator.secret_bits:
        outside.append("Its seeds are public, so a reader can undo its noise.")
    return GeneratorFacts(
        generator.entry,
        generator.description,
        generator.builtin,
        generator.command,
        generator.settings,
        generator.swept,
        found.library and f"{BUILTINS[generator.builtin].library} {found.library}",
        generator.version,
        {name: it for name, it in found.files.items() if not Path(name).is_absolute()},
        generator.epsilon,
        bool(generator.secret_bits),
        [] if generator.secret_bits else seeds,
        outside if generator.epsilon else [],
        plan.study.runs_of_a_generator,
        failed,
    )


def evidence(plan: Plan, records: Iterable[RunRecord]) -> Evaluation | None:
    """Each generator's first run beside the first split's reference rows, for one data set."""
    if len(plan.datasets) > 1:
        return None
    found = {
        it.task.name: it.outcome.evaluation
        for it in takewhile(lambda it: it.task.split == 1, records)
        if it.task.is_first and it.outcome.evaluation
    }
    if not found:
        return None
    *_, last = found.values()
    (dataset,) = plan.datasets.values()
    rows = tuple(row for it in found.values() for row in it.rows)
    # The runs saw a spec that was rewritten for the split's tables, or an earlier one if reused.
    definitions = definition_hashes(plan.study.spec)
    return replace(last, rows=rows, typing=dataset.typing, definitions=definitions)
