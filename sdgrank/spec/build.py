"""Plain data to a Spec. A value of None stands for one that is absent or already found faulty."""

from collections.abc import Iterable
from fractions import Fraction

from sdgrank.core.canonical import Json
from sdgrank.core.exact import NotANumberError, NumberLimitError, parse_fraction
from sdgrank.spec.fault import Fault, KeyPath, dotted
from sdgrank.spec.model import (
    Analysis,
    Anchor,
    Better,
    Bounds,
    Columns,
    LinkedTable,
    Method,
    MetricSpec,
    Missing,
    Model,
    Points,
    Purpose,
    Runs,
    Spec,
    TableNames,
    Ties,
    Weights,
)
from sdgrank.spec.versions import SpecVersion

_TRUE = ("true", "True", "TRUE", "yes")


def build_spec(data: Json, version: SpecVersion) -> tuple[Spec, list[Fault]]:
    """The spec with defaults and shorthand expanded, and the numbers that could not be read."""
    builder = _Builder(version)
    return builder.spec(data or {}), builder.faults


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
    def __init__(self, version: SpecVersion) -> None:
        super().__init__()
        self.version = version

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
                Points(method.get("points") or Points.PLACES),
            ),
            table=_table_names(data.get("table") or {}),
            columns=build_columns(data.get("columns") or {}),
            version=self.version.number,
            analyses={name: _analysis(name, it or {}) for name, it in _entries(data, "analyses")},
            rules={name: str(text or "").strip() for name, text in _entries(data, "rules")},
            database={name: _table(name, it or {}) for name, it in _entries(data, "database")},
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
            best=self.anchor(data.get("best"), (*path, "best")),
            worst=self.anchor(data.get("worst"), (*path, "worst")),
        )

    def anchor(self, text: str | None, path: KeyPath) -> Anchor | None:
        anchor = None if text is None else self.option(str(text), path)
        assert not isinstance(anchor, tuple)
        return None if anchor == "" else anchor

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
        low, high = (self.number(data.get(end), (*path, end)) for end in ("min", "max"))
        return Bounds(low, high, _text(data, "beats"))

    def weights(self, data: Json, path: KeyPath) -> Weights:
        if isinstance(data, list):
            return {name: Fraction(1, len(data)) for name in data if name is not None}
        weights = {
            name: self.number(text, (*path, name)) or Fraction(0) for name, text in data.items()
        }
        if self.version.limits.denominator_fits(weights.values()):
            total = sum(weights.values(), Fraction(0))
            if abs(total - 1) <= self.version.limits.rounding_slack:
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
        person=_text(data, "person") or None,
        order=_text(data, "order") or None,
        weight=_text(data, "weight") or None,
        missing=_names(data, "missing"),
        formats={column: str(text) for column, text in _entries(data, "formats") if text},
        latest_year={column: int(year) for column, year in _entries(data, "latest_year") if year},
    )


def _analysis(name: str, data: Json) -> Analysis:
    terms = (it if isinstance(it, list) else [it] for it in data.get("predictors") or [] if it)
    return Analysis(
        name=name,
        model=Model(data.get("model") or Model.LINEAR),
        outcome=_text(data, "outcome"),
        predictors=tuple(tuple(str(column) for column in term if column) for term in terms),
        event=_text(data, "event") or None,
        table=_text(data, "table") or None,
        description=_text(data, "description"),
        reference=tuple(sorted((key, str(it)) for key, it in _entries(data, "reference") if it)),
    )


def _table(name: str, data: Json) -> LinkedTable:
    return LinkedTable(
        name=name,
        key=_text(data, "key") or None,
        person=data.get("person") in _TRUE,
        links={column: str(parent or "") for column, parent in _entries(data, "links")},
        order=_text(data, "order") or None,
        columns=build_columns(data.get("columns") or {}),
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
