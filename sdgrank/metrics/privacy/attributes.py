"""Can an attacker who knows a person's quasi-identifiers learn their sensitive columns?"""

import numpy as np

from sdgrank.metrics.algorithms.neighbours.geometry import Indices
from sdgrank.metrics.algorithms.neighbours.search import TIE
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.table import Floats, Integers, Table, levels
from sdgrank.metrics.metric import UndefinedError, Value
from sdgrank.metrics.privacy.matching import Matcher, Matrix, cross_table, matched
from sdgrank.metrics.privacy.people import person_means


def attribute_disclosure(comparison: Comparison, *, neighbours: int) -> Value:
    real, synthetic, sensitive = comparison.real, comparison.synthetic, comparison.roles.sensitive
    known = [name for name in comparison.roles.quasi_identifiers if name not in sensitive]
    if not known:
        raise UndefinedError("every quasi-identifier is also listed as sensitive")
    matcher = Matcher(synthetic, known, neighbours)
    ballots = {
        index: cross_table(
            matcher.groups, levels(synthetic, index), real.columns[index].level_count
        )
        for index in map(real.names.index, sensitive)
    }
    accuracies, unmatched = _attack(real, matcher, ballots)
    if unmatched == len(real):
        raise UndefinedError(
            f"0 of {len(real):,} real rows could be evaluated: "
            "none shares a quasi-identifier's value with a synthetic row"
        )
    details = {
        "columns": dict(zip(sensitive, accuracies.tolist(), strict=True)),
        "rows": len(real),
        "unmatched_rows": unmatched,
    }
    if comparison.real_data.held_out is not None:
        details["holdout"] = float(_attack(comparison.holdout, matcher, ballots)[0].mean())
    return Value(float(accuracies.mean()), details)


def _attack(people: Table, matcher: Matcher, ballots: dict[int, Matrix]) -> tuple[Floats, int]:
    """The accuracy for each sensitive column, and how many rows matched none at all."""
    right, unmatched = [], 0
    for block, [matches] in matched(people, matcher):
        unmatched += matches.unmatched
        right.append(
            [
                _right_guesses(matches.chances @ ballot, matches.look_up, levels(block, index))
                for index, ballot in ballots.items()
            ]
        )
    return np.array([person_means(people, it).mean() for it in np.hstack(right)]), unmatched


def _right_guesses(votes: Matrix, look_up: Indices, truth: Integers) -> Floats:
    """A vote that ties between n levels is right one time in n."""
    starts = votes.indptr[:-1]
    winning = np.maximum.reduceat(votes.data, starts) * (1 - TIE)
    winners = np.add.reduceat(votes.data >= np.repeat(winning, np.diff(votes.indptr)), starts)
    votes.sort_indices()
    for_truth = votes[look_up, truth.astype(np.int64)]
    right: Floats = (for_truth >= winning[look_up]) / winners[look_up]
    return right
