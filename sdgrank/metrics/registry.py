"""Every built-in metric, once. Loads no NumPy."""

from dataclasses import replace
from math import inf, log

from sdgrank.metrics.metric import Family, Metric, Need, Option
from sdgrank.metrics.privacy.entries import PRIVACY
from sdgrank.metrics.sources import DANKAR, GONCALVES, HITTMEIR, SDMETRICS

LOG_CLUSTER_FLOOR = 1e-12
MODELS = Option(
    "models",
    ("logistic", "linear_svm", "forest", "tree"),
    "The models to average over",
    choices=("logistic", "linear_svm", "forest", "tree", "naive_bayes", "knn", "svm"),
)

_COLUMNS = (
    Metric(
        "hellinger",
        Family.COLUMNS,
        "Mean Hellinger distance between columns",
        better="lower",
        range=(0, 1),
        source=DANKAR,
        function="fidelity.univariate:hellinger",
    ),
    Metric(
        "kl",
        Family.COLUMNS,
        "Mean smoothed Kullback-Leibler divergence",
        better="lower",
        range=(0, inf),
        source=GONCALVES,
        function="fidelity.univariate:kl",
    ),
    Metric(
        "ks",
        Family.COLUMNS,
        "Mean Kolmogorov-Smirnov statistic",
        better="lower",
        range=(0, 1),
        source=SDMETRICS,
        function="fidelity.univariate:ks",
        needs=(Need.NUMERIC_COLUMN,),
    ),
    Metric(
        "tvd",
        Family.COLUMNS,
        "Mean total variation distance between categories",
        better="lower",
        range=(0, 1),
        source=SDMETRICS,
        function="fidelity.univariate:tvd",
        needs=(Need.CATEGORICAL_COLUMN,),
    ),
    Metric(
        "support_coverage",
        Family.COLUMNS,
        "Share of the real levels that occur",
        better="higher",
        range=(0, 1),
        source=GONCALVES,
        function="fidelity.univariate:support_coverage",
    ),
    Metric(
        "range_adherence",
        Family.COLUMNS,
        "Share of cells within the real range or categories",
        better="higher",
        range=(0, 1),
        source=SDMETRICS,
        function="fidelity.univariate:range_adherence",
    ),
    Metric(
        "missing_gap",
        Family.COLUMNS,
        "Mean difference in the share of gaps",
        better="lower",
        range=(0, 1),
        source=SDMETRICS,
        function="fidelity.univariate:missing_gap",
    ),
)

_PAIRS = tuple(
    Metric(
        name,
        Family.PAIRS,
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

_POPULATION = (
    Metric(
        "pmse",
        Family.POPULATION,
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
        Family.POPULATION,
        "How well a logistic model tells synthetic from real",
        better="lower",
        range=(0, 0.25),
        source="synthpop",
        function="fidelity.propensity:pmse_logit",
        pooled=True,
    ),
    Metric(
        "log_cluster",
        Family.POPULATION,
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
            Family.POPULATION,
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
        Family.POPULATION,
        "Log-likelihood beside the holdout's, under a Chow-Liu tree",
        better="closer",
        to=0,
        range=(-inf, inf),
        source=SDMETRICS,
        function="fidelity.likelihood:likelihood",
        needs=(Need.HOLDOUT,),
    ),
)

_ACCURACY = Metric(
    "accuracy",
    Family.PREDICTION,
    "Accuracy on the holdout, trained on synthetic rows",
    better="higher",
    range=(0, 1),
    source=HITTMEIR,
    function="utility.prediction:accuracy",
    needs=(Need.HOLDOUT, Need.CLASS_TARGET),
    options=(MODELS,),
    fitted=True,
)
_PREDICTION = (
    _ACCURACY,
    replace(
        _ACCURACY,
        id="f1",
        summary="Macro F1 on the holdout, trained on synthetic rows",
        source=SDMETRICS,
        function="utility.prediction:f1",
    ),
    replace(
        _ACCURACY,
        id="r2",
        summary="R² on the holdout, trained on synthetic rows",
        range=(-inf, 1),
        source=SDMETRICS,
        function="utility.prediction:r2",
        needs=(Need.HOLDOUT, Need.NUMERIC_TARGET),
    ),
    replace(
        _ACCURACY,
        id="accuracy_loss",
        summary="Mean difference in accuracy from training on real rows",
        better="lower",
        source=DANKAR,
        function="utility.prediction:accuracy_loss",
    ),
    replace(
        _ACCURACY,
        id="best_model_match",
        summary="Whether synthetic and real rows pick the same best model",
        source=DANKAR,
        function="utility.prediction:best_model_match",
        needs=(Need.HOLDOUT, Need.TARGET),
    ),
)

_FAIRNESS = tuple(
    Metric(
        name,
        Family.FAIRNESS,
        summary,
        better="lower",
        range=(0, 1),
        source="yardstick",
        function=f"utility.fairness:{name}",
        needs=(Need.HOLDOUT, Need.CLASS_TARGET, Need.PROTECTED),
        options=(MODELS, Option("smallest_group", 10, "Fewest holdout rows for a rate", minimum=1)),
        fitted=True,
    )
    for name, summary in [
        ("parity_gap", "Largest gap between groups in how often a class is predicted"),
        ("odds_gap", "Largest gap between groups in true or false positive rates"),
    ]
)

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

METRICS: dict[str, Metric] = {
    metric.id: metric
    for metric in (*_COLUMNS, *_PAIRS, *_POPULATION, *_PREDICTION, *PRIVACY, *_FAIRNESS, *_COST)
}
