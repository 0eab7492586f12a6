"""`compare` in words and tables, and as JSON."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from sdgrank.analysis.compare.agreement import Agreement
from sdgrank.analysis.compare.baselines import BaselineMethod
from sdgrank.analysis.compare.comparison import METHOD, RankingComparison
from sdgrank.analysis.compare.metric_tables import Figure, MetricPair, MetricRecord
from sdgrank.analysis.undefined import Undefined
from sdgrank.core.canonical import Json
from sdgrank.core.phrases import figure, listed
from sdgrank.report.ranking import wording
from sdgrank.report.toolkit.blocks import Block, Paragraph, Section, TableBlock, left_out, note

COLUMNS = ("kind", "purpose", "other", "tau", "rho", "generators", "undefined")
_METHODS = {METHOD: METHOD, "min_max": "min-max mean", "mean_rank": "mean rank"}
_MEASURES = ("Kendall τ", "Spearman ρ")
_MOST_PURPOSE_PAIRS, _MOST_PAIRS, _MOST_RECORDS = 200, 10, 10
_KEY = "Agreement runs from 1, the same order, through 0 to −1, the opposite order."


def sections(comparison: RankingComparison) -> list[Section]:
    result = comparison.result
    parts = [
        Section(result.spec.name or "Comparison", wording.scope(result.ranked), [note(_KEY)]),
        Section("Between purposes", "", list(_purposes(comparison))),
        Section("With the given ranking", "", list(_truth(comparison))),
        Section("With the baselines", "simpler ways to rank", list(_baselines(comparison))),
        Section("Over the data sets", "each metric by itself", list(_records(comparison))),
        Section("Between metrics", "the most correlated first", list(_metrics(comparison))),
    ]
    return [section for section in parts if section.blocks]


def _table(
    headers: Sequence[str], rows: Iterable[Sequence[str | Undefined]], align: str, title: str = ""
) -> Iterator[Block]:
    """A table, and under it the reason for each cell that is undefined."""
    cells = list(rows)
    texts = [["undefined" if isinstance(it, Undefined) else it for it in row] for row in cells]
    yield TableBlock(headers, texts, align, title)
    if reasons := {it.reason: None for row in cells for it in row if isinstance(it, Undefined)}:
        yield note(f"Undefined where {'; or '.join(reasons)}.")


def _coefficient(value: Figure) -> str | Undefined:
    return value if isinstance(value, Undefined) else f"{value:.4f}"


def _measures(found: Agreement | Undefined) -> list[str | Undefined]:
    pair = (found, found) if isinstance(found, Undefined) else (found.tau, found.rho)
    return list(map(_coefficient, pair))


def _purposes(comparison: RankingComparison) -> Iterator[Block]:
    if pairs := comparison.between_purposes:
        rows = (
            (*names, *_measures(it), "" if isinstance(it, Undefined) else str(it.generators))
            for names, it in islice(pairs.items(), _MOST_PURPOSE_PAIRS)
        )
        yield from _table(("Purpose", "With", *_MEASURES, "Generators"), rows, "llrrr")
        yield from left_out(len(pairs), _MOST_PURPOSE_PAIRS)


def _truth(comparison: RankingComparison) -> Iterator[Block]:
    if rows := [
        (
            name,
            _METHODS[method],
            *_measures(it),
            "" if isinstance(it, Undefined) else str(it.generators),
        )
        for name, methods in comparison.truth.items()
        for method, it in methods.items()
    ]:
        yield from _table(("Purpose", "Method", *_MEASURES, "Generators"), rows, "llrrr")


def _baselines(comparison: RankingComparison) -> Iterator[Block]:
    rows: list[list[str | Undefined]] = []
    constant: dict[str, None] = {}
    for name, found in comparison.baselines.items():
        for method, it in found.items():
            if isinstance(it, Undefined):
                rows.append([name, _METHODS[method], it, it, ""])
                continue
            winners = [generator for generator, place in it.places.items() if place == 1]
            is_same = tuple(winners) == comparison.result.purposes[name].winners
            first = listed(winners, most=3) + ("" if is_same else " (differs)")
            rows.append([name, _METHODS[method], *_measures(it.agreement), first])
            constant |= dict.fromkeys(it.constant)
    yield from _table(("Purpose", "Baseline", *_MEASURES, "Its winner"), rows, "llrrl")
    if constant:
        yield note(f"Min-max scaling is undefined for {listed(constant)}: constant, so left out.")


def _records(comparison: RankingComparison) -> Iterator[Block]:
    if isinstance(comparison.records, Undefined):
        yield note(f"Wins, stability and kappa are {comparison.records}.")
        return
    table = comparison.result.ranked
    has_runs = len(table.labels) > len({label.key[:2] for label in table.labels})
    headers = ("Generator", "Wins", "Mean", "SD", "Range", "Run SD", "Run range")
    width = len(headers) if has_runs else 5
    yield Paragraph(
        f"Wins are out of {len(table.datasets)} data sets; a tie splits one. SD and range are "
        "between data sets" + (", and for runs, the mean within them." if has_runs else ".")
    )
    for name, own in comparison.records.items():
        rows = [[who, *_figures(it)][:width] for who, it in islice(own.items(), _MOST_RECORDS)]
        title = f"{name} ({wording.direction(comparison.result.spec.metrics[name])} is better)"
        yield from _table(headers[:width], rows, "l".ljust(width, "r"), title)
        yield from left_out(len(own), _MOST_RECORDS)


def _figures(record: MetricRecord) -> list[str | Undefined]:
    return [it if isinstance(it, Undefined) else figure(it) for it in vars(record).values()]


def _metrics(comparison: RankingComparison) -> Iterator[Block]:
    def strength(pair: MetricPair) -> float:
        return 2 if isinstance(pair.correlation, Undefined) else -abs(pair.correlation)

    pairs = sorted(comparison.metric_pairs, key=strength)
    if not pairs:
        return
    headers = ("Metric", "With", "Pearson r", "κ winner", "κ top two")
    width = 3 if isinstance(comparison.records, Undefined) else len(headers)
    rows = (
        [
            it.first,
            it.second,
            *map(_coefficient, (it.correlation, it.kappa_winner, it.kappa_top_two)),
        ][:width]
        for it in pairs[:_MOST_PAIRS]
    )
    yield from _table(headers[:width], rows, "ll".ljust(width, "r"))
    unseen = (it.correlation for it in pairs[_MOST_PAIRS:])
    yield from left_out(len(pairs), _MOST_PAIRS)
    if reasons := dict.fromkeys(it.reason for it in unseen if isinstance(it, Undefined)):
        yield note(f"Among them, correlation is undefined where {listed(reasons, 'or')}.")


def to_document(comparison: RankingComparison) -> Json:
    records = comparison.records
    return {
        **comparison.result.heading("sdgrank-comparison/1"),
        "agreement": {
            shlex.join(names): {"purposes": names, **_agreement(it)}
            for names, it in comparison.between_purposes.items()
        },
        "truth": {
            name: {
                **_agreement(found[METHOD]),
                "baselines": {key: _agreement(it) for key, it in found.items() if key != METHOD},
            }
            for name, found in comparison.truth.items()
        },
        "baselines": {
            name: {method: _baseline(it) for method, it in found.items()}
            for name, found in comparison.baselines.items()
        },
        "datasets": None
        if isinstance(records, Undefined)
        else {name: {who: _fields(vars(own[who])) for who in own} for name, own in records.items()},
        "metric_pairs": [_fields(vars(pair)) for pair in comparison.metric_pairs],
        "undefined": {"datasets": records.reason} if isinstance(records, Undefined) else {},
    }


def _fields(fields: Mapping[str, object]) -> Json:
    """Null for each field that is undefined, and its reason under `undefined`."""
    reasons = {key: it.reason for key, it in fields.items() if isinstance(it, Undefined)}
    return {**fields, **dict.fromkeys(reasons), **({"undefined": reasons} if reasons else {})}


def _agreement(found: Agreement | Undefined) -> Json:
    return _fields({"tau": found, "rho": found} if isinstance(found, Undefined) else vars(found))


def _baseline(found: BaselineMethod | Undefined) -> Json:
    if isinstance(found, Undefined):
        return _agreement(found)
    ranking = [
        {"generator": name, "rank": place, "score": found.scores[name]}
        for name, place in found.places.items()
    ]
    return {**_agreement(found.agreement), "constant": found.constant, "ranking": ranking}


def records(comparison: RankingComparison) -> Iterator[tuple[object, ...]]:
    """One row of COLUMNS for each two rankings compared."""

    def row(kind: str, purpose: str, other: str, it: Agreement | Undefined) -> tuple[object, ...]:
        if isinstance(it, Undefined):
            return kind, purpose, other, None, None, None, it.reason
        return kind, purpose, other, it.tau, it.rho, it.generators, None

    for (first, second), agreement in comparison.between_purposes.items():
        yield row("purpose", first, second, agreement)
    for name, methods in comparison.truth.items():
        yield from (row("truth", name, method, it) for method, it in methods.items())
    for name, found in comparison.baselines.items():
        for method, it in found.items():
            yield row("baseline", name, method, it if isinstance(it, Undefined) else it.agreement)
