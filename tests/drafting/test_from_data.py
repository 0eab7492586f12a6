"""`init --real`, `evaluate` and `rank`, as a user runs them."""

import numpy as np
import pandas as pd
import pytest

from tests.metrics.privacy.tables import answers, people, with_noise

PURPOSES = ["public-release", "education", "software-testing", "model-training"]


def copies_of(real, target=None):
    noisy = with_noise(real.drop(columns=target or []), 0.02)
    return {"copy": real.sample(frac=1, random_state=0), "noisy": real.assign(**noisy)}


def shuffled_apart(real):
    random = np.random.default_rng(0)
    return pd.DataFrame({name: random.permutation(real[name]) for name in real})


@pytest.fixture
def excluded(run, folder):
    """Drafts a spec for `real`, ranks the tables by it, and names those that it excludes."""

    def excluded(real, tables, holdout=None, target=None):
        for name, table in {"real": real, "holdout": holdout, **tables}.items():
            if table is not None:
                table.to_csv(f"{name}.csv", index=False)
        run("init", "--real", "real.csv", *(["--target", target] if target else []))
        inputs = ["--real", "real.csv", *([] if holdout is None else ["--holdout", "holdout.csv"])]
        files = [f"{name}.csv" for name in tables]
        run("evaluate", *files, *inputs, "--no-references", "-o", "evaluations.csv")
        purposes = run("rank", "--format", "json").json()["purposes"]
        assert sorted(purposes) == sorted(PURPOSES)
        names = [{it["generator"] for it in purpose["excluded"]} for purpose in purposes.values()]
        assert all(each == names[0] for each in names)
        return names[0]

    return excluded


def test_copies_are_excluded_with_new_ids_or_noise_and_with_no_holdout(excluded):
    def with_ids(table, first):
        return table.assign(patient_id=np.arange(len(table)) + first)

    real = people(300, 0)
    far_off = with_noise(people(60, 3), 50)
    tables = {
        **copies_of(real),
        "padded": pd.concat([with_noise(real, 0.01), far_off]),
        "fresh": people(300, 1),
        "marginals": shuffled_apart(real),
    }
    tables = {name: with_ids(table, 7000) for name, table in tables.items()}
    assert excluded(with_ids(real, 1), tables) == {"copy", "noisy", "padded"}


@pytest.mark.parametrize("columns", [2, 6])
def test_a_copy_is_excluded_where_fresh_rows_equal_real_ones_too(excluded, columns):
    real, fresh, holdout = (answers(1000, seed).iloc[:, :columns] for seed in range(3))
    tables = {"copy": real, "fresh": fresh, "marginals": shuffled_apart(real)}
    assert excluded(real, tables, holdout) == {"copy"}


@pytest.mark.parametrize(("target", "metric"), [("illness", "accuracy"), ("height", "r2")])
def test_the_draft_is_valid_balanced_and_fits_the_target(run, folder, target, metric):
    people(100, 0).rename(columns={"job": "job: #1\nno"}).to_csv("no.csv", index=False)
    run("init", "--real", "no.csv", "--target", target.upper())
    assert run("validate", "--format", "json").json()["problems"] == []
    assert run("validate").said.count("utility 50%, privacy 50%") == 2
    text = (folder / "spec.yaml").read_text()
    assert f"target: {target}" in text
    assert [name for name in ("accuracy", "r2") if f"\n  {name}:" in text] == [metric]


@pytest.mark.parametrize(
    ("table", "message"),
    [(people(5, 0), "takes at least 20"), (pd.DataFrame({"a": [1] * 30, "b": "x"}), "too alike")],
)
def test_data_that_allows_no_bounds_is_refused(run, folder, table, message):
    table.to_csv("real.csv", index=False)
    assert message in run("init", "--real", "real.csv", status=1).said
    assert not (folder / "spec.yaml").exists()


@pytest.mark.slow
@pytest.mark.parametrize(("name", "target"), [("titanic", "Survived"), ("adult", "income")])
def test_real_generators_pass_and_copies_do_not(excluded, shared, name, target):
    data = shared / "data" / name
    real, holdout = pd.read_csv(data / "train.csv"), pd.read_csv(data / "holdout.csv")
    generated = {file.stem: pd.read_csv(file) for file in (data / "synthetic").iterdir()}
    tables = {**copies_of(real, target), **generated}
    assert excluded(real, tables, holdout, target) == {"copy", "noisy"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("iris", "species"),
        ("banknote", "class"),
        ("ecoli", "site"),
        ("dermatology", "class"),
        ("breast_cancer_wdbc", "target"),
        ("titanic/raw", "Survived"),
    ],
)
def test_fresh_rows_pass_and_copies_do_not_on_small_data(excluded, shared, name, target):
    rows = pd.read_csv(shared / "data" / f"{name}.csv").sample(frac=1, random_state=0)
    fifth = len(rows) // 5
    fresh, holdout, real = rows[:fifth], rows[fifth : 2 * fifth], rows[2 * fifth :]
    tables = {**copies_of(real, target), "fresh": fresh, "marginals": shuffled_apart(real)}
    assert excluded(real, tables, holdout, target) == {"copy", "noisy"}


def test_a_partial_noisy_copy_and_a_handful_of_rows_are_excluded(excluded):
    real, fresh = people(600, 0), people(600, 1)
    noisy = with_noise(real, 0.05)
    tables = {
        "third": pd.concat([noisy[:200], fresh[200:]]),
        "half": pd.concat([noisy[:300], fresh[300:]]),
        "handful": fresh[:3],
        "fifth": fresh[:120],
        "fresh": fresh,
    }
    assert excluded(real, tables) == {"third", "half", "handful"}
