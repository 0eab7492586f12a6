"""`init --real`, `evaluate` and `rank`, as a user runs them."""

import numpy as np
import pandas as pd
import pytest

import sdgrank
from benchmarks import calibration
from benchmarks.datasets import DATASETS
from tests.metrics.privacy.tables import answers, people, with_noise

PURPOSES = {"public-release", "education", "software-testing", "model-training"}


def shuffled_apart(real):
    random = np.random.default_rng(0)
    return pd.DataFrame({name: random.permutation(real[name]) for name in real})


@pytest.fixture
def qualified(run, folder):
    """Drafts a spec for `real`, and gives for each purpose the tables that qualify, best first."""

    def qualified(real, tables, holdout=None, target=None, status=0):
        for name, table in {"real": real, "holdout": holdout, **tables}.items():
            if table is not None:
                table.to_csv(f"{name}.csv", index=False)
        run("init", "--real", "real.csv", *(["--target", target] if target else []))
        inputs = ["--real", "real.csv", *([] if holdout is None else ["--holdout", "holdout.csv"])]
        run("evaluate", *(f"{name}.csv" for name in tables), *inputs, "-o", "evaluations.csv")
        purposes = run("rank", "--format", "json", status=status).json()["purposes"]
        assert set(purposes) == PURPOSES
        return {name: [it["generator"] for it in its["ranking"]] for name, its in purposes.items()}

    return qualified


def test_with_no_holdout_copies_are_excluded_and_nothing_may_be_published(qualified, run):
    def with_ids(table, first):
        return table.assign(patient_id=np.arange(len(table)) + first)

    real, fresh = people(300, 0), people(300, 1)
    tables = {
        "copy": real[::-1],
        "noisy": with_noise(real, 0.02),
        "padded": pd.concat([with_noise(real, 0.01), with_noise(people(60, 3), 50)]),
        "third": pd.concat([with_noise(real, 0.02)[:100], fresh[100:]]),
        "fresh": fresh,
    }
    tables = {name: with_ids(table, 7000) for name, table in tables.items()}
    found = qualified(with_ids(real, 1), tables, status=1)
    assert found.pop("public-release") == []
    assert all(names == ["fresh"] for names in found.values())
    assert "holdout" in run("rank", "--purpose", "public-release", status=1).said


def test_a_copy_is_excluded_where_fresh_rows_equal_real_ones_too(qualified):
    real, fresh, holdout = (answers(1000, seed).iloc[:, :6] for seed in range(3))
    found = qualified(real, {"copy": real, "fresh": fresh}, holdout)
    assert all(names == ["fresh"] for names in found.values())


def test_useless_tables_do_not_qualify_where_relationships_matter(qualified):
    real, fresh, holdout = (people(600, seed) for seed in range(3))
    tables = {
        "fresh": fresh,
        "independent": shuffled_apart(fresh),
        "one row": fresh[:1].loc[[0] * 600],
        "handful": fresh[:3],
    }
    found = qualified(real, tables, holdout, "illness")
    assert found.pop("software-testing")[0] == "fresh"
    assert all(names == ["fresh"] for names in found.values())


def test_a_ruined_table_does_not_qualify_though_most_of_it_is_right(tmp_path):
    real, fresh = people(1000, 0), people(1000, 1)
    other = fresh.illness.map({"chronic": "none", "none": "chronic"})
    ruined = {
        "tiny": fresh[:60],
        "repeated": fresh[:80].sample(5000, replace=True, random_state=0),
        "constant": fresh.assign(height=170),
        "blank": fresh.assign(region=None),
        "impossible": fresh.assign(height=fresh.height.mask(fresh.index % 4 == 0, -5)),
        "one class": fresh[fresh.illness == "none"],
        "the young": people(3000, 2).query("age < 40"),
    }
    misleading = {
        "shuffled": fresh.assign(illness=shuffled_apart(fresh).illness),
        "flipped": fresh.assign(illness=other),
    }
    fair = {"fresh": fresh, "quarter": fresh[:250], "large": people(4000, 3)}
    spec = sdgrank.init(tmp_path, real=real, target="illness").spec
    tables = {**ruined, **misleading, **fair}
    result = sdgrank.rank(spec, sdgrank.evaluate(real, tables, people(400, 4), spec=spec))
    for purpose, outcome in result.purposes.items():
        excluded = {*ruined, *(() if purpose == "software-testing" else misleading)}
        assert {it.generator for it in outcome.excluded} == excluded, purpose
    assert "too little of what predicts" in result.to_markdown()


def test_an_effect_that_is_turned_round_or_blown_up_excludes_a_table(tmp_path):
    def cohort(seed, effects):
        random = np.random.default_rng(seed)
        causes = pd.DataFrame(random.normal(size=(500, 3)), columns=list("abc"))
        return causes.assign(y=causes @ effects + random.normal(size=500)).round(2)

    effects = np.array([0.5, 0.5, 0.3])
    real = cohort(0, effects)
    factors = {"weaker": 0.7, "stronger": 1.5, "reversed": [1, 1, -1], "blown up": 3}
    tables = {name: cohort(1, effects * it) for name, it in factors.items()}
    spec = sdgrank.init(tmp_path, real=real, target="y").spec
    result = sdgrank.rank(spec, sdgrank.evaluate(real, tables, spec=spec), purpose="education")
    excluded = result.purposes["education"].excluded
    broken = {it.generator: {each.metric for each in it.breaches} for it in excluded}
    assert set(broken) == {"reversed", "blown up"}
    assert "reversed_effects" in broken["reversed"]
    assert broken["blown up"] == {"exaggeration"}


@pytest.mark.parametrize("target", ["illness", "height"])
def test_a_draft_for_unrelated_columns_can_be_ranked(qualified, target):
    """Its reference rows are level but for chance, which must not read as reversed anchors."""
    real, fresh, holdout = (shuffled_apart(people(300, seed)) for seed in range(3))
    found = qualified(real, {"fresh": fresh}, holdout, target)
    assert all(names == ["fresh"] for names in found.values())


def test_the_draft_is_valid_and_records_how_columns_were_read(run, folder):
    table = people(100, 0).rename(columns={"job": "job: #1\nno"})
    seen = pd.date_range("2020-01-13", periods=100).strftime("%d/%m/%Y")
    table.assign(seen=seen, dose=["N", *np.arange(99) / 2]).to_csv("no.csv", index=False)
    run("init", "--real", "no.csv", "--target", "ILLNESS")
    assert run("validate", "--format", "json").json()["problems"] == []
    columns = sdgrank.load_spec("spec.yaml").columns
    assert (columns.target, columns.missing) == ("illness", ("N",))
    assert (columns.types["seen"], columns.formats["seen"]) == ("date", "%d/%m/%Y")
    assert set(columns.types) == {*table, "seen", "dose"}


def test_too_few_people_are_refused(run, folder):
    people(5, 0).to_csv("real.csv", index=False)
    assert "takes at least 20" in run("init", "--real", "real.csv", status=1).said
    assert not (folder / "spec.yaml").exists()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["banknote", "flchain", "pbcseq", "sd2011", "titanic"])
def test_damaged_tables_rank_in_order_on_real_data(shared, name):
    [dataset] = [it for it in DATASETS if it.name == name]
    for purpose, places in calibration.trial(dataset, dataset.read(), seed=100).items():
        assert all(calibration.outcomes(purpose, places).values()), (purpose, places)
