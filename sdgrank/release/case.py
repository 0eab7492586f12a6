"""The case for or against a release: all that a dossier says, before it is put in words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from sdgrank.analysis.sensitivity.robustness import Robustness, sensitivity
from sdgrank.release import fitness
from sdgrank.release.fitness import Use
from sdgrank.release.measurements import Measurement, measurements
from sdgrank.release.project import Project


@dataclass(frozen=True)
class Case:
    """`subjects` are the generators that it is about, and `uses` has each for each purpose.

    `decisions` has the leading use of each purpose. `is_chosen` says that a release or the user
    named the subjects, and not the ranking.
    """

    project: Project
    written: date
    subjects: tuple[str, ...]
    is_chosen: bool
    uses: Sequence[Use]
    decisions: Mapping[str, Use]
    robustness: Mapping[str, Robustness]
    measurements: Sequence[Measurement]


def make_case(project: Project, generator: str | None, today: date) -> Case:
    subjects = fitness.subjects(project, generator)
    uses = {it.purpose.name: fitness.uses(project, it, subjects) for it in project.outcomes}
    return Case(
        project,
        today,
        subjects,
        generator is not None or any(it.stands for it in project.releases),
        [use for own in uses.values() for use in own],
        {name: fitness.leading(project, own) for name, own in uses.items() if own},
        sensitivity(project.result).purposes if project.result else {},
        measurements(project),
    )
