"""The SQL that a rule may use. Loads no NumPy, so that `validate` stays quick."""

import re
from collections.abc import Iterator
from functools import lru_cache

import sqlglot
from sqlglot import exp
from sqlglot.errors import ParseError, TokenError

from sdgrank.core.errors import InputError, Problem
from sdgrank.core.phrases import quoted
from sdgrank.spec.model import Spec

DEEPEST = 200
ALLOWED = "comparisons, + - * / %, AND, OR, NOT, IN, BETWEEN, LIKE and IS NULL"

# Each kind of node with the arguments that it may have. All else is refused, so what a later
# sqlglot learns to parse is refused too.
_BINARY = (
    *(exp.And, exp.Or, exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE),
    *(exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod, exp.Escape),
)
_ARGUMENTS: dict[type, set[str]] = {
    **{kind: {"this", "expression"} for kind in _BINARY},
    **{kind: {"this", "expression", "negate"} for kind in (exp.Is, exp.Like, exp.ILike)},
    **{kind: {"this"} for kind in (exp.Not, exp.Neg, exp.Paren, exp.Boolean, exp.Null)},
    exp.In: {"this", "expressions"},
    exp.Between: {"this", "low", "high"},
    exp.Column: {"this", "table", "db", "catalog"},
    exp.Identifier: {"this", "quoted"},
    exp.Literal: {"this", "is_string"},
    exp.Cast: {"this", "to"},
    exp.DataType: {"this"},
}
_VALUES = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod, exp.Neg, exp.Literal, exp.Cast)


class RuleError(InputError):
    def __init__(self, message: str, code: str = "rule-syntax") -> None:
        super().__init__(message)
        self.code = code


@lru_cache(maxsize=1024)
def parse(condition: str) -> exp.Expr:
    """The syntax tree, which callers must not change."""
    try:
        trees = sqlglot.Dialect().parse_into(exp.Condition, condition)
    except TokenError:
        raise RuleError("A quotation mark or a comment is not closed.") from None
    except ParseError as error:
        near = error.errors[0].get("highlight") if error.errors else None
        where = f" at {quoted(near)}" if near else ""
        raise RuleError(f"This does not parse as an SQL condition{where}.") from None
    except RecursionError:
        raise RuleError("The brackets are nested too deeply.") from None
    if len(trees) != 1 or (tree := trees[0]) is None:
        raise RuleError("A rule is one condition, with no semicolon.")
    for node in tree.walk():
        if node.depth > DEEPEST:
            raise RuleError(f"It has more than {DEEPEST} parts in a row. Use IN, or split it.")
        if not _is_allowed(node):
            raise RuleError(f"{quoted(node.sql())} is not allowed. A rule may use {ALLOWED}.")
    if isinstance(tree.unnest(), _VALUES):
        raise RuleError("This is a value, not a condition. Compare it with something.")
    if tree.find(exp.Column) is None:
        raise RuleError("It names no column. Column names go in double quotes, text in single.")
    return tree


def _is_allowed(node: exp.Expr) -> bool:
    given = {key for key, argument in node.args.items() if argument}
    if type(node) not in _ARGUMENTS or not given <= _ARGUMENTS[type(node)]:
        return False
    match node:
        case exp.Cast():  # This is how DATE '2020-01-31' is parsed.
            return bool(node.this.is_string and node.to.is_type("date", "timestamp"))
        case exp.Is():
            return isinstance(node.expression, exp.Null | exp.Boolean)
        case exp.Like() | exp.ILike():
            return bool(node.expression.is_string)
        case exp.Escape():
            is_like = isinstance(node.this, exp.Like | exp.ILike)
            return is_like and node.expression.is_string and len(node.expression.name) == 1
        case exp.In():
            return bool(node.expressions)
    return True


def column_name(column: exp.Column) -> str:
    """R's `fu.date` parses as a table and a column, and is meant as one name."""
    return ".".join(part.name for part in column.parts)


def columns_of(condition: str) -> list[str]:
    return list(dict.fromkeys(map(column_name, parse(condition).find_all(exp.Column, bfs=False))))


def sql_name(name: str) -> str:
    is_plain = re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name)
    words = sqlglot.Tokenizer.KEYWORDS.keys() | sqlglot.Parser.NO_PAREN_FUNCTION_PARSERS.keys()
    return exp.to_identifier(name, quoted=not is_plain or name.upper() in words).sql()


def sql_text(text: str) -> str:
    return exp.Literal.string(text).sql()


def syntax_problems(spec: Spec) -> Iterator[Problem]:
    for name, condition in spec.rules.items():
        try:
            parse(condition)
        except RuleError as error:
            yield rule_problem(spec, name, error)


def rule_problem(spec: Spec, name: str, error: RuleError) -> Problem:
    return spec.problem(("rules", name), error.code, f"The rule {quoted(name)}: {error}")
