"""The utility metrics' entries in the registry. Loads no NumPy."""

from dataclasses import replace
from math import inf

from sdgrank.metrics.metric import Family, Fresh, Metric, Need, Option
from sdgrank.metrics.sources import DANKAR, HITTMEIR, SDMETRICS
from sdgrank.ranking.references import INDEPENDENT

MODELS = Option(
    "models",
    ("logistic", "linear_svm", "forest", "tree"),
    "The models to average over",
    choices=("logistic", "linear_svm", "forest", "tree", "naive_bayes", "knn", "svm"),
)

_ACCURACY = Metric(
    "accuracy",
    Family.UTILITY,
    "Accuracy on the holdout, trained on synthetic rows",
    better="higher",
    range=(0, 1),
    source=HITTMEIR,
    function="utility.prediction:accuracy",
    needs=(Need.HOLDOUT, Need.CLASS_TARGET),
    options=(MODELS,),
    plain="Models trained on it work on real people",
    fresh=Fresh.REAL,
    worst=INDEPENDENT,
    fitted=True,
    group="models",
)
_PREDICTION = (
    replace(
        _ACCURACY,
        id="auc",
        summary="AUC on the holdout of boosted trees trained on synthetic rows",
        source="Esteban et al. 2017",
        function="utility.boosted:auc",
        options=(Option("most_classes", 10, "How many of the commonest classes count", 2, 100),),
        worst=0.5,
        group=None,
    ),
    replace(
        _ACCURACY,
        id="boosted_r2",
        summary="R² on the holdout of boosted trees trained on synthetic rows",
        source="Esteban et al. 2017",
        function="utility.boosted:boosted_r2",
        needs=(Need.HOLDOUT, Need.NUMERIC_TARGET),
        options=(),
        worst=0,
        group=None,
    ),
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
        worst=0,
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
        worst=None,
        needs=(Need.HOLDOUT, Need.TARGET),
    ),
)

_INTERVAL_OVERLAP = Metric(
    "interval_overlap",
    Family.UTILITY,
    "Mean overlap of the real and the synthetic fit's confidence intervals",
    better="higher",
    range=(-inf, 1),
    source="Karr et al. 2006",
    function="utility.regression.agreement:interval_overlap",
    needs=(Need.ANALYSIS,),
    options=(Option("analysis", (), "The analyses to cover, if not all"),),
    plain="Analyses give the same estimates",
    fresh=Fresh.THIRDS,
    worst=INDEPENDENT,
    weighted=True,
    group="analyses",
)
_DECLARED = (
    _INTERVAL_OVERLAP,
    replace(
        _INTERVAL_OVERLAP,
        id="conclusion_agreement",
        summary="Share of coefficients with the same sign and significance",
        range=(0, 1),
        source="El Emam et al. 2024",
        function="utility.regression.agreement:conclusion_agreement",
        plain="Analyses reach the same conclusions",
    ),
    replace(
        _INTERVAL_OVERLAP,
        id="reversed_effects",
        summary="Coefficients that are clear in both fits, with opposite signs",
        better="lower",
        range=(0, inf),
        source="sdgrank",
        function="utility.regression.agreement:reversed_effects",
        plain="No effect is turned round",
        fresh=Fresh.HOLDOUT,
        best=0,
        worst=None,
    ),
    replace(
        _INTERVAL_OVERLAP,
        id="exaggeration",
        summary="How many times as large as the real ones the effects are, at least",
        better="lower",
        range=(1, inf),
        source="sdgrank",
        function="utility.regression.agreement:exaggeration",
        plain="Effects are not blown up",
        fresh=Fresh.HOLDOUT,
        best=1,
        worst=None,
    ),
    replace(
        _INTERVAL_OVERLAP,
        id="survival_gap",
        summary="Mean distance between the Kaplan-Meier curves",
        better="lower",
        range=(0, 1),
        source="synthcity",
        function="utility.regression.survival:survival_gap",
        needs=(Need.SURVIVAL_ANALYSIS,),
        plain="Survival over time",
    ),
    Metric(
        "rule_violations",
        Family.UTILITY,
        "Share of rows that break at least one rule",
        better="lower",
        range=(0, 1),
        source="sdgrank",
        function="utility.rules.violations:rule_violations",
        needs=(Need.RULE,),
        options=(Option("rule", (), "The rules to cover, if not all"),),
        plain="Rows obey the rules",
        best=0,
        worst=INDEPENDENT,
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
        group="models",
    )
    for name, summary in [
        ("parity_gap", "Largest gap between groups in how often a class is predicted"),
        ("odds_gap", "Largest gap between groups in true or false positive rates"),
    ]
)

UTILITY: tuple[Metric, ...] = (*_DECLARED, *_PREDICTION, *_FAIRNESS)
