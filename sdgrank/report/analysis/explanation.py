"""`explain` in words and tables, and as JSON."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import zip_longest
from operator import mul

from sdgrank.analysis.explain import Account, Contribution, Duel, Explanation, PurposeExplanation
from sdgrank.analysis.skill import Skill, anchor_values, skills
from sdgrank.analysis.undefined import Undefined
from sdgrank.core.canonical import Json
from sdgrank.core.exact import fraction_text, ratio_text
from sdgrank.core.phrases import figure, listed, ordinal
from sdgrank.ranking.result import Outcome
from sdgrank.report.leaks import leak_sections
from sdgrank.report.ranking import decision, obstacles, wording
from sdgrank.report.ranking.scores import ScoreFormat, score_format
from sdgrank.report.toolkit.blocks import Block, Bullets, Paragraph, Section, TableBlock, note
from sdgrank.spec.model import Better, MetricSpec, Points

_MOST_NAMED = 3
_KEY = (
    "Each metric adds points × weight to a score; the weight is the indicator's times the "
    "metric's own. Lead is the difference that the metric makes against the rival."
)
_SCALE_KEY = (
    "Each metric gives from 0 to 100 points, by where the value stands between two anchors, and "
    "adds points × weight to a score out of 100. Lead is the difference that the metric makes "
    "against the rival."
)
_SKILL_KEY = "Skill is where the value stands between no skill, 0%, and fresh real rows, 100%."


def favours(metric: MetricSpec, outcome: Outcome) -> str:
    """The values that raise the score."""
    is_desired = metric.name in outcome.purpose.desired
    if metric.to is not None:
        return f"{'near' if is_desired else 'far from'} {fraction_text(metric.to)}"
    return "higher" if (metric.better is Better.HIGHER) == is_desired else "lower"


def verdict(duel: Duel, shown: ScoreFormat) -> str:
    """What separates the two, such as first from second."""
    own, rival = duel.subject.standing, duel.rival.standing
    ahead, behind = (
        _largest({name: sign * shown.amount(it) for name, it in duel.differences.items()})
        for sign in (1, -1)
    )
    if duel.margin:
        scores = " against ".join(shown.texts([own.score, rival.score]))
        verb = "leads" if duel.margin > 0 else "trails"
        margin = figure(shown.amount(abs(duel.margin)), 3 if shown.is_scale else 4)
        opening = f"{own.generator} {verb} {rival.generator} by {margin} ({scores})."
    else:
        score = shown.texts([own.score])[0] if shown.is_scale else figure(own.score)
        opening = f"{own.generator} ties with {rival.generator} at {score}."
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
    is_scale = result.spec.method.points is Points.SCALE
    # On a scale, the points already say where a value stands.
    found = {} if is_scale else skills(result)
    key = _SCALE_KEY if is_scale else f"{_KEY} {_SKILL_KEY}" if found else _KEY
    verdicts = result.ranked.leak_verdicts.items()
    return [
        Section(result.spec.name or "Explanation", wording.scope(result.ranked), [note(key)]),
        *leak_sections(
            {name: it for name, it in verdicts if explanation.generator in (None, name)}
        ),
        *(
            Section(
                f"Purpose {name}",
                it.outcome.purpose.description,
                [*_blocks(explanation, it, found)],
            )
            for name, it in explanation.purposes.items()
        ),
    ]


def _blocks(
    explanation: Explanation, purpose: PurposeExplanation, found: Mapping[str, Skill]
) -> Iterator[Block]:
    outcome, spec = purpose.outcome, explanation.result.spec
    shown = score_format(outcome)
    if explanation.generator is None or explanation.generator in outcome.winners:
        yield decision.paragraph(outcome)
    elif purpose.accounts:
        place = f"{ordinal(purpose.accounts[0].standing.rank)} of {len(outcome.ranking)}"
        yield Paragraph(f"{explanation.generator} ranks {place}.", "bold")
    if purpose.accounts:
        duel = purpose.duel
        yield Paragraph(verdict(duel, shown) if isinstance(duel, Duel) else f"Its lead is {duel}.")
        yield _account(purpose, found)
        facts = [f"Effective share: {wording.shares(spec, outcome.purpose)}."]
        if undesired := outcome.purpose.undesired:
            facts.append(f"Undesired: {listed(undesired)}. Doing well there lowers the score.")
        if level := [it for it in purpose.level_metrics if it not in outcome.level]:
            facts.append(f"All generators are level on {listed(level)}.")
        yield Paragraph(" ".join([*facts, wording.level(outcome)]).strip())
    if len(purpose.accounts) > 1:
        yield _field(purpose.accounts, shown)
    if purpose.excluded:
        lines = obstacles.exclusions(outcome, purpose.excluded if explanation.generator else None)
        yield Bullets([": ".join(it) for it in lines], "Excluded by a requirement")


def _account(purpose: PurposeExplanation, found: Mapping[str, Skill]) -> TableBlock:
    account, duel, outcome = purpose.accounts[0], purpose.duel, purpose.outcome
    shown, parts, name = score_format(outcome), account.parts, account.standing.generator
    metrics = [outcome.panel.spec.metrics[part.metric] for part in parts]
    decimals = 1 if shown.is_scale else 4
    points = [shown.points(part.metric, part.points) for part in parts]
    weights = [shown.weight(part.weight) for part in parts]
    columns = {"Metric": [*(it.name for it in metrics), "Score"]}
    if not shown.is_scale:
        columns["Favours"] = [favours(it, outcome) for it in metrics]
    columns["Value"] = ["missing" if it.value is None else figure(it.value) for it in parts]
    if shown.is_scale:
        columns["0 and 100 at"] = [_anchors(outcome, it) for it in metrics]
    else:
        if found:
            shares = (
                found[it.name].shares.get(name) if it.name in found else None for it in metrics
            )
            columns["Skill"] = ["" if it is None else f"{float(it):.0%}" for it in shares]
        columns["Place"] = [figure(it.place) for it in parts]
    columns["Points"] = [f"{float(it):.0f}" if shown.is_scale else figure(it) for it in points]
    columns["Weight"] = [figure(it, 3) for it in weights]
    adds = [*map(mul, points, weights), shown.value(account.standing.score)]
    columns["Adds"] = [f"{float(it):.{decimals}f}" for it in adds]
    if isinstance(duel, Duel):
        name += f", against {duel.rival.standing.generator}"
        leads = map(shown.amount, [*duel.differences.values(), duel.margin])
        columns["Lead"] = [f"{float(it):+.{decimals}f}" if it else "0" for it in leads]
    align = "".join("l" if it in ("Metric", "Favours") else "r" for it in columns)
    return TableBlock(
        list(columns), list(zip_longest(*columns.values(), fillvalue="")), align, name
    )


def _anchors(outcome: Outcome, metric: MetricSpec) -> str:
    ends = anchor_values(outcome.panel, metric)
    favoured = ends[::-1] if metric.name in outcome.purpose.undesired else ends
    text = ", ".join("none" if it is None else figure(it, 3) for it in favoured)
    return text if metric.to is None else f"{text} from {fraction_text(metric.to)}"


def _field(accounts: tuple[Account, ...], shown: ScoreFormat) -> TableBlock:
    def extreme(parts: tuple[Contribution, ...], sign: int) -> str:
        part = max(parts, key=lambda it: sign * float(it.above_average))
        amount, decimals = float(shown.amount(part.above_average)), 1 if shown.is_scale else 3
        return f"{part.metric} {amount:+.{decimals}f}" if sign * amount > 0 else "nothing"

    scores = shown.texts([it.standing.score for it in accounts])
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
        "decision": decision.decision(outcome),
        "duel": None if isinstance(duel, Undefined) else _duel(duel, score_format(outcome)),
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


def _duel(duel: Duel, shown: ScoreFormat) -> Json:
    return {
        "generator": duel.subject.standing.generator,
        "rival": duel.rival.standing.generator,
        "summary": verdict(duel, shown),
        **_number("margin", duel.margin),
        "metrics": {name: _number("lead", it) for name, it in duel.differences.items()},
    }


def _part(part: Contribution) -> Json:
    return {
        "value": None if part.value is None else float(part.value),
        "place": float(part.place),
        "points": float(part.points),
        "weight": float(part.weight),
        **_number("contribution", part.contribution),
    }


def _number(key: str, number: Fraction) -> Json:
    return {key: float(number), "exact": ratio_text(number)}


def records(explanation: Explanation) -> Iterator[Json]:
    """One row for each purpose, generator and metric."""
    for name, purpose in explanation.purposes.items():
        for account in purpose.accounts:
            for part in account.parts:
                labels = {"purpose": name, "generator": account.standing.generator}
                yield {**labels, "metric": part.metric, **_part(part), "exact": part.contribution}
