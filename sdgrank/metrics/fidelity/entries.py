"""The fidelity metrics' entries in the registry. Loads no NumPy."""

from dataclasses import replace
from math import inf, log
from typing import Any

from sdgrank.metrics.metric import RANDOM_VALUES, Family, Fresh, Metric, Need, Option
from sdgrank.metrics.sources import DANKAR, GONCALVES, SDMETRICS
from sdgrank.ranking.references import INDEPENDENT

LOG_CLUSTER_FLOOR = 1e-12

_FOLDS = Option("folds", 3, "Folds of cross-validation", minimum=2, maximum=20)
_COUNTED: dict[str, Any] = {"group": "counts", "resampled": True, "weighted": True}
_FROM_COUNTS: dict[str, Any] = {**_COUNTED, "fresh": Fresh.THIRDS}

_DISTANCES = (
    Metric(
        "hellinger",
        Family.UNIVARIATE,
        "Mean Hellinger distance between columns",
        better="lower",
        range=(0, 1),
        source=DANKAR,
        function="fidelity.univariate:hellinger",
        plain="Each column’s distribution",
    ),
    Metric(
        "kl",
        Family.UNIVARIATE,
        "Mean smoothed Kullback-Leibler divergence",
        better="lower",
        range=(0, inf),
        source=GONCALVES,
        function="fidelity.univariate:kl",
        plain="Each column’s rare values",
    ),
    Metric(
        "ks",
        Family.UNIVARIATE,
        "Mean Kolmogorov-Smirnov statistic",
        better="lower",
        range=(0, 1),
        source=SDMETRICS,
        function="fidelity.univariate:ks",
        plain="Distributions of numbers",
        needs=(Need.NUMERIC_COLUMN,),
    ),
    Metric(
        "tvd",
        Family.UNIVARIATE,
        "Mean total variation distance between categories",
        better="lower",
        range=(0, 1),
        source=SDMETRICS,
        function="fidelity.univariate:tvd",
        plain="Shares of categories",
        needs=(Need.CATEGORICAL_COLUMN,),
    ),
)
_UNIVARIATE = (
    *(replace(metric, worst=RANDOM_VALUES, **_FROM_COUNTS) for metric in _DISTANCES),
    Metric(
        "support_coverage",
        Family.UNIVARIATE,
        "Share of the real levels that occur",
        better="higher",
        range=(0, 1),
        source=GONCALVES,
        function="fidelity.univariate:support_coverage",
        plain="Every kind of value occurs",
        worst=0,
        **_FROM_COUNTS,
    ),
    Metric(
        "lost_values",
        Family.UNIVARIATE,
        "Share of its variety that the worst column has lost",
        better="lower",
        range=(0, 1),
        source="sdgrank",
        function="fidelity.collapse:lost_values",
        plain="No column has lost its values",
        best=0,
        worst=1,
        weighted=True,
        per_table=False,
        group="counts",
    ),
    Metric(
        "range_adherence",
        Family.UNIVARIATE,
        "Share of cells within the real range or categories",
        better="higher",
        range=(0, 1),
        source=SDMETRICS,
        function="fidelity.univariate:range_adherence",
        plain="Values stay in range",
        best=1,
        worst=0,
        **_COUNTED,
    ),
    Metric(
        "missing_gap",
        Family.UNIVARIATE,
        "Mean difference in the share of missing values",
        better="lower",
        range=(0, 1),
        source=SDMETRICS,
        function="fidelity.univariate:missing_gap",
        plain="Shares of missing values",
        worst=RANDOM_VALUES,
        **_FROM_COUNTS,
    ),
)

_BIVARIATE = tuple(
    Metric(
        name,
        Family.BIVARIATE,
        summary,
        better="lower",
        range=(0, highest),
        source=source,
        function=f"fidelity.bivariate:{name}",
        plain=plain,
        needs=(Need.TWO_COLUMNS,),
        worst=INDEPENDENT,
        **_FROM_COUNTS,
    )
    for name, summary, plain, highest, source in [
        ("pcd", "Difference between the correlation matrices", "Correlations", inf, GONCALVES),
        (
            "mutual_information",
            "Difference in pairwise mutual information",
            "Shared information",
            inf,
            "SynthEval",
        ),
        (
            "contingency",
            "Mean total variation distance between two-way tables",
            "Two-way tables",
            1,
            SDMETRICS,
        ),
    ]
)

