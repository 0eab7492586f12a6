"""statsmodels' GLM, with the short formulas that hold for a family's canonical link.

Its general ones clip a fitted probability near 0 or 1, so that one extreme row can stall a sound
fit short of its maximum. The tests compare the results with R's `glm` and `svyglm`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM

from sdgrank.metrics.encoding.table import Floats
from sdgrank.spec.model import Model

_FAMILIES: dict[Model, tuple[Any, Callable[[Floats], Any]]] = {
    Model.LINEAR: (families.Gaussian, lambda linear: np.square(linear) / 2),
    Model.LOGISTIC: (
        families.Binomial,
        lambda linear: np.maximum(linear, 0) + np.log1p(np.exp(-np.abs(linear))),
    ),
    Model.POISSON: (families.Poisson, np.exp),
}
"""Each family with its cumulant function."""


class CanonicalGLM(GLM):  # type: ignore[misc]
    """The matrix must have full rank, and the scale is 1."""

    def __init__(self, model: Model, outcome: Floats, matrix: Floats, weights: Floats) -> None:
        family, self._cumulant = _FAMILIES[model]
        super().__init__(outcome, matrix, family(), freq_weights=weights, hasconst=False)
        self.scaletype = 1.0

    def initialize(self) -> None:
        """Without the singular value decomposition that would find the rank."""
        self.wnobs, self.df_model = self.freq_weights.sum(), self.exog.shape[1] - 1
        self.df_resid = self.wnobs - self.exog.shape[1]

    def loglike(self, params: Floats, scale: float | None = None) -> Any:
        """The log-likelihood, without the terms that no parameter moves."""
        linear = self.exog @ params
        return self.iweights @ (self.endog * linear - self._cumulant(linear))

    def score_factor(self, params: Floats, scale: float | None = None) -> Any:
        return self.iweights * (self.endog - self.predict(params))

    def hessian_factor(
        self, params: Floats, scale: float | None = None, observed: bool = True
    ) -> Any:
        return self.iweights * self.family.variance(self.predict(params))
