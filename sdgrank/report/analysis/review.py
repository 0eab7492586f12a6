"""`diff` in words and tables, as JSON and as annotations for GitHub."""

from collections.abc import Iterator

from sdgrank.analysis.review import Effect, Move, Review, Side
from sdgrank.analysis.undefined import Undefined
from sdgrank.core.canonical import Json
from sdgrank.core.phrases import counted, listed, percent
from sdgrank.ranking.result import Outcome
from sdgrank.report.ranking.decision import caveats, decision
from sdgrank.report.toolkit import blocks, markup, terminal
from sdgrank.report.toolkit.blocks import (
    Block,
    Bullets,
    Paragraph,
    Section,
    TableBlock,
    left_out,
    note,
)
from sdgrank.spec.diff import Change, Flag
from sdgrank.spec.document import Document

COLUMNS = ("path", "kind", "old", "new", "flag", "message")
_FLAGS = {
    Flag.LOOSENED: "Loosened requirement",
    Flag.REWARDS_WORSE: "New rewards_worse",
    Flag.REDEFINED: "Redefined metric",
}
_MOST_MOVES = 20
# GitHub refuses a comment of more than 65,536 characters.
_LONGEST_COMMENT = 60_000


def sections(review: Review, names: tuple[str, str]) -> list[Section]:
    title, detail = "Spec review", " → ".join(names)
    if not review.changes:
        return [Section(title, detail, [Paragraph("No change in meaning.", terminal.GOOD)])]
    opening: list[Block] = [Paragraph(summary(review), "bold")]
    if flagged := [f"{_FLAGS[it.flag]}. {it}" for it in review.changes if it.flag]:
        opening.append(Bullets(flagged, "Look closely", terminal.CAUTION))
    if not review.has_table:
        opening.append(note("There is no table of evaluations; --evaluations shows who moves."))
    effects = {name: list(_effect(it, review.has_table)) for name, it in review.purposes.items()}
    others = [it.sentence for it in review.changes if not it.flag]
    return [
        Section(title, detail, opening),
        *(Section(f"Purpose {name}", "", found) for name, found in effects.items() if found),
        *(
            [Section("Other changes" if flagged else "Changes", "", [Bullets(others)])]
            * bool(others)
        ),
    ]


def summary(review: Review) -> str:
    count = f"{counted(len(review.changes), 'change')} in meaning."
    sides = {name: (it.old, it.new) for name, it in review.purposes.items() if it.old and it.new}
    winners = {name: [_winners(side) for side in both] for name, both in sides.items()}
    known = {name: both for name, both in winners.items() if None not in both}
    if upset := [name for name, (old, new) in known.items() if old != new]:
        return f"{count} The winner changes for {listed(upset)}."
    return f"{count} No winner changes." if known and len(known) == len(sides) else count


def _winners(side: Side | None) -> tuple[str, ...] | None:
    return None if not side or isinstance(side.outcome, Undefined) else side.outcome.winners


def _upset(effect: Effect) -> str:
    old, new = _winners(effect.old), _winners(effect.new)
    if old is None or new is None or old == new:
        return ""
    outcome = effect.new and effect.new.outcome
    assert isinstance(outcome, Outcome), "It has winners."
    change = f"First place goes from {listed(old) or 'nobody'} to {listed(new) or 'nobody'}."
    return " ".join([change, *(it.text for it in caveats(outcome))])


