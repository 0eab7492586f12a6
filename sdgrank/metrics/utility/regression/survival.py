"""Kaplan-Meier curves for the time and the event of each Cox analysis."""

from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.labels import FEWEST_PEOPLE
from sdgrank.metrics.encoding.rounding import round_edges
from sdgrank.metrics.encoding.table import Floats, Table, person_of
from sdgrank.metrics.metric import Cause, UndefinedError, Value
from sdgrank.metrics.utility.regression import variables
from sdgrank.metrics.utility.regression.selection import chosen_analyses, within
from sdgrank.metrics.utility.regression.variables import Variable
from sdgrank.spec.model import Model

_MOST_POINTS = 50
_STRETCHES = 200
_DRAWS = 400


@dataclass(frozen=True)
class _Curve:
    times: Floats
    """Each distinct follow-up time, in order."""
    survival: Floats
    variance: Floats
    """Greenwood's, of the logarithm of `survival`, with each person counted once."""
    events: Floats
    """How many people have had the event by then, at least."""

    def at(self, moments: Floats, values: Floats, before: float) -> Floats:
        return np.insert(values, 0, before)[np.searchsorted(self.times, moments, side="right")]

    def survival_at(self, moments: Floats) -> Floats:
        return self.at(moments, self.survival, 1)


def survival_gap(comparison: Comparison, *, analysis: tuple[str, ...]) -> Value:
    """Over the real follow-up. A curve that ends sooner stays level from there on."""
    real, found, drawn = comparison.real, {}, []
    random = np.random.default_rng(comparison.seed)
    for each in chosen_analyses(comparison.real_data, analysis):
        if each.event is None:
            continue
        with within(each, "real"):
            time = variables.outcome(real, each.outcome, Model.COX)
            event = variables.event(real, each.event)
            ours = _curve(real, time, event)
            start, end = min(ours.times[0], 0), ours.times[-1]
            if start == end:
                raise UndefinedError("no time passes")
        with within(each, "synthetic"):
            theirs = _curve(comparison.synthetic, time, event)
        times = _published_times(ours)
        found[each.name] = {
            "time": time.name,
            "event": event.description,
            "gap": _mean_distance(ours, theirs, start, end),
            "times": times.tolist(),
            "real": ours.survival_at(times).round(3).tolist(),
            "synthetic": theirs.survival_at(times).round(3).tolist(),
        }
        drawn.append(_redrawn_distances(ours, theirs, np.linspace(start, end, _STRETCHES), random))
    if not found:
        raise UndefinedError("needs a Cox analysis", Cause.NEEDS_INPUT)
    number = fmean(it["gap"] for it in found.values())
    low, high = np.quantile(np.mean(drawn, axis=0), [0.025, 0.975]).tolist()
    return Value(number, {"curves": found}, interval=(min(low, number), max(high, number)))


@cached
def _curve(table: Table, time: Variable, event: Variable) -> _Curve:
    times, events = time.read(table), event.read(table)
    weights = np.ones(len(table)) if table.weights is None else table.weights
    known = ~np.isnan(times + events) & (weights > 0)
    if not known.any():
        raise UndefinedError("no row has both a time and an event")
    moments, places = np.unique(times[known], return_inverse=True)
    events, weights, person = events[known], weights[known], person_of(table)[known]
    shares = 1 / np.bincount(person)[person]

    def at_risk(per_row: Floats) -> Any:
        return np.bincount(places, per_row)[::-1].cumsum()[::-1]

    total = at_risk(weights)
    hazards = np.minimum(np.bincount(places, weights * events) / total, 1)
    effective = np.square(total) / at_risk(np.square(weights) / shares)
    variance = np.cumsum(hazards / (effective * np.maximum(1 - hazards, 0.5)))
    people = np.bincount(places, shares * events).cumsum()
    return _Curve(moments, np.cumprod(1 - hazards), variance, people)


def _mean_distance(ours: _Curve, theirs: _Curve, start: float, end: float) -> float:
    steps = np.unique(np.clip(np.concatenate([[start], ours.times, theirs.times]), start, end))
    distances = np.abs(ours.survival_at(steps) - theirs.survival_at(steps))
    return min(float(distances[:-1] @ np.diff(steps) / (end - start)), 1.0)


def _redrawn_distances(
    ours: _Curve, theirs: _Curve, grid: Floats, random: np.random.Generator
) -> Floats:
    """The errors in a cumulative hazard add up independently, as the steps of a random walk."""
    spreads = np.sqrt(np.diff(theirs.at(grid, theirs.variance, 0), prepend=0))
    walks = (random.standard_normal((_DRAWS, len(grid))) * spreads).cumsum(axis=1)
    curves = np.minimum(theirs.survival_at(grid) * np.exp(walks), 1)
    distances: Floats = np.abs(curves - ours.survival_at(grid)).mean(axis=1)
    return distances


def _published_times(real: _Curve) -> Floats:
    """Round times, with the events of ten people between any two, so no step is one person's."""
    grid = round_edges(min(real.times[0], 0), real.times[-1], _MOST_POINTS, whole=False)
    times, passed = [], 0.0
    for moment, events in zip(grid.tolist(), real.at(grid, real.events, 0), strict=True):
        if events - passed >= FEWEST_PEOPLE - 1e-9:
            times.append(moment)
            passed = events
    return np.array(times)
