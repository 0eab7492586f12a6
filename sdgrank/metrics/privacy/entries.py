"""The privacy metrics' entries in the registry. Loads no NumPy."""

from math import inf

from sdgrank.metrics.metric import Family, Metric, Need, Option
from sdgrank.metrics.sources import ANONYMETER, GONCALVES, HITTMEIR, SDMETRICS

_THRESHOLD = Option(
    "threshold",
    -1.0,
    "The distance within which to claim a member; -1 takes it from the holdout",
    minimum=-1,
    maximum=1,
)

PRIVACY: tuple[Metric, ...] = (
    Metric(
        "exact_copies",
        Family.PRIVACY,
        "Share of rows that equal a real row",
        better="lower",
        range=(0, 1),
        source=SDMETRICS,
        function="privacy.copies:exact_copies",
    ),
    Metric(
        "near_copies",
        Family.PRIVACY,
        "Share of rows far closer to one real row than to any other",
        better="lower",
        range=(0, 1),
        source="sdgrank",
        function="privacy.distances:near_copies",
        group="neighbours",
    ),
    Metric(
        "dcr",
        Family.PRIVACY,
        "Median distance to the closest real row",
        better="higher",
        range=(0, 1),
        source=SDMETRICS,
        function="privacy.distances:dcr",
        group="neighbours",
    ),
    Metric(
        "distance",
        Family.PRIVACY,
        "Mean Euclidean distance to the closest real row",
        better="higher",
        range=(0, inf),
        source=HITTMEIR,
        function="privacy.distances:distance",
    ),
    Metric(
        "nndr",
        Family.PRIVACY,
        "Median ratio of the closest to the second closest distance",
        better="higher",
        range=(0, 1),
        source="SynthEval",
        function="privacy.distances:nndr",
        group="neighbours",
    ),
    Metric(
        "dcr_share",
        Family.PRIVACY,
        "Share of rows closer to the training data than to the holdout",
        better="lower",
        range=(0, 1),
        source=SDMETRICS,
        function="privacy.distances:dcr_share",
        group="neighbours",
        needs=(Need.HOLDOUT,),
    ),
    Metric(
        "attribute_disclosure",
        Family.PRIVACY,
        "Accuracy of guessing sensitive columns from quasi-identifiers",
        better="lower",
        range=(0, 1),
        source=GONCALVES,
        function="privacy.attributes:attribute_disclosure",
        needs=(Need.QUASI_IDENTIFIERS, Need.SENSITIVE),
        options=(Option("neighbours", 1, "The closest rows that vote", minimum=1, maximum=100),),
    ),
    *(
        Metric(
            f"membership_{name}",
            Family.PRIVACY,
            summary,
            better="lower",
            range=(0, 1),
            source=GONCALVES,
            function=f"privacy.membership:{name}",
            group="neighbours",
            needs=(Need.HOLDOUT,),
            options=(_THRESHOLD,),
        )
        for name, summary in [
            ("precision", "Share of claims of membership that are right"),
            ("recall", "Share of training rows that are claimed as members"),
        ]
    ),
    Metric(
        "membership_auc",
        Family.PRIVACY,
        "AUC of the stronger of two membership attacks",
        better="lower",
        range=(0, 1),
        source="DOMIAS",
        function="privacy.membership:auc",
        group="neighbours",
        needs=(Need.HOLDOUT,),
    ),
    Metric(
        "singling_out",
        Family.PRIVACY,
        "Risk that a predicate from the data isolates one real person",
        better="lower",
        range=(0, 1),
        source=ANONYMETER,
        function="privacy.singling_out:singling_out",
        needs=(Need.HOLDOUT,),
        options=(
            Option("attacks", 2000, "The predicates to try", minimum=1, maximum=100_000),
            Option("columns", 3, "The columns in a predicate", minimum=1),
        ),
        fitted=True,
    ),
    Metric(
        "linkability",
        Family.PRIVACY,
        "Risk that the data joins two halves of a real person's record",
        better="lower",
        range=(0, 1),
        source=ANONYMETER,
        function="privacy.linkability:linkability",
        needs=(Need.HOLDOUT, Need.TWO_COLUMNS),
        options=(
            Option("neighbours", 1, "The closest rows to each half", minimum=1, maximum=100),
            Option("first_half", (), "The columns of one half; by default, an even split"),
        ),
    ),
)