def _effect(effect: Effect, has_table: bool) -> Iterator[Block]:
    if not effect.new:
        return
    outcome, moves, shares = effect.new.outcome, effect.moves, effect.shares
    for age, side in (("old", effect.old), ("new", effect.new)):
        if has_table and side and isinstance(side.outcome, Undefined):
            yield Paragraph(f"Under the {age} spec its ranking is undefined. {side.outcome.reason}")
    if upset := _upset(effect):
        yield Paragraph(upset, terminal.CAUTION)
    elif not isinstance(outcome, Undefined):
        is_compared = _winners(effect.old) is not None
        if moves or shares or not is_compared or outcome.leaking_winners:
            rest = " Nobody moves." if is_compared and not moves else ""
            yield Paragraph(decision(outcome) + rest)
    if shares:
        moved = (f"{name} {percent(old)} → {percent(new)}" for name, (old, new) in shares.items())
        yield Paragraph(f"Effective share: {', '.join(moved)}.")
    elif not effect.old:
        given = (f"{name} {percent(share)}" for name, share in effect.new.shares.items())
        yield Paragraph(f"Effective share: {', '.join(given)}.")
    if moves:
        # Who is let in or shut out matters more than who slips a place.
        shown = sorted(moves, key=lambda it: bool(it.old and it.new))[:_MOST_MOVES]
        rows = [_move(move) for move in moves if move in shown]
        yield TableBlock(("Generator", "Was", "Now", "Move"), rows, "lrrl")
        yield from left_out(len(moves), _MOST_MOVES)


def _move(move: Move) -> tuple[str, ...]:
    if move.old and move.new:
        how = f"{'up' if move.new < move.old else 'down'} {abs(move.new - move.old)}"
    else:
        how = "now qualifies" if move.new else "now excluded"
    return move.generator, str(move.old or "out"), str(move.new or "out"), how


def to_markdown(review: Review, names: tuple[str, str]) -> str:
    """Short enough for a comment on a pull request. What matters most comes first."""
    text = blocks.to_markdown(sections(review, names), level=2)
    if len(text) <= _LONGEST_COMMENT:
        return text
    kept = text[: text.rindex("\n", 0, _LONGEST_COMMENT)]
    return f"{kept}\n\n**The rest is too long for a comment.** `sdgrank diff` prints it all.\n"


def to_github(review: Review, new: Document | None, file: str) -> str:
    """Warnings come first, since GitHub shows only the first few annotations of a step."""

    def annotation(severity: str, title: str, message: str, path: tuple[str, ...]) -> str:
        line = new.line_of(path) if new else None
        return markup.github_annotation(severity, title, message, file, line)

    lines = [
        annotation("warning", _FLAGS[it.flag], it.sentence, it.path)
        for it in review.changes
        if it.flag
    ]
    lines += [
        annotation("warning", f"Purpose {name} has a new winner", upset, ("purposes", name))
        for name, effect in review.purposes.items()
        if (upset := _upset(effect))
    ]
    others = (it for it in review.changes if not it.flag)
    lines += [annotation("notice", "Spec change", it.sentence, it.path) for it in others]
    return "".join(lines)


def to_document(review: Review) -> Json:
    effects = review.purposes.items()
    return {
        "format": "sdgrank-diff/1",
        "old": review.old.hash,
        "new": review.new.hash,
        "changed": bool(review.changes),
        "changes": list(map(record, review.changes)),
        "shares": {
            name: {key: {"old": float(a), "new": float(b)} for key, (a, b) in it.shares.items()}
            for name, it in effects
            if it.shares
        },
        "winners": {
            name: {"old": _winners(it.old), "new": _winners(it.new)}
            for name, it in effects
            if review.has_table
        },
        "moves": {name: list(map(vars, it.moves)) for name, it in effects if it.moves},
        "undefined": {name: reasons for name, it in effects if (reasons := _reasons(it))},
    }


def _reasons(effect: Effect) -> dict[str, str]:
    sides = {"old": effect.old, "new": effect.new}
    outcomes = {
        age: side.outcome if side else Undefined("this version lacks the purpose")
        for age, side in sides.items()
    }
    return {age: it.reason for age, it in outcomes.items() if isinstance(it, Undefined)}


def record(change: Change) -> Json:
    values = (change.path, change.kind, change.old, change.new, change.flag, change.sentence)
    return dict(zip(COLUMNS, values, strict=True))
