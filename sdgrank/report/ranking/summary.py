"""A ranking for people, and as JSON and CSV."""

from collections import Counter
from collections.abc import Iterator, Sequence

from sdgrank.core.canonical import Json
from sdgrank.core.exact import parse_ratio
from sdgrank.core.phrases import figure, listed
from sdgrank.ranking.result import CAVEATS, Outcome, Result, Standing
from sdgrank.report.ranking import wording
from sdgrank.report.toolkit import markup, terminal
from sdgrank.report.toolkit.blocks import Block, Bullets, Paragraph, Section, TableBlock
from sdgrank.tables.io.csv_text import csv_text

COLUMNS = ("purpose", "generator", "rank", "score", "exact", "failed")


def sections(result: Result) -> list[Section]:
    parts = [Section(result.spec.name or "Ranking", wording.scope(result.ranked))]
    parts += [
        Section(f"Purpose {name}", outcome.purpose.description, list(_blocks(result, outcome)))
        for name, outcome in result.purposes.items()
    ]
    if result.ranked.references:
        parts.append(Section("Reference rows", "not ranked", [_references(result)]))
    return parts


def hashes_markdown(result: Result) -> str:
    return f"\nSpec `{result.spec.hash}`\\\nEvaluations `{result.evaluations_hash}`\n"


def to_json(canonical: Json) -> str:
    return markup.json_text(to_dict(canonical))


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
    rows = ([*row[:4], row[5]] for row in records(result))
    return csv_text([[*COLUMNS[:4], COLUMNS[5]], *rows])


def records(result: Result) -> Iterator[tuple[object, ...]]:
    """One row of COLUMNS for each purpose and generator, the excluded ones last."""
    for name, outcome in result.purposes.items():
        for it in outcome.ranking:
            yield name, it.generator, it.rank, float(it.score), it.score, None
        for out in outcome.excluded:
            failed = "; ".join(breach.metric for breach in out.breaches)
            yield name, out.generator, None, None, None, failed


def _blocks(result: Result, outcome: Outcome) -> Iterator[Block]:
    purpose = outcome.purpose
    yield Paragraph(wording.decision(outcome), terminal.GOOD if outcome.winners else terminal.BAD)
    if outcome.ranking:
        yield standings(outcome.ranking)
    yield Paragraph(f"Effective share: {wording.shares(result.spec, purpose)}")
    if purpose.undesired:
        yield Paragraph(f"Doing well lowers the score on: {', '.join(purpose.undesired)}")
    if purpose.require:
        yield Paragraph(f"Requires: {wording.requirements(purpose)}")
    if outcome.excluded:
        yield Bullets(list(map(wording.exclusion, outcome.excluded)), "Excluded")
    if incomplete := [f"{name}: {listed(it)}." for name, it in outcome.incomplete.items()]:
        yield Bullets(incomplete, "Missing values, counted against the generator", terminal.CAUTION)


def standings(ranking: Sequence[Standing]) -> TableBlock:
    sharing = Counter(standing.rank for standing in ranking)
    scores = wording.score_texts([standing.score for standing in ranking])
    rows = [
        (str(it.rank), it.generator, score, "tie" if sharing[it.rank] > 1 else "")
        for it, score in zip(ranking, scores, strict=True)
    ]
    return TableBlock(("Place", "Generator", "Score", ""), rows, "rlrl")


def _references(result: Result) -> TableBlock:
    table = result.ranked
    rows = []
    for name in dict.fromkeys(
        it for each in result.purposes.values() for it in each.purpose.metrics
    ):
        own = [table.mean(reference, name) for reference in table.references]
        means = [it for each in table.generators if (it := table.mean(each, name)) is not None]
        spread = dict.fromkeys(map(figure, (min(means), max(means)) if means else ()))
        rows.append(
            [
                name,
                wording.direction(result.spec.metrics[name]),
                *("" if value is None else figure(value) for value in own),
                " to ".join(spread),
            ]
        )
    headers = ["Metric", "Better", *table.references, "Generators"]
    return TableBlock(headers, rows, "ll".ljust(len(headers), "r"))
