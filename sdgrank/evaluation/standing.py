"""Where a value stands between no skill and fresh real rows."""

from collections.abc import Iterable, Sequence

from sdgrank.evaluation.measure import measure
from sdgrank.evaluation.references import random_values
from sdgrank.evaluation.result import ReferenceValues, Row
from sdgrank.metrics.cache import cached
from sdgrank.metrics.context import Comparison, RealData
from sdgrank.metrics.metric import RANDOM_VALUES, Request, Value


def scales(
    real_data: RealData, requests: Iterable[Request], rows: Sequence[Row]
) -> dict[str, ReferenceValues]:
    """For each metric whose two anchors differ by more than chance, and the right way round."""
    references = {row.name: row.values for row in rows if row.reference}

    def anchor(end: float | str, request: Request) -> tuple[float, float, float] | None:
        if end == RANDOM_VALUES:
            value = no_skill(real_data, request)
        elif isinstance(end, str):
            value = references.get(end, {}).get(request.name, Value(None))
        else:
            value = Value(end)
        if value.number is None:
            return None
        return value.number, *(value.interval or (value.number, value.number))

    found = {}
    for request in requests:
        metric = request.metric
        if metric.worst is None:
            continue
        best, worst = anchor(metric.best, request), anchor(metric.worst, request)
        if best is None or worst is None:
            continue
        are_apart = best[1] > worst[2] or worst[1] > best[2]
        if are_apart and metric.fault(best[0]) < metric.fault(worst[0]):
            found[request.name] = ReferenceValues(best[0], worst[0])
    return found


def no_skill(real_data: RealData, request: Request) -> Value:
    return measure(_random_values(real_data), request)


@cached
def _random_values(real_data: RealData) -> Comparison:
    return random_values(real_data)
