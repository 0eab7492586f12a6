"""How much of a ranking is the luck of the runs.

Runs are drawn again, with replacement, within each data set. Generators whose runs have the same
names get the same draw, since such runs often share a split of the data.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sdgrank.analysis.sensitivity.arrays import Floats, Integers, places
from sdgrank.analysis.sensitivity.contest import Contest, contests
from sdgrank.analysis.sensitivity.resampled import resampling
from sdgrank.analysis.undefined import Undefined, too_few
from sdgrank.ranking.estimates import FEWEST_RUNS
from sdgrank.ranking.result import Outcome, Result

RESAMPLES = 1000
CONFIDENCE = 0.95
MAX_RUNS = 20_000


@dataclass(frozen=True)
class BootstrapInterval:
    score: tuple[float, float]
    rank: tuple[int, int]
    win_share: float


Bootstrap = Mapping[str, BootstrapInterval] | Undefined


def bootstrap(result: Result, seed: int) -> dict[str, Bootstrap]:
    """For each purpose, each generator's intervals. Who qualifies, and each anchor, stays fixed."""
    by_field: dict[tuple[str, ...], list[Outcome]] = {}
    for outcome in result.purposes.values():
        by_field.setdefault(outcome.generators, []).append(outcome)
    found: dict[str, Bootstrap] = {}
    for generators, outcomes in by_field.items():
        names = [outcome.purpose.name for outcome in outcomes]
        held = contests(result, generators)
        if len(generators) < 2:
            found |= dict.fromkeys(names, too_few(len(generators)))
        elif all(contest.most_runs == 1 for contest in held):
            found |= dict.fromkeys(names, Undefined("the table has one run of each generator"))
        elif any(contest.fewest_runs < FEWEST_RUNS for contest in held):
            reason = f"resampling needs {FEWEST_RUNS} or more runs of each generator"
            found |= dict.fromkeys(names, Undefined(reason))
        elif any(sum(map(len, _run_names(contest))) > MAX_RUNS for contest in held):
            reason = f"a data set is past the limit of {MAX_RUNS:,} differently named runs"
            found |= dict.fromkeys(names, Undefined(reason))
        else:
            scores = _scores(result, held, outcomes, seed)
            found |= {name: _intervals(generators, scores[name]) for name in names}
    return found


def _scores(
    result: Result, held: list[Contest], outcomes: list[Outcome], seed: int
) -> dict[str, Floats]:
    """[resample, generator] for purposes with the same generators, which can share points."""
    scores = {it.purpose.name: np.zeros((RESAMPLES, len(it.generators))) for it in outcomes}
    users: dict[tuple[str, bool], dict[str, float]] = {}
    for outcome in outcomes:
        for metric, weight in outcome.weights.items():
            users.setdefault((metric, weight < 0), {})[outcome.purpose.name] = float(weight)
    random = np.random.default_rng(seed)
    for contest in held:
        resampled = resampling(result, contest, draws(contest, random))
        for (metric, undesired), weights in sorted(users.items()):
            points = resampled.points(result.spec.metrics[metric], undesired=undesired)
            for purpose, share in weights.items():
                scores[purpose] += points * (share / len(held))
    return scores


def draws(contest: Contest, random: np.random.Generator) -> dict[tuple[str, ...], Integers]:
    """For each set of run names, [resample, run]: how often the run is drawn."""
    return {
        runs: random.multinomial(len(runs), [1 / len(runs)] * len(runs), RESAMPLES)
        for runs in _run_names(contest)
    }


def _run_names(contest: Contest) -> list[tuple[str, ...]]:
    return sorted({tuple(runs) for runs in contest.rows})


def _intervals(generators: tuple[str, ...], scores: Floats) -> dict[str, BootstrapInterval]:
    ranks = places(scores)
    wins = ranks == 1
    shares = (wins / wins.sum(axis=1, keepdims=True)).mean(axis=0)
    # Order statistics, so that both ends are figures that some resample gave.
    tail = int(RESAMPLES * (1 - CONFIDENCE) / 2)
    ends = [tail, -1 - tail]
    score_ends = np.sort(scores, axis=0)[ends].round(9).T.tolist()
    rank_ends = np.sort(ranks, axis=0)[ends].T.tolist()
    return {
        name: BootstrapInterval(tuple(score), tuple(rank), round(share, 12))
        for name, score, rank, share in zip(
            generators, score_ends, rank_ends, shares.tolist(), strict=True
        )
    }
