"""For the first page: whether the planned analyses reach the real data's conclusions."""

from collections.abc import Iterator, Sequence

from sdgrank.core.phrases import counted, listed, quoted
from sdgrank.release.case import Case
from sdgrank.report.evaluation.estimates import Forest, forests
from sdgrank.report.toolkit.blocks import Paragraph, note
from sdgrank.report.toolkit.terminal import BAD, CAUTION, GOOD

_CHANGES = {
    "reversed": "Reversed",
    "lost": "No longer significant",
    "spurious": "Significant only in the synthetic data",
    "not estimable": "Not estimable",
}
_MOST_GENERATORS = 2
_MOST_TERMS = 3
_BY_CHANCE = (
    "An effect near the limit of significance is often lost or gained between two real samples "
    "too. The evidence on usefulness gives each estimate."
)


def paragraphs(case: Case) -> Iterator[Paragraph]:
    evidence, names = case.project.evidence, case.subjects[:_MOST_GENERATORS]
    found = forests(evidence, names) if evidence else []
    said = [
        _paragraph(name, own)
        for name in names
        if (own := [it for it in found if name in it.tables])
    ]
    yield from said
    for row in (case.project.rows[it] for it in names if it in case.project.rows):
        unfitted = (it.reason for it in row.values.values() if "analyses" in it.details)
        for reason in dict.fromkeys(filter(None, unfitted)):
            yield Paragraph(f"For {row.name}, {reason}.", BAD)
    if any(it.style == CAUTION for it in said):
        yield note(_BY_CHANCE)
    if said and evidence and case.project.study:
        people = counted(evidence.real.people or evidence.real.rows, "person", "people")
        yield note(
            f"“Real” here is the {people} whom this file was made from. The study held others out, "
            "so estimates from all the data can differ."
        )


def _paragraph(name: str, own: Sequence[Forest]) -> Paragraph:
    changed: dict[str, list[str]] = {kind: [] for kind in _CHANGES}
    for forest in own:
        where = f" in {quoted(forest.name)}" if len(own) > 1 else ""
        for term in (it for it in forest.terms if it.change(name)):
            changed[term.change(name)].append(term.name + where)
    subject = f"the {own[0].subject}" if len(own) == 1 else f"{len(own)} planned analyses"
    total, count = sum(len(it.terms) for it in own), sum(map(len, changed.values()))
    if not count:
        return Paragraph(f"In {subject}, {name} changes no conclusion.", GOOD)
    sentences = [
        f"In {subject}, {name} changes {count} of {counted(total, 'conclusion')}.",
        *(f"{_CHANGES[k]}: {listed(it, most=_MOST_TERMS)}." for k, it in changed.items() if it),
    ]
    return Paragraph(" ".join(sentences), BAD if changed["reversed"] else CAUTION)
