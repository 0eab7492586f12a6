"""The evidence on privacy and on usefulness, with each metric explained and charted."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sdgrank.core.phrases import figure, listed
from sdgrank.evaluation.bins import ROUNDED_TO
from sdgrank.evaluation.result import Evaluation
from sdgrank.metrics.encoding.labels import FEWEST_PEOPLE
from sdgrank.ranking.leak_verdict import ALLOWANCES
from sdgrank.release.case import Case
from sdgrank.release.measurements import Measurement
from sdgrank.report import leaks
from sdgrank.report.dossier import glossary
from sdgrank.report.dossier.parts import Chapter, Facts, Figure, Heading, Part
from sdgrank.report.evaluation import curves, estimates, findings
from sdgrank.report.evaluation.html import column_chart
from sdgrank.report.ranking import epsilon, privacy
from sdgrank.report.toolkit.blocks import Bullets, Paragraph, TableBlock, note

MOST_CHARTED = 4
_MOST_COLUMNS = 40
_MOST_DISTORTIONS = 3
_LEAK_TESTS = (
    "Real people resemble each other, so some synthetic rows resemble real people by chance. The "
    "leak tests count only what exceeds chance, with 99% confidence. So 0 means that nothing was "
    "found, and any other figure is the least that is there. The smallest leak that the test would "
    "catch was measured by planting copies in this very data."
)
_PERCENTAGES = (
    "A percentage runs from no skill, 0%, to the best that can be had, 100%. The metric’s own "
    "value stands after it."
)
_SEVERAL_RUNS = (
    "The values of the spec’s metrics are means over runs and data sets, though a limit must hold "
    "in every run. Everything else is from the first run."
)


class Gauge(NamedTuple):
    generator: str
    value: str
    share: float | None


class MetricRow(NamedTuple):
    """`rivals` are the shares of the other generators, and `ends` label the axis.

    If `is_anchored`, a share is also given as a percentage.
    """

    name: str
    title: str
    explanation: str
    bars: Sequence[Gauge]
    rivals: Sequence[float]
    ends: tuple[str, str] | None
    is_anchored: bool


def privacy_evidence(case: Case) -> Chapter:
    project, parts = case.project, list[Part]()
    measured = [it for it in case.measurements if it.is_privacy and it.id != "epsilon"]
    if project.budgets.keys().isdisjoint(case.subjects):
        measured = [it for it in measured if it.id != "epsilon_lower_bound"]
    if any(it.id == "copied_people" for it in measured):
        parts.append(Paragraph(_LEAK_TESTS))
    parts += _metrics(case, measured)
    parts += _margin(case)
    if others := {name: it for name, it in project.verdicts.items() if name not in case.subjects}:
        rows = [(names, str(verdict)) for names, verdict in leaks.grouped(others)]
        parts.append(TableBlock(("Generator", "Verdict"), rows, title="The other generators"))
    if project.budgets:
        parts += [
            Heading(privacy.BUDGET_TITLE),
            Paragraph(privacy.EPSILON),
            Paragraph(privacy.OUTSIDE_THE_GUARANTEE),
            privacy.budget_table(project.budgets),
        ]
    if project.result and (plots := epsilon.plots(project.result)):
        parts.append(Figure("epsilon", plots, [epsilon.table(plots)]))
    return Chapter("privacy", "The evidence on privacy", parts)


def _margin(case: Case) -> Iterator[Paragraph]:
    """A small holdout can hide several times the advantage that a spec allows."""
    rows = (case.project.rows[it] for it in case.subjects if it in case.project.rows)
    values = (row.values.get("membership_advantage") for row in rows)
    if margin := max((it.details.get("margin", 0) for it in values if it), default=0):
        yield Paragraph(
            f"With a holdout of this size, an attacker could tell who was in the data by up to "
            f"{margin:.2f} more than was found, and go unseen."
        )


def usefulness_evidence(case: Case) -> Chapter:
    project = case.project
    parts = list(_metrics(case, [it for it in case.measurements if not it.is_privacy]))
    cautions: list[str] = []
    if evidence := project.evidence:
        parts += _findings(
            evidence, [it for it in case.subjects[:MOST_CHARTED] if it in project.rows]
        )
        cautions += filter(None, (*evidence.notes, findings.weights_note(evidence)))
    for row in (project.rows[it] for it in case.subjects if it in project.rows):
        cautions += [f"{row.name}: {it}." for it in row.notes]
    if cautions:
        parts.append(Bullets(cautions, "Noted during the measurement"))
    return Chapter("usefulness", "The evidence on usefulness", parts)


def _findings(evidence: Evaluation, names: Sequence[str]) -> Iterator[Part]:
    """What the metrics on groups, rules and analyses found, beyond their one figure."""
    keys = {name: name for name in names}
    if distorted := findings.distortions(evidence, names):
        yield from (Heading(findings.DISTORTIONS_TITLE), note(findings.DISTORTIONS_EXPLANATION))
        yield Facts(
            [
                (name, f"{sentence}.")
                for name, sentences in distorted.items()
                for sentence in sentences[:_MOST_DISTORTIONS] or ["None was found"]
            ]
        )
    for section in findings.rule_sections(evidence, keys, names):
        yield from (Heading(section.title), *section.blocks)
    for forest in estimates.forests(evidence, names):
        table = estimates.estimates_table(forest, keys, intervals=True)
        section = estimates.forest_section(forest, keys, table)
        yield from (Heading(section.heading), note(estimates.EXPLANATION))
        yield Figure("forest", forest, section.blocks)
    for survival in curves.survival_curves(evidence, names):
        section = curves.curves_section(survival, keys)
        yield from (Heading(section.heading), note(curves.EXPLANATION))
        yield Figure("survival", survival, section.blocks)


def columns(case: Case) -> Chapter:
    """Charts alone, so only the page has this chapter."""
    rows = (case.project.rows.get(it) for it in case.subjects[:MOST_CHARTED])
    drawn = {it.name: it.plot_data.columns for it in rows if it and it.plot_data}
    charts = [
        (each[0], column_chart(dict(zip(drawn, each, strict=True))))
        for each in zip(*drawn.values(), strict=True)
    ]
    caption = (
        f"The share of rows with each value, in the real data and from {listed(drawn)}. Nothing "
        f"that fewer than {FEWEST_PEOPLE} people have is drawn or named, other counts are rounded "
        f"to the nearest {ROUNDED_TO}, and axes stop short of the extremes."
    )
    if len(charts) > _MOST_COLUMNS:
        caption += f" These are the first {_MOST_COLUMNS} of {len(charts):,} columns."
    data = {"names": list(drawn), "charts": charts[:_MOST_COLUMNS], "caption": caption}
    return Chapter("columns", "Appendix: each column", [Figure("columns", data)] if charts else [])


def _metrics(case: Case, measured: Sequence[Measurement]) -> Iterator[Part]:
    names = case.subjects[:MOST_CHARTED]
    if not (rows := [_row(it, names) for it in measured if names]):
        return
    cells = [
        [
            f"{it.title} ({it.name})" if it.title != it.name else it.name,
            it.explanation,
            *(_cell(bar, it.is_anchored) for bar in it.bars),
        ]
        for it in rows
    ]
    plain = [TableBlock(["Metric", "What it measures", *names], cells)]
    is_risk = measured[0].is_privacy
    key = [note(_PERCENTAGES)] if any(it.is_anchored for it in rows) else []
    if any(it.intervals.get(name) for it in measured for name in names):
        key.append(note("Brackets show how far chance could move a value."))
    table = case.project.table
    if table and len(table.labels) > len(table.rows):
        key.append(note(_SEVERAL_RUNS))
    caption = [it.text for it in key]
    if any(it.ends for it in rows):
        caption.insert(0, "A shorter bar is safer." if is_risk else "A longer bar is better.")
    if any(it.rivals for it in rows):
        caption.append("Grey ticks mark the other generators.")
    data = {"rows": rows, "names": names, "caption": " ".join(caption)}
    yield Figure("metrics", data, [*plain, *key])


def _row(measured: Measurement, names: Sequence[str]) -> MetricRow:
    """A bar for privacy shows the risk, so that an empty one means that nothing was found."""
    is_risk, ends = measured.is_privacy, None
    shares = {name: 1 - it if is_risk else it for name, it in measured.shares.items()}
    if measured.ends:
        words = ("worst here", "best here")
        if measured.is_anchored:
            words = ("worst" if is_risk else "no skill", "best")
        unit = "" if measured.to is None else f" from {measured.to:g}"
        worst, best = (
            f"{it}: {figure(end, 3)}{unit}" for it, end in zip(words, measured.ends, strict=True)
        )
        ends = (best, worst) if is_risk else (worst, best)
    return MetricRow(
        measured.name,
        glossary.title(measured),
        glossary.explanation(measured),
        [Gauge(it, _value(measured, it), shares.get(it)) for it in names],
        sorted({round(it, 3) for name, it in shares.items() if name not in names}),
        ends,
        measured.is_anchored and not is_risk,
    )


def _value(measured: Measurement, generator: str) -> str:
    if (value := measured.values.get(generator)) is None:
        return "not measured"
    if value == 0 and measured.id in ALLOWANCES:
        return "0: nothing found"
    low, high = (figure(it, 2) for it in measured.intervals.get(generator, (0, 0)))
    return figure(value, 3) + ("" if low == high else f" ({low} to {high})")


def _cell(bar: Gauge, is_anchored: bool) -> str:
    return f"{bar.share:.0%}: {bar.value}" if is_anchored and bar.share is not None else bar.value
