"""`explain` in words and tables, and as JSON."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from sdgrank.analysis.explain import Account, Duel, Explanation, Part, PurposeExplanation
from sdgrank.analysis.undefined import Undefined
from sdgrank.core.canonical import Json
from sdgrank.core.exact import fraction_text
from sdgrank.core.phrases import figure, listed, ordinal
from sdgrank.ranking.result import Outcome
from sdgrank.report.ranking import wording
from sdgrank.report.toolkit import terminal
from sdgrank.report.toolkit.blocks import Block, Bullets, Paragraph, Section, TableBlock, note
from sdgrank.spec.model import Better, MetricSpec

_MOST_NAMED = 3
_KEY = (
    "Each metric adds points × weight to a score; the weight is the indicator's times the "
    "metric's own. Lead is the difference that the metric makes against the rival."
)


def favours(metric: MetricSpec, outcome: Outcome) -> str:
    """The values that raise the score."""
    is_desired = metric.name in outcome.purpose.desired
    if metric.to is not None:
        return f"{'near' if is_desired else 'far from'} {fraction_text(metric.to)}"
    return "higher" if (metric.better is Better.HIGHER) == is_desired else "lower"


def verdict(duel: Duel) -> str:
    """What separates the two, such as first from second."""
    own, rival = duel.subject.standing, duel.rival.standing
    ahead, behind = (
        _largest({name: sign * it for name, it in duel.differences.items()}) for sign in (1, -1)
    )
    if duel.margin:
        scores = " against ".join(wording.score_texts([own.score, rival.score]))
        verb = "leads" if duel.margin > 0 else "trails"
        opening = (
            f"{own.generator} {verb} {rival.generator} by {figure(abs(duel.margin))} ({scores})."
        )
    else:
        opening = f"{own.generator} ties with {rival.generator} at {figure(own.score)}."
    if ahead and behind:
        return f"{opening} It gains on {ahead}, and loses on {behind}."
    if ahead or behind:
        gains = f"gains on {ahead}, and loses" if ahead else f"loses on {behind}, and gains"
        return f"{opening} It {gains} on no metric."
    return f"{opening} No metric separates them."


def _largest(amounts: Mapping[str, Fraction]) -> str:
    names = sorted((name for name in amounts if amounts[name] > 0), key=lambda it: -amounts[it])
    return listed((f"{name} ({figure(amounts[name], 3)})" for name in names), most=_MOST_NAMED + 1)


def sections(explanation: Explanation) -> list[Section]:
    result = explanation.result
    title = Section(result.spec.name or "Explanation", wording.scope(result.ranked), [note(_KEY)])
    return [title] + [
        Section(f"Purpose {name}", it.outcome.purpose.description, list(_blocks(explanation, it)))
        for name, it in explanation.purposes.items()
    ]


def _blocks(explanation: Explanation, purpose: PurposeExplanation) -> Iterator[Block]:
    outcome, spec = purpose.outcome, explanation.result.spec
    if explanation.generator is None:
        style = terminal.GOOD if outcome.winners else terminal.BAD
        yield Paragraph(wording.decision(outcome), style)
    elif purpose.accounts:
        place = f"{ordinal(purpose.accounts[0].standing.rank)} of {len(outcome.ranking)}"
        yield Paragraph(f"{explanation.generator} ranks {place}.", "bold")
    if purpose.accounts:
        duel = purpose.duel
        yield Paragraph(verdict(duel) if isinstance(duel, Duel) else f"Its lead is {duel}.")
        yield _account(spec.metrics, purpose)
        facts = [f"Effective share: {wording.shares(spec, outcome.purpose)}."]
        if undesired := outcome.purpose.undesired:
            facts.append(f"Undesired: {listed(undesired)}. Doing well there lowers the score.")
        if purpose.level_metrics:
            facts.append(f"All generators are level on {listed(purpose.level_metrics)}.")
        yield Paragraph(" ".join(facts))
    if len(purpose.accounts) > 1:
        yield _field(purpose.accounts)
    if purpose.excluded:
        yield Bullets(list(map(wording.exclusion, purpose.excluded)), "Excluded by a requirement")


def _account(metrics: Mapping[str, MetricSpec], purpose: PurposeExplanation) -> TableBlock:
    account, duel = purpose.accounts[0], purpose.duel
    rows = [
        [
            part.metric,
            favours(metrics[part.metric], purpose.outcome),
            "missing" if part.value is None else figure(part.value),
            *map(figure, (part.place, part.points)),
            figure(part.weight, 3),
            f"{float(part.contribution):.4f}",
        ]
        for part in account.parts
    ]
    rows.append(["Score", *[""] * 5, f"{float(account.standing.score):.4f}"])
    headers = ["Metric", "Favours", "Value", "Place", "Points", "Weight", "Adds"]
    title = account.standing.generator
    if isinstance(duel, Duel):
        headers.append("Lead")
        title += f", against {duel.rival.standing.generator}"
        for row, lead in zip(rows, [*duel.differences.values(), duel.margin], strict=True):
            row.append(f"{float(lead):+.4f}" if lead else "0")
    return TableBlock(headers, rows, "ll".ljust(len(headers), "r"), title)


def _field(accounts: tuple[Account, ...]) -> TableBlock:
    def extreme(parts: tuple[Part, ...], sign: int) -> str:
        part = max(parts, key=lambda it: sign * float(it.above_average))
        amount = float(part.above_average)
        return f"{part.metric} {amount:+.3f}" if sign * amount > 0 else "nothing"

    scores = wording.score_texts([it.standing.score for it in accounts])
    rows = [
        (
            str(it.standing.rank),
            it.standing.generator,
            score,
            *(extreme(it.parts, s) for s in (1, -1)),
        )
        for it, score in zip(accounts, scores, strict=True)
    ]
    headers = ("Place", "Generator", "Score", "Lifted most by", "Held back most by")
    return TableBlock(headers, rows, "rlr", "Each generator, against the average of all")


def to_document(explanation: Explanation) -> Json:
    metrics = explanation.result.spec.metrics
    purposes = {name: _purpose(metrics, it) for name, it in explanation.purposes.items()}
    return {**explanation.result.heading("sdgrank-explanation/1"), "purposes": purposes}


def _purpose(metrics: Mapping[str, MetricSpec], purpose: PurposeExplanation) -> Json:
    outcome, duel = purpose.outcome, purpose.duel
    return {
        "decision": wording.decision(outcome),
        "duel": None if isinstance(duel, Undefined) else _duel(duel),
        "undefined": {"duel": duel.reason} if isinstance(duel, Undefined) else {},
        "metrics": {
            name: {
                "indicator": metrics[name].indicator,
                "undesired": name in outcome.purpose.undesired,
                "favours": favours(metrics[name], outcome),
                "level": name in purpose.level_metrics,
                **_number("weight", weight),
            }
            for name, weight in outcome.weights.items()
        },
        "generators": {
            it.standing.generator: {
                "rank": it.standing.rank,
                **_number("score", it.standing.score),
                "metrics": {part.metric: _part(part) for part in it.parts},
            }
            for it in purpose.accounts
        },
        "excluded": {
            it.generator: {breach.metric: wording.breach(breach) for breach in it.breaches}
            for it in purpose.excluded
        },
    }


def _duel(duel: Duel) -> Json:
    return {
        "generator": duel.subject.standing.generator,
        "rival": duel.rival.standing.generator,
        "summary": verdict(duel),
        **_number("margin", duel.margin),
        "metrics": {name: _number("lead", it) for name, it in duel.differences.items()},
    }


def _part(part: Part) -> Json:
    return {
        "value": None if part.value is None else float(part.value),
        "place": float(part.place),
        "points": float(part.points),
        "weight": float(part.weight),
        **_number("contribution", part.contribution),
    }


def _number(key: str, number: Fraction) -> Json:
    return {key: float(number), "exact": str(number)}


def records(explanation: Explanation) -> Iterator[Json]:
    """One row for each purpose, generator and metric."""
    for name, purpose in explanation.purposes.items():
        for account in purpose.accounts:
            for part in account.parts:
                labels = {"purpose": name, "generator": account.standing.generator}
                yield {**labels, "metric": part.metric, **_part(part), "exact": part.contribution}
