"""The real data held against the spec, before anything is measured."""

from collections.abc import Sequence
from dataclasses import replace

from sdgrank.evaluation.evaluator import Evaluator
from sdgrank.metrics.metric import DECLARED_NEEDS, Need, Request
from sdgrank.metrics.utility.declared import check_declared
from sdgrank.metrics.utility.giveaway import giveaway_notes


def checked(evaluator: Evaluator, wanted: Sequence[Request] | None) -> Evaluator:
    """Looks only at what the wanted metrics rest on. Warnings are added to its notes."""
    needs = set(Need) if wanted is None else {need for it in wanted for need in it.metric.needs}
    if needs & DECLARED_NEEDS:
        check_declared(evaluator.real_data)
    if needs & {Need.TARGET, Need.CLASS_TARGET, Need.NUMERIC_TARGET}:
        return replace(evaluator, notes=(*evaluator.notes, *giveaway_notes(evaluator.real_data)))
    return evaluator
