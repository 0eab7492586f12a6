"""The rules on metrics and purposes that came with version 1, and the warnings.

The ledger's contract holds specs to these rules, so what they accept is frozen. A new rule goes
in a function of its own, which `versions.py` lists for a new version.
"""

from collections.abc import Iterator
from fractions import Fraction

from sdgrank.core.exact import fraction_text
from sdgrank.core.phrases import listed, quoted, suggestion
from sdgrank.spec.fault import Fault, KeyPath, dotted
from sdgrank.spec.limits import Limits
from sdgrank.spec.model import Better, MetricSpec, Purpose, Spec, Weights


def errors(spec: Spec, limits: Limits) -> Iterator[Fault]:
    for key, count, most in (
        ("metrics", len(spec.metrics), limits.metrics),
        ("purposes", len(spec.purposes), limits.purposes),
    ):
        if count > most:
            yield Fault((key,), "limit", f"There are {count:,} {key}; the limit is {most:,}.")
            return
        if not count:
            yield Fault((key,), "schema", f"The spec has no {key}.")
    for metric in spec.metrics.values():
        yield from _metric_errors(metric)
    for purpose in spec.purposes.values():
        path = ("purposes", purpose.name)
        for group in ("indicators", "desired", "undesired"):
            yield from _weight_errors(getattr(purpose, group), (*path, group), limits)
        yield from _unknown_metrics(spec, purpose, path)
        yield from _indicator_errors(spec, purpose, path)
        yield from _undesired_errors(spec, purpose, path)
        yield from _bound_errors(purpose, path)


def warnings(spec: Spec) -> Iterator[Fault]:
    used = {name for purpose in spec.purposes.values() for name in purpose.metrics}
    for name in (name for name in spec.metrics if name not in used):
        message = f"No purpose uses {quoted(name)}. Use it or remove it."
        yield Fault(("metrics", name), "unused-metric", message, "warning")
    declared = {metric.indicator for metric in spec.metrics.values()}
    for purpose in spec.purposes.values():
        path = ("purposes", purpose.name)
        scored = {metric.indicator for metric in _scored(spec, purpose)}
        for name, weight in purpose.indicators.items():
            if weight and name in declared - scored:
                message = (
                    f"Purpose {quoted(purpose.name)} weighs {quoted(name)} but scores none of its "
                    "metrics, so it has no effect. Add one, or give its weight to the others."
                )
                yield Fault((*path, "indicators", name), "unused-indicator", message, "warning")


def _scored(spec: Spec, purpose: Purpose) -> list[MetricSpec]:
    names = {**purpose.desired, **purpose.undesired}
    return [spec.metrics[name] for name in names if name in spec.metrics]


def _metric_errors(metric: MetricSpec) -> Iterator[Fault]:
    path = ("metrics", metric.name)
    if (metric.better is Better.CLOSER) != (metric.to is not None):
        message = f"{dotted(path)}: `better: closer` and `to` go together. Give both or neither."
        yield Fault((*path, "to"), "schema", message, relies_on=((*path, "better"),))
    if metric.precision is not None and metric.precision <= 0:
        path_to_step = (*path, "precision")
        yield Fault(path_to_step, "schema", f"{dotted(path_to_step)} must be above 0.")


def _weight_errors(weights: Weights, path: KeyPath, limits: Limits) -> Iterator[Fault]:
    if not weights:
        if path[-1] != "undesired":
            yield Fault(path, "schema", f"{dotted(path)} is empty. Name at least one.")
    elif min(weights.values()) < 0:
        yield Fault(path, "schema", f"{dotted(path)} has a negative weight.")
    elif not limits.denominator_fits(weights.values()):
        message = (
            f"The weights in {dotted(path)} have a common denominator past the limit of "
            f"10^{limits.denominator_digits}. Round them."
        )
        yield Fault(path, "limit", message)
    elif (total := sum(weights.values(), Fraction(0))) != 1:
        message = f"The weights in {dotted(path)} sum to {fraction_text(total)[:50]}, not 1."
        yield Fault(path, "not-normalised", f"{message} {_normalised(weights, total)}")


