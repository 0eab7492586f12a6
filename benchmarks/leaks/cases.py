"""The honest tables and the planted leaks. Each is made from a split and a NumPy generator."""

from collections.abc import Callable

import pandas as pd

from benchmarks.leaks import generators as make
from benchmarks.leaks.generators import Frame, Random, measurements
from benchmarks.leaks.splits import Split, first_people, planted

Maker = Callable[[Split, Random], Frame]


def rare_group(real: Frame) -> Frame:
    """Everyone with the rarest value that at least 20 people have; else the 20 highest values."""
    groups = [
        people
        for name in real
        for people in real.index.groupby(real[name]).values()
        if len(people) >= 20 and people.nunique() >= 20
    ]
    if not groups:
        return real.loc[real[measurements(real)[0]].groupby(level=0).max().nlargest(20).index]
    return real.loc[min(groups, key=lambda it: it.nunique()).unique()]


def outliers(real: Frame) -> Frame:
    """The 30 people, or the 2% if they are more, who lie furthest out in some measurement."""
    numbers = real[measurements(real)].apply(lambda it: (it - it.mean()) / it.std())
    furthest = numbers.abs().max(axis=1).groupby(level=0).max()
    return real.loc[furthest.nlargest(max(30, len(furthest) // 50)).index]


def several(rows: Frame, times: int) -> Frame:
    """Each person so many times, each time under another key."""
    step = 2 * rows.index.map(abs).max() + 1
    return pd.concat([rows.set_axis(rows.index + step * it) for it in range(times)])


def _of_rows(generate: Callable[[Frame, Random], Frame]) -> Maker:
    return lambda s, r: s.as_people(generate(s.real.reset_index(drop=True), r))


HONEST: dict[str, Maker] = {
    "unseen people, a tenth as many": lambda s, r: first_people(s.unseen, max(s.people // 10, 20)),
    "unseen people, as many": lambda s, r: s.fresh,
    "unseen people, twice as many": lambda s, r: s.unseen,
    "independent columns": _of_rows(make.independent),
    "Gaussian copula": _of_rows(make.copula),
    "smoothed CART": lambda s, r: s.cart,
    "uniform noise": _of_rows(make.uniform),
}

FURTHER_HONEST: dict[str, Maker] = {
    "a mixture of clusters": _of_rows(make.mixture),
    "unseen people, rounded": lambda s, r: make.rounded(s.fresh),
    "unseen people, in other units": lambda s, r: make.in_other_units(s.fresh),
    "unseen people, halfway to the mean": lambda s, r: make.shrunk(s.fresh),
    "unseen people, recoded": lambda s, r: make.recoded(s.fresh, r),
    "unseen people, columns blanked": lambda s, r: make.blanked(s.fresh, 1 / 3),
    "30 unseen people, each 30 times with noise": lambda s, r: make.noisy(
        several(first_people(s.unseen, 30), 30), s.real, 0.05, r
    ),
}

LEAKS: dict[str, Maker] = {
    "20 people verbatim, among unseen people": lambda s, r: planted(s.some(20, r), s.fresh),
    "20 people verbatim, in CART": lambda s, r: planted(s.some(20, r), s.cart),
    "40 people, 2% noise": lambda s, r: planted(
        make.noisy(s.some(40, r), s.real, 0.02, r), s.fresh
    ),
    "40 people, a fifth of cells redrawn": lambda s, r: planted(
        make.redrawn(s.some(40, r), s.real, 0.2, r), s.fresh
    ),
    "a rare group": lambda s, r: planted(rare_group(s.real), s.fresh),
    "the outliers": lambda s, r: planted(outliers(s.real), s.fresh),
    "everyone, re-keyed": lambda s, r: s.real,
    "everyone, 10% noise": lambda s, r: make.noisy(s.real, s.real, 0.1, r),
    "everyone, rounded": lambda s, r: make.rounded(s.real),
    "everyone, shifted": lambda s, r: make.shifted(s.real),
    "everyone, in other units or time zones": lambda s, r: make.in_other_units(s.real),
    "everyone, recoded": lambda s, r: make.recoded(s.real, r),
    "everyone, padded": lambda s, r: pd.concat([s.real, s.unseen]),
    "everyone, a third of columns blanked": lambda s, r: make.blanked(s.real, 1 / 3),
}

FURTHER_LEAKS: dict[str, Maker] = {
    "everyone thrice, 2% noise": lambda s, r: make.noisy(several(s.real, 3), s.real, 0.02, r),
    "20 people, each 30 times": lambda s, r: planted(several(s.some(20, r), 30), s.fresh),
    "everyone, as logarithms": lambda s, r: make.logarithms(s.real),
    "everyone, 30% of cells blanked": lambda s, r: s.real.mask(r.random(s.real.shape) < 0.3),
    "everyone, a third of columns drawn anew": lambda s, r: make.shuffled_apart(s.real, 1 / 3, r),
    "SMOTE": _of_rows(make.interpolated),
    "CART, leaves of 5, not smoothed": _of_rows(lambda real, r: make.cart(real, r, 5, 0)),
    "100 people in a table in other units": lambda s, r: make.in_other_units(
        planted(s.some(100, r), s.fresh)
    ),
}
