"""The dossier's chapters in order, in each format."""

from sdgrank.core.canonical import Json
from sdgrank.release.case import Case
from sdgrank.report.dossier import choice, evidence, origin, record, scorecard, summary
from sdgrank.report.dossier.parts import NOT_STATED, Chapter, Hash
from sdgrank.report.ranking import bars, epsilon, privacy
from sdgrank.report.toolkit.blocks import Section, note

FORMAT = "sdgrank-dossier/1"
TITLE = "Release dossier"
_BODY = (
    origin.real_data,
    origin.generators,
    evidence.privacy_evidence,
    evidence.usefulness_evidence,
    choice.comparison,
    choice.exclusions,
    choice.untested,
    record.record,
    record.approval,
    scorecard.scorecard,
)


def sections(case: Case) -> list[Section]:
    chapters = [*summary.chapters(case), *_body(case)]
    title = Section(TITLE, _name(case), [note(_byline(case))])
    return [title, *(it.to_section() for it in chapters)]


def to_html(case: Case) -> str:
    from sdgrank.report.toolkit.page import render

    spec = case.project.spec
    return render(
        "sdgrank.report.dossier",
        "dossier.html",
        title=TITLE,
        name=_name(case),
        byline=_byline(case),
        summary=summary.chapters(case),
        chapters=[*_body(case), *(it for it in [evidence.columns(case)] if it.parts)],
        indicators=bars.indicators(spec) if spec else [],
        is_hash=lambda text: isinstance(text, Hash),
        not_stated=NOT_STATED,
        epsilon=epsilon,
    )


def to_dict(case: Case) -> Json:
    """The first page, for programs."""
    project = case.project
    heading = project.result.heading(FORMAT) if project.result else {"format": FORMAT}
    keys = ("position", "purpose", "generator", "sha256", "stands", "why_not")
    return {
        **heading,
        "decision": summary.headline(case).text,
        "subjects": list(case.subjects),
        "uses": [
            {
                "purpose": it.purpose,
                "generator": it.generator,
                "fitness": str(it.fitness),
                "concerns": list(map(str, it.concerns)),
                "why": summary.why(case, it),
            }
            for it in case.uses
        ],
        **privacy.findings(project.verdicts, project.budgets),
        "releases": [{key: getattr(it, key) for key in keys} for it in project.releases],
        "confirmed": bool(project.ledger and project.ledger.ok),
        "discrepancies": list(project.discrepancies),
    }


def _body(case: Case) -> list[Chapter]:
    return [chapter for write in _BODY if (chapter := write(case)).parts]


def _name(case: Case) -> str:
    project = case.project
    return project.notes.name or (project.spec.name if project.spec else "")


def _byline(case: Case) -> str:
    day, contact = case.written, case.project.notes.contact
    return f"Written on {day.day} {day:%B %Y}." + (f" Contact: {contact}" if contact else "")
