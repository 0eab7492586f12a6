"""A ranking for people, and as JSON and CSV."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from sdgrank.core.canonical import Json
from sdgrank.core.exact import parse_ratio
from sdgrank.core.phrases import figure
from sdgrank.ranking.leak_verdict import Finding, LeakVerdict
from sdgrank.ranking.result import CAVEATS, Outcome, Result, Standing
from sdgrank.report.ranking import decision, obstacles, privacy, wording
from sdgrank.report.ranking.scores import ScoreFormat, score_format
from sdgrank.report.toolkit import terminal
from sdgrank.report.toolkit.blocks import Block, Bullets, Paragraph, Section, TableBlock
from sdgrank.spec.model import Points
from sdgrank.tables.io.csv_text import csv_text

_MARKS = {Finding.FOUND: "LEAKS", Finding.NOT_TESTED: "not tested for leaks"}


def sections(result: Result) -> list[Section]:
    parts = [Section(result.spec.name or "Ranking", wording.scope(result.ranked))]
    parts += privacy.sections(result.ranked)
    parts += [
        Section(f"Purpose {name}", outcome.purpose.description, list(_blocks(result, outcome)))
        for name, outcome in result.purposes.items()
    ]
    if remedies := obstacles.remedies(result.purposes.values()):
        parts.append(Section(obstacles.HELP_TITLE, blocks=[Bullets(remedies)]))
    # On a scale the scores already say where a generator stands, and `explain` gives the anchors.
    if result.ranked.references and result.spec.method.points is Points.PLACES:
        parts.append(Section("Reference rows", "not ranked", [_references(result)]))
    return parts


def hashes_markdown(result: Result) -> str:
    return f"\nSpec `{result.spec.hash}`\\\nEvaluations `{result.evaluations_hash}`\n"


def to_dict(canonical: Json) -> Json:
    """From the canonical result, so that a ledger's stored copy prints the very same bytes."""
    keys = ("format", "spec", "evaluations", "dataset")
    purposes = {
        name: {
            "ranking": [
                {
                    "generator": it["generator"],
                    "rank": it["rank"],
                    "score": float(parse_ratio(it["exact"])),
                    "exact": it["exact"],
                }
                for it in outcome["ranking"]
            ],
            "excluded": [
                {"generator": it["generator"], "failed": it["failed"]} for it in outcome["excluded"]
            ],
            **{key: outcome[key] for key in CAVEATS if key in outcome},
        }
        for name, outcome in sorted(canonical["purposes"].items())
    }
    heading = {key: canonical[key] for key in keys if key in canonical}
    return {**heading, "purposes": purposes}


def to_csv(result: Result) -> str:
    # A spreadsheet would take 13/4 for a date, so the exact score is left to JSON.
    names = [it for it in columns(result) if it != "exact"]
    return csv_text([names, *([row.get(it) for it in names] for row in records(result))])


def columns(result: Result) -> tuple[str, ...]:
    """`of_100` only on a scale, and `leak` only if the table carries verdicts."""
    extra = {"of_100": result.spec.method.points is Points.SCALE, "leak": result.ranked.leaks}
    return ("purpose", "generator", "rank", "score", "exact", "failed", *filter(extra.get, extra))


def records(result: Result) -> Iterator[dict[str, object]]:
    """The cells of each purpose and generator, the excluded ones last."""
    for name, outcome in result.purposes.items():
        shown = score_format(outcome)
        rows: dict[str, dict[str, object]] = {
            it.generator: {
                "rank": it.rank,
                "score": float(it.score),
                "exact": it.score,
                "of_100": float(shown.value(it.score)),
            }
            for it in outcome.ranking
        }
        for out in outcome.excluded:
            rows[out.generator] = {"failed": "; ".join(it.metric for it in out.breaches)}
        for generator, cells in rows.items():
            leak = (finding := outcome.finding(generator)) and str(finding)
            yield {"purpose": name, "generator": generator, **cells, "leak": leak}


def _blocks(result: Result, outcome: Outcome) -> Iterator[Block]:
    purpose = outcome.purpose
    yield decision.paragraph(outcome)
    if outcome.ranking:
        yield standings(outcome.ranking, score_format(outcome), result.ranked.leak_verdicts)
    facts = [f"Effective share: {wording.shares(result.spec, purpose)}"]
    if purpose.undesired:
        facts.append(f"Doing well lowers the score on: {', '.join(purpose.undesired)}")
    if purpose.require:
        facts.append(f"Requires: {wording.requirements(purpose)}")
    if outcome.ranking and (level := wording.level(outcome)):
        facts.append(level)
    yield from map(Paragraph, facts)
    if outcome.excluded:
        yield Bullets([": ".join(it) for it in obstacles.exclusions(outcome)], "Excluded")
    if incomplete := [f"{names}: {it}." for names, it in obstacles.missing_values(outcome)]:
        yield Bullets(incomplete, "Missing values, counted against the generator", terminal.CAUTION)


def standings(
    ranking: Sequence[Standing], shown: ScoreFormat, verdicts: Mapping[str, LeakVerdict]
) -> TableBlock:
    sharing, marks = Counter(standing.rank for standing in ranking), leak_marks(verdicts)
    rows = []
    for it, score in zip(ranking, shown.texts([it.score for it in ranking]), strict=True):
        remarks = filter(None, (marks.get(it.generator), "tie" if sharing[it.rank] > 1 else ""))
        rows.append((str(it.rank), it.generator, score, ", ".join(remarks)))
    return TableBlock(("Place", "Generator", "Score", ""), rows, "rlrl")


def leak_marks(verdicts: Mapping[str, LeakVerdict]) -> dict[str, str]:
    """What must stand beside a generator's name wherever it is ranked."""
    return {name: _MARKS[it.finding] for name, it in verdicts.items() if it.finding in _MARKS}


def _references(result: Result) -> TableBlock:
    table = result.ranked
    rows = []
    for name in dict.fromkeys(
        it for each in result.purposes.values() for it in each.purpose.metrics
    ):
        own = [table.mean(reference, name) for reference in table.references]
        means = [it for each in table.generators if (it := table.mean(each, name)) is not None]
        spread = dict.fromkeys(figure(it(means), 3) for it in (min, max) if means)
        rows.append(
            [
                name,
                wording.direction(result.spec.metrics[name]),
                *("" if value is None else figure(value, 3) for value in own),
                " to ".join(spread),
            ]
        )
    headers = ["Metric", "Better", *table.references, "Generators"]
    return TableBlock(headers, rows, "ll".ljust(len(headers), "r"))
