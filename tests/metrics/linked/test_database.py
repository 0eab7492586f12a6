"""A database through `evaluate`: its errors, its tables one by one, and its reference rows."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import sdgrank
from sdgrank.core.errors import InputError
from sdgrank.core.files import hash_path
from sdgrank.evaluation.evaluator import prepare
from sdgrank.ranking.leak_verdict import Finding
from sdgrank.spec.model import Model
from sdgrank.tables.microdata.roles import Roles
from tests.metrics.linked.hospital import (
    DATABASE,
    as_one_table,
    changed,
    hospital,
    numbers,
    rekeyed,
    save,
    spec,
    values,
)

REAL, HOLDOUT, FRESH = (hospital(200, seed) for seed in range(3))
LEAKS = "copied_people,membership_advantage,leaked_identifiers"


def without(tables, *names):
    return {name: table for name, table in tables.items() if name not in names}


def with_cell(tables, name, column, row, value):
    return changed(tables, name, **{column: lambda it: it[column].mask(it.index == row, value)})


@pytest.mark.parametrize("declared", [True, False], ids=["declared", "found"])
@pytest.mark.parametrize(
    ("real", "said"),
    [
        (
            with_cell(REAL, "patients", "id", 4, 4),
            '"id" of "patients" is its key, but has dupl.* row 4',
        ),
        (
            with_cell(REAL, "visits", "id", 2, None),
            '"id" of "visits" is its key, but is empty in 1 row',
        ),
        (
            with_cell(REAL, "labs", "visit_id", 6, 987_654),
            r'"visit_id" of "labs" has orphans in 1 row.* row 7\.',
        ),
        (
            with_cell(REAL, "visits", "patient_id", 0, None),
            '"patient_id" of "visits" says whose row',
        ),
    ],
    ids=["duplicate", "empty key", "orphan", "empty link"],
)
def test_faults_in_real_keys_are_errors_that_name_the_place(real, said, declared, tmp_path):
    options = {"spec": spec(tmp_path)} if declared else {}
    with pytest.raises(InputError, match=said) as refused:
        values("cardinality", real, FRESH, **options)
    assert "987" not in str(refused.value)
    with pytest.raises(InputError, match=said):
        values("cardinality", REAL, FRESH, real, **options)


@pytest.mark.parametrize(
    ("real", "said"),
    [
        (without(REAL, "labs"), 'has no table "labs"'),
        (
            {**REAL, "labs": REAL["labs"].drop(columns="visit_id")},
            'labs.* has no column "visit_id"',
        ),
        (REAL["labs"], "is one table, but linked tables are expected"),
    ],
)
def test_what_the_spec_names_must_be_there(real, said, tmp_path):
    with pytest.raises(InputError, match=said):
        values("cardinality", real, FRESH, spec=spec(tmp_path))


def test_a_missing_synthetic_table_counts_against_the_generator(tmp_path):
    with pytest.warns(
        UserWarning, match='has no rows in the table "visits", which counts against it'
    ):
        result = sdgrank.evaluate(
            REAL,
            {"it": without(FRESH, "visits")},
            HOLDOUT,
            spec=spec(tmp_path),
            metrics=f"key_integrity,transitions,hellinger,{LEAKS}",
            charts=True,
        )
    assert result["it"]["key_integrity"].details["links"]["labs.visit_id"] == 0
    assert result["it"]["transitions"].number == 1
    assert result["it"]["hellinger"].reason == 'in "visits", it has no rows'
    assert result["it"]["copied_people"].number == 0
    assert "visits.pressure" in result.to_html()


def test_a_metric_is_the_mean_of_its_values_on_the_tables(tmp_path):
    found = values("hellinger", REAL, FRESH)["hellinger"]
    alone = {
        name: numbers("hellinger", *(it[name][columns] for it in (REAL, FRESH)))["hellinger"]
        for name, columns in {"patients": ["age", "sex"], "labs": ["test", "result"]}.items()
    }
    assert found.details["tables"].items() > alone.items()
    assert set(found.details["tables"]) == set(REAL) - {"prescriptions"}
    assert found.number == pytest.approx(np.mean(list(found.details["tables"].values())))
    assert found.details["columns"]["labs.result"] > 0

    narrowed = spec(tmp_path)
    entry = "labs: {indicator: fidelity, better: lower, compute: hellinger, with: {table: labs}}"
    narrowed.write_text(narrowed.read_text().replace("metrics:", f"metrics:\n  {entry}"))
    assert numbers("labs", REAL, FRESH, spec=narrowed) == {"labs": alone["labs"]}


def test_rules_and_analyses_may_name_the_columns_of_ancestors(tmp_path):
    more = """
