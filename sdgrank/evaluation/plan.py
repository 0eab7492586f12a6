"""What to compute, from a spec and from what the caller names. Loads no NumPy."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict, Unpack

from sdgrank.core.errors import InputError, UsageError
from sdgrank.core.phrases import listed, quoted, suggestion
from sdgrank.metrics.metric import Request
from sdgrank.metrics.requests import find_metric, is_metric, request, requests
from sdgrank.spec.model import MetricSpec, Spec
from sdgrank.tables.io.delimited import generator_names
from sdgrank.tables.microdata.roles import Roles

Names = str | Sequence[str]

LEAK_TESTS = ("copied_people", "membership_advantage", "leaked_identifiers")


class ColumnOptions(TypedDict, total=False):
    """What a caller can say of the real table's columns, as a spec does under `columns`."""

    target: str | None
    person: str | None
    order: str | None
    weight: str | None
    quasi_identifiers: Names
    sensitive: Names
    protected: Names
    ignore: Names
    missing: Names
    types: Mapping[str, str] | None
    formats: Mapping[str, str] | None


def choose_requests(names: Sequence[str], spec: Spec | None) -> tuple[Request, ...] | None:
    """The named metrics, or else those that the spec computes; None stands for all.

    A name is looked for in the spec first, then among the built-in ids.
    """
    in_spec = spec_requests(spec) if spec else {}
    by_column: dict[str, Request] = {}
    for name in names or in_spec:
        each = in_spec.get(name) or request(find_metric(name).id, name)
        if by_column.setdefault(each.name, each) != each:
            raise InputError(f"Two different metrics would fill the column {quoted(each.name)}.")
    return tuple(by_column.values()) or None


def with_leak_tests(wanted: Sequence[Request], roles: Roles) -> tuple[Request, ...]:
    """A spec that was written before a leak test existed must not go without it."""
    ids = [*LEAK_TESTS, *(["inference"] if roles.sensitive else [])]
    return _with(wanted, ids)


def with_declared(wanted: Sequence[Request], spec: Spec, own: Sequence[str]) -> tuple[Request, ...]:
    """Analyses, rules and a plugin's metrics are reported even before a purpose weighs them."""
    ids = [
        *(["interval_overlap", "conclusion_agreement"] if spec.analyses else []),
        *(["survival_gap"] if any(it.event for it in spec.analyses.values()) else []),
        *(["rule_violations"] if spec.rules else []),
    ]
    return _with(wanted, [*ids, *own])


def _with(wanted: Sequence[Request], ids: Sequence[str]) -> tuple[Request, ...]:
    # A request for one table of a database does not stand for the whole.
    taken = {it.name.casefold() for it in wanted} | {it.metric.id for it in wanted if not it.table}
    return (*wanted, *requests(it for it in ids if it not in taken))


def spec_requests(spec: Spec) -> dict[str, Request]:
    """For each metric that has `compute:`, or that is named by a built-in id."""
    found = {}
    for metric in spec.metrics.values():
        if builtin := _builtin(metric):
            try:
                found[metric.name] = request(metric.column, builtin, metric.options)
            except InputError as error:
                raise InputError(f"The spec's metric {quoted(metric.name)}: {error}") from None
    return found


def spec_warnings(spec: Spec) -> Iterator[str]:
    """What `rank` would trip over, or get backwards, once the table is written."""
    found = spec_requests(spec)
    for name, each in found.items():
        if spec.metrics[name].better != each.metric.better:
            yield (
                f"The spec's metric {quoted(name)} is better {spec.metrics[name].better}, "
                f"but {each.metric.id} is better {each.metric.direction}."
            )
    others = [n for n in spec.metrics if n not in found or not found[n].metric.is_computed]
    if found and others:
        yield f"The spec's {listed(map(quoted, others))} will not be computed here."


def choose_roles(spec: Spec | None, **given: Unpack[ColumnOptions]) -> Roles:
    """A role that the caller gives takes the place of the spec's. Other settings add to it."""
    roles = Roles(**vars(spec.columns)) if spec else Roles()
    changes: dict[str, Any] = {}
    for key, value in given.items():
        if key not in ColumnOptions.__annotations__:
            hint = suggestion(key, ColumnOptions.__annotations__)
            raise UsageError(f"There is no keyword {quoted(key)}. {hint}")
        if value is None or (isinstance(value, Sized) and not len(value)):
            continue
        earlier = getattr(roles, key)
        if isinstance(value, Mapping):
            changes[key] = {**earlier, **{str(name): it for name, it in value.items()}}
        elif isinstance(earlier, tuple):
            is_list = isinstance(value, Iterable) and not isinstance(value, str)
            names = tuple(map(str, value if is_list else [value]))  # type: ignore[call-overload]
            changes[key] = (*earlier, *names) if key in ("ignore", "missing") else names
        else:
            changes[key] = str(value)
    return replace(roles, **changes)


def name_files(arguments: Iterable[str]) -> dict[str, Path]:
    """`NAME=FILE`, or a file that is named by its stem, or by its folder where stems are equal."""
    named: list[tuple[str | None, Path]] = []
    for argument in arguments:
        name, equals, file = argument.partition("=")
        if equals and name.strip() and not Path(argument).exists() and "/" not in name:
            named.append((name.strip(), Path(file)))
        else:
            named.append((None, Path(argument)))
    by_stem = generator_names([path for name, path in named if name is None])
    files: dict[str, Path] = {}
    for given, path in named:
        if (name := given or by_stem[path]) in files:
            raise UsageError(
                f"{files[name]} and {path} would both be named {quoted(name)}. "
                "Name them as NAME=FILE."
            )
        files[name] = path
    return files


def _builtin(metric: MetricSpec) -> str | None:
    return metric.compute or next(filter(is_metric, (metric.column, metric.name)), None)
