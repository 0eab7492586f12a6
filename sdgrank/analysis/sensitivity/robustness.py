"""How firm a ranking is against other weights, other rivals and other runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sdgrank.analysis.sensitivity.arrays import check_size
from sdgrank.analysis.sensitivity.bootstrap import Bootstrap, bootstrap
from sdgrank.analysis.sensitivity.flips import Flip, flips
from sdgrank.analysis.sensitivity.rivals import Reversal, dominated, reversals
from sdgrank.analysis.sensitivity.sampling import place_shares, win_shares_any
from sdgrank.analysis.undefined import Undefined, too_few
from sdgrank.core.errors import UsageError
from sdgrank.core.threads import one_thread
from sdgrank.ranking.result import Outcome, Result

SAMPLES = 10_000
MAX_SAMPLES = 1_000_000


@dataclass(frozen=True)
class Robustness:
    """One purpose's findings. Maps list the generators in the order of the ranking."""

    outcome: Outcome
    place_share: Mapping[str, Sequence[float]]
    win_share_any: Mapping[str, float]
    flips: tuple[Flip, ...] | Undefined
    reversals: tuple[Reversal, ...] | Undefined
    bootstrap: Bootstrap
    dominated: Mapping[str, tuple[str, ...]]

    @property
    def win_share(self) -> dict[str, float]:
        return {name: shares[0] for name, shares in self.place_share.items()}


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
            name: _firmness(result, outcome, resampled[name], samples, seed)
            for name, outcome in result.purposes.items()
        }
    return Sensitivity(result, samples, seed, purposes)


def _firmness(
    result: Result, outcome: Outcome, resampled: Bootstrap, samples: int, seed: int
) -> Robustness:
    spec, names = result.spec, outcome.generators
    if len(names) < 2:
        why = too_few(len(names))
        firsts = {name: [1.0] for name in names}
        return Robustness(outcome, firsts, dict.fromkeys(names, 1.0), why, why, why, {})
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
    )
