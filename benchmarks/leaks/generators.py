"""Small honest generators and planted leaks, for any benchmark or test of a verdict.

`HONEST` and `LEAKS` map a name to a function of a `Split` and a NumPy generator.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

Frame, Random = pd.DataFrame, np.random.Generator


@dataclass(frozen=True)
class Split:
    real: Frame
    holdout: Frame
    unseen: Frame
    """Further real rows, about twice as many as `real` has."""
    person: str | None = None

    @property
    def fresh(self) -> Frame:
        return self.unseen[: len(self.real)]


def measurements(real: Frame) -> list[str]:
    """The numbers and dates that noise can be added to."""
    return [name for name in real if real[name].dtype.kind in "ifM" and real[name].nunique() > 10]


def noisy(rows: Frame, real: Frame, deviations: float, random: Random) -> Frame:
    """Whole numbers stay whole, and dates stay days."""
    rows = rows.copy()
    for name in measurements(real):
        moved = rows[name] + random.normal(0, deviations, len(rows)) * real[name].std()
        if real[name].dtype.kind == "M":
            rows[name] = moved.dt.round("D")
        else:
            rows[name] = moved.round() if (real[name].dropna() % 1 == 0).all() else moved
    return rows


def redrawn(rows: Frame, real: Frame, share: float, random: Random) -> Frame:
    """Each cell is replaced, with this probability, by that of a random real row."""
    rows = rows.reset_index(drop=True)
    drawn = _from_donors(real, random.integers(len(real), size=rows.shape[::-1]))
    return rows.mask(random.random(rows.shape) < share, drawn)


def independent(real: Frame, random: Random, smoothing: float = 0.02) -> Frame:
    drawn = _from_donors(real, random.integers(len(real), size=real.shape[::-1]))
    return noisy(drawn, real, smoothing, random) if smoothing else drawn


def copula(real: Frame, random: Random) -> Frame:
    codes = _codes(real)
    scores = stats.norm.ppf((stats.rankdata(codes, axis=0) - 0.5) / len(real))
    with np.errstate(invalid="ignore", divide="ignore"):
        correlation = np.nan_to_num(np.corrcoef(scores.T))
    np.fill_diagonal(correlation, 1)
    drawn = stats.norm.cdf(
        random.multivariate_normal(np.zeros(len(scores.T)), correlation, len(real))
    )
    places = (drawn * len(real)).astype(int).clip(0, len(real) - 1)
    donors = np.take_along_axis(codes.argsort(axis=0), places, axis=0)
    return noisy(_from_donors(real, donors.T), real, 0.02, random)


def cart(real: Frame, random: Random, leaf: int = 20, smoothing: float = 0.1) -> Frame:
    """Sequential trees that draw each cell from a real row in the same leaf, as synthpop does."""
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    codes, smooth = _codes(real), measurements(real)
    donors = np.empty(real.shape[::-1], int)
    donors[0] = random.integers(len(real), size=len(real))
    for place, name in list(enumerate(real))[1:]:
        is_number = name in smooth or real[name].nunique() > 50
        kind = DecisionTreeRegressor if is_number else DecisionTreeClassifier
        tree = kind(min_samples_leaf=leaf, random_state=0).fit(codes[:, :place], codes[:, place])
        leaves = tree.apply(codes[:, :place])
        wanted = tree.apply(np.take_along_axis(codes[:, :place], donors[:place].T, axis=0))
        order = np.argsort(leaves)
        first, last = (np.searchsorted(leaves[order], wanted, side) for side in ("left", "right"))
        donors[place] = order[random.integers(first, last)]
    drawn = _from_donors(real, donors)
    return noisy(drawn, real, smoothing, random) if smoothing else drawn


def uniform(real: Frame, random: Random) -> Frame:
    """What differential privacy tends to as epsilon falls: all values are equally likely."""
    made = {}
    for name, column in real.items():
        values = column.drop_duplicates()
        made[name] = values.iloc[random.integers(len(values), size=len(real))].to_numpy()
        if name in measurements(real):
            made[name] = column.min() + random.random(len(real)) * (column.max() - column.min())
    return noisy(Frame(made), real, 0, random)


def _codes(real: Frame) -> np.ndarray:
    return np.column_stack([pd.factorize(real[name], sort=True)[0] for name in real])


def _from_donors(real: Frame, donors: np.ndarray) -> Frame:
    return Frame({name: real[name].array[rows] for name, rows in zip(real, donors, strict=True)})


def planted(rows: Frame, background: Frame) -> Frame:
    """The background with its first rows replaced."""
    return pd.concat([rows, background[len(rows) :]], ignore_index=True)


def some(real: Frame, count: int, random: Random) -> Frame:
    return real.sample(min(count, len(real)), random_state=random)


def rare_group(real: Frame) -> Frame:
    """Everyone with the rarest value that at least 20 people have; else the 20 highest values."""
    counts = pd.concat({name: real[name].value_counts() for name in real})
    if counts.max() < 20:
        return real.nlargest(20, measurements(real)[0])
    name, value = counts[counts >= 20].idxmin()
    return real[real[name] == value]


def outliers(real: Frame) -> Frame:
    """The 30 rows, or the 2% if they are more, that lie furthest out in some measurement."""
    numbers = real[measurements(real)].apply(lambda it: (it - it.mean()) / it.std())
    return real.loc[numbers.abs().max(axis=1).nlargest(max(30, len(real) // 50)).index]


def rounded(real: Frame) -> Frame:
    """To steps of a quarter of a standard deviation."""
    return _each_measurement(
        real, lambda it, sd: it.min() + ((it - it.min()) / sd * 4).round() * sd / 4
    )


def shifted(real: Frame) -> Frame:
    return _each_measurement(real, lambda it, sd: it + 1.5 * sd)


def in_other_units(real: Frame) -> Frame:
    """Dates move to another time zone."""
    return _each_measurement(
        real, lambda it, _: it + pd.Timedelta(hours=9) if it.dtype.kind == "M" else it * 2.54 + 32
    )


def _each_measurement(real: Frame, change: Callable[..., pd.Series]) -> Frame:
    return real.assign(
        **{name: change(real[name], real[name].std()) for name in measurements(real)}
    )


def recoded(real: Frame, random: Random) -> Frame:
    """Every category gets another code."""
    made = real.copy()
    for name in real.columns.difference(measurements(real)):
        codes, values = pd.factorize(real[name])
        new = pd.Series(100 + random.permutation(len(values))[codes], real.index).where(codes >= 0)
        made[name] = new if real[name].dtype.kind in "if" else new.map("c{:.0f}".format, "ignore")
    return made


def blanked(real: Frame, share: float) -> Frame:
    """Without the columns that have the most distinct values."""
    richest = real.nunique().nlargest(max(1, round(share * real.shape[1]))).index
    return real.assign(**dict.fromkeys(richest, np.nan))


Maker = Callable[[Split, Random], Frame]

HONEST: dict[str, Maker] = {
    "unseen rows, a tenth as many": lambda s, r: s.unseen[: max(len(s.real) // 10, 30)],
    "unseen rows, as many": lambda s, r: s.fresh,
    "unseen rows, twice as many": lambda s, r: s.unseen,
    "independent columns": lambda s, r: independent(s.real, r),
    "copula": lambda s, r: copula(s.real, r),
    "smoothed CART": lambda s, r: cart(s.real, r),
    "uniform noise": lambda s, r: uniform(s.real, r),
}

LEAKS: dict[str, Maker] = {
    "20 people verbatim": lambda s, r: planted(some(s.real, 20, r), s.fresh),
    "20 people verbatim, in a copula": lambda s, r: planted(some(s.real, 20, r), copula(s.real, r)),
    "40 people, 2% noise": lambda s, r: planted(
        noisy(some(s.real, 40, r), s.real, 0.02, r), s.fresh
    ),
    "40 people, a fifth redrawn": lambda s, r: planted(
        redrawn(some(s.real, 40, r), s.real, 0.2, r), s.fresh
    ),
    "a rare group": lambda s, r: planted(rare_group(s.real), s.fresh),
    "the outliers": lambda s, r: planted(outliers(s.real), s.fresh),
    "everyone, 10% noise": lambda s, r: noisy(s.real, s.real, 0.1, r),
    "everyone, rounded": lambda s, r: rounded(s.real),
    "everyone, shifted": lambda s, r: shifted(s.real),
    "everyone, other units": lambda s, r: in_other_units(s.real),
    "everyone, recoded": lambda s, r: recoded(s.real, r),
    "everyone, padded": lambda s, r: pd.concat([s.real, s.unseen]),
    "everyone, a third of the columns blank": lambda s, r: blanked(s.real, 1 / 3),
    "everyone thrice, 2% noise": lambda s, r: noisy(
        pd.concat([s.real] * 3, ignore_index=True), s.real, 0.02, r
    ),
}
