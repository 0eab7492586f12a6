"""Small generators, and changes that disguise real rows. Each takes DataFrames."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import stats

Frame, Random = pd.DataFrame, np.random.Generator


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
    drawn = _from_donors(real, random.integers(len(real), size=rows.shape[::-1]))
    is_drawn = random.random(rows.shape) < share
    return rows.reset_index(drop=True).mask(is_drawn, drawn).set_axis(rows.index)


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


def mixture(real: Frame, random: Random) -> Frame:
    """Independent columns within each of a few clusters."""
    from sklearn.cluster import KMeans

    ranks = stats.rankdata(_codes(real), axis=0)
    model = KMeans(min(8, len(real) // 50 + 1), n_init=1, random_state=0)
    clusters = real.groupby(model.fit_predict(ranks))
    made = pd.concat([independent(rows, random, 0) for _, rows in clusters], ignore_index=True)
    return noisy(made, real, 0.05, random)


def interpolated(real: Frame, random: Random) -> Frame:
    """SMOTE: each row moves part of the way to one of its five nearest neighbours."""
    from sklearn.neighbors import NearestNeighbors

    ranks = stats.rankdata(_codes(real), axis=0)
    near = NearestNeighbors(n_neighbors=5).fit(ranks).kneighbors(return_distance=False)
    other = real.iloc[near[np.arange(len(real)), random.integers(5, size=len(real))]]
    other, share = other.set_axis(real.index), random.random(len(real))
    moved = {it: real[it] + (other[it] - real[it]) * share for it in measurements(real)}
    return noisy(real.assign(**moved), real, 0, random)


def shrunk(real: Frame) -> Frame:
    """Halfway to the mean, as from a model that underestimates the spread."""
    return _each_measurement(real, lambda it, _: it + (it.mean() - it) / 2)


def shuffled_apart(real: Frame, share: float, random: Random) -> Frame:
    """Partial synthesis: this share of the columns is drawn anew."""
    names = random.choice(real.columns, max(1, round(share * real.shape[1])), replace=False)
    return real.assign(**independent(real, random)[names].set_axis(real.index))


def logarithms(real: Frame) -> Frame:
    return _each_measurement(
        real, lambda it, sd: it if it.dtype.kind == "M" else np.log((it - it.min()) / sd + 0.1)
    )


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
