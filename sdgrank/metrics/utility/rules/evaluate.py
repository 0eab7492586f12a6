"""A rule's verdict on every row, in SQL's logic of true (1), false (0) and unknown (NaN)."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from sqlglot import exp

from sdgrank.core.phrases import quoted
from sdgrank.metrics.encoding.labels import label_number
from sdgrank.metrics.encoding.table import Table
from sdgrank.metrics.utility.rules import operands
from sdgrank.metrics.utility.rules.operands import Numbers, Operand, Texts, as_numbers
from sdgrank.metrics.utility.rules.syntax import RuleError, column_name, parse

Operator = Callable[[Any, Any], Any]

_COMPARISONS: dict[type, Operator] = {
    exp.EQ: operator.eq,
    exp.NEQ: operator.ne,
    exp.GT: operator.gt,
    exp.GTE: operator.ge,
    exp.LT: operator.lt,
    exp.LTE: operator.le,
}
_ARITHMETIC: dict[type, Operator] = {
    exp.Add: np.add,
    exp.Sub: np.subtract,
    exp.Mul: np.multiply,
    exp.Div: np.divide,
    exp.Mod: np.fmod,
}
_ROUNDING = 1e-13
"""So that 0.1 + 0.2 = 0.3 holds, as it does among the decimals that the file shows."""


def broken_rows(table: Table, real: Table, condition: str) -> NDArray[np.bool_]:
    """As in a CHECK constraint, a row passes unless the condition is false."""
    with np.errstate(all="ignore"):
        verdicts = _Rows(table, real).truth(parse(condition))
    return np.broadcast_to(verdicts == 0, len(table))


@dataclass(frozen=True)
class _Rows:
    table: Table
    real: Table

    def truth(self, node: exp.Expr) -> Any:
        values = as_numbers(self.value(node)).values
        return np.abs(np.sign(values))

    def value(self, node: exp.Expr) -> Operand:
        match node:
            case exp.Paren():
                return self.value(node.this)
            case exp.Column():
                return operands.column(self.table, operands.spelled(self.real, column_name(node)))
            case exp.Literal():
                return (
                    Texts("", [node.name]) if node.is_string else Numbers(label_number(node.name))
                )
            case exp.Boolean():
                return Numbers(float(node.this))
            case exp.Null():
                return Numbers(np.nan)
            case exp.Cast():
                return operands.date(node.this.name)
            case exp.Neg():
                return _arithmetic(node, np.subtract, Numbers(0.0), self.value(node.this))
        if function := _ARITHMETIC.get(type(node)):
            return _arithmetic(node, function, self.value(node.this), self.value(node.expression))
        holds = self._condition(node)
        return Numbers(1 - holds if node.args.get("negate") else holds)

    def _condition(self, node: exp.Expr) -> Any:
        match node:
            case exp.Not():
                return 1 - self.truth(node.this)
            case exp.And():
                return _both(self.truth(node.this), self.truth(node.expression))
            case exp.Or():
                return _either(self.truth(node.this), self.truth(node.expression))
            case exp.Escape():
                holds = self._like(node.this, node.expression.name)
                return 1 - holds if node.this.args.get("negate") else holds
            case exp.Like() | exp.ILike():
                return self._like(node, None)
            case exp.Is() if isinstance(node.expression, exp.Boolean):
                return np.equal(self.truth(node.this), node.expression.this) * 1.0
        left = self.value(node.this)
        match node:
            case exp.Is():
                return (left.codes == 0 if isinstance(left, Texts) else np.isnan(left.values)) * 1.0
            case exp.In():
                each = (
                    _compare(node, operator.eq, left, self.value(it)) for it in node.expressions
                )
                return reduce(_either, each)
            case exp.Between():
                above = _compare(node, operator.ge, left, self.value(node.args["low"]))
                return _both(
                    above, _compare(node, operator.le, left, self.value(node.args["high"]))
                )
        return _compare(node, _COMPARISONS[type(node)], left, self.value(node.expression))

    def _like(self, node: exp.Expr, escape: str | None) -> Any:
        """Arrow matches in linear time, whatever the pattern."""
        texts = operands.as_texts(self.value(node.this))
        pattern, characters = "", iter(node.expression.name)
        for character in characters:
            if character == escape:
                character = next(characters, character)
                pattern += "\\" * (character in "%_\\") + character
            else:
                pattern += character.replace("\\", "\\\\")
        matched = pc.match_like(
            pa.array(texts.labels, pa.string()), pattern, ignore_case=isinstance(node, exp.ILike)
        )
        return texts.mapped(dict(zip(texts.labels, matched.to_pylist(), strict=True)).__getitem__)


def _both(left: Any, right: Any) -> Any:
    return np.where((left == 0) | (right == 0), 0.0, left * right)


def _either(left: Any, right: Any) -> Any:
    return np.where((left == 1) | (right == 1), 1.0, left + right)


def _arithmetic(node: exp.Expr, function: Operator, first: Operand, second: Operand) -> Numbers:
    """A date less a date is a number of days, and a date plus a number of days is a date."""
    left = as_numbers(first, beside_date=function is np.subtract and _is_date(second))
    right = as_numbers(second, beside_date=function is np.subtract and _is_date(first))
    is_sum = function in (np.add, np.subtract)
    dates = function(int(left.is_date), int(right.is_date)) if is_sum else 0
    if dates not in (0, 1) or (not is_sum and (left.is_date or right.is_date)):
        raise RuleError(
            f"{quoted(node.sql())} makes no sense for dates. Subtract two dates, or add days.",
            "column-type",
        )
    values = function(left.values, right.values)
    sizes = [np.maximum(np.abs(it.values), it.size) for it in (left, right)]
    size = sizes[0] + sizes[1] if is_sum else sizes[0]
    if function in (np.multiply, np.divide):
        size = function(size, sizes[1] if function is np.multiply else np.abs(right.values))
    # Division by zero is unknown, as in SQLite.
    return Numbers(np.where(np.isinf(values), np.nan, values), bool(dates), size)


def _compare(node: exp.Expr, compare: Operator, first: Operand, second: Operand) -> Any:
    if isinstance(first, Texts) and isinstance(second, Texts):
        first, second = _on_one_scale(first, second, compare in (operator.eq, operator.ne))
    if _is_null(first) or _is_null(second):
        return np.nan
    left = as_numbers(first, beside_date=_is_date(second))
    right = as_numbers(second, beside_date=_is_date(first))
    if left.is_date != right.is_date:
        raise RuleError(
            f"{quoted(node.sql())} compares a date with a number. Write dates as '2020-01-31'.",
            "column-type",
        )
    difference = left.values - right.values
    is_noise = np.abs(difference) <= _ROUNDING * (left.size + right.size)
    return np.where(np.isnan(difference), np.nan, compare(np.where(is_noise, 0, difference), 0))


def _on_one_scale(first: Texts, second: Texts, only_equality: bool) -> tuple[Operand, Operand]:
    """Two columns of numbered categories are ordered as numbers, and all else as text."""
    if not only_equality and first.is_numbered and second.is_numbered:
        return first, second
    first, second = (
        Texts("", [operands.label_meant(it.labels[0], other.labels)]) if it.is_constant else it
        for it, other in ((first, second), (second, first))
    )
    if only_equality and (first.is_constant or second.is_constant):
        [text] = (first if first.is_constant else second).labels
        return Numbers(first.mapped(text.__eq__)), Numbers(second.mapped(text.__eq__))
    places = {text: place for place, text in enumerate(sorted({*first.labels, *second.labels}))}
    return Numbers(first.mapped(places.__getitem__)), Numbers(second.mapped(places.__getitem__))


def _is_date(operand: Operand) -> bool:
    return isinstance(operand, Numbers) and operand.is_date


def _is_null(operand: Operand) -> bool:
    return (
        isinstance(operand, Numbers) and np.ndim(operand.values) == 0 and np.isnan(operand.values)
    )
