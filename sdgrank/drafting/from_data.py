"""A first spec for a data set: four purposes, none of which a copy of the data can win."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from sdgrank.core.errors import InputError
from sdgrank.core.exact import fraction_text
from sdgrank.core.phrases import counted
from sdgrank.drafting.bounds import SAMPLE, Bound, copy_bounds, coverage_bound
from sdgrank.evaluation.evaluator import Evaluator, prepare
from sdgrank.metrics.context import RealData
from sdgrank.metrics.metric import Family, Metric, Need
from sdgrank.metrics.registry import METRICS
from sdgrank.spec.write import inline
from sdgrank.tables.microdata.roles import Roles

FEWEST_ROWS = 20


class _Purpose(NamedTuple):
    name: str
    description: str
    metrics: tuple[str, ...]


_PURPOSES = (
    _Purpose(
        "public-release",
        "Release to outsiders, who need faithful data and must learn nothing about anyone",
        (
            *("hellinger", "pcd", "pmse", "log_cluster", "support_coverage"),
            *("dcr", "dcr_share", "membership_auc", "singling_out", "linkability"),
        ),
    ),
    _Purpose(
        "education",
        "Teaching, where analyses should come out as they do on the real data",
        ("hellinger", "pcd", "log_cluster", "cross_classification_rs", "support_coverage"),
    ),
    _Purpose(
        "software-testing",
        "Valid test data that covers every case, for teams that may not see real data",
        (
            *("support_coverage", "range_adherence", "missing_gap"),
            *("dcr", "dcr_share", "membership_auc"),
        ),
    ),
    _Purpose(
        "model-training",
        "Training models that will be used on real people",
        ("accuracy", "f1", "r2", "cross_classification_sr", "pmse"),
    ),
)

# The attacks are estimates. Rounded, generators that differ by luck alone mostly tie.
_PRECISIONS = {
    "dcr_share": "0.02",
    "membership_auc": "0.02",
    "singling_out": "0.1",
    "linkability": "0.01",
}


def draft_for_data(data: Any, target: str | None = None) -> str:
    evaluator = prepare(data, roles=Roles(target))
    real_data = evaluator.real_data
    if len(real_data.real) < FEWEST_ROWS:
        raise InputError(
            f"{data} has {counted(len(real_data.real), 'row')}. "
            f"Telling a copy from fresh rows takes at least {FEWEST_ROWS}."
        )
    bounds = copy_bounds(real_data)
    if not bounds:
        raise InputError(f"The rows of {data} are too alike to tell a copy from fresh rows.")
    bounds.append(coverage_bound(real_data))
    purposes = [
        purpose._replace(metrics=tuple(it for it in purpose.metrics if _applies(it, real_data)))
        for purpose in _PURPOSES
    ]
    used = {name for purpose in purposes for name in purpose.metrics}
    used |= {bound.metric for bound in bounds}
    lines = [
        "# A draft: change the purposes, weights and bounds to suit your release.",
        "version: 1",
        f"name: {inline(data.name)}",
        "",
        "# Each is named by a built-in id, so `sdgrank evaluate` computes it.",
        "metrics:",
        *_metric_lines([metric for metric in METRICS.values() if metric.id in used]),
        "",
        "# Each indicator's metrics weigh the same in total, so that its weight is its real say.",
        "purposes:",
    ]
    for purpose in filter(lambda purpose: purpose.metrics, purposes):
        is_first = lines[-1] == "purposes:"
        lines += _purpose_lines(purpose)
        lines += (
            _bound_lines(bounds, len(real_data.real)) if is_first else ["    require: *no-copy"]
        )
    lines += [
        "",
        "# A value that could not be computed counts as the worst. With no holdout that goes for",
        "# every attack and model, which then tell no generator from another.",
        "method: {missing: worst}",
        "",
        *_column_lines(evaluator),
    ]
    return "\n".join(lines) + "\n"


def _applies(metric_id: str, real_data: RealData) -> bool:
    return set(real_data.lacks(METRICS[metric_id].needs)) <= {Need.HOLDOUT}


def _indicator(metric: Metric) -> str:
    return "privacy" if metric.family is Family.PRIVACY else "utility"


def _metric_lines(metrics: Sequence[Metric]) -> Iterator[str]:
    for metric in metrics:
        entry = {"indicator": _indicator(metric), "better": metric.better}
        if metric.to is not None:
            entry["to"] = f"{metric.to:g}"
        if metric.id in _PRECISIONS:
            entry["precision"] = _PRECISIONS[metric.id]
        holdout = " (needs a holdout)" if Need.HOLDOUT in metric.needs else ""
        yield f"  # {metric.summary}{holdout}"
        yield f"  {metric.id}: {inline(entry)}"


def _purpose_lines(purpose: _Purpose) -> Iterator[str]:
    indicators = [_indicator(METRICS[name]) for name in purpose.metrics]
    share = Fraction(1, len(set(indicators)))
    yield f"  {purpose.name}:"
    yield f"    description: {purpose.description}"
    yield f"    indicators: {inline(dict.fromkeys(indicators, fraction_text(share)))}"
    yield "    desired:"
    for name, indicator in zip(purpose.metrics, indicators, strict=True):
        yield f"      {name}: {fraction_text(share / indicators.count(indicator))}"


def _bound_lines(bounds: Sequence[Bound], rows: int) -> Iterator[str]:
    judged_on = f"{SAMPLE:,} real rows" if rows > SAMPLE else "the real rows"
    yield "    # These exclude a copy of the real data, also in part, with new ids or with slight"
    yield f"    # noise. They are set by how close {judged_on} lie to the others. Passing is no"
    yield "    # proof of privacy. The last excludes a table too short or too uniform to be of use."
    yield "    require: &no-copy"
    for metric, side, limit, fresh in bounds:
        rule = f"{metric}: {{{side}: {limit:.3g}}}"
        yield f"      {rule:32}# fresh real rows would score about {fresh:.2g}"
    yield "      # With a holdout, add this. It also sees copies among rows that lie close."
    yield "      # dcr_share: {max: 0.65}"


def _column_lines(evaluator: Evaluator) -> Iterator[str]:
    target = evaluator.real_data.roles.target
    yield "columns:"
    if target is None:
        yield "  # To test models, name a target and add `accuracy` or `r2` to model-training."
        yield "  # target: COLUMN"
    else:
        yield f"  target: {inline(target)}"
    yield "  # To add `attribute_disclosure`, name what an attacker may know and wants to learn."
    yield "  quasi_identifiers: []"
    yield "  sensitive: []"
    yield "  # The columns were read as below. Identifiers and text are left out of every metric."
    yield "  # To overrule one, write it here, as in {postcode: categorical}."
    yield "  types: {}"
    for column in evaluator.typing:
        yield f"  #   {inline(column.name)}: {column.kind}"
