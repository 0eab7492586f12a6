"""Agreement between purposes, with a given ranking, with the baselines and between metrics."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

from sdgrank.analysis.compare.agreement import Agreement, agreement
from sdgrank.analysis.compare.baselines import BaselineMethod, baselines, ranks
from sdgrank.analysis.compare.metric_tables import MetricPair, Records, metric_tables
from sdgrank.analysis.sensitivity.arrays import check_size
from sdgrank.analysis.undefined import Undefined
from sdgrank.core.errors import InputError
from sdgrank.ranking.points import Places
from sdgrank.ranking.result import Result

MAX_METRICS = 300
METHOD = "sdgrank"


@dataclass(frozen=True)
class RankingComparison:
    """`truth` holds, for each purpose, how far this method and each baseline agree with it."""

    result: Result
    between_purposes: Mapping[tuple[str, str], Agreement | Undefined]
    baselines: Mapping[str, Mapping[str, BaselineMethod | Undefined]]
    truth: Mapping[str, Mapping[str, Agreement | Undefined]]
    records: Records | Undefined
    metric_pairs: tuple[MetricPair, ...]


def compare(result: Result, truth: Mapping[str, Places] | None = None) -> RankingComparison:
    check_size(result)
    used = {name for outcome in result.purposes.values() for name in outcome.purpose.metrics}
    if len(used) > MAX_METRICS:
        raise InputError(f"The purposes use {len(used):,} metrics; the limit is {MAX_METRICS}.")
    ours = {name: ranks(outcome) for name, outcome in result.purposes.items()}
    simpler = {name: baselines(result, outcome) for name, outcome in result.purposes.items()}
    between = {pair: agreement(ours[pair[0]], ours[pair[1]]) for pair in combinations(ours, 2)}
    with_truth = {
        name: _with_truth(truth.get(name), ours[name], simpler[name]) for name in ours if truth
    }
    records, pairs = metric_tables(result, [name for name in result.spec.metrics if name in used])
    return RankingComparison(result, between, simpler, with_truth, records, pairs)


def _with_truth(
    truth: Places | None, ours: Places, simpler: Mapping[str, BaselineMethod | Undefined]
) -> dict[str, Agreement | Undefined]:
    if truth is None:
        why = Undefined("the given ranking does not cover this purpose")
        return dict.fromkeys((METHOD, *simpler), why)
    return {METHOD: agreement(ours, truth)} | {
        name: it if isinstance(it, Undefined) else agreement(it.places, truth)
        for name, it in simpler.items()
    }
