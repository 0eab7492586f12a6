"""What to compute, from a spec and from what the caller names. Loads no NumPy."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sdgrank.core.errors import InputError, UsageError
from sdgrank.core.phrases import listed, quoted
from sdgrank.metrics.metric import Request
from sdgrank.metrics.registry import METRICS
from sdgrank.metrics.requests import find_metric, request
from sdgrank.spec.model import MetricSpec, Spec
from sdgrank.tables.io.delimited import generator_names
from sdgrank.tables.microdata.roles import Roles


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


def choose_roles(spec: Spec | None, **given: Any) -> Roles:
    """What the caller gives takes the place of the spec's entry; `ignore` and `types` add to it."""
    roles = Roles(**vars(spec.columns)) if spec else Roles()
    given = {key: value for key, value in given.items() if value}
    given["ignore"] = (*roles.ignore, *given.get("ignore", ()))
    given["types"] = {**roles.types, **given.get("types", {})}
    return replace(roles, **given)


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
    return metric.compute or next((n for n in (metric.column, metric.name) if n in METRICS), None)