_DEPENDENCE = Metric(
    "dependence",
    Family.BIVARIATE,
    "Share of the real relationships between columns that is kept",
    better="higher",
    range=(-inf, inf),
    source="sdgrank",
    function="fidelity.dependence:dependence",
    plain="Relationships between columns",
    needs=(Need.TWO_COLUMNS,),
    options=(
        Option("column", "", "The one column whose relationships count, if not all"),
        Option("without", (), "The columns to leave out"),
    ),
    best=1,
    worst=0,
    **_COUNTED,
)

_MULTIVARIATE = (
    Metric(
        "three_way",
        Family.MULTIVARIATE,
        "Mean total variation distance between three-way tables",
        better="lower",
        range=(0, 1),
        source="SDNist",
        function="fidelity.three_way:three_way",
        plain="Three-way tables",
        needs=(Need.THREE_COLUMNS,),
        options=(Option("most_tables", 500, "Past this, a sample of the tables", 1, 100_000),),
        fitted=True,
        fresh=Fresh.THIRDS,
        worst=INDEPENDENT,
        weighted=True,
    ),
    Metric(
        "effective_size",
        Family.MULTIVARIATE,
        "Size without repeated rows, as a share of the real size",
        better="higher",
        range=(0, 1),
        source="sdgrank",
        function="fidelity.collapse:effective_size",
        plain="There are enough different rows",
        best=1,
        worst=0,
        per_table=False,
        group="counts",
    ),
    Metric(
        "worst_group",
        Family.MULTIVARIATE,
        "Largest distortion beyond chance within a group of ten people or more",
        better="lower",
        range=(0, 1),
        source="sdgrank",
        function="fidelity.groups:worst_group",
        plain="No group is misrepresented",
        best=0,
        worst=INDEPENDENT,
        weighted=True,
    ),
    Metric(
        "detection",
        Family.MULTIVARIATE,
        "AUC of boosted trees that tell synthetic rows from real ones",
        better="lower",
        range=(0, 1),
        source=SDMETRICS,
        function="fidelity.propensity:detection",
        plain="Rows pass for real ones",
        options=(_FOLDS,),
        fitted=True,
        best=0.5,
        worst=INDEPENDENT,
        group="boosting",
    ),
    Metric(
        "pmse",
        Family.MULTIVARIATE,
        "How well boosted trees tell synthetic from real",
        better="lower",
        range=(0, 1),
        source=DANKAR,
        function="fidelity.propensity:pmse",
        options=(_FOLDS,),
        group="boosting",
        fitted=True,
        pooled=True,
    ),
    Metric(
        "pmse_logit",
        Family.MULTIVARIATE,
        "How well a logistic model tells synthetic from real",
        better="lower",
        range=(0, 0.25),
        source="synthpop",
        function="fidelity.propensity:pmse_logit",
        pooled=True,
    ),
    Metric(
        "log_cluster",
        Family.MULTIVARIATE,
        "How unevenly real and synthetic rows fill clusters",
        better="lower",
        range=(log(LOG_CLUSTER_FLOOR), 0),
        source=GONCALVES,
        function="fidelity.clusters:log_cluster",
        options=(Option("clusters", 20, "Clusters of k-means", minimum=2, maximum=1000),),
        fitted=True,
        pooled=True,
    ),
    *(
        Metric(
            f"cross_classification_{way}",
            Family.MULTIVARIATE,
            summary,
            better="closer",
            to=1,
            range=(0, inf),
            source=GONCALVES,
            function=f"fidelity.cross_classification:cross_classification_{way}",
            plain="Columns predict each other",
            worst=INDEPENDENT,
            needs=(Need.TWO_COLUMNS,),
            fitted=True,
        )
        for way, summary in [
            ("rs", "How well trees fitted on real rows predict synthetic ones"),
            ("sr", "How well trees fitted on synthetic rows predict real ones"),
        ]
    ),
    Metric(
        "likelihood",
        Family.MULTIVARIATE,
        "Log-likelihood beside the holdout's, under a Chow-Liu tree",
        better="closer",
        to=0,
        range=(-inf, inf),
        source=SDMETRICS,
        function="fidelity.likelihood:likelihood",
        plain="Rows are typical",
        worst=INDEPENDENT,
        needs=(Need.HOLDOUT,),
    ),
)

FIDELITY: tuple[Metric, ...] = (*_UNIVARIATE, *_BIVARIATE, _DEPENDENCE, *_MULTIVARIATE)
