"""The first page: the decision, who is exposed, and what the data is and is not fit for."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sdgrank.analysis import near_misses
from sdgrank.core.phrases import counted, figure, listed, ordinal
from sdgrank.ranking.leak_verdict import Finding
from sdgrank.ranking.references import INDEPENDENT
from sdgrank.ranking.requirements import Exclusion
from sdgrank.release.case import Case
from sdgrank.release.fitness import Concern, Fitness, Use
from sdgrank.report import leaks
from sdgrank.report.analysis import robustness
from sdgrank.report.dossier import conclusions, glossary
from sdgrank.report.dossier.parts import Chapter, Figure, Part
from sdgrank.report.ranking import decision, obstacles, privacy
from sdgrank.report.ranking.scores import score_format, score_texts
from sdgrank.report.toolkit.blocks import Bullets, Paragraph, note
from sdgrank.report.toolkit.terminal import BAD, CAUTION, GOOD

_STYLES = {
    Fitness.FIT: GOOD,
    Fitness.RESERVED: CAUTION,
    Fitness.UNPROVEN: CAUTION,
    Fitness.UNFIT: BAD,
}
_LEAK_STYLES = {Finding.FOUND: BAD, Finding.NOT_TESTED: CAUTION, Finding.NONE_FOUND: GOOD}
_CONCERNS = {
    Concern.LEAK: "It exposes real people, and the requirements do not stop that.",
    Concern.FALSE_CLAIM: "Its privacy guarantee is false.",
    Concern.UNTESTED: "It has not been tested for leaks.",
    Concern.REVERSED: "It reverses an effect in a planned analysis.",
    Concern.WEAK: "It keeps less than half of what matters here.",
    Concern.LITTLE_EVIDENCE: "Half or more of its score rests on tests that any table passes here.",
    Concern.NO_SKILL: f"It is no more useful than {INDEPENDENT}, which keep no relationship.",
}
_NEVER_FOR = (
    "Decisions about a real person, or findings that have not been confirmed on the real data."
)
_SCORE_KEY = (
    "A score runs from 0, for a table with no skill, to 100, for one that meets the spec’s mark "
    "for the best on every metric."
)
_LEAKS = {Concern.LEAK, Concern.TOLERATED_LEAK}
_WEAK = 0.5
_MOST_WARNINGS = 3


class FitnessRow(NamedTuple):
    purpose: str
    description: str
    verdict: str
    generator: str
    why: str
    style: str

    def __str__(self) -> str:
        purpose = f"{self.purpose} ({self.description})" if self.description else self.purpose
        source = f", from {self.generator}" if self.generator else ""
        return f"{purpose}: {self.verdict}{source}. {self.why}"


def chapters(case: Case) -> list[Chapter]:
    warnings = list(_warnings(case))
    if len(warnings) > _MOST_WARNINGS:
        rest = counted(len(warnings) - _MOST_WARNINGS, "more warning")
        warnings[_MOST_WARNINGS:] = [Paragraph(f"The record has {rest}.", CAUTION)]
    return [
        Chapter("decision", "Decision", [headline(case), *warnings]),
        Chapter("exposure", leaks.TITLE, list(_exposure(case))),
        Chapter("uses", "What is the data fit for?", list(_fitness(case))),
    ]


def headline(case: Case) -> Paragraph:
    project, decisions = case.project, list(case.decisions.values())
    standing = [it for it in project.releases if it.stands and it.generator in case.subjects]
    if standing:
        pairs = [(it.generator, it.purpose) for it in standing]
        now = {(it.generator, it.purpose): it.fitness for it in case.uses}
        doubts = [it for it in pairs if now.get(it) is not Fitness.FIT]
        signers = listed(dict.fromkeys(it.signer for it in standing), most=3)
        text = f"Released: {_for_purposes(pairs)}. Signed by {signers}."
        if not doubts:
            return Paragraph(text, GOOD)
        text += f" The evidence below does not fully support {_for_purposes(doubts)}."
        return Paragraph(text, BAD if Fitness.UNFIT in map(now.get, doubts) else CAUTION)
    if not decisions:
        lacking = "spec, which says what the data is for" if not project.spec else "evaluations"
        return Paragraph(f"No decision can be made yet: the project has no {lacking}.", CAUTION)
    by_fitness = {it: [use for use in decisions if use.fitness is it] for it in Fitness}
    leads = {
        Fitness.FIT: "Recommended for release",
        Fitness.RESERVED: "Release only with reservations",
        Fitness.UNPROVEN: "Not ready for release, as tests are missing",
    }
    sentences = [
        f"{lead}: {_for_purposes((it.generator, it.purpose) for it in by_fitness[fitness])}."
        for fitness, lead in leads.items()
        if by_fitness[fitness]
    ]
    if unfit := by_fitness[Fitness.UNFIT]:
        is_named = case.is_chosen or any(it.outcome.ranking for it in unfit)
        what = listed(dict.fromkeys(it.generator for it in unfit), "or") if is_named else "any data"
        sentences.append(f"Do not release {what} for {listed((it.purpose for it in unfit), 'or')}.")
    leaking = dict.fromkeys(it.generator for it in decisions if _LEAKS & set(it.concerns))
    if leaking:
        sentences.append(
            f"{listed(leaking)} {'leaks' if len(leaking) == 1 else 'leak'}: see below."
        )
    styles = {_STYLES[it.fitness] for it in decisions}
    return Paragraph(" ".join(sentences), styles.pop() if len(styles) == 1 else CAUTION)


def why(case: Case, use: Use) -> str:
    outcome, place = use.outcome, use.place
    if isinstance(place, Exclusion):
        where, reasons = obstacles.reasons(outcome.panel.spec, place)
        return f"{reasons} This is{where}." if where else reasons
    score = score_texts(outcome)[use.generator]
    score = f"Scores {score}" if score_format(outcome).is_scale else f"Borda score {score}"
    if len(outcome.ranking) == 1:
        text = f"{score}, and is the only one that qualifies."
    elif place.rank > 1:
        text = f"{score}: {ordinal(place.rank)} of {len(outcome.ranking)} that qualify."
    elif rivals := [it for it in outcome.winners if it != use.generator]:
        text = f"{score}, level with {listed(rivals, most=3)}."
    elif call := outcome.close_call:
        text = f"{score}: first, but too close to call against {call.runner_up}."
    else:
        grade = "" if use.concerns else f", {robustness.verdict(case.robustness[use.purpose])}"
        text = f"{score}: first of {len(outcome.ranking)} that qualify{grade}."
    sentences = [*(_concern(use, it) for it in use.concerns), text]
    if use.free_share and Concern.LITTLE_EVIDENCE not in use.concerns:
        sentences.append(f"Any table earns {float(use.free_share):.0%} of the points on this data.")
    if _LEAKS & set(use.concerns):
        sentences.append(decision.alternative(outcome))
    return " ".join(sentences).strip()


def _concern(use: Use, concern: Concern) -> str:
    if concern is Concern.TOLERATED_LEAK:
        return decision.tolerated_leak(use.outcome, use.generator)
    if concern in (Concern.UNMEASURED, Concern.MOSTLY_UNMEASURED):
        return obstacles.unscored(use.outcome, use.outcome.incomplete[use.generator])
    return _CONCERNS[concern]


def _for_purposes(pairs: Iterable[tuple[str, str]]) -> str:
    purposes: dict[str, dict[str, None]] = {}
    for generator, purpose in pairs:
        purposes.setdefault(generator, {})[purpose] = None
    return "; ".join(f"{name} for {listed(it)}" for name, it in purposes.items())


def _warnings(case: Case) -> Iterator[Paragraph]:
    project, ledger = case.project, case.project.ledger
    for it in (it for it in project.releases if not it.stands):
        text = f"The release of {it.generator} for {it.purpose} no longer stands. {it.why_not}"
        yield Paragraph(text, BAD)
    yield from (Paragraph(it, BAD) for it in project.discrepancies)
    if ledger and not ledger.ok:
        text = f"The ledger does not confirm this dossier. {' '.join(ledger.sentences[:2])}"
        yield Paragraph(text, BAD if ledger.errors or project.releases else CAUTION)
    if ledger and ledger.warnings:
        first, *others = ledger.warnings
        rest = f" The record has {len(others)} more." if others else ""
        yield Paragraph(f"The audit of the ledger warns: {first}{rest}", CAUTION)


def _exposure(case: Case) -> Iterator[Part]:
    verdicts, budgets = case.project.verdicts, case.project.budgets
    if not verdicts:
        yield Paragraph("Not tested: no synthetic data has been evaluated.", CAUTION)
    shown = case.subjects if case.decisions or case.is_chosen else verdicts
    for names, verdict in leaks.grouped({name: verdicts[name] for name in shown}):
        yield Paragraph(f"{names}: {verdict}", _LEAK_STYLES[verdict.finding])
    for name in (it for it in case.subjects if it in budgets):
        budget = budgets[name]
        text = (
            f"{name} declares differential privacy with an epsilon of {figure(budget.epsilon)} "
            f"({privacy.audit(budget)}). The figures in this dossier were measured on the real "
            "data, and lie outside that guarantee."
        )
        yield Paragraph(text, BAD if budget.is_refuted else "")
    others = [it for it in verdicts if it not in shown]
    if leaking := [it for it in others if verdicts[it].finding is Finding.FOUND]:
        among = f"Of the {len(others)} other generators, the tests found a leak in"
        lead = among if len(others) > 1 else "The tests found a leak in the other generator,"
        yield note(f"{lead} {listed(leaking, most=4)}.")


def _fitness(case: Case) -> Iterator[Part]:
    if rows := [*(_row(case, it) for it in case.decisions.values()), *_undecided(case)]:
        yield Figure("fitness", rows, [Bullets(list(map(str, rows)))])
    if any(score_format(it.outcome).is_scale for it in case.uses):
        yield note(_SCORE_KEY)
    yield from conclusions.paragraphs(case)
    yield Bullets(
        [*_unfit_uses(case), *case.project.notes.not_for, _NEVER_FOR], "It is not fit for"
    )


def _row(case: Case, use: Use) -> FitnessRow:
    purpose, name, text = use.outcome.purpose, use.generator, why(case, use)
    if not use.outcome.ranking and not case.is_chosen:
        # Where a value is missing for all, the decision gives the cause itself.
        cause = "" if near_misses.unmeasured(use.outcome) else f" {name}: {text}"
        name, text = "", decision.decision(use.outcome) + cause
    style = _STYLES[use.fitness]
    return FitnessRow(
        purpose.name, purpose.description, use.fitness.capitalize(), name, text, style
    )


def _undecided(case: Case) -> Iterator[FitnessRow]:
    spec, result = case.project.spec, case.project.result
    names = result.purposes if result else spec.purposes if spec else ()
    for name in (it for it in names if it not in case.decisions):
        assert spec
        description = spec.purposes[name].description
        yield FitnessRow(name, description, "Not known", "", "It has not been measured.", CAUTION)


def _unfit_uses(case: Case) -> Iterator[str]:
    for name in case.subjects:
        own = (it for it in case.uses if it.generator == name and it.fitness is Fitness.UNFIT)
        if purposes := [
            it.purpose for it in own if case.decisions[it.purpose].fitness is not Fitness.UNFIT
        ]:
            yield f"{listed(purposes)}, if the data comes from {name}."
        weak = [
            f"{glossary.topic(it)} ({it.shares[name]:.0%})"
            for it in sorted(case.measurements, key=lambda it: it.shares.get(name, 1))
            if it.is_anchored and not it.is_privacy and it.shares.get(name, 1) < _WEAK
        ]
        if weak:
            yield f"Work that relies on what {name} keeps poorly: {listed(weak, most=4)}."
    if case.decisions:
        yield "Any purpose that is not named above, since no other was assessed."