def _normalised(weights: Weights, total: Fraction) -> str:
    if len(weights) > 1 and len(set(weights.values())) == 1:
        return f"For equal weights write 1/{len(weights)} each, or just list the names."
    if not total or len(weights) > 8:
        return "Change them so that they do."
    scaled = (f"{name}: {fraction_text(weight / total)}" for name, weight in weights.items())
    return f"In the same proportions they would be {{{', '.join(scaled)}}}."


def _unknown_metrics(spec: Spec, purpose: Purpose, path: KeyPath) -> Iterator[Fault]:
    for group in ("desired", "undesired", "require", "rewards_worse"):
        for name in (name for name in getattr(purpose, group) if name not in spec.metrics):
            message = f"{quoted(name)} is not under `metrics`. {suggestion(name, spec.metrics)}"
            yield Fault(
                (*path, group, name), "unknown-metric", message, relies_on=(("metrics", name),)
            )


def _indicator_errors(spec: Spec, purpose: Purpose, path: KeyPath) -> Iterator[Fault]:
    declared = dict.fromkeys(metric.indicator for metric in spec.metrics.values())
    for name in (name for name in purpose.indicators if name not in declared):
        message = f"No metric belongs to {quoted(name)}. {suggestion(name, declared)}"
        # Where a metric's own indicator is missing, that may be the one meant.
        unread = tuple(("metrics", it.name) for it in spec.metrics.values() if not it.indicator)
        relies_on = unread if spec.metrics else (("metrics",),)
        yield Fault((*path, "indicators", name), "unknown-indicator", message, relies_on=relies_on)

    scored = _scored(spec, purpose)
    unweighed: dict[str, list[str]] = {}
    for metric in scored:
        if metric.indicator not in purpose.indicators:
            unweighed.setdefault(metric.indicator, []).append(metric.name)
    for indicator, names in unweighed.items():
        message = (
            f"Purpose {quoted(purpose.name)} scores {listed(names)} but does not weigh the "
            f"indicator {quoted(indicator)}. Add it to `indicators`, which has "
            f"{listed(map(quoted, purpose.indicators))}."
        )
        own = ("metrics", names[0], "indicator")
        yield Fault((*path, "indicators"), "unknown-indicator", message, relies_on=(own,))

    weights = {**purpose.desired, **purpose.undesired}
    effective = (weights[it.name] and purpose.indicators[it.indicator] for it in scored)
    if scored and not unweighed and not any(effective):
        message = (
            f"No metric has any weight in purpose {quoted(purpose.name)}, so every generator would "
            "tie. Give a metric and its indicator a weight above 0."
        )
        yield Fault(path, "schema", message)


def _undesired_errors(spec: Spec, purpose: Purpose, path: KeyPath) -> Iterator[Fault]:
    for name in purpose.undesired:
        place = (*path, "undesired", name)
        metric = spec.metrics.get(name)
        if name in purpose.desired:
            message = f"{quoted(name)} is both desired and undesired. Keep it under one."
            yield Fault(place, "not-disjoint", message)
        elif metric and name not in purpose.rewards_worse:
            is_privacy = metric.is_privacy
            if is_privacy or metric.better is Better.LOWER:
                message = (
                    f"Under `undesired`, {quoted(name)} favours the generator that does worst on "
                    f"it{': the one that leaks most' if is_privacy else ': the highest value'}. "
                    "Move it to `desired`, which favours the best. If you do mean to reward the "
                    f"worst, add `rewards_worse: [{name}]` to the purpose."
                )
                relies_on = ((*path, "rewards_worse"),)
                yield Fault(place, "double-negative", message, relies_on=relies_on)


def _bound_errors(purpose: Purpose, path: KeyPath) -> Iterator[Fault]:
    for name, bounds in purpose.require.items():
        place = (*path, "require", name)
        if bounds.min is None and bounds.max is None and not bounds.beats:
            yield Fault(place, "schema", f"{dotted(place)} needs `min` or `max`.")
        elif bounds.min is not None and bounds.max is not None and bounds.min > bounds.max:
            yield Fault(place, "schema", f"{dotted(place)} has `min` above `max`. Swap them.")
