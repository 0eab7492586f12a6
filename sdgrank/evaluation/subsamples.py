"""Intervals from subsamples: how far a value would move in another table of the same generator."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean, stdev

import numpy as np
from scipy.special import stdtrit

from sdgrank.evaluation.measure import measure
from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.table import Table, person_ranks
from sdgrank.metrics.metric import Metric, Request, Value

SUBSAMPLES = 10
MOST_PEOPLE = 2500
"""In one subsample. Only the interval rests on subsamples; the value rests on every row."""


def subsamples(table: Table, people: int, count: int, seed: int) -> Iterator[Table]:
    """Each has so many people, with all their rows."""
    ranks, random = person_ranks(table, seed), np.random.default_rng([seed, people])
    for _ in range(count):
        chosen = np.zeros(table.people, bool)
        chosen[random.choice(table.people, people, replace=False)] = True
        yield table.take_people(chosen[ranks])


def with_intervals(
    comparison: Comparison, requests: Iterable[Request], values: Mapping[str, Value]
) -> dict[str, Value]:
    """The values, with an interval for each metric that is cheap enough to resample."""
    table = comparison.synthetic
    wanted = [it for it in requests if it.metric.resampled and values[it.name].number is not None]
    people = min(table.people // 2, MOST_PEOPLE)
    if not wanted or not people:
        return dict(values)
    parts = subsamples(table, people, SUBSAMPLES, comparison.seed)
    found = measure_each((Comparison(comparison.real_data, part) for part in parts), wanted)
    # Among subsamples of m in n people the variance is σ²(1/m − 1/n); of the table it is σ²/n.
    shrink = math.sqrt(people / (table.people - people))
    return dict(values) | {
        it.name: _spread(values[it.name], found[it.name], it.metric, shrink) for it in wanted
    }


def mean_value(values: Sequence[Value], metric: Metric) -> Value:
    """The mean of several tables' values, with the interval in which one table's would lie."""
    if not (numbers := [it.number for it in values if it.number is not None]):
        return values[0]
    return _spread(Value(fmean(numbers)), values, metric, 1)


def measure_each(
    comparisons: Iterable[Comparison], requests: Sequence[Request]
) -> dict[str, list[Value]]:
    """Table by table, so that only one is in memory."""
    found: dict[str, list[Value]] = {request.name: [] for request in requests}
    for comparison in comparisons:
        for request in requests:
            found[request.name].append(measure(comparison, request))
    return found


def _spread(value: Value, others: Sequence[Value], metric: Metric, shrink: float) -> Value:
    numbers = [it.number for it in others if it.number is not None]
    if value.number is None or len(numbers) < 2:
        return value
    margin = float(stdtrit(len(numbers) - 1, 0.975)) * stdev(numbers) * shrink
    low, high = metric.range
    interval = max(value.number - margin, low), min(value.number + margin, high)
    return replace(value, interval=(float(interval[0]), float(interval[1])))
