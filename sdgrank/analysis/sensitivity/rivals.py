"""How generators bear on each other: Pareto dominance, and rank reversal on removing one."""

from dataclasses import dataclass
from math import lcm

import numpy as np

from sdgrank.analysis.sensitivity.arrays import Integers
from sdgrank.analysis.sensitivity.contest import contests
from sdgrank.ranking.points import places
from sdgrank.ranking.result import Outcome, Result
from sdgrank.spec.model import Ties


@dataclass(frozen=True)
class Reversal:
    """Without `removed`, the order of the rest differs.

    `example` is the highest pair of neighbours that changes: its second generator draws level with
    the first or passes it, or a tie between them breaks.
    """

    removed: str
    winners: tuple[str, ...]
    changes_winner: bool
    example: tuple[str, str]
    were_level: bool
    are_level: bool


def dominated(outcome: Outcome) -> dict[str, tuple[str, ...]]:
    """For each dominated generator, those no worse on any weighted metric and better on one."""
    size = len(outcome.generators)
    no_worse = np.ones((size, size), dtype=bool)
    for metric, weight in outcome.weights.items():
        if weight:
            place = np.array(places(outcome.points[metric].numerators)) * (1 if weight > 0 else -1)
            no_worse &= place[None, :] <= place[:, None]
    order = _order(outcome)
    names = np.array(outcome.generators, dtype=object)[order]
    beaten_by = (no_worse & ~no_worse.T)[np.ix_(order, order)]
    return {name: tuple(names[by]) for name, by in zip(names, beaten_by, strict=True) if by.any()}


def reversals(result: Result, outcome: Outcome) -> tuple[Reversal, ...]:
    """Each removal that reorders the rest, best-placed generator first."""
    if not result.panel.scoring.depends_on_rivals:
        return ()
    order = _order(outcome)
    names = [standing.generator for standing in outcome.ranking]
    earned = _earned(result, outcome)[np.ix_(order, order)]
    scores = earned.sum(axis=0)
    found = []
    for gone, name in enumerate(names):
        rest = names[:gone] + names[gone + 1 :]
        before, after = np.delete(scores, gone), np.delete(scores - earned[gone], gone)
        were_ahead, are_level = before[:-1] > before[1:], after[:-1] == after[1:]
        changed = np.where(were_ahead, after[:-1] <= after[1:], ~are_level)
        if changed.any():
            at = int(changed.argmax())
            leads = after == after.max()
            behind, ahead = (at + 1, at) if after[at] > after[at + 1] else (at, at + 1)
            reversal = Reversal(
                removed=name,
                winners=tuple(sorted(rest[it] for it in np.flatnonzero(leads))),
                changes_winner=bool((leads != (before == before[0])).any()),
                example=(rest[behind], rest[ahead]),
                were_level=not were_ahead[at],
                are_level=bool(are_level[at]),
            )
            found.append(reversal)
    return tuple(found)


def _order(outcome: Outcome) -> list[int]:
    index = {name: at for at, name in enumerate(outcome.generators)}
    return [index[standing.generator] for standing in outcome.ranking]


def _earned(result: Result, outcome: Outcome) -> Integers:
    """[g, h]: the part of h's score that it owes to g's being there, as a whole number.

    Points count the entries that one beats or equals, so a removal only takes away its own row.
    """
    size = len(outcome.generators)
    common = lcm(*(weight.denominator for weight in outcome.weights.values()))
    held = contests(result, outcome.generators)
    entries = [it.most_runs if it.is_pooled else 1 for it in held]
    all_entries = lcm(*entries)
    bound = 4 * common * all_entries * sum(entries) * size
    # Python's own integers are slower, and never overflow.
    earned = np.zeros((size, size), dtype=np.int64 if bound < 2**63 else object)
    for metric, weight in outcome.weights.items():
        for contest, count in zip(held, entries, strict=True):
            levels = contest.levels(result.spec.metrics[metric], undesired=weight < 0)
            beaten = _beaten(levels, result.spec.method.ties).astype(earned.dtype, copy=False)
            earned += int(weight * common) * (all_entries // count) * beaten
    return earned


def _beaten(levels: Integers, ties: Ties) -> Integers:
    """[g, h]: the half points that all of h's entries get from all of g's."""
    size, entries = levels.shape
    if entries == 1:
        reached = levels <= levels.T
        return 2 * reached if ties is Ties.MIN else np.add(reached, ~reached.T, dtype=np.int64)
    beaten = np.empty((size, size), np.int64)
    for index, own in enumerate(levels):
        equal = np.bincount(own, minlength=levels.size + 1)
        gained = 2 * equal.cumsum() - (0 if ties is Ties.MIN else equal)
        beaten[index] = gained[levels].sum(axis=1)
    return beaten
