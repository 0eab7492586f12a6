"""Every metric, once. Each family keeps its entries beside its code. Loads no NumPy.

`sdgrank.metric` adds the user's own.
"""

from math import inf

from sdgrank.metrics.fidelity.entries import FIDELITY
from sdgrank.metrics.linked.entries import LINKED
from sdgrank.metrics.metric import Family, Metric, Need
from sdgrank.metrics.privacy.entries import PRIVACY
from sdgrank.metrics.utility.entries import UTILITY

_COST = tuple(
    Metric(
        name,
        Family.COST,
        summary,
        better="lower",
        range=(0, inf),
        source="measured",
        function=None,
        needs=(Need.STUDY,),
    )
    for name, summary in [
        ("seconds", "Wall time of the generator"),
        ("peak_memory", "Peak memory of the generator, in MB"),
        ("carbon", "Grams of CO₂e, from CPU time and declared figures"),
    ]
)

_EPSILON = Metric(
    "epsilon",
    Family.PRIVACY,
    "The privacy budget that the generator declares",
    better="lower",
    range=(0, inf),
    source="Dwork et al. 2006",
    function=None,
    needs=(Need.STUDY,),
)

METRICS: dict[str, Metric] = {
    metric.id: metric for metric in (*FIDELITY, *LINKED, *UTILITY, *PRIVACY, _EPSILON, *_COST)
}
