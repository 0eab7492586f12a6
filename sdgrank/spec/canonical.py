"""The one form of a spec that its hash covers and that a ledger stores. It is itself a spec."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from fractions import Fraction
from itertools import chain

from sdgrank.core.canonical import Json, canonical_json, hash_json
from sdgrank.core.errors import InputError
from sdgrank.spec.build import build_spec
from sdgrank.spec.model import Analysis, LinkedTable, MetricSpec, Points, Purpose, Spec
from sdgrank.spec.versions import version_of


def spec_hash(spec: Spec) -> str:
    return hash_json(to_canonical(spec))


def to_canonical(spec: Spec, spell: Callable[[Fraction], str] = str) -> Json:
    """Defaults and shorthand expanded, sets sorted, empty values left out, numbers as `p/q`.

    A key that a later version adds is left out at its default, so earlier hashes stay the same.
    """
    points = spec.method.points
    document = {
        "version": spec.version,
        "name": spec.name,
        "description": spec.description,
        "metrics": {name: _metric(metric) for name, metric in spec.metrics.items()},
        "purposes": {name: _purpose(purpose) for name, purpose in spec.purposes.items()},
        "generators": spec.generators,
        "datasets": spec.datasets,
        "method": {**asdict(spec.method), "points": None if points is Points.PLACES else points},
        "table": {**asdict(spec.table), "generator": list(spec.table.generator)},
        "columns": asdict(spec.columns),
        "analyses": {name: _analysis(analysis) for name, analysis in spec.analyses.items()},
        "rules": spec.rules,
        "database": {name: _table(table) for name, table in spec.database.items()},
    }
    return _plain(document, spell)


def definition_hashes(spec: Spec | None) -> dict[str, str]:
    """Of all that decides what a measured value means, by its place in the spec."""
    if spec is None:
        return {}
    analyses = {name: {**_analysis(it), "description": ""} for name, it in spec.analyses.items()}
    definitions = {
        "columns": asdict(spec.columns),
        "database": {name: _table(table) for name, table in spec.database.items()},
        **{f"analyses.{name}": it for name, it in analyses.items()},
        **{f"rules.{name}": it for name, it in spec.rules.items()},
    }
    return {place: hash_json(_plain(it, str)) for place, it in definitions.items()}


def from_canonical(document: Json) -> Spec:
    """The valid spec whose canonical form this is. Raises InputError or UpgradeError."""
    try:
        version = version_of(document)
        spec, unreadable = build_spec(document, version)
        if fault := next(
            chain(version.key_faults(document), unreadable, version.errors(spec)), None
        ):
            raise InputError(f"The spec is not valid ({fault.code}). {fault.message}")
        is_canonical = canonical_json(to_canonical(spec)) == canonical_json(document)
    except (AttributeError, TypeError, ValueError):
        is_canonical = False
    if not is_canonical:
        raise InputError("The spec is not in canonical form.")
    return spec


def _metric(metric: MetricSpec) -> Json:
    return {
        "indicator": metric.indicator,
        "better": metric.better,
        "to": metric.to,
        "precision": metric.precision,
        "best": metric.best,
        "worst": metric.worst,
        "column": metric.column,
        "description": metric.description,
        "compute": metric.compute,
        "with": {
            key: list(value) if isinstance(value, tuple) else value
            for key, value in metric.options.items()
        },
    }


def _purpose(purpose: Purpose) -> Json:
    return {
        "description": purpose.description,
        "indicators": purpose.indicators,
        "desired": purpose.desired,
        "undesired": purpose.undesired,
        "rewards_worse": purpose.rewards_worse,
        "require": {name: asdict(bounds) for name, bounds in purpose.require.items()},
    }


def _analysis(analysis: Analysis) -> Json:
    return {
        "description": analysis.description,
        "model": analysis.model,
        "table": analysis.table,
        "outcome": analysis.outcome,
        "event": analysis.event,
        "predictors": [term[0] if len(term) == 1 else list(term) for term in analysis.predictors],
        "reference": dict(analysis.reference),
    }


def _table(table: LinkedTable) -> Json:
    # `person` is written when false too, or a table with no other key would drop out as empty.
    return {**asdict(table), "name": None, "person": "true" if table.person else "false"}


def _plain(value: Json, spell: Callable[[Fraction], str]) -> Json:
    """A tuple stands for a set of names; a list keeps its order."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, Mapping):
        entries = ((key, _plain(item, spell)) for key, item in value.items())
        return {key: item for key, item in entries if item}
    if isinstance(value, Fraction):
        return spell(value)
    return sorted(set(value)) if isinstance(value, tuple) else value
