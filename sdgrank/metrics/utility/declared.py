"""A spec's analyses and rules held against the real table, before anything is measured."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from sdgrank.core.errors import Problem, raise_errors
from sdgrank.core.phrases import quoted
from sdgrank.metrics.context import RealData
from sdgrank.metrics.encoding.table import Table
from sdgrank.metrics.linked.parts import View, table_data
from sdgrank.metrics.metric import UndefinedError
from sdgrank.metrics.utility.regression import variables
from sdgrank.metrics.utility.regression.design import design_of
from sdgrank.metrics.utility.regression.variables import ColumnError
from sdgrank.spec.fault import KeyPath
from sdgrank.spec.model import Analysis, Spec


def check_declared(real_data: RealData) -> None:
    """Raises every unknown column, wrong type and rule that does not parse, each with its line."""
    found: list[Problem] = []
    for part in table_data(real_data, View.JOINED).values():
        if spec := part.spec:
            found += (
                it for each in spec.analyses.values() for it in _problems(spec, each, part.real)
            )
            found += _rule_problems(spec, part.real) if spec.rules else ()
    raise_errors(found)


def _problems(spec: Spec, analysis: Analysis, real: Table) -> Iterator[Problem]:
    def problems(checks: list[tuple[KeyPath, Callable[[], Any]]]) -> Iterator[Problem]:
        for path, check in checks:
            try:
                check()
            except ColumnError as error:
                message = f"The analysis {quoted(analysis.name)}: {error}"
                yield spec.problem(("analyses", analysis.name, *path), error.code, message)
            except UndefinedError:
                pass  # The spec is sound, and the metric will give this as its reason.

    of_columns: list[tuple[KeyPath, Callable[[], Any]]] = [
        (("outcome",), partial(variables.outcome, real, analysis.outcome, analysis.model))
    ]
    if analysis.event:
        of_columns.append((("event",), partial(variables.event, real, analysis.event)))
    places = {name: at for at, term in [*enumerate(analysis.predictors)][::-1] for name in term}
    for name in sorted(places, key=places.__getitem__):
        of_columns.append((("predictors", places[name]), partial(variables.predictor, real, name)))
    of_references: list[tuple[KeyPath, Callable[[], Any]]] = [
        (("reference", name), partial(variables.predictor, real, name, category))
        for name, category in analysis.reference
    ]
    of_model = partial(design_of, real, analysis)
    yield from (
        list(problems(of_columns))
        or list(problems(of_references))
        or problems([(("predictors",), of_model)])
    )


def _rule_problems(spec: Spec, real: Table) -> Iterator[Problem]:
    from sdgrank.metrics.utility.rules.evaluate import broken_rows  # It loads the SQL parser.
    from sdgrank.metrics.utility.rules.syntax import RuleError, rule_problem

    one_row = real.take(np.arange(1))
    for name, condition in spec.rules.items():
        try:
            broken_rows(one_row, real, condition)
        except RuleError as error:
            yield rule_problem(spec, name, error)
