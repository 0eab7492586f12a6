"""From metric ids and options, as users write them, to checked requests. Loads no NumPy."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

from sdgrank.core.errors import InputError, UsageError
from sdgrank.core.phrases import listed, nearest, quoted, suggestion
from sdgrank.metrics.custom.plugins import load_installed
from sdgrank.metrics.metric import Metric, Option, Request
from sdgrank.metrics.registry import METRICS


def is_metric(metric_id: str) -> bool:
    """Installed packages are looked through only for an id that is not known yet."""
    if metric_id not in METRICS:
        load_installed()
    return metric_id in METRICS


def find_metric(metric_id: str) -> Metric:
    if is_metric(metric_id.casefold()):
        return METRICS[metric_id.casefold()]
    match = nearest(metric_id, METRICS)
    hint = f"Did you mean {quoted(match)}?" if match else "`sdgrank metrics` lists them."
    raise UsageError(
        f"There is no built-in metric {quoted(metric_id)}. {hint} Load your own with --plugin."
    )


def request(name: str, metric_id: str, options: Mapping[str, Any] | None = None) -> Request:
    """The metric under the given name, with defaults for the options that are left out."""
    try:
        metric = find_metric(metric_id)
    except UsageError as error:  # The id stands in a file, not in the call.
        raise InputError(str(error)) from None
    known = {option.name: option for option in metric.options}
    chosen = {option.name: option.default for option in metric.options}
    given = dict(options or {})
    table = str(given.pop("table", "")) if metric.per_table else ""
    for key, value in given.items():
        if key not in known:
            raise InputError(f"{metric.id} has no option {quoted(key)}. {suggestion(key, known)}")
        chosen[key] = _checked(known[key], value, f"The option {quoted(key)} of {metric.id}")
    return Request(name, metric, chosen, table)


def requests(metric_ids: Iterable[str]) -> tuple[Request, ...]:
    """Each metric under its own id, with default options."""
    ids = dict.fromkeys(metric_id.casefold() for metric_id in metric_ids)
    return tuple(request(metric_id, metric_id) for metric_id in ids)


def computed_metrics() -> list[Metric]:
    """Those that come from tables alone."""
    return [metric for metric in METRICS.values() if metric.is_computed]


def _checked(option: Option, value: Any, place: str) -> int | float | str | tuple[str, ...]:
    if isinstance(option.default, str):
        return _word(option, value, place)
    if isinstance(option.default, tuple):
        words = value if isinstance(value, list | tuple) else [value]
        if not words:
            raise InputError(f"{place} is an empty list. Name at least one.")
        return tuple(dict.fromkeys(_word(option, word, place) for word in words))
    whole = isinstance(option.default, int)
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    highest = min(option.maximum, 10**9)
    if not is_number or not option.minimum <= value <= highest or (whole and value % 1):
        raise InputError(
            f"{place} must be a {'whole ' * whole}number from {option.minimum:g} to {highest:,}."
        )
    return int(value) if whole else float(value)


def _word(option: Option, value: Any, place: str) -> str:
    if not isinstance(value, str) or (option.choices and value not in option.choices):
        choices = listed(option.choices, "or") or "text"
        raise InputError(f"{place} cannot be {quoted(value)}. It takes {choices}.")
    return value
