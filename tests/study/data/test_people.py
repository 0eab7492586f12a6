"""Several rows a person, in one table and in linked ones."""

from pathlib import Path

import pandas as pd
import pytest

from sdgrank.core.files import hash_path
from sdgrank.study.config.load import load_study
from sdgrank.study.data.splits import Split
from sdgrank.study.plan import make_plan
from tests.study.project import read_rows, visits, write_database, write_rows, write_study_2

PEOPLE = {"target": "pressure", "person": "patient_id", "order": "day"}
HOSPITAL = {"file": "hospital"}


def first_split(roles):
    write_study_2(dataset=roles)
    if roles.get("file") == "hospital":
        write_database()
    else:
        write_rows("patients.csv", ({"ward": at // 9, **it} for at, it in enumerate(visits())))
    return Split(make_plan(load_study("study.yaml")[0], b"").datasets["clinic"], 0, 1)


def frames(tables):
    return {name: it.to_pandas() for name, it in tables.items()}


def test_generators_get_running_numbers_for_a_declared_person(folder):
    split = first_split(PEOPLE)
    train, holdout = frames(split.train)[""], frames(split.holdout)[""]
    assert list(train["patient_id"].unique()) == [str(it) for it in range(1, 106)]
    assert list(holdout["patient_id"].unique()) == [str(it) for it in range(106, 151)]
    histories = pd.DataFrame(visits()).groupby("patient_id")["day"].agg(lambda it: [*map(str, it)])
    found = pd.concat([train, holdout]).groupby("patient_id")["day"].agg(list)
    assert sorted(found) == sorted(histories)
    assert b"patient_id,identifier,,person,\nday,numeric,,order," in split.types_csv


def test_a_guessed_person_is_withheld_but_known_to_the_metrics(folder):
    split = first_split({"target": "pressure", "types": {"ward": "numeric"}})
    assert split.train_csv[""].startswith(b"ward,day,pressure\n")
    assert split.types_csv.startswith(b"column,type\n")
    assert split.evaluator.real.people == 105


def test_no_split_divides_a_group_or_a_person_who_is_in_two(folder):
    split = first_split({**PEOPLE, "group": "ward", "types": {"ward": "numeric"}})
    train, holdout = frames(split.train)[""], frames(split.holdout)[""]
    assert not set(train["ward"]) & set(holdout["ward"])
    assert train["patient_id"].nunique() + holdout["patient_id"].nunique() == 150


def test_linked_tables_are_split_by_person_and_keep_their_links(folder):
    split = first_split({**HOSPITAL, "pass_on": ["drugs.code"]})

    def joined(tables):
        rows = tables["doses"].merge(tables["visits"]).merge(tables["patients"])
        return rows[["weight", "day", "drug", "amount"]].astype(str).to_numpy().tolist()

    real = {it.stem: pd.read_csv(it, dtype=str) for it in Path("hospital").iterdir()}
    train, holdout = frames(split.train), frames(split.holdout)
    assert sorted(joined(train) + joined(holdout)) == sorted(joined(real))
    assert (len(train["patients"]), len(holdout["patients"]), len(train["drugs"])) == (105, 45, 4)
    assert not any(key in content for key in (b"P0", b"V0") for content in split.train_csv.values())


@pytest.mark.slow
def test_a_study_of_linked_tables_tells_a_copy_and_scrambled_rows_from_cart(run):
    generators = {name: {"builtin": name} for name in ("cart", "marginals", "copy")}
    metrics = [
        "key_integrity",
        "linked_pairs",
        "transitions",
        "copied_people",
        "leaked_identifiers",
    ]
    write_study_2(generators, HOSPITAL, metrics=metrics)
    write_database(count=600)
    (release,) = run("study", "--release", "cart", "--format", "json").json()["release"]
    cart, marginals, copy = read_rows()
    assert (cart["leak"], copy["leak"], cart["key_integrity"]) == ("none found", "found", "1.0")
    for metric in ("linked_pairs", "transitions"):
        assert float(cart[metric]) < float(marginals[metric])
    assert hash_path(Path(release)) == cart["sha256"]
    made = {it.stem: pd.read_csv(it) for it in Path(release).iterdir()}
    doses = made["doses"].merge(made["visits"], on=["visit_id", "patient_id"])
    assert len(doses) == len(made["doses"])
    assert doses["amount"].corr(doses["pressure"]) > 0.8
    assert (made["visits"].groupby("patient_id")["day"].diff().dropna() >= 0).all()


@pytest.mark.slow
def test_cart_makes_histories_from_one_table(run):
    write_study_2({"cart": {"builtin": "cart"}}, PEOPLE)
    write_rows("patients.csv", ({"sex": int(it["patient_id"][1:]) % 2, **it} for it in visits(300)))
    (release,) = run("study", "--release", "cart", "--format", "json").json()["release"]
    made = pd.read_csv(release)
    people = made.groupby("patient_id")
    assert (list(made), len(people)) == (["sex", "patient_id", "day", "pressure"], 210)
    assert (people["sex"].nunique() == 1).all()
    # The real correlation is 400 / 416.
    assert made["pressure"].corr(people["pressure"].shift()) > 0.85


def test_a_link_that_is_measured_keeps_its_codes_and_its_parents(folder):
    split = first_split({**HOSPITAL, "types": {"doses.drug": "categorical"}})
    train = frames(split.train)
    assert set(train["doses"]["drug"]) == set(train["drugs"]["code"]) == {"D1", "D2", "D3", "D4"}
