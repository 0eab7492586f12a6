import numpy as np
import pandas as pd
import pytest

import sdgrank
from tests.metrics.privacy.tables import people


def database(seed):
    patients = people(200, seed).assign(patient_id=np.arange(200))
    owners = np.random.default_rng(seed).integers(200, size=400)
    return {
        "patients": patients,
        "visits": pd.DataFrame({"patient_id": owners, "ward": owners % 3}),
    }


def test_a_table_that_no_test_covers_meets_no_requirement_on_copies():
    real, fresh = database(0), database(1)
    tables = {"fresh": fresh, "stowaway": {**fresh, "backup": real["patients"]}}
    with pytest.warns(UserWarning, match="backup"):
        result = sdgrank.evaluate(real, tables, metrics=["copied_people"], references=False)
    assert [result[it]["copied_people"].number for it in tables] == [0, None]
