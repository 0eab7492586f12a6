"""From an analysis to a model matrix, with the treatment contrasts that R would use."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sdgrank.metrics.cache import cached
from sdgrank.metrics.encoding.labels import FEWEST_PEOPLE, people_among
from sdgrank.metrics.encoding.table import Floats, Integers, Table, renumbered, row_hashes
from sdgrank.metrics.metric import UndefinedError
from sdgrank.metrics.utility.regression import variables
from sdgrank.metrics.utility.regression.variables import ColumnError, Factor, Variable
from sdgrank.spec.model import Analysis, Model
from sdgrank.tables.microdata.roles import Kind

MOST_COEFFICIENTS = 200
RARE = 0.1
"""A category with a smaller share of the real people is rare."""
_COLLINEAR = 1e-10
"""A column is collinear if the earlier ones leave less than this share of its variance."""

Part = tuple[Variable, int | None]
"""A number, or the indicator of one level of a factor."""


@dataclass(frozen=True)
class Coefficient:
    name: str
    parts: tuple[Part, ...]
    is_rare: bool = False
    """Whether it is of so small a category that a fair table may be unable to estimate it."""

    def rows(self, values: Mapping[Variable, Floats]) -> NDArray[np.bool_]:
        """The complete rows in its categories."""
        within: NDArray[np.bool_] = ~np.any([np.isnan(it) for it in values.values()], axis=0)
        for variable, level in self.parts:
            if level is not None:
                within &= values[variable] == level
        return within

    @property
    def is_categorical(self) -> bool:
        return any(level is not None for _, level in self.parts)


@dataclass(frozen=True)
class Design:
    model: Model
    outcome: Variable
    event: Variable | None
    predictors: tuple[Variable, ...]
    coefficients: tuple[Coefficient, ...]

    @property
    def variables(self) -> tuple[Variable, ...]:
        return (self.outcome, *([self.event] if self.event else []), *self.predictors)


@dataclass(frozen=True)
class Sample:
    """A table's complete rows, ready to fit."""

    matrix: Floats
    """A standardised column for each coefficient, and then a column of ones."""
    scales: Floats
    """What each coefficient's column was divided by."""
    outcome: Floats
    events: Floats | None
    weights: Floats
    """Survey weights, or else how many equal rows each row stands for."""
    clusters: Integers | None
    """Each row's person or sampling unit, where standard errors must be robust."""
    rows: int

    @property
    def collinear(self) -> list[int]:
        """The coefficients whose columns a constant and the columns before them explain."""
        left = self.matrix.T @ self.matrix / len(self.matrix)
        found = []
        for place in range(len(self.scales)):
            if left[place, place] < _COLLINEAR:
                found.append(place)
            else:
                left = left - np.outer(left[place], left[place]) / left[place, place]
        return found


@cached
def design_of(real: Table, analysis: Analysis) -> Design:
    """Leaves out the coefficients that the real table cannot estimate, as R does."""
    if not analysis.predictors:
        raise UndefinedError("there is no predictor")
    by_name = {
        name: variables.predictor(real, name, dict(analysis.reference).get(name))
        for term in analysis.predictors
        for name in term
    }
    terms = sorted(([by_name[name] for name in term] for term in analysis.predictors), key=len)
    parts = [_parts(term, terms) for term in terms]
    if (count := sum(math.prod(map(len, each)) for each in parts)) > MOST_COEFFICIENTS:
        raise ColumnError(
            f"The predictors make {count:,} coefficients, past the limit of {MOST_COEFFICIENTS}. "
            "Leave out a column with many categories.",
            "limit",
        )
    design = Design(
        analysis.model,
        variables.outcome(real, analysis.outcome, analysis.model),
        variables.event(real, analysis.event) if analysis.event else None,
        tuple(dict.fromkeys(by_name.values())),
        tuple(
            Coefficient(_name(real, it), it) for each in parts for it in itertools.product(*each)
        ),
    )
    design = replace(design, coefficients=tuple(_of_enough_people(real, design)))
    dropped = sample_of(real, design).collinear
    kept = tuple(it for place, it in enumerate(design.coefficients) if place not in dropped)
    if not kept:
        raise UndefinedError("no predictor varies among the complete rows")
    return replace(design, coefficients=kept)


