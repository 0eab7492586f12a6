"""`sensitivity` in words and tables, and as JSON."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict
from fractions import Fraction
from itertools import accumulate
from typing import Any

from sdgrank.analysis.sensitivity.bootstrap import CONFIDENCE, RESAMPLES, BootstrapInterval
from sdgrank.analysis.sensitivity.flips import Flip
from sdgrank.analysis.sensitivity.rivals import Reversal
from sdgrank.analysis.sensitivity.robustness import Robustness, Sensitivity
from sdgrank.analysis.undefined import Undefined
from sdgrank.core.canonical import Json
from sdgrank.core.phrases import listed, ordinal
from sdgrank.report.analysis import robustness as words
from sdgrank.report.ranking import wording
from sdgrank.report.ranking.scores import score_format, score_texts
from sdgrank.report.toolkit.blocks import (
    Block,
    Bullets,
    Paragraph,
    Section,
    TableBlock,
    left_out,
    note,
)

_MOST_LISTED = 5
_MOST_DOMINATED = 10


def sections(sensitivity: Sensitivity) -> list[Section]:
    result = sensitivity.result
    headlines = [f"{name}: {words.headline(it)}" for name, it in sensitivity.purposes.items()]
    key = (
        f"Shares are of {sensitivity.samples:,} sampled weightings (seed {sensitivity.seed}). "
        '"Nearby" ones scatter around the spec\'s weights; "any" ones ignore them. '
        f"Ranges hold {CONFIDENCE:.0%} of the samples."
    )
    title = result.spec.name or "Sensitivity"
    return [
        Section(title, wording.scope(result.ranked), [Bullets(headlines), note(key)]),
        *(
            Section(f"Purpose {name}", it.outcome.purpose.description, list(_blocks(it)))
            for name, it in sensitivity.purposes.items()
        ),
    ]


def _blocks(found: Robustness) -> Iterator[Block]:
    if isinstance(found.flips, Undefined):
        yield Paragraph(f"Sensitivity is {found.flips}.")
        return
    yield _shares(found)
    yield from _flips(found.flips)
    if isinstance(found.reversals, Undefined):
        yield Paragraph(f"Rank reversal is {found.reversals}.")
    elif not found.outcome.panel.scoring.depends_on_rivals:
        yield Paragraph("On a scale, adding or removing a generator changes no other score.")
    else:
        yield from _reversals(found.reversals, len(found.outcome.ranking))
    if isinstance(found.bootstrap, Undefined):
        yield note(f"Intervals over runs are {found.bootstrap}.")
    else:
        yield _intervals(found, found.bootstrap)
    if not found.dominated:
        yield Paragraph("No generator is dominated by another.")
        return
    items = [f"{name}, by {listed(by, most=4)}" for name, by in found.dominated.items()]
    yield Bullets(items[:_MOST_DOMINATED], "Dominated: better on no metric, and worse on some")
    yield from left_out(len(items), _MOST_DOMINATED)


def _shares(found: Robustness) -> TableBlock:
    tail, rows = (1 - CONFIDENCE) / 2, []
    for standing in found.outcome.ranking:
        shares = found.place_share[standing.generator]
        sums = list(accumulate(shares))
        best, worst = (1 + sum(it < edge for it in sums) for edge in (tail, 1 - tail))
        likeliest = shares.index(max(shares))
        rows.append(
            (
                str(standing.rank),
                standing.generator,
                words.share(shares[0]),
                words.share(found.win_share_any[standing.generator]),
                f"{ordinal(likeliest + 1)} ({words.share(shares[likeliest])})",
                words.span(best, worst),
            )
        )
    headers = ("Place", "Generator", "Wins nearby", "Wins any", "Usual place", "Range")
    return TableBlock(headers, rows, "rlrrll")


def _flips(flips: tuple[Flip, ...]) -> Iterator[Block]:
    if not flips:
        yield Paragraph("No change of one weight changes the winner.")
        return
    rows = [
        (words.weight_name(it), *words.weights(it), listed(it.winners, most=3))
        for it in flips[:_MOST_LISTED]
    ]
    title = "The smallest changes of one weight that change the winner"
    yield TableBlock(("Weight", "Now", "If it is", "Winner"), rows, "lr", title)
    yield from left_out(len(flips), _MOST_LISTED)


def _reversals(reversals: tuple[Reversal, ...], size: int) -> Iterator[Block]:
    if not reversals:
        yield Paragraph("Removing any one generator leaves the rest in the same order.")
        return
    gravest = sorted(reversals, key=lambda it: not it.changes_winner)[:_MOST_LISTED]
    title = f"Removing one generator reorders the rest in {len(reversals)} of {size} cases"
    yield Bullets([words.reversal(it) for it in gravest], title)
    yield from left_out(len(reversals), _MOST_LISTED)


def _intervals(found: Robustness, intervals: Mapping[str, BootstrapInterval]) -> TableBlock:
    shown, scores = score_format(found.outcome), score_texts(found.outcome)
    decimals = 1 if shown.is_scale else 3
    rows = [
        (
            standing.generator,
            scores[standing.generator],
            " to ".join(f"{float(shown.value(Fraction(end))):.{decimals}f}" for end in it.score),
            words.span(*it.rank),
            words.share(it.win_share),
        )
        for standing in found.outcome.ranking
        for it in [intervals[standing.generator]]
    ]
    headers = ("Generator", "Score", "Range of score", "Range of place", "Wins")
    return TableBlock(headers, rows, "lrllr", f"With the runs resampled {RESAMPLES:,} times")


def to_document(sensitivity: Sensitivity) -> Json:
    return {
        **sensitivity.result.heading("sdgrank-sensitivity/1"),
        "samples": sensitivity.samples,
        "seed": sensitivity.seed,
        "purposes": {name: _purpose(it) for name, it in sensitivity.purposes.items()},
    }


def _purpose(found: Robustness) -> Json:
    undefined = {}

    def defined(key: str, convert: Callable[[Any], Json]) -> Json:
        if isinstance(value := getattr(found, key), Undefined):
            undefined[key] = value.reason
            return None
        return convert(value)

    return {
        "summary": words.headline(found),
        "grade": found.grade,
        "winners": found.outcome.winners,
        "win_share": found.win_share,
        "win_share_any": found.win_share_any,
        "place_share": found.place_share,
        "flips": defined("flips", lambda flips: list(map(_flip, flips))),
        "reversals": defined("reversals", lambda found: list(map(_reversal, found))),
        "bootstrap": defined("bootstrap", lambda each: {it: asdict(each[it]) for it in each}),
        "dominated": found.dominated,
        "undefined": undefined,
    }


def _flip(flip: Flip) -> Json:
    return {
        "group": flip.group,
        "name": flip.name,
        "weight": str(flip.weight),
        "threshold": str(flip.threshold),
        "change": float(flip.change),
        "direction": "up" if flip.rises else "down",
        "winners": flip.winners,
        "example": {name: str(weight) for name, weight in flip.applied().items()},
        "summary": f"{words.flip(flip)}.",
    }


def _reversal(reversal: Reversal) -> Json:
    return {
        "removed": reversal.removed,
        "winners": reversal.winners,
        "changes_winner": reversal.changes_winner,
        "summary": words.reversal(reversal),
    }


def records(sensitivity: Sensitivity) -> Iterator[Json]:
    """One row for each purpose and generator."""
    for name, found in sensitivity.purposes.items():
        for standing in found.outcome.ranking:
            generator = standing.generator
            row = {
                "purpose": name,
                "generator": generator,
                "rank": standing.rank,
                "win_share": found.place_share[generator][0],
                "win_share_any": found.win_share_any[generator],
                "dominated": generator in found.dominated,
            }
            if not isinstance(found.bootstrap, Undefined):
                it = found.bootstrap[generator]
                keys = ("score_low", "score_high", "rank_best", "rank_worst", "win_share_runs")
                row |= zip(keys, (*it.score, *it.rank, it.win_share), strict=True)
            yield row
