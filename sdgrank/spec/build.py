"""Plain data to a Spec. A value of None stands for one that is absent or already found faulty."""

from collections.abc import Iterable
from fractions import Fraction
from math import lcm

from sdgrank.core.canonical import Json
from sdgrank.core.exact import NotANumberError, NumberLimitError, parse_fraction
from sdgrank.spec.fault import Fault, KeyPath, dotted
from sdgrank.spec.model import (
    Better,
    Bounds,
    Columns,
    Method,
    MetricSpec,
    Missing,
    Purpose,
    Runs,
    Spec,
    TableNames,
    Ties,
    Weights,
)

DENOMINATOR_DIGITS = 40
_ROUNDING_SLACK = Fraction(1, 10**9)


def build_spec(data: Json) -> tuple[Spec, list[Fault]]:
    """The spec with defaults and shorthand expanded, and the numbers that could not be read."""
    builder = _Builder()
    return builder.spec(data or {}), builder.faults


def denominator_fits(weights: Iterable[Fraction]) -> bool:
    common = 1
    for weight in weights:
        if (common := lcm(common, weight.denominator)) > 10**DENOMINATOR_DIGITS:
            return False
    return True


class Reader:
    """Reads the numbers of a document, and keeps a fault for each that it cannot."""

    def __init__(self) -> None:
        self.faults: list[Fault] = []

    def number(self, text: str | None, path: KeyPath) -> Fraction | None:
        try:
            return None if text is None else parse_fraction(text)
        except (NotANumberError, NumberLimitError) as error:
            code = "limit" if isinstance(error, NumberLimitError) else "schema"
            self.faults.append(Fault(path, code, f"{dotted(path)}: {error}."))
            return None

    def option(self, value: Json, path: KeyPath) -> Fraction | str | tuple[str, ...]:
        if isinstance(value, list):
            return tuple(map(str, value))
        try:
            return parse_fraction(str(value))
        except NotANumberError:
            return str(value)
        except NumberLimitError:
            return self.number(value, path) or ""


class _Builder(Reader):
    def spec(self, data: Json) -> Spec:
        method = data.get("method") or {}
        return Spec(
            metrics={name: self.metric(name, it or {}) for name, it in _entries(data, "metrics")},
            purposes={
                name: self.purpose(name, it or {}) for name, it in _entries(data, "purposes")
            },
            name=_text(data, "name"),
            description=_text(data, "description"),
            generators=_names(data, "generators"),
            datasets=_names(data, "datasets"),
            method=Method(
                Ties(method.get("ties") or Ties.MIN),
                Runs(method.get("runs") or Runs.MEAN),
                Missing(method.get("missing") or Missing.ERROR),
            ),
            table=_table_names(data.get("table") or {}),
            columns=build_columns(data.get("columns") or {}),
        )

    def metric(self, name: str, data: Json) -> MetricSpec:
        path = ("metrics", name)
        return MetricSpec(
            name=name,
            indicator=_text(data, "indicator"),
            better=Better(data.get("better") or Better.HIGHER),
            column=_text(data, "column") or name,
            to=self.number(data.get("to"), (*path, "to")),
            precision=self.number(data.get("precision"), (*path, "precision")),
            description=_text(data, "description"),
            compute=_text(data, "compute"),
            options={
                key: self.option(value, (*path, "with", key))
                for key, value in _entries(data, "with")
            },
        )

    def purpose(self, name: str, data: Json) -> Purpose:
        path = ("purposes", name)
        indicators, desired, undesired = (
            self.weights(data.get(group) or {}, (*path, group))
            for group in ("indicators", "desired", "undesired")
        )
        return Purpose(
            name=name,
            indicators=indicators,
            desired=desired,
            undesired=undesired,
            require={
                metric: self.bounds(bounds or {}, (*path, "require", metric))
                for metric, bounds in _entries(data, "require")
            },
            rewards_worse=_names(data, "rewards_worse"),
            description=_text(data, "description"),
        )

    def bounds(self, data: Json, path: KeyPath) -> Bounds:
        return Bounds(*(self.number(data.get(end), (*path, end)) for end in ("min", "max")))

    def weights(self, data: Json, path: KeyPath) -> Weights:
        if isinstance(data, list):
            return {name: Fraction(1, len(data)) for name in data if name is not None}
        weights = {
            name: self.number(text, (*path, name)) or Fraction(0) for name, text in data.items()
        }
        if denominator_fits(weights.values()):
            total = sum(weights.values(), Fraction(0))
            if abs(total - 1) <= _ROUNDING_SLACK:
                return {name: weight / total for name, weight in weights.items()}
        return weights


def build_columns(data: Json) -> Columns:
    return Columns(
        target=_text(data, "target") or None,
        quasi_identifiers=_names(data, "quasi_identifiers"),
        sensitive=_names(data, "sensitive"),
        protected=_names(data, "protected"),
        ignore=_names(data, "ignore"),
        types={column: str(kind) for column, kind in _entries(data, "types")},
    )


def _table_names(data: Json) -> TableNames:
    return TableNames(
        generator=_names(data, "generator"),
        dataset=_text(data, "dataset"),
        run=_text(data, "run"),
        metric=_text(data, "metric"),
        value=_text(data, "value"),
        run_separator=_text(data, "run_separator"),
        references=_names(data, "references"),
    )


def _entries(data: Json, key: str) -> Iterable[tuple[str, Json]]:
    return (data.get(key) or {}).items()


def _text(data: Json, key: str) -> str:
    # YAML's block styles differ in the line end that they leave, which is no change of meaning.
    return str(data.get(key) or "").strip("\n")


def _names(data: Json, key: str) -> tuple[str, ...]:
    names = data.get(key) or []
    return (names,) if isinstance(names, str) else tuple(str(name) for name in names if name)
