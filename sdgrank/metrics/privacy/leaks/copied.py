"""Real people whose record reappears, whole, in part or with noise."""

import numpy as np

from sdgrank.metrics.context import Comparison
from sdgrank.metrics.encoding.labels import FEWEST_PEOPLE
from sdgrank.metrics.encoding.table import person_of
from sdgrank.metrics.metric import Cause, UndefinedError, Value
from sdgrank.metrics.privacy.leaks.findings import RowPairs
from sdgrank.metrics.privacy.leaks.groups import most_exposed
from sdgrank.metrics.privacy.leaks.views import LeakView, views


def copied_people(comparison: Comparison) -> Value:
    real = comparison.real
    strangers = max((it.findings.strangers for it in views(comparison)), default=0)
    if view := clearest(comparison):
        exposed = person_of(real)[view.as_rows(view.findings.matches, comparison).real]
        details = {
            "exposed": view.findings.copied + strangers,
            "in_holdout": strangers,
            "reading": str(view.reading),
            "histories": view.of_histories,
            "matches": len(exposed),
            "verbatim": view.findings.verbatim,
            "groups": most_exposed(real, exposed),
        }
        return Value(view.findings.copied + strangers, details)
    if strangers:
        return Value(strangers, {"exposed": strangers, "in_holdout": strangers})
    if not (found := [it.findings for it in views(comparison)]):
        raise UndefinedError("no column that tells real people apart is filled in")
    limit = min((it.limit for it in found if it.limit), default=None)
    if limit is None:
        if min(it.fewest_holders for it in found) >= FEWEST_PEOPLE:
            return Value(
                0, {"limit": real.people, "people": real.people, "nobody_stands_out": True}
            )
        reason = "there are too few people to tell even a full copy from chance"
        raise UndefinedError(reason, Cause.TOO_SMALL)
    if len(comparison.synthetic) < limit < real.people:
        reason = f"the table has fewer rows than the {limit:,} copies that it takes to show"
        raise UndefinedError(reason, Cause.TOO_SMALL)
    equal = len(np.unique(person_of(real)[equal_rows(comparison).real]))
    return Value(0, {"limit": limit, "people": real.people, "equal": equal})


def clearest(comparison: Comparison) -> LeakView | None:
    """The view that shows the most copied people, if any shows one."""
    showing = [view for view in views(comparison) if view.findings.copied]
    return max(showing, key=lambda view: view.findings.copied, default=None)


def equal_rows(comparison: Comparison) -> RowPairs:
    """Real and synthetic rows that are equal, if no two real people's are.

    A few prove nothing, as one person may be in the source twice, but the holder should look.
    """
    for view in views(comparison)[:1]:
        real, synthetic = view.findings.equal
        is_equal = np.ones(len(real), bool)
        for own, made in zip(comparison.real.values, comparison.synthetic.values, strict=True):
            is_equal &= np.isclose(own[real], made[synthetic], rtol=0, atol=0, equal_nan=True)
        return RowPairs(real[is_equal], synthetic[is_equal])
    return RowPairs(np.arange(0), np.arange(0))
