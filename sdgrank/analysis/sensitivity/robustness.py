"""How robust a ranking is against other weights, other rivals and other runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from sdgrank.analysis.sensitivity.arrays import check_size
from sdgrank.analysis.sensitivity.bootstrap import Bootstrap, bootstrap
from sdgrank.analysis.sensitivity.flips import Flip, flips
from sdgrank.analysis.sensitivity.rivals import Reversal, dominated, reversals
from sdgrank.analysis.sensitivity.sampling import place_shares, win_shares_any
from sdgrank.analysis.skill import lacks_skill
from sdgrank.analysis.undefined import Undefined, too_few
from sdgrank.core.errors import UsageError
from sdgrank.core.threads import one_thread
from sdgrank.ranking.chance import runs_disagree
from sdgrank.ranking.result import Outcome, Result

SAMPLES = 10_000
MAX_SAMPLES = 1_000_000


class Grade(StrEnum):
    """What can be said of first place."""

    NONE_QUALIFIES = "none-qualifies"
    LEAKS = "leaks"
    FALSE_CLAIM = "false-claim"
    NO_SKILL = "no-skill"
    UNOPPOSED = "unopposed"
    TIE = "tie"
    TOO_CLOSE = "too-close"
    NARROW = "narrow"
    FAIRLY_ROBUST = "fairly-robust"
    ROBUST = "robust"


_BY_WIN_SHARE = ((0.95, Grade.ROBUST), (0.75, Grade.FAIRLY_ROBUST), (0, Grade.NARROW))


@dataclass(frozen=True)
class Robustness:
    """One purpose's findings. Maps list the generators in the order of the ranking.

    `few_runs_disagree` says that the runs are too few to resample, and that the winner trails
    the second in some of them.
    """

    outcome: Outcome
    place_share: Mapping[str, Sequence[float]]
    win_share_any: Mapping[str, float]
    flips: tuple[Flip, ...] | Undefined
    reversals: tuple[Reversal, ...] | Undefined
    bootstrap: Bootstrap
    dominated: Mapping[str, tuple[str, ...]]
    lacks_skill: bool
    few_runs_disagree: bool = False

    @property
    def win_share(self) -> dict[str, float]:
        return {name: shares[0] for name, shares in self.place_share.items()}

    @property
    def grade(self) -> Grade:
        outcome = self.outcome
        for holds, grade in (
            (not outcome.ranking, Grade.NONE_QUALIFIES),
            (outcome.leaking_winners, Grade.LEAKS),
            (outcome.refuted_winners, Grade.FALSE_CLAIM),
            (self.lacks_skill, Grade.NO_SKILL),
            (len(outcome.ranking) == 1, Grade.UNOPPOSED),
            (len(outcome.winners) > 1, Grade.TIE),
            (outcome.close_call, Grade.TOO_CLOSE),
            (self.few_runs_disagree, Grade.NARROW),
        ):
            if holds:
                return grade
        [winner] = outcome.winners
        share = self.win_share[winner]
        if not isinstance(self.bootstrap, Undefined):
            share = min(share, self.bootstrap[winner].win_share)
        return next(grade for least, grade in _BY_WIN_SHARE if share >= least)


@dataclass(frozen=True)
class Sensitivity:
    result: Result
    samples: int
    seed: int
    purposes: Mapping[str, Robustness]


def sensitivity(result: Result, samples: int = SAMPLES, seed: int = 0) -> Sensitivity:
    if not 1 <= samples <= MAX_SAMPLES:
        raise UsageError(f"The number of samples must be from 1 to {MAX_SAMPLES:,}.")
    if seed < 0:
        raise UsageError("The seed must be 0 or more.")
    check_size(result)
    with one_thread():
        resampled = bootstrap(result, seed)
        purposes = {
            name: _robustness(result, outcome, resampled[name], samples, seed)
            for name, outcome in result.purposes.items()
        }
    return Sensitivity(result, samples, seed, purposes)


def _robustness(
    result: Result, outcome: Outcome, resampled: Bootstrap, samples: int, seed: int
) -> Robustness:
    spec, names = result.spec, outcome.generators
    if len(names) < 2:
        why = too_few(len(names))
        firsts = {name: [1.0] for name in names}
        no_skill = lacks_skill(outcome)
        return Robustness(outcome, firsts, dict.fromkeys(names, 1.0), why, why, why, {}, no_skill)
    near = dict(zip(names, place_shares(spec, outcome, samples, seed), strict=True))
    far = dict(zip(names, win_shares_any(spec, outcome, samples, seed).tolist(), strict=True))
    order = [standing.generator for standing in outcome.ranking]
    no_order = Undefined("removing one of two generators leaves no order")
    return Robustness(
        outcome=outcome,
        # Among many generators most shares are zero, and one object can stand for them all.
        place_share={name: [it or 0.0 for it in near[name].tolist()] for name in order},
        win_share_any={name: far[name] for name in order},
        flips=flips(spec, outcome),
        reversals=reversals(result, outcome) if len(names) > 2 else no_order,
        bootstrap=resampled,
        dominated=dominated(outcome),
        lacks_skill=lacks_skill(outcome),
        few_runs_disagree=isinstance(resampled, Undefined)
        and any(label.run for label in result.ranked.labels)
        and runs_disagree(result.panel, outcome.weights, order),
    )