def _parts(term: list[Variable], terms: list[list[Variable]]) -> list[list[Part]]:
    """A factor keeps its reference level only where the model lacks the rest of the term."""
    found: list[list[Part]] = []
    for variable in term:
        if isinstance(variable, Factor):
            rest = set(term) - {variable}
            first = int(not rest or rest in map(set, terms))
            found.append([(variable, level) for level in range(first, len(variable.levels))])
        else:
            found.append([(variable, None)])
    return found


def _name(real: Table, parts: Sequence[Part]) -> str:
    def named(variable: Variable, level: int | None) -> str:
        if isinstance(variable, Factor) and level is not None:
            against = f" (vs {variable.levels[0]})" * (len(parts) == 1)
            return f"{variable.name} = {variable.levels[level]}{against}"
        is_date = real.columns[real.names.index(variable.name)].kind is Kind.DATE
        return variable.name + " (years)" * is_date

    return " × ".join(itertools.starmap(named, parts))


def _of_enough_people(real: Table, design: Design) -> Iterator[Coefficient]:
    """The coefficient of a small cell would tell of the few people in it."""
    values = {variable: variable.read(real) for variable in design.variables}
    for coefficient in design.coefficients:
        if not coefficient.is_categorical:
            yield coefficient
        elif (people := people_among(real, coefficient.rows(values))) >= FEWEST_PEOPLE:
            yield replace(coefficient, is_rare=people < RARE * real.people)


def without_lost(table: Table, design: Design) -> tuple[Table, Design]:
    """Leaves out each rare category that the table lacks, or in which its outcome never varies.

    That coefficient is missing or infinite. The others tend to what the remaining rows give.
    """
    values = {variable: variable.read(table) for variable in design.variables}
    outcome = values[design.event or design.outcome]
    kept, rows = [], np.ones(len(table), bool)
    for coefficient in design.coefficients:
        if coefficient.is_rare:
            seen = outcome[within := coefficient.rows(values)]
            has_none = not (len(seen) if design.model is Model.LINEAR else seen.any())
            if has_none or (design.model is Model.LOGISTIC and seen.all()):
                rows &= ~within
                continue
        kept.append(coefficient)
    return table if rows.all() else table.take(rows), replace(design, coefficients=tuple(kept))


def sample_of(table: Table, design: Design) -> Sample:
    table = table.select(list(dict.fromkeys(it.name for it in design.variables)))
    weights = np.ones(len(table)) if table.weights is None else table.weights
    is_robust = table.weights is not None or table.person is not None
    # Efron's method tells one row of weight 2 from two rows, so a Cox model keeps every row.
    if not is_robust and design.model is not Model.COX:
        table, weights = _distinct_rows(table)
    values = {variable: variable.read(table) for variable in design.variables}
    complete = ~np.any([np.isnan(it) for it in values.values()], axis=0) & (weights > 0)
    if not complete.any():
        raise UndefinedError("no row has a usable value in every column of the model")
    values = {variable: numbers[complete] for variable, numbers in values.items()}
    weights = weights[complete]
    matrix = np.ones((len(weights), len(design.coefficients) + 1), order="F")
    for column, coefficient in zip(matrix.T, design.coefficients, strict=False):
        for variable, level in coefficient.parts:
            column *= values[variable] if level is None else values[variable] == level
    clusters: Integers | None = np.arange(len(weights)) if is_robust else None
    if table.person is not None:
        clusters = renumbered(table.person[complete])
    rows = len(weights) if is_robust else int(weights.sum())
    events = values[design.event] if design.event else None
    scales = standardise(matrix[:, :-1])
    return Sample(matrix, scales, values[design.outcome], events, weights, clusters, rows)


def _distinct_rows(table: Table) -> tuple[Table, Floats]:
    hashes = row_hashes(table, 0)
    order = np.argsort(hashes)
    ordered = hashes[order]
    starts = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))
    return table.take(order[starts]), np.diff(starts, append=len(table)).astype(np.float64)


def standardise(matrix: Floats) -> Floats:
    """Centres and scales each column in place, and returns the scales. A constant becomes 0."""
    scales = np.ones(matrix.shape[1])
    for place, column in enumerate(matrix.T):
        column -= column[0]
        if largest := np.abs(column).max():
            # Scaling twice keeps the squares of very large and very small numbers finite.
            column /= largest
            column -= column.mean()
            spread = column.std()
            column /= spread
            scales[place] = largest * spread
    return scales
