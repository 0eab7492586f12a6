"""Whether real and synthetic rows fall into the same clusters."""

import numpy as np
from sklearn.cluster import KMeans

from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.features import dense_if_narrow, one_hot, used_columns
from sdgrank.metrics.encoding.table import by_name, row_lots, stack
from sdgrank.metrics.fidelity.entries import LOG_CLUSTER_FLOOR
from sdgrank.metrics.metric import Value


def log_cluster(comparison: Comparison, *, clusters: int) -> Value:
    real = comparison.real
    both = stack(real, comparison.synthetic)
    # Cluster each distinct row once, with its count as its weight.
    _, first, row_of, sizes = np.unique(
        row_lots(both, comparison.seed),
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    if len(first) <= clusters:
        cluster_of = row_of
    else:
        features = one_hot(both.take(first), real, by_name(both)).astype(np.float32)
        model = KMeans(clusters, n_init=1, random_state=comparison.seed % 2**32, copy_x=False)
        model.fit(dense_if_narrow(features[:, used_columns(features)]), sample_weight=sizes)
        cluster_of = model.labels_[row_of]
    totals = np.bincount(cluster_of)
    reals = np.bincount(cluster_of[: len(real)], minlength=len(totals))
    shares = reals[totals > 0] / totals[totals > 0]
    error = np.square(shares - len(real) / len(both)).mean()
    return Value(float(np.log(max(error, LOG_CLUSTER_FLOOR))), {"clusters": len(shares)})
