"""Where the data comes from: the real data in aggregate, and the generator."""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import PurePath

from sdgrank.core.phrases import counted, figure, listed
from sdgrank.release.case import Case
from sdgrank.release.notes import GeneratorNotes
from sdgrank.release.project import Project
from sdgrank.report.dossier.parts import NOT_STATED, Chapter, Facts, Heading, Part, stated
from sdgrank.report.toolkit.blocks import Bullets, Paragraph, note
from sdgrank.spec.model import Columns
from sdgrank.study.results.provenance import GeneratorFacts
from sdgrank.tables.microdata.roles import Kind

_MOST_COLUMNS = 60
_SECRET = "Secret, since whoever knows it can undo the noise."
_WITHHELD = "Withheld here, but not secret. Whoever knows it can undo the noise."
METHODS = {
    "copy": "The real rows themselves",
    "marginals": "Each column is drawn by itself from its real values",
    "cart": (
        "Decision trees draw each column in turn, given the columns before it, and numbers are "
        "smoothed"
    ),
    "mst": "Rows are drawn from noisy counts of pairs of columns (MST)",
    "aim": "Rows are drawn from noisy counts of small groups of columns (AIM)",
    "datasynthesizer": "The DataSynthesizer library",
    "sdv": "The Synthetic Data Vault library",
    "synthcity": "The Synthcity library",
    "synthpop": "The R package synthpop, which draws each column given the columns before it",
}
"""Of each ready generator."""
_KINDS = {
    Kind.NUMERIC: "Numbers",
    Kind.CATEGORICAL: "Categories",
    Kind.DATE: "Dates",
    Kind.IDENTIFIER: "Identifiers, tested for leaks only",
    Kind.TEXT: "Free text, tested for leaks only",
    Kind.IGNORED: "Ignored",
}


def real_data(case: Case) -> Chapter:
    project, notes = case.project, case.project.notes
    source = [("Source", notes.source or NOT_STATED), ("Preparation", notes.preparation)]
    parts: list[Part] = [stated(*source, *sizes(project), *_columns(project), *_roles(project))]
    if not (project.evidence or project.study):
        parts.append(note("The real data was not measured by sdgrank, or its evidence is absent."))
    return Chapter("real-data", "The real data", parts)


def sizes(project: Project) -> Iterator[tuple[str, str]]:
    if study := project.study:
        for name, it in study.datasets.items():
            yield f"Data set {name}", size(it.rows, it.people)
        yield "Holdout", f"{study.holdout:.0%} of the people, whom no generator saw, in each split."
    elif evidence := project.evidence:
        real, holdout = evidence.real, evidence.holdout
        yield "Size", f"{size(real.rows, real.people)}, in {file_name(real.origin)}."
        unseen = holdout and f"{size(holdout.rows, holdout.people)}, kept from the generators."
        yield "Holdout", unseen or "None, so the tests that need unseen people were not made."


def size(rows: int, people: int | None) -> str:
    return counted(rows, "row") + (f" of {counted(people, 'person', 'people')}" if people else "")


def file_name(origin: str) -> str:
    """A folder's name says nothing to a board, and may say something about the data's holder."""
    return "a database" if "://" in origin else PurePath(origin).name or origin


def _columns(project: Project) -> Iterator[tuple[str, str]]:
    types: Mapping[str, str] = {}
    if project.evidence:
        types = {it.name: it.kind for it in project.evidence.typing}
    elif project.spec:
        types = project.spec.columns.types
    for kind, title in _KINDS.items():
        yield title, listed((name for name in types if types[name] == kind), most=_MOST_COLUMNS)


def _roles(project: Project) -> Iterator[tuple[str, str]]:
    roles = roles_of(project)
    yield "Names each person", roles.person or ""
    yield "Survey weight", roles.weight or ""
    yield "What models predict", roles.target or ""
    yield "Known to an attacker", listed(roles.quasi_identifiers, most=_MOST_COLUMNS)
    yield "Sensitive", listed(roles.sensitive, most=_MOST_COLUMNS)


def roles_of(project: Project) -> Columns:
    evidence = project.evidence
    return evidence.roles if evidence else project.spec.columns if project.spec else Columns()


def generators(case: Case) -> Chapter:
    project, parts = case.project, list[Part]()
    for name in case.subjects:
        facts = asdict(described(project, name))
        rows = [(label(key), it) for key, it in facts.items() if it]
        if row := project.rows.get(name):
            rows.append(("Size", f"{size(row.source.rows, row.source.people)}."))
        ran = project.study.generators.get(name) if project.study else None
        if ran:
            rows.append(("Runs", f"{ran.runs:,}, of which {ran.failed or 'none'} failed."))
        if lacking := [label(key).lower() for key, it in facts.items() if not it]:
            rows.append(("Not stated", f"Its {listed(lacking)}."))
        parts += [Heading(name), Facts(rows)]
        if ran and ran.outside_guarantee:
            parts += [Paragraph("Its epsilon does not cover all:"), Bullets(ran.outside_guarantee)]
    if project.study:
        parts.append(note(f"sdgrank ran the generators itself. {project.study.protocol}"))
    elif case.subjects:
        parts.append(
            note(
                "sdgrank did not see the data being made. How it was made is for the data’s "
                "holder to state, in dossier.yaml."
            )
        )
    title = "The generators" if len(case.subjects) > 1 else "The generator"
    return Chapter("generator", title, parts)


def label(key: str) -> str:
    """Of one of the facts about a generator."""
    return "Privacy method" if key == "privacy" else key.capitalize()


def described(project: Project, name: str) -> GeneratorNotes:
    """What a study recorded of the generator. The holder's notes fill in what it did not."""
    facts = asdict(project.notes.generators.get(name, GeneratorNotes()))
    if project.study and (ran := project.study.generators.get(name)):
        facts |= {key: it for key, it in _recorded(ran, project.study.versions).items() if it}
        if ran.builtin and not ran.epsilon:
            facts["privacy"] = facts["privacy"] or "None with a formal guarantee."
        # A generator may run under another interpreter, which only its owner can describe.
        facts["environment"] = facts["environment"] or (
            f"The study ran with {software(project.study.versions)}"
        )
    if budget := project.budgets.get(name):
        guarantee = f"Differential privacy, with a declared epsilon of {figure(budget.epsilon)}."
        facts["privacy"] = f"{guarantee} {facts['privacy']}".strip()
        facts["seed"] = _SECRET if facts["seed"] == _SECRET else facts["seed"] and _WITHHELD
    return GeneratorNotes(**facts)


def _recorded(ran: GeneratorFacts, versions: Mapping[str, str]) -> dict[str, str]:
    how = (
        f"This is sdgrank’s ready generator {ran.builtin}."
        if ran.builtin
        else shlex.join(ran.command)
    )
    what = ran.description.removesuffix(".") or METHODS.get(ran.builtin)
    files = (f"{path} with SHA-256 {digest}" for path, digest in ran.files.items())
    return {
        "method": ". ".join(filter(None, (what, how))),
        "version": "; ".join(filter(None, (ran.library, ran.version, *files)))
        or (ran.builtin and f"That of sdgrank {versions.get('sdgrank', '')}".strip()),
        "settings": ", ".join(f"{key} {it}" for key, it in ran.settings.items())
        or (ran.builtin and "Its defaults"),
        "seed": _SECRET if ran.secret_seed else listed(map(str, ran.seeds)),
    }


def software(versions: Mapping[str, str]) -> str:
    return ", ".join(f"{name} {version}" for name, version in versions.items())
