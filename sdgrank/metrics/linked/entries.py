"""The linked metrics' entries in the registry. Loads no NumPy."""

from math import inf
from typing import Any

from sdgrank.metrics.metric import RANDOM_VALUES, Family, Fresh, Metric, Need, Option
from sdgrank.metrics.sources import SDMETRICS
from sdgrank.ranking.references import INDEPENDENT

_FROM_COUNTS: dict[str, Any] = {"range": (0, 1), "group": "links", "resampled": True}
_DISTANCE: dict[str, Any] = {"better": "lower", "fresh": Fresh.THIRDS, **_FROM_COUNTS}
_BOOSTED: dict[str, Any] = {
    "better": "lower",
    "range": (0, 1),
    "source": "sdgrank",
    "needs": (Need.PERSON,),
    "options": (Option("folds", 3, "Folds of cross-validation", minimum=2, maximum=20),),
    "fitted": True,
    "group": "histories",
}


def _linked(name: str, summary: str, module: str, **rest: Any) -> Metric:
    function = f"linked.{module}:{name}"
    return Metric(name, Family.LINKED, summary, function=function, per_table=False, **rest)


LINKED: tuple[Metric, ...] = (
    _linked(
        "key_integrity",
        "Share of links that find exactly one parent",
        "keys",
        better="higher",
        source=SDMETRICS,
        plain="Links find their parents",
        needs=(Need.DATABASE,),
        best=1,
        worst=0,
        **_FROM_COUNTS,
    ),
    _linked(
        "cardinality",
        "Kolmogorov-Smirnov statistic of rows per person or parent",
        "keys",
        source=SDMETRICS,
        plain="How many rows each person has",
        needs=(Need.PERSON,),
        worst=RANDOM_VALUES,
        **_DISTANCE,
    ),
    _linked(
        "transitions",
        "Mean total variation distance between pairs of consecutive values",
        "pairs",
        source="sdgrank",
        plain="How values change over time",
        needs=(Need.ORDER,),
        worst=INDEPENDENT,
        **_DISTANCE,
    ),
    _linked(
        "linked_pairs",
        "Mean total variation distance between two-way tables across links",
        "pairs",
        source=SDMETRICS,
        plain="Two-way tables across links",
        needs=(Need.DATABASE,),
        worst=INDEPENDENT,
        **_DISTANCE,
    ),
    _linked(
        "linked_dependence",
        "Share of the real relationships between linked tables that is kept",
        "pairs",
        better="higher",
        source="sdgrank",
        plain="Relationships between tables",
        needs=(Need.DATABASE,),
        options=(Option("child", "", "Only this table's rows, beside their ancestors"),),
        best=1,
        worst=0,
        **_FROM_COUNTS | {"range": (-inf, inf)},
    ),
    _linked(
        "linked_pmse",
        "How well boosted trees tell synthetic people from real ones",
        "histories",
        pooled=True,
        **_BOOSTED,
    ),
    _linked(
        "linked_detection",
        "AUC of boosted trees that tell synthetic people from real ones",
        "histories",
        plain="Whole histories pass for real ones",
        best=0.5,
        worst=INDEPENDENT,
        **_BOOSTED,
    ),
)
