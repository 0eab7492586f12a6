"""Every distance between two DataFrames, straight from the definitions."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.preprocessing import StandardScaler


def gower(queries, among, real):
    total = np.zeros((len(queries), len(among)))
    for name in queries:
        a, b = queries[name].to_numpy()[:, None], among[name].to_numpy()[None, :]
        a_gap, b_gap = pd.isna(a), pd.isna(b)
        span = real[name].max() - real[name].min() if real[name].dtype.kind in "if" else 0
        apart = np.minimum(np.abs(a - b) / span, 1) if span > 0 else a != b
        total += np.where(a_gap | b_gap, a_gap != b_gap, apart)
    return total / queries.shape[1]


def euclidean(queries, real):
    """As scikit-learn's one-hot encoder, mean imputer and standard scaler would have it."""
    both = pd.concat([real, queries], ignore_index=True)
    numbers = both[list(real.select_dtypes("number"))].astype(float)
    parts = [numbers.fillna(numbers[: len(real)].mean()), numbers.isna()]
    parts += [pd.get_dummies(both[name], dummy_na=True) for name in both if name not in numbers]
    matrix = np.hstack([part.to_numpy(float) for part in parts])
    scaled = StandardScaler().fit(matrix[: len(real)]).transform(matrix)
    return cdist(scaled[len(real) :], scaled[: len(real)])


def chances(distances, k):
    """That each row is among a query's k nearest, with ties drawn by lot."""
    k = min(k, distances.shape[1])
    last = np.sort(distances, axis=1)[:, [k - 1]]
    tied = np.isclose(distances, last, rtol=1e-9, atol=0)
    sure = (distances < last) & ~tied
    return sure + tied * (k - sure.sum(1, keepdims=True)) / tied.sum(1, keepdims=True)


def random_tables(seed, *sizes):
    """Tables with the same random mix of columns. Later ones stray from the first one's values."""
    random = np.random.default_rng(seed)
    kinds = random.choice(["smooth", "steps", "spike", "few", "many"], random.integers(1, 9))
    gaps = random.choice([0, 0, 0.05, 0.6], len(kinds))

    def column(kind, rows, stray):
        match kind:
            case "smooth":
                return np.round(random.normal(50, 1 + 3 * stray, rows), 3)
            case "steps":
                return random.integers(-2 * stray, 8 + 9 * stray, rows) / 10
            case "spike":
                return np.where(random.random(rows) < 0.8, 0, random.lognormal(3, 2, rows) // 1)
        count = (3 if kind == "few" else 40) + 2 * stray
        return np.char.add("c", random.integers(count, size=rows).astype(str)).astype(object)

    tables = []
    for place, rows in enumerate(sizes):
        stray = int(place > 0 and seed % 2)
        cells = {f"{kind}{n}": column(kind, rows, stray) for n, kind in enumerate(kinds)}
        is_gap = random.random((rows, len(kinds))) < gaps + 0.02 * stray
        tables.append(pd.DataFrame(cells).mask(is_gap))
    return tables
