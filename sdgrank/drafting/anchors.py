"""What a draft learns from the real table about its scale, before any table is measured."""

from dataclasses import replace

from sdgrank.core.canonical import Json
from sdgrank.evaluation.measure import measure
from sdgrank.evaluation.references import independent_columns, thirds
from sdgrank.evaluation.standing import no_skill
from sdgrank.evaluation.subsamples import with_intervals
from sdgrank.metrics.context import Comparison, RealData
from sdgrank.metrics.encoding.table import person_ranks
from sdgrank.metrics.linked.parts import table_data
from sdgrank.metrics.metric import Request
from sdgrank.metrics.requests import request
from sdgrank.metrics.utility.giveaway import giveaways
from sdgrank.ranking.references import INDEPENDENT
from sdgrank.spec.model import Analysis

_LEAST_KEPT = "0.2"
"""Of relationships that are too weak for real people to be sure to beat independent columns."""


def no_skill_value(real_data: RealData, metric_id: str) -> float | None:
    """What random values score on a distance, or None where the columns are so flat, or the rows
    so few, that a smaller table of real rows could score as badly."""
    wanted = request(metric_id, metric_id)
    worst = no_skill(real_data, wanted).number
    fresh = measure(next(thirds(real_data, 1)), wanted).number
    # Twice the distance is what chance gives a table of a seventh of the size.
    return worst if worst and fresh is not None and worst > 2 * fresh else None


def relationship_bound(real_data: RealData, wanted: Request) -> Json | None:
    """What real people would meet, going by how one half of them shows those of the other half.

    A weak relationship shows in some halves by luck, so it must show in several, unless the first
    leaves no doubt. To beat independent columns it must clear their margin of error too.
    """
    real, bound = real_data.real, {"beats": INDEPENDENT}
    quarter = person_ranks(real, real_data.seed) % 4
    for is_first in (quarter % 2 == 0, quarter < 2, quarter % 2 == 1, quarter >= 2):
        first = replace(real_data, real=real.take_people(is_first))
        halves = Comparison(first, real.take_people(~is_first))
        [value] = with_intervals(halves, [wanted], {wanted.name: measure(halves, wanted)}).values()
        low, high = value.interval or (0, 0)
        if low <= 0:
            return None
        if low <= (high - low) / 2:
            bound = {"min": _LEAST_KEPT}
        if high - low < low / 2:
            break
    return bound


def has_trends(real_data: RealData) -> bool:
    """Whether a person's next row depends on the last so clearly that real people, even half as
    many, would beat independent columns on `transitions`."""
    wanted = request("transitions", "transitions")
    fresh = measure(next(thirds(real_data, 1)), wanted).number
    unrelated = measure(independent_columns(real_data), wanted).number
    return fresh is not None and unrelated is not None and unrelated > 1.5 * fresh


def outcome_options(real_data: RealData, analysis: Analysis | None) -> Json | None:
    """Those of `dependence` for the event or the target, or None if there is neither.

    Its follow-up time and the columns that give it away are the same outcome over again.
    """
    for table, part in table_data(real_data).items():
        is_survival = analysis and analysis.event and (analysis.table or "") == table
        column = analysis.event if analysis and is_survival else part.roles.target
        if column not in part.real.names:
            continue
        names = part.real.names
        without = {names[it] for it in giveaways(part.real, names.index(column))}
        without |= {analysis.outcome} if analysis and is_survival else set()
        given = {"table": table, "column": column, "without": sorted(without)}
        return {key: it for key, it in given.items() if it}
    return None
