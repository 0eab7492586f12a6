"""What changed in meaning between two specs.

The comparison walks the canonical forms, so it finds a change exactly when the hashes differ.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction

from sdgrank.core.canonical import Json
from sdgrank.core.exact import fraction_text
from sdgrank.core.phrases import listed, quoted
from sdgrank.spec.canonical import to_canonical
from sdgrank.spec.model import Spec

_ENTRIES = {"metrics": "Metric", "analyses": "Analysis", "rules": "Rule", "database": "Table"}
_ENDS = {"min": "at least", "max": "at most"}
_WEIGHED = {"indicators": "indicator", "desired": "desired metric", "undesired": "undesired metric"}
_MEASUREMENT = ("column", "compute", "with")


class Flag(StrEnum):
    """A change that a reviewer should not pass unseen."""

    LOOSENED = "loosened-requirement"
    REWARDS_WORSE = "rewards-worse"
    REDEFINED = "redefined-metric"


@dataclass(frozen=True)
class Change:
    """One difference. `old` and `new` are plain data with numbers as text; None is absent."""

    path: tuple[str, ...]
    old: Json
    new: Json
    sentence: str = ""
    flag: Flag | None = None

    @property
    def kind(self) -> str:
        return "added" if self.old is None else "removed" if self.new is None else "changed"

    def __str__(self) -> str:
        return self.sentence


def changes(old: Spec, new: Spec) -> tuple[Change, ...]:
    before, after = (to_canonical(spec, spell=fraction_text) for spec in (old, new))
    found = []
    for former, name in renamed_purposes(old, new).items():
        del before["purposes"][former], after["purposes"][name]
        sentence = f"Purpose {quoted(former)} is renamed {quoted(name)}."
        found.append(Change(("purposes", name), former, name, sentence))
    return (*found, *(_described(it, old, new) for it in _differences((), before, after)))


def renamed_purposes(old: Spec, new: Spec) -> dict[str, str]:
    """The new name of each purpose that changed in name alone."""
    before, after = (to_canonical(spec)["purposes"] for spec in (old, new))
    arrivals = {name: purpose for name, purpose in after.items() if name not in before}
    renamed = {}
    for former in (name for name in before if name not in after):
        if match := next((name for name, it in arrivals.items() if it == before[former]), None):
            renamed[former] = match
            del arrivals[match]
    return renamed


def _differences(path: tuple[str, ...], old: Json, new: Json) -> Iterator[Change]:
    if old == new:
        return
    # A whole purpose, metric, analysis or table that comes or goes is one change.
    is_whole = len(path) == 2 and path[0] in ("purposes", *_ENTRIES) and None in (old, new)
    if is_whole or not all(isinstance(side, dict | None) for side in (old, new)):
        yield Change(path, old, new)
        return
    old, new = old or {}, new or {}
    for key in {**old, **new}:
        yield from _differences((*path, key), old.get(key), new.get(key))


def _described(change: Change, old: Spec, new: Spec) -> Change:
    match change.path:
        case ("purposes", name):
            words, flag = _whole_purpose(change)
            sentence = f"Purpose {quoted(name)} {words}"
        case ("purposes", name, *_):
            words, flag = _within_purpose(change, old, new)
            sentence = f"Purpose {quoted(name)}: {words}"
        case (section, name) if section in _ENTRIES:
            sentence = f"{_ENTRIES[section]} {quoted(name)} {_whole_entry(change)}"
            flag = _redefinition(change)
        case ("metrics", name, *_):
            words, flag = _within_metric(change, old)
            sentence = f"Metric {quoted(name)}: {words}"
        case (section, name, *path) if section in _ENTRIES:
            sentence = f"{_ENTRIES[section]} {quoted(name)}: {_setting(path, change)}"
            flag = _new_reading(old) if section == "database" else _redefinition(change)
        case ("method", "points"):
            sentence = f"Points are given by {new.method.points}, no longer by {old.method.points}"
            flag = None
        case ("columns", *_):
            sentence, flag = f"The spec's {_setting(change.path, change)}", _new_reading(old)
        case _:
            sentence, flag = f"The spec's {_setting(change.path, change)}", None
    return replace(change, sentence=f"{sentence}.", flag=flag)


def _whole_entry(change: Change) -> str:
    if change.old is None:
        return f"is new: {_shown(change.new)}"
    if change.new is None:
        return "is removed"
    return f"changes from {quoted(change.old, 200)} to {quoted(change.new, 200)}"


def _redefinition(change: Change) -> Flag | None:
    """Metrics are computed from rules and analyses, so changing one changes what they measure."""
    section, _, *path = change.path
    is_addition = change.old is None and not path
    if section in ("rules", "analyses") and not is_addition and path != ["description"]:
        return Flag.REDEFINED
    return None


def _new_reading(old: Spec) -> Flag | None:
    """A column that is ignored or read another way changes what a requirement tests."""
    return Flag.REDEFINED if any(it.require for it in old.purposes.values()) else None


def _whole_purpose(change: Change) -> tuple[str, Flag | None]:
    if change.new:
        settings = {key: it for key, it in change.new.items() if key != "description"}
        flag = Flag.REWARDS_WORSE if "rewards_worse" in settings else None
        return f"is new: {_shown(settings)}", flag
    # Otherwise a purpose could shed its requirements by taking a new name at the same time.
    if required := change.old.get("require"):
        return f"is removed, and with it the requirements on {listed(required)}", Flag.LOOSENED
    return "is removed", None


def _within_purpose(change: Change, old: Spec, new: Spec) -> tuple[str, Flag | None]:
    _, name, *path = change.path
    match path:
        case ["require", metric, "beats"]:
            return _reference_to_beat(change, metric)
        case ["require", metric, end]:
            return _requirement(change, metric, end)
        case ["rewards_worse"] if gained := sorted({*(change.new or ())} - {*(change.old or ())}):
            words = f"{_setting(path, change)}, so doing worse on {listed(gained)} may score higher"
            return words, Flag.REWARDS_WORSE
        case [group, member] if group in _WEIGHED:
            subject = f"{_WEIGHED[group]} {member}"
            if change.new is None:
                return f"{subject} is dropped (its weight was {change.old})", None
            if change.old is not None:
                verb = "rises" if Fraction(change.new) > Fraction(change.old) else "falls"
                return f"the weight of {subject} {verb} from {change.old} to {change.new}", None
            # A `rewards_worse` entry that was merged earlier, unused, takes effect only now.
            wakes = all(member in spec.purposes[name].rewards_worse for spec in (old, new))
            flag = Flag.REWARDS_WORSE if wakes and group == "undesired" else None
            return f"{subject} is added with weight {change.new}", flag
    return _setting(path, change), None


def _requirement(change: Change, metric: str, end: str) -> tuple[str, Flag | None]:
    limit = _ENDS[end]
    if change.old is None:
        return f"{metric} must now be {limit} {change.new}", None
    if change.new is None:
        return f"{metric} no longer has to be {limit} {change.old}", Flag.LOOSENED
    is_looser = (Fraction(change.new) > Fraction(change.old)) == (end == "max")
    verb = "loosened" if is_looser else "tightened"
    words = f"the requirement on {metric} is {verb} from {limit} {change.old} to {change.new}"
    return words, Flag.LOOSENED if is_looser else None


def _reference_to_beat(change: Change, metric: str) -> tuple[str, Flag | None]:
    if change.old is None:
        return f"{metric} must now beat {quoted(change.new)} beyond chance", None
    if change.new is None:
        return f"{metric} no longer has to beat {quoted(change.old)}", Flag.LOOSENED
    return f"{metric} must beat {quoted(change.new)}, no longer {quoted(change.old)}", Flag.LOOSENED


def _within_metric(change: Change, old: Spec) -> tuple[str, Flag | None]:
    _, name, *path = change.path
    words = _setting(path, change)
    requiring = [quoted(it.name) for it in old.purposes.values() if name in it.require]
    if path[0] in _MEASUREMENT and requiring:
        return f"{words}, so the requirement of {listed(requiring)} tests other values", (
            Flag.REDEFINED
        )
    return words, Flag.REDEFINED if path[0] == "better" else None


def _setting(path: list[str] | tuple[str, ...], change: Change) -> str:
    key, old, new = ".".join(path), change.old, change.new
    if all(isinstance(side, list | None) for side in (old, new)):
        before, after = ({_term(it) for it in side or ()} for side in (old, new))
        moves = (("gains", after - before), ("loses", before - after))
        if told := [f"{verb} {listed(sorted(names), most=30)}" for verb, names in moves if names]:
            return f"{key} {' and '.join(told)}"
    if new is None:
        return f"{key} is removed (it was {quoted(_shown(old), 200)})"
    if old is None:
        return f"{key} is set to {quoted(_shown(new), 200)}"
    return f"{key} changes from {quoted(_shown(old), 200)} to {quoted(_shown(new), 200)}"


def _shown(value: Json) -> str:
    if isinstance(value, Mapping):
        return ", ".join(
            f"{key} ({_shown(it)})" if isinstance(it, Mapping | list) else f"{key} {it}"
            for key, it in value.items()
        )
    return ", ".join(map(_term, value)) if isinstance(value, list) else str(value)


def _term(item: Json) -> str:
    """A name, or the interaction that an inner list stands for."""
    return " × ".join(item) if isinstance(item, list) else str(item)
