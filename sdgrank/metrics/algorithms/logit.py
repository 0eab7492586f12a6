"""An unpenalised logistic model, fitted as far as R's `glm` takes it.

Newton's method with conjugate gradients needs no square matrix, so ten thousand categories cost
little more than ten. It also handles collinear columns and separable rows, which are usual
here, and for which scikit-learn's solvers need a penalty or thousands of steps. On Adult, the
fastest of them takes over 10 times as long to reach the same value (benchmarks/algorithms.py).
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit

from sdgrank.metrics.encoding.table import Floats

_MOST_STEPS = 40
_TOLERANCE = 1e-10


def fitted_probabilities(features: csr_array, labels: Floats) -> Floats:
    """Of label 1, for each row. `features` must span the constant column."""
    share = labels.mean()
    scores = np.full(len(labels), np.log(share / (1 - share)))
    loss = _loss(scores, labels)
    squares = csr_array(
        (np.square(features.data), features.indices, features.indptr), features.shape
    )
    for _ in range(_MOST_STEPS):
        probabilities = expit(scores)
        weights = probabilities * (1 - probabilities) + 1e-12
        step = features @ _newton_step(features, squares, weights, labels - probabilities)
        while (lower := _loss(scores + step, labels)) > loss + _TOLERANCE / 10:
            step /= 2
        scores += step
        gain, loss = loss - lower, lower
        if gain < _TOLERANCE:
            break
    result: Floats = expit(scores)
    return result


def _loss(scores: Floats, labels: Floats) -> float:
    return float(np.mean(np.log1p(np.exp(-np.abs(scores))) + scores * ((scores > 0) - labels)))


def _newton_step(
    features: csr_array, squares: csr_array, weights: Floats, errors: Floats
) -> Floats:
    # In units of each column's own curvature, rare categories converge as fast as common ones.
    scale = 1 / np.sqrt(squares.T @ weights + 1e-100)
    transposed = features.T

    def curvature(direction: Floats) -> Floats:
        product: Floats = scale * (transposed @ (weights * (features @ (scale * direction))))
        return product + 1e-10 * direction

    operator = LinearOperator((len(scale),) * 2, curvature, dtype=np.float64)
    solution, _ = cg(operator, scale * (transposed @ errors), rtol=0.03, atol=1e-9, maxiter=200)
    step: Floats = scale * solution
    return step
