"""Does a predicate that fits one synthetic row also fit exactly one real person?"""

import math
from typing import NamedTuple

import numpy as np

from sdgrank.metrics.algorithms.neighbours.geometry import Floats, Indices
from sdgrank.metrics.algorithms.neighbours.index import distinct
from sdgrank.metrics.cache import cached
from sdgrank.metrics.confidence import Z
from sdgrank.metrics.context import Comparison, RealData
from sdgrank.metrics.encoding.table import person_of, stack
from sdgrank.metrics.metric import UndefinedError, Value
from sdgrank.metrics.privacy.attacker import Attacker, cells_of, record_owners
from sdgrank.metrics.privacy.people import holders
from sdgrank.metrics.privacy.predicates import PredicateCounter
from sdgrank.metrics.privacy.risk import Rate, rates, risk_value

_FEWEST_ATTACKS = 30


def singling_out(comparison: Comparison, *, attacks: int, columns: int) -> Value:
    people = _people(comparison.real_data)
    width = len(comparison.real.columns)
    attacker = Attacker(comparison.synthetic, comparison.seed)
    size = min(columns, width)
    sources, predicates = attacker.isolating(size, attacks)
    while len(sources) < min(attacks, _FEWEST_ATTACKS, len(attacker.rows)) and size < width:
        size = min(2 * size, width)
        sources, predicates = attacker.isolating(size, attacks)
    if not len(sources):
        raise UndefinedError("no predicate fits just one synthetic row")

    fitting = _Fitting(*people.counter.tally(predicates, people.weights, people.enough).T)
    success = fitting.in_real == 1
    # The chance that just one of the fitting rows is a training row, were the split drawn anew:
    # as things are, and had the training data held exactly one of them.
    by_chance = np.exp(fitting.log_absent) * fitting.odds
    share = people.training_share
    if_isolated = np.exp(fitting.held_log_absent) * (fitting.held_odds * (1 - share) + share)
    gain, room = success - by_chance, 1 - np.where(success, by_chance, if_isolated)
    if room.sum() < Z**2 / 2:  # The interval would span 0 to 1 whatever the attack's success.
        raise UndefinedError("too few predicates could succeed more often than by chance")
    risk = gain.sum() / room.sum()
    margin = Z * _standard_error(gain - risk * room, sources, fitting.mark) / room.sum()
    trials, in_holdout = len(np.unique(sources)), np.mean(fitting.in_holdout == 1)
    details = rates(training=(success.mean(), trials), holdout=(in_holdout, trials))
    details |= {"chance": float(by_chance.mean()), "sample": len(sources), "width": size}
    return risk_value(Rate(risk, margin), details)


def _standard_error(residuals: Floats, sources: Indices, marks: Floats) -> float:
    """Of the residuals' sum, clustered by the predicates' source and by the rows that they fit."""
    fitted = np.unique(marks, return_inverse=True)[1]
    both = np.unique(sources * len(marks) + fitted, return_inverse=True)[1]
    by_source, by_fit, by_both = (
        np.sum(np.bincount(cluster, residuals) ** 2) for cluster in (sources, fitted, both)
    )
    # The last term is Wilson's: it leaves a width where every predicate succeeds, or none.
    return math.sqrt(max(by_source + by_fit - by_both, by_source, by_fit) + Z**2 / 4)


class _Fitting(NamedTuple):
    """Weights by person or, once summed over those who fit, by predicate.

    People who share a row count as one, since nothing tells them apart.
    """

    in_real: Floats
    in_holdout: Floats
    mark: Floats
    """A random whole number, so that equal sums mean the same rows."""
    log_absent: Floats
    """Log of the chance that a new split leaves the row out of the training data."""
    odds: Floats
    """The odds that a new split puts the row in the training data."""
    held_log_absent: Floats
    """The same two, counting only the row's copies in the holdout."""
    held_odds: Floats


class _People(NamedTuple):
    """The distinct rows of the training data and the holdout together."""

    counter: PredicateCounter
    weights: Floats
    training_share: float
    enough: int
    """With this many rows fitting, it is all but impossible that just one is a training row."""


@cached
def _people(real_data: RealData) -> _People:
    real, holdout = real_data.real, real_data.holdout
    everyone = stack(real, holdout)
    rows, which, _ = distinct(cells_of(everyone))
    owner, person = record_owners(which, everyone), person_of(everyone)
    in_real, in_holdout = (
        holders(owner[which[part]], person[part], owner.max() + 1)
        for part in (slice(len(real)), slice(len(real), None))
    )
    share = real.people / everyone.people
    marks = np.random.default_rng(0).integers(2**32, size=len(in_real))
    weights = [in_real > 0, in_holdout > 0, marks]
    for copies in (in_real + in_holdout, in_holdout):
        log_absent = np.maximum(copies * math.log1p(-share), -40)
        weights += [log_absent, np.expm1(-log_absent)]
    enough = math.ceil(50 / min(share, 1 - share))
    return _People(PredicateCounter(rows, owner), np.column_stack(weights), share, enough)
