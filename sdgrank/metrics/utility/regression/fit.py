"""One model fitted on one table by statsmodels: estimates and their covariance, or a reason."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sdgrank.core.phrases import counted, quoted
from sdgrank.metrics.cache import cached
from sdgrank.metrics.encoding.table import Floats, Integers, Table
from sdgrank.metrics.metric import Cause, UndefinedError
from sdgrank.metrics.utility.regression.cox import CoxModel
from sdgrank.metrics.utility.regression.design import Design, Sample, sample_of, standardise
from sdgrank.metrics.utility.regression.glm import CanonicalGLM
from sdgrank.spec.model import Model

_ROWS_FOR_A_START = 20_000
_STILL_MOVING = 0.01
"""At a maximum, another Newton step moves no row's linear predictor. Where the data separate,
every step moves some row's by about 1."""


@dataclass(frozen=True)
class Fit:
    """The intercept is left out."""

    estimates: Floats
    errors: Floats
    correlations: Floats
    rows: int


def fit(table: Table, design: Design) -> Fit:
    if isinstance(found := _fit_or_failure(table, design), UndefinedError):
        raise UndefinedError(str(found), found.cause)
    return found


@cached
def _fit_or_failure(table: Table, design: Design) -> Fit | UndefinedError:
    try:
        with np.errstate(all="ignore"):
            return _fit(sample_of(table, design), design)
    except UndefinedError as error:
        return error.with_traceback(None)
    except (np.linalg.LinAlgError, ValueError):  # SciPy refuses a Hessian that is not finite.
        return UndefinedError("the fit does not converge, as when the data separate")


def _fit(sample: Sample, design: Design) -> Fit:
    _check(sample, design)
    scales = sample.scales
    if design.model is Model.LINEAR:
        scales = scales / standardise(sample.outcome[:, None])
    rows = np.argsort(sample.outcome) if design.model is Model.COX else None
    model = _model(design.model, sample, rows)
    params = _maximum(model, _start(design.model, sample, rows))
    inverse = np.linalg.inv(-model.hessian(params))
    step = inverse @ model.score(params)
    if not np.ptp(model.exog @ step) < _STILL_MOVING or not (np.diag(inverse) > 0).all():
        name = design.coefficients[np.argmax(np.abs(step[: len(scales)]))].name
        raise UndefinedError(f"the data separate, so the estimate for {quoted(name)} is infinite")
    params += step
    if design.model is Model.LINEAR:
        squares = sample.weights @ np.square(model.endog - model.exog @ params)
        if squares < 1e-20 * sample.weights.sum():
            raise UndefinedError("the predictors give the outcome exactly")
    if sample.clusters is not None:
        clusters = sample.clusters if rows is None else sample.clusters[rows]
        covariance = inverse @ _score_variance(model.score_obs(params), clusters) @ inverse
    else:
        # The model's weights have mean 1, so its information is too small by their true mean.
        covariance = inverse / sample.weights.mean()
        if design.model is Model.LINEAR:
            covariance *= squares / (sample.rows - len(params))
    count = len(scales)
    errors = np.sqrt(np.diag(covariance)[:count])
    if not (errors > 0).all():
        raise UndefinedError("the fit gives no standard errors")
    correlations = covariance[:count, :count] / np.outer(errors, errors)
    return Fit(params[:count] / scales, errors / scales, correlations, sample.rows)


def _check(sample: Sample, design: Design) -> None:
    units = sample.rows if sample.clusters is None else int(sample.clusters.max()) + 1
    if units <= sample.matrix.shape[1]:
        whom = counted(units, "complete row") if units == sample.rows else f"{units} people"
        coefficients = counted(len(design.coefficients), "coefficient")
        raise UndefinedError(f"{whom} cannot give {coefficients}", Cause.TOO_SMALL)
    if sample.events is not None:
        if not sample.events.any():
            raise UndefinedError("no complete row has the event")
    elif sample.outcome.min() == sample.outcome.max():
        raise UndefinedError(f"{quoted(design.outcome.name)} has only one value")
    elif design.model is Model.POISSON and sample.outcome.min() < 0:
        raise UndefinedError(f"{quoted(design.outcome.name)} has negative counts")
    if collinear := sample.collinear:
        name = quoted(design.coefficients[collinear[0]].name)
        raise UndefinedError(f"{name} does not vary, or only with the other predictors")


def _model(kind: Model, sample: Sample, rows: Integers | None) -> Any:
    chosen = slice(None) if rows is None else rows
    outcome, weights = sample.outcome[chosen], sample.weights[chosen]
    weights = weights / weights.mean()
    if sample.events is not None:
        return CoxModel(outcome, sample.matrix[chosen, :-1], sample.events[chosen], weights)
    return CanonicalGLM(kind, outcome, sample.matrix[chosen], weights)


def _start(kind: Model, sample: Sample, order: Integers | None) -> Floats:
    """A large table starts from the fit of every so-manyth row, which saves most of its steps."""
    start = np.zeros(len(sample.scales) + (kind is not Model.COX))
    if kind is Model.POISSON:
        start[-1] = np.log(np.average(sample.outcome, weights=sample.weights))
    if (stride := len(sample.outcome) // _ROWS_FOR_A_START) > 2:
        rows = np.arange(0, len(sample.outcome), stride) if order is None else order[::stride]
        if sample.events is None or sample.events[rows].any():
            rough = _maximum(_model(kind, sample, rows), start)
            # So large an effect of one standard deviation says that these few rows separate.
            return rough if np.abs(rough[: len(sample.scales)]).max() < 5 else start
    return start


def _maximum(model: Any, start: Floats) -> Floats:
    """Newton's method within a trust region, which cannot overshoot."""
    settings = {"scale": 1.0, "max_start_irls": 0} if isinstance(model, CanonicalGLM) else {}
    result = model.fit(
        start_params=start,
        method="minimize",
        min_method="trust-exact",
        gtol=1e-10,
        maxiter=60,
        disp=False,
        skip_hessian=True,
        warn_convergence=False,
        **settings,
    )
    return np.array(result.params)


def _score_variance(scores: Floats, clusters: Integers) -> Floats:
    """The middle of the sandwich, for clusters drawn with replacement, as in R's survey."""
    totals = np.array([np.bincount(clusters, column) for column in scores.T])
    count = totals.shape[1]
    variance: Floats = totals @ totals.T * (count / (count - 1))
    return variance
