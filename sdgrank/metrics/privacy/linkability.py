"""Can an attacker who holds two halves of people's records tell which belong together?"""

import math

import numpy as np

from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.table import Floats, Table
from sdgrank.metrics.metric import UndefinedError, Value
from sdgrank.metrics.privacy.matching import LookUps, Matcher, Matrix, cross_table, matched
from sdgrank.metrics.privacy.people import person_means
from sdgrank.metrics.privacy.risk import Rate, rates, risk_value, wilson_rate


def linkability(comparison: Comparison, *, neighbours: int, first_half: tuple[str, ...]) -> Value:
    """The halves are linked when the synthetic rows closest to each have a row in common."""
    real, holdout = comparison.real, comparison.holdout
    halves = _given_halves(real, first_half) if first_half else even_halves(real)
    first, second = (Matcher(comparison.synthetic, half, neighbours) for half in halves)
    joint = cross_table(first.groups, second.groups, int(second.groups.max()) + 1)

    def rate(people: Table) -> float:
        links = [_links(one, other, joint) for _, [one, other] in matched(people, first, second)]
        return float(person_means(people, np.concatenate(links)).mean())

    attack, control = rate(real), rate(holdout)
    if control > 1 - 1e-9:
        raise UndefinedError("the attack links every holdout row too, so it can show no leak")
    attack_margin = wilson_rate(attack, real.people).margin
    control_margin = wilson_rate(control, holdout.people).margin
    risk = (attack - control) / (1 - control)
    margin = math.hypot(attack_margin, control_margin * (1 - risk)) / (1 - control)
    details = rates(training=(attack, real.people), holdout=(control, holdout.people))
    return risk_value(Rate(risk, margin), details | {"halves": [list(h) for h in halves]})


def _given_halves(real: Table, first_half: tuple[str, ...]) -> tuple[list[str], list[str]]:
    for name in first_half:
        if name not in real.names:
            raise UndefinedError(f"first_half names {name!r}, which is not an evaluated column")
    second_half = [name for name in real.names if name not in first_half]
    if not second_half:
        raise UndefinedError("first_half leaves no column for the other half")
    return list(dict.fromkeys(first_half)), second_half


@cached
def even_halves(real: Table) -> tuple[list[str], list[str]]:
    """Assign the columns, highest entropy first, each to the half with less entropy so far."""
    entropies = {
        name: _entropy(values) for name, values in zip(real.names, real.values, strict=True)
    }
    halves: tuple[list[str], list[str]] = ([], [])
    for name in sorted(entropies, key=lambda name: (-entropies[name], name)):
        min(halves, key=lambda half: (sum(map(entropies.__getitem__, half)), len(half))).append(
            name
        )
    return halves


def _entropy(values: Floats) -> float:
    shares = np.sort(np.unique(values, return_counts=True)[1]) / len(values)
    return float(-np.sum(shares * np.log(shares)))


def _links(first: LookUps, second: LookUps, joint: Matrix) -> Floats:
    """Each row's chance to be linked, with ties broken at random: its expected overlap, up to 1.

    A half that is all missing ties with every row. So each person's half with more ties is spread
    over the other half's groups once, and only the half with fewer is gone through by person.
    """
    first_ties, second_ties = (np.diff(m.chances.indptr)[m.look_up] for m in (first, second))
    links = np.zeros(len(first.look_up))
    for wide, narrow, table, people in [
        (first, second, joint, first_ties >= second_ties),
        (second, first, joint.T.tocsr(), first_ties < second_ties),
    ]:
        if not people.any():
            continue
        spread = wide.chances @ table
        spread.sort_indices()
        pairs = narrow.chances[narrow.look_up[people]].tocoo()
        shared = pairs.data * spread[wide.look_up[people][pairs.row], pairs.col]
        links[people] = np.minimum(np.bincount(pairs.row, shared, people.sum()), 1)
    return links
