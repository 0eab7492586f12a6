"""Which tables are nobody's, and what a draft makes of tables beside the people's."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import sdgrank
from sdgrank.core.errors import InputError
from tests.metrics.linked.hospital import changed, hospital, save, scrambled
from tests.metrics.privacy.tables import people


def with_unknown_patients(seed):
    unknown = people(300, seed).assign(clinic_id=np.arange(300) % 4 + 1)
    return hospital(300, seed) | {"emergency": unknown}


def with_invoices(seed):
    tables = hospital(300, seed)
    numbers = [f"INV-{seed}{it:05d}" for it in range(len(tables["visits"]))]
    invoices = people(len(numbers), seed).assign(invoice_id=numbers)
    return changed(tables, "visits", invoice_id=numbers) | {"invoices": invoices}


BESIDE = [(with_unknown_patients, "emergency"), (with_invoices, "invoices")]


@pytest.mark.parametrize(("make", "table"), BESIDE)
def test_a_table_of_people_is_tested_though_it_lies_beside_the_people(make, table):
    real, fresh = make(0), make(1)
    tables = {"fresh": fresh, "copy": fresh | {table: real[table]}}
    result = sdgrank.evaluate(real, tables, metrics="copied_people", references=False)
    honest, copy = (result[it]["copied_people"] for it in tables)
    assert (honest.number, honest.details["lookups"]) == (0, ["clinics", "drugs"])
    assert (copy.number > 250, copy.details["table"]) == (True, table)


@pytest.mark.slow
@pytest.mark.parametrize(("make", "table"), BESIDE)
def test_cart_copies_only_the_lookup_tables(folder, run, make, table):
    save(make(0), folder / "real")
    run("init", "--real", "real")
    Path("study.yaml").write_text(Path("study.yaml").read_text().replace("splits: 5", "splits: 1"))
    assert "cart: No leak found" in run("study", "--release", "cart").said
    [made] = folder.glob("study-private/synthetic/*/cart/*")
    real, drawn = (pd.read_csv(it / f"{table}.csv") for it in (folder / "real", made))
    assert len(real.merge(drawn, on=["age", "income", "height"])) == 0
    assert pd.read_csv(made / "drugs.csv").kind.tolist() == ["weak", "strong"] * 2
    assert pd.read_csv("evaluations.csv", index_col=0).key_integrity["cart"] == 1


def test_visits_are_not_taken_for_people():
    tables = {name: it for name, it in hospital(200, 0).items() if name in ("visits", "labs")}
    with pytest.raises(InputError, match='Add a table with one row for each "patient_id"'):
        sdgrank.evaluate(tables, {"it": tables}, metrics="cardinality")
    tables["patients"] = tables["visits"][["patient_id"]].drop_duplicates()
    result = sdgrank.evaluate(tables, {"it": tables}, metrics="cardinality", references=False)
    assert result.evaluation.real.people == len(tables["patients"])


def test_a_link_to_a_list_of_codes_is_drafted_as_a_category(folder):
    tables = hospital(200, 0)
    sdgrank.init(real=tables | {"drugs": tables["drugs"][["code"]]})
    drafted = yaml.safe_load(Path("spec.yaml").read_text())["database"]
    assert drafted["prescriptions"]["columns"]["types"] == {"drug": "categorical"}


def test_one_scrambled_link_among_several_is_excluded(folder):
    real, fresh = hospital(600, 0), hospital(600, 1)
    sdgrank.init(real=real)
    tables = {"fresh": fresh, "scrambled": scrambled(fresh, "labs", "visit_id")}
    result = sdgrank.rank("spec.yaml", sdgrank.evaluate(real, tables, spec="spec.yaml"))
    [excluded] = result.to_dict()["purposes"]["education"]["excluded"]
    assert (excluded["generator"], excluded["failed"]) == ("scrambled", ["labs_dependence"])


def test_a_link_may_be_named_after_its_table_alone(folder):
    tables = hospital(200, 0)
    tables["patients"] = tables["patients"].rename(columns={"clinic_id": "clinic"})
    sdgrank.init(real=tables)
    drafted = yaml.safe_load(Path("spec.yaml").read_text())["database"]
    assert drafted["patients"]["links"] == {"clinic": "clinics"}


@pytest.mark.parametrize("names", [("linked", "outcome"), ("lab results", "lab-results")])
def test_no_table_takes_the_name_of_another_requirement(folder, names):
    tables = hospital(600, 0)
    tables |= dict(zip(names, (tables.pop("labs"), tables.pop("prescriptions")), strict=True))
    sdgrank.init(real=tables, target="stage")
    metrics = yaml.safe_load(Path("spec.yaml").read_text())["metrics"]
    assert metrics["outcome_dependence"]["with"]["column"] == "stage"
    assert "with" not in metrics["linked_dependence"]
    assert {it.get("with", {}).get("child") for it in metrics.values()} >= set(names)


@pytest.mark.slow
def test_a_study_of_linked_tables_is_released_until_the_database_is_edited(folder, run):
    save(hospital(300, 0), folder / "real")
    run("init", "--real", "real")
    Path("study.yaml").write_text(Path("study.yaml").read_text().replace("splits: 5", "splits: 1"))
    run("study", "--release", "cart")
    run("rank", "--purpose=software-testing")
    for command in ("ledger init", "record spec", "record evaluations"):
        run(*command.split())
    [made] = folder.glob("study-private/synthetic/*/cart/*")
    run("record", "release", made, "--generator=cart", "--purpose=software-testing")
    assert "It is a recorded release" in run("verify", made).said
    Path("spec.yaml").write_text(Path("spec.yaml").read_text().replace("order: day", "order: id"))
    assert "The spec has changed at database" in run("rank", status=1).said