rules:
  sane: result < 20 OR patients.age > 70
  few: visits.day < 900
analyses:
  pressure: {model: linear, outcome: pressure, predictors: [age, setting]}
"""
    declared = spec(tmp_path, more)
    found = values("rule_violations,interval_overlap", REAL, FRESH, spec=declared)
    visits = FRESH["visits"].merge(FRESH["patients"].rename(columns={"id": "patient_id"}))
    labs = FRESH["labs"].merge(visits.rename(columns={"id": "visit_id"}))
    assert found["rule_violations"].details["tables"] == {
        "visits": pytest.approx((visits.day >= 900).mean()),
        "labs": pytest.approx(((labs.result >= 20) & (labs.age <= 70)).mean()),
    }
    assert set(found["rule_violations"].details["rules"]) == {"sane", "few"}
    assert found["interval_overlap"].details["table"] == "visits"
    assert found["interval_overlap"].number > 0.3


def test_a_sample_of_people_has_all_their_rows_and_no_others():
    people = prepare(REAL).real_data.real
    chosen = np.arange(200) % 3 == 0
    sample = people.take_people(chosen).database
    visits = REAL["visits"][chosen[REAL["visits"].patient_id - 1]]
    labs = REAL["labs"][REAL["labs"].visit_id.isin(visits.id)]
    assert sample.tables["labs"].values[1] == pytest.approx(labs.result.to_numpy())
    [route] = [it for it in sample.schema.routes("labs") if it[-1].parent == "patients"]
    ages = labs.merge(visits, left_on="visit_id", right_on="id").patient_id.map(
        REAL["patients"].set_index("id").age
    )
    assert sample.joined(route, 0) == pytest.approx(ages.to_numpy())
    assert len(sample.tables["drugs"]) == 4


def test_reference_rows_and_intervals_rest_on_people(tmp_path):
    orphans = {**FRESH, "patients": FRESH["patients"][:120]}
    metrics = "key_integrity,transitions,linked_pairs,linked_detection"
    result = sdgrank.evaluate(REAL, {"it": orphans}, HOLDOUT, spec=spec(tmp_path), metrics=metrics)
    for metric in metrics.split(",")[1:]:
        rows = [result[it][metric].number for it in ("fresh real rows", "independent columns")]
        assert rows[0] < rows[1]
    low, high = (integrity := result["it"]["key_integrity"]).interval
    assert 0.8 < low < integrity.number < high < 0.95


@pytest.mark.slow
def test_copies_are_found_in_any_table_but_shared_tables_may_be_copied(tmp_path):
    copy = rekeyed(REAL)
    synthetic = {
        "fresh": FRESH,
        "copy": copy,
        "orphaned copy": {**FRESH, "visits": copy["visits"]},
        "labs only": {**FRESH, "labs": REAL["labs"]},
    }
    result = sdgrank.evaluate(
        REAL, synthetic, HOLDOUT, spec=spec(tmp_path), metrics=LEAKS, references=False
    )
    leaks = result.evaluation.leaks
    assert leaks.pop("fresh").finding is Finding.NONE_FOUND
    assert all(it.finding is Finding.FOUND and it.people > 100 for it in leaks.values())
    assert '"labs"' in leaks["labs only"].detail


def test_a_table_of_names_is_tested_though_it_has_nothing_to_measure():
    def with_contacts(tables, seed):
        random = np.random.default_rng(seed)
        mail = [f"{it:x}@example.org" for it in random.integers(2**40, size=200)]
        return {**tables, "contacts": pd.DataFrame({"patient_id": range(1, 201), "email": mail})}

    real = with_contacts(REAL, 0)
    for seed, least in ((0, 150), (1, 0)):
        found = numbers("leaked_identifiers", real, with_contacts(FRESH, seed))[
            "leaked_identifiers"
        ]
        assert least <= found <= 2 * least


def test_a_release_has_one_hash_and_a_table_too_many_is_not_cleared(tmp_path):
    real, synthetic = save(REAL, tmp_path / "real"), save(FRESH, tmp_path / "made")
    REAL["patients"].to_csv(synthetic / "backup.csv")
    with pytest.warns(UserWarning, match='holds "backup"'):
        [row] = sdgrank.evaluate(real, synthetic, metrics=LEAKS, references=False).evaluation.rows
    assert (row.name, row.source.sha256) == ("made", hash_path(synthetic))
    assert row.leak.finding is Finding.NOT_TESTED


def test_a_holdout_needs_other_people_but_not_other_numbers_or_shared_tables(tmp_path):
    assert prepare(REAL, without(HOLDOUT, "drugs", "clinics")).real_data.held_out is not None
    visits = as_one_table(REAL)
    assert prepare(visits, as_one_table(HOLDOUT)).real_data.held_out is not None
    assert "people have training rows too" in prepare(visits[::2], visits[1::2]).notes[0]
    halves = [{"patients": REAL["patients"], "visits": REAL["visits"][at::2]} for at in (0, 1)]
    assert "200 of the holdout's people" in prepare(*halves).notes[0]
    with pytest.raises(InputError, match="holds the rows of the holdout"):
        values("cardinality", REAL, rekeyed(HOLDOUT), HOLDOUT)


def test_charts_name_nothing_that_fewer_than_ten_people_have():
    visits = as_one_table(REAL).assign(site="north")
    lone = visits[:16].assign(patient_id=9999, site="lighthouse", pressure=777.0)
    table = pd.concat([visits, lone])
    page = sdgrank.evaluate(
        table, table, metrics="hellinger", charts=True, person="patient_id"
    ).to_html()
    assert "north" in page
    assert "rows per person" in page
    assert "lighthouse" not in page


def drafted(real, folder, **options):
    return sdgrank.load_spec(sdgrank.init(folder, real=real, **options).spec)


def structure(database):
    return {name: (it.key, it.person, dict(it.links), it.order) for name, it in database.items()}


def test_a_draft_finds_keys_links_and_order(tmp_path):
    expected = sdgrank.load_spec(spec(tmp_path, database=DATABASE))
    draft = drafted(save(REAL, tmp_path / "real"), tmp_path / "draft", target="visits.pressure")
    assert structure(draft.database) == structure(expected.database)
    assert {"key_integrity", "transitions", "linked_detection"} < set(draft.metrics)
    assert draft.database["visits"].columns.target == "pressure"
    assert draft.analyses["main"].model is Model.LINEAR


def test_values_alone_show_links_and_measurements_are_none():
    random = np.random.default_rng(0)
    real = {
        "a": REAL["patients"][["id", "age"]].round().set_axis(["nr", "alder"], axis=1),
        "b": REAL["visits"][["id", "patient_id", "pressure"]]
        .round()
        .set_axis(["nr", "hvem", "trykk"], axis=1),
        "c": pd.DataFrame(
            {"kontakt": REAL["labs"].visit_id, "puls": random.integers(50, 120, len(REAL["labs"]))}
        ),
    }
    schema = prepare(real).database.schema
    assert (schema.person, list(map(tuple, schema.links))) == (
        "a",
        [("b", "hvem", "a"), ("c", "kontakt", "b")],
    )


def test_tables_with_no_parent_are_refused():
    with pytest.raises(InputError, match='no link was found among "labs" and "more"'):
        prepare({"labs": REAL["labs"], "more": FRESH["labs"]})
    with pytest.raises(InputError, match="add the table that is missing"):
        prepare({name: REAL[name] for name in ("labs", "prescriptions")})


def sqlite_file(path, extra=""):
    """No name or value gives its link away: few parents, whose keys are small numbers."""
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE p (a INTEGER PRIMARY KEY, b REAL {extra})")
        database.execute("CREATE TABLE q (c INTEGER REFERENCES p, d REAL)")
        database.executemany(
            "INSERT INTO p (a, b) VALUES (?, ?)", [(it, it / 7) for it in range(30)]
        )
        database.executemany("INSERT INTO q VALUES (?, ?)", [(it % 4, it / 3) for it in range(30)])
    return path


def test_a_database_declares_its_links_and_a_cycle_is_an_error(tmp_path):
    file = sqlite_file(tmp_path / "one.db")
    assert prepare(file).database.schema.links == (("q", "c", "p"),)
    assert prepare(file).real.sha256 == hash_path(file)
    circular = sqlite_file(tmp_path / "two.db", ", mother INTEGER REFERENCES p")
    with pytest.raises(InputError, match=r'link "mother" of the table "p" .* --ignore p\.mother'):
        prepare(circular)
    assert drafted(circular, tmp_path / "draft", ignore="p.mother").database["p"].links == {}


def test_sdv_metadata_declares_links_and_types(tmp_path):
    real = {
        "p": pd.DataFrame({"a": range(30), "b": np.arange(30) % 7}),
        "q": pd.DataFrame({"c": np.arange(30) % 4, "d": np.arange(30) / 3}),
    }
    link = {
        "parent_table_name": "p",
        "parent_primary_key": "a",
        "child_table_name": "q",
        "child_foreign_key": "c",
    }
    tables = {"p": {"primary_key": "a", "columns": {"b": {"sdtype": "categorical"}}}, "q": {}}
    file = save(real, tmp_path / "real") / "metadata.json"
    file.write_text(json.dumps({"tables": tables, "relationships": [link]}))
    database = drafted(file.parent, tmp_path / "draft").database
    assert (database["q"].links, database["p"].columns.types) == ({"c": "p"}, {"b": "categorical"})
    file.write_text(json.dumps({"tables": {"p": 1}, "relationships": [link]}))
    with pytest.raises(InputError, match="is not metadata as SDV writes it"):
        prepare(file.parent)


def test_a_rare_table_may_be_empty_in_all_but_the_real_data(tmp_path):
    def with_labs(tables, rows):
        return {**tables, "labs": tables["labs"][:rows]}

    declared, real = spec(tmp_path), with_labs(REAL, 3)
    synthetic = save(with_labs(FRESH, 0), tmp_path / "made")
    with pytest.warns(UserWarning, match='has no rows in the table "labs"'):
        found = values(f"hellinger,{LEAKS}", real, synthetic, with_labs(HOLDOUT, 0), spec=declared)
    assert found["hellinger"].details["passed_over"] == {"labs": "it has no rows"}
    assert found["membership_advantage"].number == 0
    with pytest.raises(InputError, match='the table "labs" has no rows'):
        values("hellinger", with_labs(REAL, 0), FRESH, spec=declared)
    assert "labs" not in prepare(with_labs(REAL, 0)).database.tables


def test_links_to_a_shared_list_can_single_people_out(tmp_path):
    def cohort(seed):
        random = np.random.default_rng(seed)
        codes = [f"X{it:03}" for it in range(150)]
        return {
            "codes": pd.DataFrame({"code": codes}),
            "patients": pd.DataFrame({"id": range(300), "sex": random.choice(["f", "m"], 300)}),
            "diagnoses": pd.DataFrame(
                {"patient_id": np.repeat(range(300), 5), "code": random.choice(codes, 1500)}
            ),
        }

    real, fresh = cohort(0), cohort(1)
    some = {**fresh, "diagnoses": pd.concat([real["diagnoses"][:200], fresh["diagnoses"][200:]])}
    assert set(numbers(LEAKS, real, fresh, cohort(2)).values()) == {0}
    assert numbers("copied_people", real, some)["copied_people"] > 20

    swapped = changed(fresh, "diagnoses", code="X000")
    found = values("tvd", real, swapped, types={"diagnoses.code": "categorical"})["tvd"]
    assert found.details["columns"]["diagnoses.code"] > 0.9


def test_the_row_numbers_of_every_table_are_no_links():
    random = np.random.default_rng(0)
    subjects, stays = random.permutation(9000)[:300] + 1, random.permutation(90_000)[:310] + 100_000
    tables = {
        "PATIENTS": {"SUBJECT_ID": subjects, "GENDER": random.choice(["F", "M"], 300)},
        "ADMISSIONS": {"SUBJECT_ID": np.resize(subjects, 310), "HADM_ID": stays},
        "D_ITEMS": {"ITEMID": np.arange(305) + 50_000, "UNIT": random.choice(["mg", "ml"], 305)},
        "EVENTS": {
            "SUBJECT_ID": np.repeat(np.resize(subjects, 310), 4),
            "HADM_ID": np.repeat(stays, 4),
            "ITEMID": random.integers(50_000, 50_040, 1240),
            "VALUE": random.integers(1, 300, 1240) // 3,
        },
    }
    real = {
        name: pd.DataFrame(it).rename_axis("ROW_ID").reset_index() for name, it in tables.items()
    }
    schema = prepare(real).database.schema
    assert schema.person == "PATIENTS"
    assert set(schema.links) == {
        ("ADMISSIONS", "SUBJECT_ID", "PATIENTS"),
        ("EVENTS", "SUBJECT_ID", "PATIENTS"),
        ("EVENTS", "HADM_ID", "ADMISSIONS"),
        ("EVENTS", "ITEMID", "D_ITEMS"),
    }


def test_the_person_can_be_named(tmp_path):
    named = prepare(REAL, roles=Roles(person="visit_id")).database.schema
    assert (named.person, "patients" in named.personal) == ("visits", False)
    with pytest.raises(InputError, match='people are the rows of "patients"'):
        values("cardinality", REAL, FRESH, spec=spec(tmp_path), person="visit_id")
