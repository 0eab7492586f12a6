"""A made-up hospital: clinics, patients, visits, lab results, drugs and prescriptions."""

import numpy as np
import pandas as pd

import sdgrank

DATABASE = """
database:
  clinics: {key: id}
  drugs: {key: code}
  patients: {key: id, person: true, links: {clinic_id: clinics}}
  visits: {key: id, links: {patient_id: patients}, order: day}
  labs: {links: {visit_id: visits}}
  prescriptions: {links: {visit_id: visits, drug: drugs}}
"""
SPEC = """
version: 2
metrics:
  cardinality: {indicator: fidelity, better: lower}
purposes:
  any: {indicators: {fidelity: 1}, desired: {cardinality: 1}}
"""


def hospital(people, seed):
    random = np.random.default_rng(seed)
    frailty = random.normal(size=people)
    patients = pd.DataFrame(
        {
            "id": np.arange(people) + 1,
            "clinic_id": np.digitize(frailty + random.normal(size=people), [-1, 0, 1]) + 1,
            "age": np.round(60 + 10 * frailty + random.normal(0, 3, people), 2),
            "sex": random.choice(["female", "male"], people),
        }
    )
    who = np.repeat(np.arange(people), random.poisson(3 + (frailty > 0) * 2))
    state = frailty[who] + random.normal(0, 0.3, len(who))
    visits = pd.DataFrame(
        {
            "id": np.arange(len(who)) + 1,
            "patient_id": who + 1,
            "day": pd.Series(random.integers(1, 300, len(who))).groupby(who).cumsum(),
            "pressure": np.round(130 + 15 * state, 2),
            "stage": np.array(["mild", "moderate", "severe"])[np.digitize(state, [-0.5, 0.7])],
        }
    )
    taken = np.repeat(np.arange(len(who)), random.poisson(1.2, len(who)))
    labs = pd.DataFrame(
        {
            "visit_id": taken + 1,
            "test": random.choice(["crp", "alt"], len(taken)),
            "result": np.round(np.exp(state[taken] + random.normal(0, 0.4, len(taken))), 3),
        }
    )
    drugs = pd.DataFrame({"code": ["A01", "B02", "C03", "D04"], "kind": ["weak", "strong"] * 2})
    given = np.flatnonzero(random.random(len(who)) < 0.7)
    drug = (state[given] > 0) + 2 * random.integers(0, 2, len(given))
    return {
        "clinics": pd.DataFrame({"id": [1, 2, 3, 4], "setting": ["town", "town", "city", "city"]}),
        "drugs": drugs,
        "patients": patients,
        "visits": visits,
        "labs": labs,
        "prescriptions": pd.DataFrame({"visit_id": given + 1, "drug": drugs.code.to_numpy()[drug]}),
    }


def as_one_table(tables):
    """A row for each visit, with the patient's own columns."""
    patients = tables["patients"].rename(columns={"id": "patient_id"}).drop(columns="clinic_id")
    return tables["visits"].drop(columns="id").merge(patients, on="patient_id")


def changed(tables, name, **columns):
    return {**tables, name: tables[name].assign(**columns)}


def scrambled(tables, name="visits", column="patient_id"):
    return changed(
        tables, name, **{column: np.random.default_rng(0).permutation(tables[name][column])}
    )


def rekeyed(tables):
    def new(keys):
        return "K" + (keys * 7919 % 100_003).astype(str)

    tables = changed(tables, "patients", id=new(tables["patients"].id))
    return changed(tables, "visits", patient_id=new(tables["visits"].patient_id))


def save(tables, folder):
    folder.mkdir(parents=True)
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    return folder


def spec(folder, more="", database=DATABASE):
    (folder / "spec.yaml").write_text(SPEC + database + more)
    return folder / "spec.yaml"


def values(metrics, real, synthetic, holdout=None, **options):
    return sdgrank.evaluate(
        real, {"it": synthetic}, holdout, metrics=metrics, references=False, jobs=1, **options
    )["it"]


def numbers(metrics, real, synthetic, holdout=None, **options):
    found = values(metrics, real, synthetic, holdout, **options)
    return {name: it.number for name, it in found.items()}
