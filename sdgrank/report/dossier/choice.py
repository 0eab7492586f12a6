"""How the generators compared, who was excluded and why, and what was not tested."""

from collections.abc import Iterator
from dataclasses import replace

from sdgrank.core.phrases import counted, listed
from sdgrank.ranking.estimates import FEWEST_RUNS
from sdgrank.ranking.result import Outcome, Result
from sdgrank.release.case import Case
from sdgrank.release.project import Project
from sdgrank.report.analysis import robustness
from sdgrank.report.dossier import glossary
from sdgrank.report.dossier.parts import Chapter, Figure, Heading, Part, stated
from sdgrank.report.ranking import bars, decision, obstacles, wording
from sdgrank.report.ranking.scores import score_format
from sdgrank.report.ranking.summary import leak_marks, standings
from sdgrank.report.toolkit.blocks import Bullets, Paragraph, TableBlock, note

_MOST_RANKED = 12
_ALWAYS_UNTESTED = (
    "Attacks other than those named here. No test can prove that data is safe, only find a leak.",
    "What can be learnt by joining this data with other data, or with other releases from the "
    "same people. Each further release adds to the risk.",
    "Whether the real data is itself correct, or typical of the people that it will stand for.",
    "Whether the release is lawful. This dossier claims compliance with no law or regulator.",
)


def comparison(case: Case) -> Chapter:
    parts: list[Part] = []
    if result := case.project.result:
        scope = wording.scope(result.ranked)
        parts.append(Paragraph(f"The comparison covers {scope}. {wording.method(result.spec)}"))
        for outcome in result.purposes.values():
            parts += _purpose(case, result, outcome)
    elif spec := case.project.spec:
        for purpose in spec.purposes.values():
            facts = (
                ("Weighs", wording.shares(spec, purpose)),
                ("Requires", wording.requirements(purpose)),
            )
            parts += [Heading(purpose.name), stated(*facts)]
    return Chapter("comparison", "How the generator was chosen", parts)


def _purpose(case: Case, result: Result, outcome: Outcome) -> Iterator[Part]:
    spec, purpose = result.spec, outcome.purpose
    yield Heading(": ".join(filter(None, (purpose.name, purpose.description))))
    found = case.robustness[purpose.name]
    yield Paragraph(
        robustness.headline(found) if len(outcome.ranking) > 1 else decision.decision(outcome)
    )
    yield stated(
        ("Weighs", wording.shares(spec, purpose)),
        ("Rewards doing badly on", listed(purpose.undesired)),
        ("Requires", wording.requirements(purpose) or "Nothing."),
    )
    if not outcome.ranking:
        return
    stacked, verdicts = bars.stacked_bars(spec, outcome), result.ranked.leak_verdicts
    table = standings(outcome.ranking, score_format(outcome), verdicts)
    shown = [
        at
        for at, it in enumerate(outcome.ranking)
        if at < _MOST_RANKED or it.generator in case.subjects
    ]
    data = {
        "bars": replace(stacked, rows=[stacked.rows[at] for at in shown]),
        "indicators": bars.indicators(spec),
        "shares": spec.effective_shares(purpose),
        "marks": leak_marks(verdicts),
    }
    yield Figure("scores", data, [replace(table, rows=[table.rows[at] for at in shown])])
    if hidden := len(outcome.ranking) - len(shown):
        yield note(f"{counted(hidden, 'lower-placed generator is', 'others are')} not shown.")


def exclusions(case: Case) -> Chapter:
    outcomes = case.project.outcomes
    purposes: dict[tuple[str, str], list[str]] = {}
    for outcome in outcomes:
        for excluded, breach in ((it, each) for it in outcome.excluded for each in it.breaches):
            reason = obstacles.reason(outcome.panel.spec, breach)
            purposes.setdefault((excluded.generator, reason), []).append(outcome.purpose.name)
    names: dict[tuple[str, str], list[str]] = {}
    for (generator, reason), own in sorted(purposes.items()):
        scope = "every purpose" if 1 < len(own) == len(outcomes) else listed(own)
        names.setdefault((f"{reason}.", scope), []).append(generator)
    rows = [(listed(it, most=len(it)), *line) for line, it in names.items()]
    parts: list[Part] = []
    if rows:
        parts.append(TableBlock(("Generator", "Why", "Excluded from"), rows))
    elif outcomes:
        has_gates = any(it.purpose.require for it in outcomes)
        why = "all meet every requirement" if has_gates else "the spec requires nothing"
        parts.append(Paragraph(f"No generator was excluded: {why}."))
    if remedies := obstacles.remedies(outcomes):
        parts.append(Bullets(remedies, obstacles.HELP_TITLE))
    return Chapter("exclusions", "Who was excluded, and why", parts)


def untested(case: Case) -> Chapter:
    found = dict.fromkeys([*_unmeasured(case), *_not_asked(case.project), *_ALWAYS_UNTESTED])
    return Chapter("untested", "What was not tested", [Bullets(list(found))])


def _unmeasured(case: Case) -> Iterator[str]:
    project = case.project
    by_reason: dict[tuple[str, str], list[str]] = {}
    for measured in (it for it in case.measurements if not it.id.startswith("epsilon")):
        for name in (it for it in case.subjects if measured.values.get(it) is None):
            row = project.rows.get(name)
            value = row.values.get(measured.name) if row and not row.error else None
            reason = f": {value.reason}" if value and value.reason else ""
            by_reason.setdefault((name, reason), []).append(glossary.topic(measured))
    for (name, reason), topics in by_reason.items():
        yield f"For {name}, there is no value on {listed(dict.fromkeys(topics))}{reason}."
    skipped: dict[str, list[str]] = {}
    for metric, need in project.evidence.skipped.items() if project.evidence else ():
        skipped.setdefault(need, []).append(metric)
    yield from (f"{listed(names, most=30)}: {need}." for need, names in skipped.items())
    yield from filter(None, [wording.level(*project.outcomes)])
    ids = {it.id for it in case.measurements}
    if project.evidence or project.study:
        for metrics, sentence in (
            ({"inference"}, "Whether sensitive facts can be guessed: that attack was not made."),
            (
                {"interval_overlap", "conclusion_agreement"},
                "Whether analyses give the right results: no planned analysis was measured.",
            ),
            ({"rule_violations"}, "Whether rows are possible: no rule of the data was checked."),
        ):
            if not ids & metrics:
                yield sentence


def _not_asked(project: Project) -> Iterator[str]:
    table = project.table
    if table and not (project.evidence or project.study):
        yield "How the values were computed: the project holds only the table of results."
    if project.evidence and project.evidence.holdout and not project.study:
        yield "That no generator saw the holdout. sdgrank did not run them, and cannot check it."
    runs = (
        [len(it) for name in table.generators for it in table.rows[name].values()] if table else []
    )
    if runs and min(runs) < FEWEST_RUNS:
        yield (
            f"How much another run of the generator would differ: that takes {FEWEST_RUNS} runs or "
            "more. The findings hold for the files that were evaluated."
        )
