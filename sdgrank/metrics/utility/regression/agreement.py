"""Whether the spec's analyses come out the same on the synthetic table as on the real one."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from sdgrank.metrics.cache import cached
from sdgrank.metrics.confidence import Z
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.table import Floats, Table
from sdgrank.metrics.metric import UndefinedError, Value
from sdgrank.metrics.utility.regression.design import Design, design_of, without_lost
from sdgrank.metrics.utility.regression.fit import Fit, fit
from sdgrank.metrics.utility.regression.selection import chosen_analyses, within
from sdgrank.spec.model import Analysis

_DRAWS = 1000
_CLEAR = 2.576
"""Standard errors from zero. Chance puts two fits so far on opposite sides once in 20,000 times."""
_MANY_PEOPLE = 5000
"""An effect that it takes more people to see is too small for its sign to matter."""


@dataclass(frozen=True)
class _Fits:
    analysis: Analysis
    design: Design
    real: Fit
    synthetic: Fit
    """With NaN for the coefficient of a rare category that the table has lost."""
    rescaled_errors: Floats
    """The synthetic standard errors, had the table been as large as the real one."""

    @property
    def larger_errors(self) -> Floats:
        """Neither a small table nor a huge one can then be faulted for its size."""
        return np.maximum(self.synthetic.errors, self.rescaled_errors)


Score = Callable[[_Fits, Floats], Floats]
"""For each coefficient, from synthetic estimates: one row of them, or many."""


def interval_overlap(comparison: Comparison, *, analysis: tuple[str, ...]) -> Value:
    return _mean_over_coefficients(comparison, analysis, _overlaps)


def conclusion_agreement(comparison: Comparison, *, analysis: tuple[str, ...]) -> Value:
    return _mean_over_coefficients(comparison, analysis, _agreements)


def reversed_effects(comparison: Comparison, *, analysis: tuple[str, ...]) -> Value:
    count, clear = 0, _CLEAR * math.sqrt(max(comparison.real.people / _MANY_PEOPLE, 1))
    for fits in _those_that_fit(comparison, analysis):
        real = fits.real.estimates / fits.real.errors
        against = -np.sign(real) * fits.synthetic.estimates / fits.larger_errors
        count += int(np.count_nonzero((np.abs(real) > clear) & (against > clear)))
    return Value(count)


def exaggeration(comparison: Comparison, *, analysis: tuple[str, ...]) -> Value:
    """A lower bound on the slope of the synthetic estimates on the real ones, in real errors."""
    bounds = [1.0]
    for fits in _those_that_fit(comparison, analysis):
        kept = ~np.isnan(fits.synthetic.estimates)
        real, synthetic, errors = (
            (it / fits.real.errors)[kept]
            for it in (fits.real.estimates, fits.synthetic.estimates, fits.larger_errors)
        )
        if size := float(real @ real):
            slope = float(real @ synthetic) / size
            # The real estimates have errors too, which count for more as the slope grows.
            variance = float(np.square(real) @ (np.square(errors) + slope**2)) / size**2
            bounds.append(slope - _CLEAR * math.sqrt(variance))
    return Value(max(bounds))


def _those_that_fit(comparison: Comparison, names: tuple[str, ...]) -> Iterator[_Fits]:
    """A model that cannot be fitted to a table claims no effect, and so no false one."""
    for analysis in chosen_analyses(comparison.real_data, names):
        with suppress(UndefinedError):
            yield _fits(comparison, analysis)


def _overlaps(fits: _Fits, estimates: Floats) -> Floats:
    real, synthetic = Z * fits.real.errors, Z * fits.rescaled_errors
    apart = estimates - fits.real.estimates
    shared = np.minimum(real, apart + synthetic) - np.maximum(-real, apart - synthetic)
    overlaps: Floats = np.minimum((shared / real + shared / synthetic) / 4, 1)
    # A lost coefficient must not score better than one that is estimated badly.
    worst = np.nanmin(overlaps, axis=-1, keepdims=True, initial=0)
    np.copyto(overlaps, worst, where=np.isnan(overlaps))
    return overlaps


def _agreements(fits: _Fits, estimates: Floats) -> Floats:
    real = _conclusions(fits.real.estimates, fits.real.errors)
    agree: Floats = (_conclusions(estimates, fits.rescaled_errors) == real).astype(np.float64)
    return agree


def _conclusions(estimates: Floats, errors: Floats) -> Floats:
    """The sign of each estimate that is significant at 5%, 0 for the others, NaN if it is lost."""
    signs: Floats = np.sign(estimates) * (np.abs(estimates) > Z * errors)
    return signs


def _mean_over_coefficients(comparison: Comparison, names: tuple[str, ...], score: Score) -> Value:
    """The interval comes from redrawing the synthetic estimates from their sampling law."""
    found, failures = [], []
    for analysis in chosen_analyses(comparison.real_data, names):
        try:
            found.append(_fits(comparison, analysis))
        except UndefinedError as error:
            failures.append(error)
    details = {"analyses": {it.analysis.name: _details(it) for it in found}}
    # A mean over the rest would reward a table for spoiling its hardest analysis.
    if failures:
        return Value(None, details, "; ".join(map(str, failures)), failures[0].cause)
    number = float(np.concatenate([score(it, it.synthetic.estimates) for it in found]).mean())
    random = np.random.default_rng(comparison.seed)
    drawn = np.hstack([score(it, _redrawn(it.synthetic, random)) for it in found]).mean(axis=1)
    low, high = np.quantile(drawn, [0.025, 0.975]).tolist()
    return Value(number, details, interval=(min(low, number), max(high, number)))


def _fits(comparison: Comparison, analysis: Analysis) -> _Fits:
    with within(analysis, "real"):
        design = design_of(comparison.real, analysis)
        real = fit(comparison.real, design)
    with within(analysis, "synthetic"):
        synthetic = _fit_what_remains(comparison.synthetic, design)
    rescaled = synthetic.errors * np.sqrt(comparison.synthetic.people / comparison.real.people)
    return _Fits(analysis, design, real, synthetic, rescaled)


@cached
def _fit_what_remains(table: Table, design: Design) -> Fit:
    try:
        return fit(table, design)
    except UndefinedError:
        rows, remaining = without_lost(table, design)
        if remaining == design or not remaining.coefficients:
            raise
    found = fit(rows, remaining)
    kept = [design.coefficients.index(it) for it in remaining.coefficients]
    estimates, errors = np.full((2, len(design.coefficients)), np.nan)
    estimates[kept], errors[kept] = found.estimates, found.errors
    correlations = np.eye(len(estimates))
    correlations[np.ix_(kept, kept)] = found.correlations
    return Fit(estimates, errors, correlations, found.rows)


def _redrawn(found: Fit, random: np.random.Generator) -> Floats:
    # The symmetric root is the one that rounding error cannot flip or reorder.
    variances, axes = np.linalg.eigh(found.correlations)
    root = (axes * np.sqrt(np.maximum(variances, 0))) @ axes.T
    noise = random.standard_normal((_DRAWS, len(root))) @ root
    drawn: Floats = found.estimates + found.errors * noise
    return drawn


def _details(fits: _Fits) -> dict[str, Any]:
    def side(estimates: Floats, errors: Floats) -> list[dict[str, Any] | None]:
        columns = (estimates, errors, _conclusions(estimates, errors))
        return [
            None
            if math.isnan(it)
            else {"estimate": it, "low": it - Z * error, "high": it + Z * error, "sign": int(sign)}
            for it, error, sign in zip(*(column.tolist() for column in columns), strict=True)
        ]

    rows = zip(
        fits.design.coefficients,
        side(fits.real.estimates, fits.real.errors),
        side(fits.synthetic.estimates, fits.rescaled_errors),
        _overlaps(fits, fits.synthetic.estimates).tolist(),
        strict=True,
    )
    return {
        "model": str(fits.design.model),
        "outcome": (fits.design.event or fits.design.outcome).description,
        "complete_rows": {"real": fits.real.rows, "synthetic": fits.synthetic.rows},
        "coefficients": [
            {"name": it.name, "real": real, "synthetic": synthetic, "overlap": overlap}
            for it, real, synthetic, overlap in rows
        ],
    }
