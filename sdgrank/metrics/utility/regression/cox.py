"""Cox's partial likelihood with Efron's ties and case weights, for statsmodels to maximise.

statsmodels' own `PHReg` takes no weights and loops over the event times in Python. These are the
same sums as running totals, and the tests compare them with `PHReg` and with R's `coxph`.
"""

from typing import Any, NamedTuple

import numpy as np
from statsmodels.base.model import LikelihoodModel

from sdgrank.metrics.encoding.table import Floats


class _RiskSets(NamedTuple):
    """At one value of the coefficients."""

    log_likelihood: float
    risks: Floats
    """Of each row: its weight times its hazard ratio."""
    hazards: Floats
    """Of each event: its step in the baseline hazard."""
    means: Floats
    """Of each event: the mean predictors of the rows at risk."""


class CoxModel(LikelihoodModel):  # type: ignore[misc]
    """Rows must come in order of time, and there must be an event."""

    def __init__(self, times: Floats, matrix: Floats, events: Floats, weights: Floats) -> None:
        super().__init__(times, matrix, hasconst=False)
        self._weights = weights
        self._events = np.flatnonzero(events)
        # A tie is all the events at one time.
        moments, self._ties, self._tie_of, self._sizes = np.unique(
            times[self._events], return_index=True, return_inverse=True, return_counts=True
        )
        self._first_at_risk = np.searchsorted(times, moments)
        self._ties_so_far = np.searchsorted(moments, times, side="right")
        # Efron: each further event of a tie has lost a further share of the tie's risk.
        place = np.arange(len(self._events)) - self._ties[self._tie_of]
        self._lost = (place / self._sizes[self._tie_of])[:, None]
        self._event_weights = self._tie_means(weights[self._events, None])[:, 0]
        self._observed = weights[self._events] @ matrix[self._events]
        self._last: tuple[bytes, _RiskSets] | None = None

    def loglike(self, params: Floats) -> float:
        return self._at(params).log_likelihood

    def score(self, params: Floats) -> Any:
        return self._observed - self._event_weights @ self._at(params).means

    def hessian(self, params: Floats) -> Any:
        _, risks, hazards, means = self._at(params)
        expected = risks[:, None] * self._while_at_risk(hazards[:, None])
        return (means.T * self._event_weights) @ means - self.exog.T @ (expected * self.exog)

    def score_obs(self, params: Floats) -> Any:
        """The weighted score residuals."""
        _, risks, hazards, means = self._at(params)
        residuals = self._while_at_risk(hazards[:, None] * means)
        residuals -= self._while_at_risk(hazards[:, None]) * self.exog
        residuals *= risks[:, None]
        surprises = self.exog[self._events] - self._tie_means(means)
        residuals[self._events] += self._weights[self._events, None] * surprises
        return residuals

    def _at(self, params: Floats) -> _RiskSets:
        """The optimiser asks for the likelihood and both derivatives at each point."""
        if self._last is None or self._last[0] != params.tobytes():
            linear = self.exog @ params
            linear -= linear.max()
            risks = self._weights * np.exp(linear)
            totals = self._over_risk_set(risks[:, None])
            means = self._over_risk_set(risks[:, None] * self.exog) / totals
            gained = self._weights[self._events] @ linear[self._events]
            likelihood = gained - self._event_weights @ np.log(totals[:, 0])
            found = _RiskSets(likelihood, risks, self._event_weights / totals[:, 0], means)
            self._last = params.tobytes(), found
        return self._last[1]

    def _over_risk_set(self, per_row: Floats) -> Floats:
        """For each event, the sum over the rows that are still at risk."""
        later = np.add.reduceat(per_row, self._first_at_risk)[::-1].cumsum(axis=0)[::-1]
        tied = np.add.reduceat(per_row[self._events], self._ties)
        sums: Floats = later[self._tie_of] - self._lost * tied[self._tie_of]
        return sums

    def _while_at_risk(self, per_event: Floats) -> Floats:
        """For each row, the sum over the events at which it was at risk."""
        running = np.add.reduceat(per_event, self._ties).cumsum(axis=0)
        sums: Floats = np.insert(running, 0, 0, axis=0)[self._ties_so_far]
        sums[self._events] -= np.add.reduceat(self._lost * per_event, self._ties)[self._tie_of]
        return sums

    def _tie_means(self, per_event: Floats) -> Floats:
        means: Floats = np.add.reduceat(per_event, self._ties) / self._sizes[:, None]
        return means[self._tie_of]
