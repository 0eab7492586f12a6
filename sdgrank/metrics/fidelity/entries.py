"""The fidelity metrics' entries in the registry. Loads no NumPy."""

from math import inf, log

from sdgrank.metrics.metric import Family, Metric, Need, Option
from sdgrank.metrics.sources import DANKAR, GONCALVES, SDMETRICS

LOG_CLUSTER_FLOOR = 1e-12

_UNIVARIATE = (
    Metric(
        "hellinger",
        Family.UNIVARIATE,
        "Mean Hellinger distance between columns",
        better="lower",
        range=(0, 1),
        source=DANKAR,
        function="fidelity.univariate:hellinger",
    ),
    Metric(
        "kl",
        Family.UNIVARIATE,
        "Mean smoothed Kullback-Leibler divergence",
        better="lower",
        range=(0, inf),
        source=GONCALVES,
        function="fidelity.univariate:kl",
    ),
    Metric(
        "ks",
        Family.UNIVARIATE,
        "Mean Kolmogorov-Smirnov statistic",
        better="lower",
        range=(0, 1),
        source=SDMETRICS,
        function="fidelity.univariate:ks",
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
        needs=(Need.CATEGORICAL_COLUMN,),
    ),
    Metric(
        "support_coverage",
        Family.UNIVARIATE,
        "Share of the real levels that occur",
        better="higher",
        range=(0, 1),
        source=GONCALVES,
        function="fidelity.univariate:support_coverage",
    ),
    Metric(
        "range_adherence",
        Family.UNIVARIATE,
        "Share of cells within the real range or categories",
        better="higher",
        range=(0, 1),
        source=SDMETRICS,
        function="fidelity.univariate:range_adherence",
    ),
    Metric(
        "missing_gap",
        Family.UNIVARIATE,
        "Mean difference in the share of missing values",
        better="lower",
        range=(0, 1),
        source=SDMETRICS,
        function="fidelity.univariate:missing_gap",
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
        needs=(Need.TWO_COLUMNS,),
    )
    for name, summary, highest, source in [
        ("pcd", "Difference between the correlation matrices", inf, GONCALVES),
        ("mutual_information", "Difference in pairwise mutual information", inf, "SynthEval"),
        ("contingency", "Mean total variation distance between two-way tables", 1, SDMETRICS),
    ]
)

_MULTIVARIATE = (
    Metric(
        "pmse",
        Family.MULTIVARIATE,
        "How well boosted trees tell synthetic from real",
        better="lower",
        range=(0, 1),
        source=DANKAR,
        function="fidelity.propensity:pmse",
        options=(Option("folds", 3, "Folds of cross-validation", minimum=2, maximum=20),),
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
        needs=(Need.HOLDOUT,),
    ),
)

FIDELITY: tuple[Metric, ...] = (*_UNIVARIATE, *_BIVARIATE, *_MULTIVARIATE)
