"""The dossier's findings under the fields of the synthetic medical data scorecard.

The fields are those of Zamzmi et al. (2025) as github.com/DIDSR/ScoreCard lists them.
"""

from collections.abc import Callable, Iterator
from dataclasses import asdict

from sdgrank.core.phrases import listed
from sdgrank.metrics.metric import Family
from sdgrank.release.case import Case
from sdgrank.release.fitness import Fitness
from sdgrank.release.measurements import Measurement
from sdgrank.release.notes import GeneratorNotes
from sdgrank.report.dossier import glossary, origin
from sdgrank.report.dossier.evidence import MOST_CHARTED
from sdgrank.report.dossier.parts import NOT_STATED, Chapter, Facts, Heading, Part
from sdgrank.report.toolkit.blocks import Paragraph, TableBlock

_CRITERIA = {
    "Congruence": "Is it distributed as the real data is?",
    "Coverage": "Does it span the real range?",
    "Completeness": "Are the details there?",
    "Consistency": "Is it as good for every group?",
    "Constraint": "Does it obey what is known?",
}
_BY_METRIC = {
    **dict.fromkeys(("support_coverage", "lost_values", "effective_size"), "Coverage"),
    "missing_gap": "Completeness",
    "worst_group": "Consistency",
    **dict.fromkeys(("range_adherence", "rule_violations", "key_integrity"), "Constraint"),
}
_BY_FAMILY = {
    **dict.fromkeys(
        (Family.UNIVARIATE, Family.BIVARIATE, Family.MULTIVARIATE, Family.LINKED), "Congruence"
    ),
    Family.FAIRNESS: "Consistency",
}
_INTRODUCTION = (
    "For readers who know the scorecard for synthetic medical data (Zamzmi et al., 2025), this "
    "puts the dossier under its fields. The metrics are sdgrank’s own, for tables. The scorecard’s "
    "authors and their agency have not reviewed or endorsed them. Scores run from no skill, 0%, "
    "to the best, 100%."
)


def scorecard(case: Case) -> Chapter:
    groups = dict(_descriptions(case))
    texts = [text for rows in groups.values() for _, text in rows]
    given = sum(map(bool, texts))
    rows = [
        *((name, question, _findings(case, name)) for name, question in _CRITERIA.items()),
        (
            "Comprehension",
            "Is it documented?",
            f"{given} of the {len(texts)} fields below are filled in."
            + " dossier.yaml takes the others." * (given < len(texts)),
        ),
        ("Compliance", "Is it lawful?", "Not assessed. The evidence on privacy may inform that."),
    ]
    parts: list[Part] = [
        Paragraph(_INTRODUCTION),
        TableBlock(("Criterion", "Asks", "Finding"), rows),
    ]
    for title, facts in groups.items():
        parts += [Heading(title), Facts([(label, text or NOT_STATED) for label, text in facts])]
    return Chapter("scorecard", "Appendix: the scorecard", parts)


def _criterion(measured: Measurement) -> str | None:
    family = measured.builtin.family if measured.builtin else None
    return _BY_METRIC.get(measured.id) or (family and _BY_FAMILY.get(family))


def _findings(case: Case, criterion: str) -> str:
    own = [it for it in case.measurements if _criterion(it) == criterion]

    def of(name: str) -> str:
        found = [
            f"{it.shares[name]:.0%} on {glossary.topic(it)}"
            if it.is_anchored and name in it.shares
            else f"{it.name} is {value:.3g}"
            for it in own
            if (value := it.values.get(name)) is not None
        ]
        if criterion == "Completeness":
            found[:0] = _completeness(case, name)
        return ", ".join(found)

    return _each(case, of) or "Not measured."


def _completeness(case: Case, name: str) -> list[str]:
    row = case.project.rows.get(name)
    if not (row and row.plot_data):
        return []
    columns = row.plot_data.columns
    real = sum(it.real_missing or 0 for it in columns) / len(columns)
    synthetic = sum(it.synthetic_missing or 0 for it in columns) / len(columns)
    return [f"about {synthetic:.1%} of cells are empty, against {real:.1%} in the real data"]


def _each(case: Case, text_of: Callable[[str], str]) -> str:
    """One text if the subjects share it, and otherwise each one's after its name."""
    texts = {name: text_of(name) for name in case.subjects[:MOST_CHARTED]}
    if len(set(texts.values())) < 2:
        return next(iter(texts.values()), "")
    return " ".join(
        f"{name}: {(it or NOT_STATED).removesuffix('.')}." for name, it in texts.items()
    )


def _descriptions(case: Case) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    project, notes = case.project, case.project.notes
    spec, roles = project.spec, origin.roles_of(project)
    fit = (it for it in case.uses if it.fitness in (Fitness.FIT, Fitness.RESERVED))

    def size(name: str) -> str:
        row = project.rows.get(name)
        return origin.size(row.source.rows, row.source.people) if row else ""

    def of_generator(key: str) -> str:
        return _each(case, lambda name: asdict(origin.described(project, name))[key])

    outcomes = [it.event or it.outcome for it in spec.analyses.values()] if spec else []
    modality = "Linked tables" if spec and spec.database else "A table"
    yield (
        "General information",
        [
            ("Name", notes.name or (spec.name if spec else "")),
            ("Modality", modality if project.evidence or project.study else ""),
            ("Size", _each(case, size)),
            ("Labels", listed(dict.fromkeys(filter(None, (roles.target, *outcomes))))),
            ("Licence", notes.licence),
            ("Contact", notes.contact),
        ],
    )
    yield (
        "Usage",
        [
            (
                "Intended use",
                listed(dict.fromkeys(it.purpose for it in fit)) or "None is supported.",
            ),
            ("Not intended for", "See the first page."),
            ("Repository", notes.repository),
            ("Documentation", notes.documentation),
        ],
    )
    yield (
        "Training and validation",
        [
            *((origin.label(key), of_generator(key)) for key in asdict(GeneratorNotes())),
            ("Code", notes.code),
            ("Other checks", notes.other_checks),
        ],
    )
    yield (
        "Reference data",
        [
            ("Source", notes.source),
            ("Preparation", notes.preparation),
            *origin.sizes(project),
        ],
    )
