"""Estimates, standard errors and curves beside those of R's glm, coxph, survfit and survey."""

import io
import subprocess

import numpy as np
import pandas as pd
import pytest

from tests.metrics.utility.declared import cohort, estimates, model, under_spec
from tests.programs import program

pytestmark = pytest.mark.slow

PRELUDE = """
d <- read.csv("real.csv", na.strings = "", stringsAsFactors = TRUE)
for (n in names(Filter(is.factor, d))) d[[n]] <- factor(d[[n]], names(sort(-table(d[[n]]))))
tight <- glm.control(1e-13, 100)
terms_of <- function(fit) {
  found <- cbind(coef(fit), sqrt(diag(vcov(fit))))
  found[rownames(found) != "(Intercept)", , drop = FALSE]
}
"""


@pytest.fixture
def r(tmp_path):
    """The value of some R code as a matrix. `d` is the table, commonest categories first."""
    rscript = program("Rscript")

    def r(table, code):
        table.to_csv(tmp_path / "real.csv", index=False)
        # Each takes a second or two to load.
        needed = [
            name for name, mark in {"survival": "Surv(", "survey": "svy"}.items() if mark in code
        ]
        libraries = "".join(f"library({name})\n" for name in needed)
        script = (
            f"{libraries}{PRELUDE}\nwrite.table({{{code}}}, row.names = FALSE, col.names = FALSE)"
        )
        done = subprocess.run(
            [rscript, "-"], input=script, cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return np.loadtxt(io.StringIO(done.stdout), ndmin=2)

    return r


CLINICAL = {
    "flchain cox": (
        model("cox", "futime", ["age", "sex", "creatinine", "mgus", ["age", "sex"]], "death"),
        "coxph(Surv(futime, death) ~ age + sex + creatinine + mgus + age:sex, d)",
    ),
    "flchain logistic": (
        model("logistic", "death", ["age", "sex", "kappa", "lambda"]),
        "glm(death ~ age + sex + kappa + lambda, binomial, d, control = tight)",
    ),
    "flchain linear": (
        model("linear", "creatinine", ["age", "sex", ["age", "sex"]]),
        "glm(creatinine ~ age * sex, gaussian, d)",
    ),
    "rotterdam cox": (
        model("cox", "dtime", ["age", "size", "nodes", "pgr", "hormon"], "death"),
        "coxph(Surv(dtime, death) ~ age + size + nodes + pgr + hormon, d)",
    ),
    "rotterdam logistic": (
        model("logistic", "recur", ["age", "size", "chemo", ["size", "chemo"]]),
        "glm(recur ~ age + size * chemo, binomial, d, control = tight)",
    ),
    "rotterdam poisson": (
        model("poisson", "nodes", ["size", "er", ["age", "size"]]),
        "glm(nodes ~ size + er + age:size, poisson, d, control = tight)",
    ),
}


@pytest.mark.parametrize("case", CLINICAL)
def test_fits_on_clinical_cohorts(r, shared, case):
    table = pd.read_csv(shared / "data" / "clinical" / f"{case.split()[0]}.csv")
    analysis, code = CLINICAL[case]
    assert estimates(table, analysis) == pytest.approx(r(table, f"terms_of({code})"), rel=1e-6)


PREDICTORS, FORMULA = ["age", "sex", "stage"], "~ age + sex + stage"
SURVEYED = {
    "linear": (model("linear", "pressure", PREDICTORS), f"svyglm(pressure {FORMULA}, s)"),
    "logistic": (
        model("logistic", "relapse", PREDICTORS),
        f"svyglm(relapse {FORMULA}, s, family = quasibinomial, control = tight)",
    ),
    "poisson": (
        model("poisson", "visits", PREDICTORS),
        f"svyglm(visits {FORMULA}, s, family = quasipoisson, control = tight)",
    ),
    "cox": (
        model("cox", "months", PREDICTORS, "died"),
        f"svycoxph(Surv(months, died) {FORMULA}, s)",
    ),
}


@pytest.mark.parametrize("kind", SURVEYED)
def test_weights_and_people_are_those_of_a_survey_design(r, kind):
    random = np.random.default_rng(0)
    table = cohort(900, 0).assign(
        w=random.lognormal(3, 0.7, 900), id=random.integers(300, size=900)
    )
    analysis, code = SURVEYED[kind]
    expected = r(table, f"s <- svydesign(~id, weights = ~w, data = d); terms_of({code})")
    assert estimates(table, analysis, weight="w", person="id") == pytest.approx(expected, rel=1e-6)


@pytest.fixture
def census(shared):
    return [
        pd.read_csv(shared / "data" / "acs" / f"ma{it}.csv", na_values="N") for it in (2018, 2019)
    ]


def test_a_weighted_model_of_the_census(r, census):
    analysis = model("linear", "PINCP", ["AGEP", "SEX", "EDU"])
    expected = r(
        census[0],
        "terms_of(svyglm(PINCP ~ AGEP + SEX + EDU, svydesign(~1, weights = ~PWGTP, data = d)))",
    )
    found = estimates(census[0], analysis, weight="PWGTP", types={"EDU": "numeric"})
    # R counts the incomplete rows too in its factor of n / (n − 1).
    assert found == pytest.approx(expected, rel=1e-4)


def test_weighted_distances_between_two_years_of_the_census(r, census):
    both = pd.concat([it.assign(year=year) for year, it in enumerate(census)])
    expected = r(
        both,
        """
        s <- lapply(0:1, function(y) svydesign(~1, weights = ~PWGTP, data = d[d$year == y, ]))
        tvd <- function(f) {
          sum(abs(prop.table(svytable(f, s[[1]])) - prop.table(svytable(f, s[[2]])))) / 2
        }
        curves <- lapply(s, function(it) svycdf(~AGEP, it)[[1]](0:100))
        pearson <- sapply(s, function(it) {
          cov2cor(as.matrix(svyvar(~AGEP + PINCP, it, na.rm = TRUE)))[1, 2]
        })
        c(tvd(~PUMA), tvd(~PUMA + SEX), max(abs(curves[[1]] - curves[[2]])), abs(diff(pearson)))
        """,
    )
    tables = [it[["PUMA", "SEX", "AGEP", "PINCP", "PWGTP"]] for it in census]

    def details(metric, columns):
        chosen = (it[[*columns, "PWGTP"]] for it in tables)
        return under_spec(metric, *chosen, weight="PWGTP").details

    def of_pair(metric, *pair):
        pairs = details(metric, pair)["worst_pairs"]
        return next(it["value"] for it in pairs if tuple(it["columns"]) == pair)

    found = [
        details("tvd", ["PUMA"])["columns"]["PUMA"],
        of_pair("contingency", "PUMA", "SEX"),
        details("ks", ["AGEP"])["columns"]["AGEP"],
        of_pair("pcd", "AGEP", "PINCP"),
    ]
    assert found == pytest.approx(expected.ravel(), rel=1e-6)


def test_the_survival_gap_is_the_area_between_two_survfit_curves(r):
    real, other = cohort(500, 0), cohort(300, 1).assign(died=lambda it: it.died * (it.age < 75))
    both = pd.concat([real.assign(side=0), other.assign(side=1)])
    both["w"] = np.random.default_rng(0).integers(1, 9, len(both))
    expected = r(
        both,
        """
        days <- 0:(max(d$months[d$side == 0]) - 1)
        curves <- sapply(0:1, function(it) {
          fit <- survfit(Surv(months, died) ~ 1, d[d$side == it, ], weights = w)
          summary(fit, days, extend = TRUE)$surv
        })
        mean(abs(curves[, 1] - curves[, 2]))
        """,
    )
    analysis = model("cox", "months", ["age"], "died")
    tables = (both[both.side == it] for it in (0, 1))
    found = under_spec("survival_gap", *tables, analysis, weight="w")
    assert found.number == pytest.approx(expected.item(), rel=1e-9)
