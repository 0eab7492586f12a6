"""What each version of the spec format accepts. A released entry never changes.

To add a key, list it in `NEW_KEYS` under a version that is not released yet, and leave it out of
the canonical form at its default. An earlier version then refuses it and keeps its hashes.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from sdgrank.core.canonical import Json
from sdgrank.core.versions import check_version
from sdgrank.spec import data_rules, rules, scale_rules
from sdgrank.spec.fault import Fault, KeyPath, dotted
from sdgrank.spec.limits import Limits
from sdgrank.spec.model import Spec

Rule = Callable[[Spec, Limits], Iterator[Fault]]

COLUMN_KEYS_2 = ("person", "order", "weight", "missing", "formats", "latest_year")
# The keys that each version added. `*` stands for any name.
NEW_KEYS = {
    2: (
        "method.points",
        "metrics.*.best",
        "metrics.*.worst",
        "purposes.*.require.*.beats",
        *(f"columns.{key}" for key in COLUMN_KEYS_2),
        "analyses",
        "rules",
        "database",
    ),
}


@dataclass(frozen=True)
class SpecVersion:
    number: int
    limits: Limits
    rules: tuple[Rule, ...]

    def key_faults(self, data: Json) -> Iterator[Fault]:
        return later_keys(data, self.number, NEW_KEYS)

    def errors(self, spec: Spec) -> Iterator[Fault]:
        for rule in self.rules:
            yield from rule(spec, self.limits)


VERSION_1 = SpecVersion(
    1,
    Limits(metrics=2000, purposes=500, denominator_digits=40, rounding_slack=Fraction(1, 10**9)),
    (rules.errors,),
)
VERSION_2 = SpecVersion(
    2,
    replace(
        VERSION_1.limits, analyses=500, predictors=500, rules=2000, rule_length=10_000, tables=500
    ),
    (*VERSION_1.rules, scale_rules.errors, data_rules.errors),
)
NEWEST = VERSION_2
_BY_NUMBER = {"1": VERSION_1, "2": VERSION_2}


def version_of(data: Json) -> SpecVersion:
    """The version that a spec names, or the newest if it names none. Raises UpgradeError."""
    stated = (data or {}).get("version")
    check_version("spec", stated, NEWEST.number)
    return _BY_NUMBER.get(str(stated), NEWEST)


def later_keys(data: Json, version: int, new_keys: Mapping[int, Sequence[str]]) -> Iterator[Fault]:
    """A fault for each key of a spec or study that came after the version that it states."""
    for since in (it for it in new_keys if it > version):
        for pattern in new_keys[since]:
            for path in _matches(data, pattern.split("."), ()):
                message = (
                    f"{dotted(path)} needs version {since} of the format. Change "
                    f"`version: {version}` to `version: {since}`."
                )
                yield Fault(path, "needs-version", message)


def _matches(data: Json, pattern: Sequence[str], path: KeyPath) -> Iterator[KeyPath]:
    if not pattern:
        yield path
    elif isinstance(data, dict):
        for key in data if pattern[0] == "*" else data.keys() & {pattern[0]}:
            yield from _matches(data[key], pattern[1:], (*path, key))
