"""The smoothed CART, on invented tables with known structure and on a real cohort."""

import numpy as np
import pandas as pd
import pytest

from sdgrank.study.generators.ready.cart.numbers import Smoother
from sdgrank.study.generators.ready.main import generate

ROWS = 2000
KINDS = {"admitted": "date", "left": "date"} | dict.fromkeys(
    ["region", "code", "smoker"], "categorical"
)


def synthesise(frame, seed=0, kinds=KINDS, **settings):
    kinds = {name: kinds.get(name, "numeric") for name in frame}
    cells = frame.astype(str).mask(frame.isna())
    return generate("cart", cells, kinds, len(frame), seed, settings)


@pytest.fixture(scope="module")
def real():
    chance = np.random.default_rng(0)
    age, clinic = chance.normal(60, 12, ROWS), chance.integers(0, 120, ROWS)
    admitted = np.datetime64("2015-01-01") + chance.integers(0, 3000, ROWS)
    codes = np.array([f"{at:04}" for at in clinic], object)
    codes[:4] = ["only-one", "only-two", "only-two", None]
    return pd.DataFrame(
        {
            "age": age.round(),
            "region": [f"R{at % 6}" for at in clinic],
            "code": codes,
            "marker": (0.05 * age + chance.normal(size=ROWS)).round(5),
            "dose": np.where(age > 70, np.nan, chance.gamma(3, 2, ROWS).round(1)),
            "gain": np.where(chance.random(ROWS) < 0.8, 0, chance.lognormal(8, 1, ROWS).round()),
            "hours": np.minimum(chance.normal(70, 15, ROWS), 99).round(2),
            "admitted": admitted,
            "left": admitted + chance.geometric(0.2, ROWS),
            "smoker": np.where(chance.random(ROWS) < 0.02, "1", "0"),
        }
    )


@pytest.fixture(scope="module")
def made(real):
    return synthesise(real)


def test_no_measurement_of_a_person_is_handed_out(real, made):
    # With 2,000 values on a grid of about 400,000, chance alone repeats 0.5%.
    assert made["marker"].isin(real["marker"]).mean() < 0.02
    assert real["marker"].min() < made["marker"].min() < made["marker"].max() < real["marker"].max()
    assert not made["code"].isin(["only-one", "only-two"]).any()


def test_numbers_keep_their_precision_and_relationships(real, made):
    assert (made["dose"].dropna() == made["dose"].dropna().round(1)).all()
    slopes = [np.polyfit(it["age"].astype(float), it["marker"], 1)[0] for it in (real, made)]
    assert slopes[1] == pytest.approx(slopes[0], abs=0.007)


def test_values_are_missing_where_they_were(made):
    assert (made["dose"].isna() == (made["age"] > 70)).mean() > 0.98


def test_point_masses_and_rare_classes_keep_their_share(real, made):
    for column, value in [("gain", 0), ("hours", 99), ("smoker", "1")]:
        share = (real[column] == value).mean()
        assert (made[column] == value).mean() == pytest.approx(share, abs=4 * (share / ROWS) ** 0.5)


def test_codes_stay_as_written_and_follow_their_region(real, made):
    assert set(made["code"]) <= set(real["code"])
    assert made["code"].nunique() > 110
    assert (made["region"] == [f"R{int(code) % 6}" for code in made["code"]]).all()


def test_a_date_that_follows_another_keeps_its_distance(made):
    stay = (pd.to_datetime(made["left"]) - pd.to_datetime(made["admitted"])).dt.days
    assert stay.min() >= 0
    assert stay.mean() == pytest.approx(5, abs=0.5)


def test_unrelated_columns_do_not_remember_their_rows():
    def answers(seed):
        cells = np.random.default_rng(seed).choice(list("abcd"), (600, 6))
        return pd.DataFrame(cells, columns=list("uvwxyz"))

    def matches(rows, made):
        return len(rows.merge(made))

    kinds, members, strangers = dict.fromkeys("uvwxyz", "categorical"), 0, 0
    for seed in range(8):
        made = synthesise(answers(seed), seed, kinds=kinds)
        members += matches(answers(seed), made)
        strangers += matches(answers(100 + seed), made)
    assert members < 1.2 * strangers


def test_the_seed_decides_the_table(real):
    first, again, other = (synthesise(real[:200], seed) for seed in (1, 1, 2**100))
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize("rows", [1, 2, 3, 7, 12, 30])
def test_a_tiny_table_gives_a_table(real, rows):
    frame = real[:rows].assign(constant=1.5, blank=np.nan)
    made = synthesise(frame)
    assert (list(made), len(made)) == (list(frame), rows)
    assert not made["code"].isin(frame["code"].dropna()).any()


def test_a_cox_model_on_flchain_keeps_its_hazard_ratios(shared):
    from statsmodels.duration.hazard_regression import PHReg

    def log_ratios(frame):
        frame = frame[frame["futime"] > 0]
        terms = np.c_[frame["age"] / 10, frame["sex"] == "M", frame["kappa"] + frame["lambda"]]
        terms, died = terms.astype(float), frame["death"].astype(int)
        model = PHReg(frame["futime"].to_numpy(float), terms - terms.mean(axis=0), died.to_numpy())
        return model.fit(method="bfgs", disp=False).params

    real = pd.read_csv(shared / "data/clinical/flchain.csv")
    made = synthesise(real, kinds=dict.fromkeys(["sex", "mgus", "death", "chapter"], "categorical"))
    assert np.exp(log_ratios(made)) == pytest.approx(np.exp(log_ratios(real)), rel=0.12)


def test_one_persons_many_rows_do_not_make_their_value_common():
    values = np.append(np.random.default_rng(0).normal(75, 10, 300).round(2), [213.47] * 20)
    smoother = Smoother(values, np.ones(len(np.unique(values)), np.intp), rare=5)
    assert smoother.high < 150
