"""A first analysis for a draft: the outcome on the few columns most related to it.

Predictors are kept to those that any fair table can estimate: common categories, enough people
with the event and without it, and outcomes that the predictors together do not separate.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from sdgrank.core.errors import InputError
from sdgrank.metrics.algorithms.logit import fitted_probabilities
from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import RealData
from sdgrank.metrics.encoding import labels
from sdgrank.metrics.encoding.associations import association_matrix
from sdgrank.metrics.encoding.table import (
    MISSING,
    Floats,
    Table,
    level_counts,
    levels,
    sorted_numbers,
)
from sdgrank.metrics.metric import UndefinedError
from sdgrank.metrics.utility.giveaway import giveaways
from sdgrank.metrics.utility.regression import variables
from sdgrank.metrics.utility.regression.design import design_of, sample_of
from sdgrank.metrics.utility.regression.variables import ColumnError, Factor, Variable
from sdgrank.spec.model import Analysis, Model
from sdgrank.spec.write import inline
from sdgrank.tables.microdata.roles import Kind

MOST_PREDICTORS = 6
_MOST_LEVELS = 8
_EVENTS_A_COEFFICIENT = 10
_IN_DOUBT_A_COEFFICIENT = 6
"""People whom the model would get wrong. A third of the table then still has two."""
_ROWS_FOR_A_TRIAL = 2000
_FEWEST_KNOWN = 0.7
"""The share of rows that must stay complete, since a fit drops the others."""
_REDUNDANT = 0.7
"""Of two predictors more closely related than this, only the better is kept."""
_TOO_CLOSE = 0.85
"""A predictor more closely related to the outcome is much the same thing, and may separate it."""

Rows = np.typing.NDArray[np.bool_]


def draft_analysis(real_data: RealData, time: str | None, event: str | None) -> Analysis | None:
    """A Cox model of the time and event, or else a model of the target. None if none is sound."""
    real = real_data.real
    if time and event:
        outcome = _checked("--time", lambda: variables.outcome(real, time, Model.COX))
        ending = _checked("--event", lambda: variables.event(real, event))
        if outcome == ending:
            raise InputError("--time and --event name the same column.")
        analysis = Analysis("main", Model.COX, outcome, (), ending)
    elif real_data.roles.target and (found := _of_target(real, real_data.target)):
        analysis = found
    else:
        return None
    aside = {real_data.roles.weight, real_data.roles.order, *analysis.columns}
    analysis = _with_predictors(real, analysis, aside)
    try:
        design_of(real, analysis)
    except (UndefinedError, ColumnError):
        return None
    return analysis


def analysis_lines(analysis: Analysis) -> list[str]:
    entry = {"model": str(analysis.model), "outcome": analysis.outcome}
    entry |= {"table": analysis.table} if analysis.table else {}
    entry |= {"event": analysis.event} if analysis.event else {}
    return [
        "# Each table is judged on whether this model comes out as it does on the real data. The",
        "# predictors are a guess: put in the analyses that your users will run.",
        "analyses:",
        f"  {analysis.name}:",
        *(f"    {key}: {inline(value)}" for key, value in entry.items()),
        f"    predictors: {inline([name for (name,) in analysis.predictors])}",
    ]


def _checked(option: str, read: Callable[[], Variable]) -> str:
    try:
        return read().name
    except ColumnError as error:
        raise InputError(f"{option}: {error}") from None


def _of_target(real: Table, index: int) -> Analysis | None:
    """A target of several classes is no outcome of these models. It explains a number instead."""
    column = real.columns[index]
    if column.kind is Kind.DATE:
        return None
    if np.count_nonzero(level_counts(real, index)[1:]) == 2:
        return Analysis("main", Model.LOGISTIC, column.name, ())
    if column.is_numeric:
        return Analysis("main", Model.LINEAR, column.name, ())
    for other in _by_strength(real, index):
        if real.columns[other].kind is not Kind.NUMERIC or other in giveaways(real, index):
            continue
        if _coefficients(real, other, [levels(real, other) != MISSING]):
            return Analysis("main", Model.LINEAR, real.names[other], ((column.name,),))
    return None


def _by_strength(real: Table, index: int) -> list[int]:
    order: list[int] = np.lexsort((real.names, -_strengths(real)[index])).tolist()
    return order


def _strengths(real: Table) -> Floats:
    strengths: Floats = np.abs(association_matrix(real)).round(9)
    return strengths


def _with_predictors(real: Table, analysis: Analysis, aside: set[str | None]) -> Analysis:
    """The best first, for as long as the events allow."""
    explained, strengths = real.names.index(analysis.event or analysis.outcome), _strengths(real)
    outcomes = _outcomes(real, analysis)
    room = min(labels.people_among(real, it) for it in outcomes) // _EVENTS_A_COEFFICIENT
    complete = np.any(outcomes, axis=0)
    fewest = _FEWEST_KNOWN * np.count_nonzero(complete)
    # What follows the follow-up time closely is another outcome, such as the time of a relapse.
    chosen = [real.names.index(analysis.outcome)] if analysis.event else []
    for index in _by_strength(real, explained):
        if len(analysis.predictors) == MOST_PREDICTORS or not room:
            break
        if real.names[index] in aside or real.columns[index].kind is Kind.DATE:
            continue
        if strengths[explained, index] > _TOO_CLOSE or index in giveaways(real, explained):
            continue
        rows = complete & (levels(real, index) != MISSING)
        if (strengths[index, chosen] > _REDUNDANT).any() or np.count_nonzero(rows) < fewest:
            continue
        size = _coefficients(real, index, [rows & it for it in outcomes])
        larger = replace(analysis, predictors=(*analysis.predictors, (real.names[index],)))
        if 0 < size <= room and not _nearly_separates(real, larger):
            chosen.append(index)
            analysis, complete, room = larger, rows, room - size
    return analysis


def _nearly_separates(real: Table, analysis: Analysis) -> bool:
    """Whether so few people lie between the two outcomes that other people might leave none."""
    if analysis.model is not Model.LOGISTIC:
        return False
    some = _some_rows(real)
    try:
        # With weights, equal rows stay apart.
        sample = sample_of(replace(some, weights=np.ones(len(some))), design_of(some, analysis))
    except (UndefinedError, ColumnError):
        return some is real
    if not np.ptp(sample.outcome):
        return some is real
    chances = fitted_probabilities(csr_array(sample.matrix), sample.outcome)
    in_doubt = 2 * chances @ (1 - chances) * real.people / len(some)
    return bool(in_doubt < _IN_DOUBT_A_COEFFICIENT * sample.matrix.shape[1])


@cached
def _some_rows(real: Table) -> Table:
    stride = len(real) // _ROWS_FOR_A_TRIAL
    return real.take(np.arange(0, len(real), stride)) if stride > 1 else real


def _outcomes(real: Table, analysis: Analysis) -> list[Rows]:
    """The rows that a fit learns from: the events, each of two outcomes, or else all."""
    if analysis.event:
        return [variables.event(real, analysis.event).read(real) == 1]
    values = variables.outcome(real, analysis.outcome, analysis.model).read(real)
    return [values == 0, values == 1] if analysis.model is Model.LOGISTIC else [~np.isnan(values)]


def _coefficients(real: Table, index: int, outcomes: list[Rows]) -> int:
    """How many the column adds, or 0 if a fit on fresh rows could well fail on it."""
    try:
        variable = variables.predictor(real, real.names[index])
    except ColumnError:
        return 0
    values = variable.read(real)
    if isinstance(variable, Factor):
        if len(variable.levels) > _MOST_LEVELS:
            return 0
        parts = [values == level for level in range(len(variable.levels))]
    else:
        numbers = sorted_numbers(real, index)
        parts = [values != numbers[len(numbers) // 2]]
    smallest = min(labels.people_among(real, part & it) for part in parts for it in outcomes)
    return max(len(parts) - 1, 1) if smallest >= labels.FEWEST_PEOPLE else 0
